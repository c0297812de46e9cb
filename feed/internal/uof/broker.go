package uof

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/link"
)

const (
	exchange     = "unifiedfeed"
	aliveBinding = "-.-.-.alive.#"
	dialTimeout  = 5 * time.Second
	setupTimeout = 20 * time.Second
	// Markets go stale after one TTL whatever the link does. Dropping it waits until the
	// queue itself is the likely fault.
	silenceTTLs = 3
	minSilence  = 30 * time.Second
)

// queue is the account's messages.
type queue struct {
	deliveries, alives <-chan amqp.Delivery
	closed             <-chan *amqp.Error
}

// subscribe makes a link to the broker, which is closed when ctx ends. Closing the
// socket is enough: the broker then deletes the queue.
func (s *session) subscribe(ctx context.Context) (*queue, error) {
	var giveUp *time.Timer
	conn, err := amqp.DialConfig(s.broker.Resolve(nil, nil).String(), amqp.Config{
		SASL: []amqp.Authentication{&amqp.PlainAuth{Username: s.token}}, Vhost: s.virtualHost, TLSClientConfig: s.cfg.TLS.Clone(),
		Dial: func(network, address string) (net.Conn, error) {
			socket, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, network, address)
			if err == nil {
				context.AfterFunc(ctx, func() { socket.Close() })
				giveUp = time.AfterFunc(setupTimeout, func() { socket.Close() })
			}
			return socket, err
		},
	})
	if giveUp != nil {
		defer giveUp.Stop()
	}
	if errors.Is(err, amqp.ErrCredentials) || errors.Is(err, amqp.ErrVhost) {
		// The API has just taken the token, so this is a ban or a limit, and will pass.
		return nil, link.Later(fmt.Errorf("%s refused the log-in; the account may be suspended or at its limit of connections", s.broker), s.alive)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %s: %s", s.broker, s.broker.Cause(err))
	}
	q, err := s.declare(conn)
	if err != nil {
		return nil, fmt.Errorf("cannot subscribe at %s: %w", s.broker, err)
	}
	return q, nil
}

// declare makes one queue for everything, which keeps alives and snapshot_complete in order with
// the odds, and one on which alives do not wait behind a recovery.
func (s *session) declare(conn *amqp.Connection) (q *queue, err error) {
	q = &queue{closed: conn.NotifyClose(make(chan *amqp.Error, 1))}
	q.deliveries, err = listen(conn, bindings(s.node))
	if err == nil {
		q.alives, err = listen(conn, []string{aliveBinding})
	}
	return q, err
}

// listen takes no acknowledgements and sets no prefetch limit, so the broker never waits for us.
func listen(conn *amqp.Connection, keys []string) (<-chan amqp.Delivery, error) {
	const durable, autoDelete, exclusive, autoAck, noLocal, noWait = false, true, true, true, false, false
	channel, err := conn.Channel()
	if err != nil {
		return nil, err
	}
	declared, err := channel.QueueDeclare("", durable, autoDelete, exclusive, noWait, nil)
	if err != nil {
		return nil, err
	}
	for _, key := range keys {
		if err := channel.QueueBind(declared.Name, key, exchange, noWait, nil); err != nil {
			return nil, err
		}
	}
	return channel.Consume(declared.Name, "", autoAck, exclusive, noLocal, noWait, nil)
}

// bindings leaves out the recoveries of other nodes. A key may lack its eighth word.
func bindings(node int) []string {
	if node == 0 {
		return []string{"#"}
	}
	return []string{"*.*.*.*.*.*.*", "*.*.*.*.*.*.*.-.#", fmt.Sprintf("*.*.*.*.*.*.*.%d.#", node), aliveBinding}
}

// consume waits for nothing but the broker and the disk. If the engine falls too far behind, the link
// is dropped, because a queue that grows at the broker gets the account suspended.
func (s *session) consume(ctx context.Context, q *queue) (err error) {
	silence := max(silenceTTLs*s.ttl, minSilence)
	watchdog := time.NewTicker(silence)
	defer watchdog.Stop()
	for heard := false; err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-watchdog.C:
			if !heard && !s.replay { // The replay server is silent until it is told to play.
				return fmt.Errorf("nothing was received for %s", silence)
			}
			heard = false
		case m, open := <-q.alives:
			if !open {
				return q.cause()
			}
			err = s.deliver(s.payload(topicAlive, m.Body))
		case m, open := <-q.deliveries:
			if !open {
				return q.cause()
			}
			heard = true
			err = s.intake.take(s.payload(strings.TrimLeft(s.cfg.Secrets.Redact(m.RoutingKey), "/"), m.Body))
		}
	}
	return err
}

func (s *session) payload(topic string, body []byte) *feed.Payload {
	if len(body) > s.cfg.MaxMessageBytes {
		return &feed.Payload{Topic: topic, Problem: fmt.Sprintf("the message is longer than the limit of %d bytes", s.cfg.MaxMessageBytes)}
	}
	return &feed.Payload{Topic: topic, Data: body}
}

func (q *queue) cause() error {
	select {
	case err := <-q.closed:
		if err != nil {
			return fmt.Errorf("the link to the broker was lost: %s", err.Reason)
		}
	default:
	}
	return errors.New("the broker closed the queue")
}
