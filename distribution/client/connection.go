package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

const (
	streamPath  = "/v1/stream"
	dialTimeout = 3 * time.Second
	// tick is how soon sleep, silence and a token's refresh are noticed.
	tick = 250 * time.Millisecond
)

// connection feeds one WebSocket into a subscription's view. It never waits for
// the reader of events, or old prices would sit in the socket and pass for new.
type connection struct {
	sub     *Subscription
	gateway int
	ws      *websocket.Conn
	// The end of ctx closes ws.
	ctx       context.Context
	stop      context.CancelCauseFunc
	refresher refresher
	// live is set by the first heartbeat after the sync.
	live     bool
	frame    bytes.Buffer
	messages []protocol.Message
}

// open connects to a gateway, and reads until the view is live.
func (s *Subscription) open(gateway int) (*connection, error) {
	base := s.client.gateways[gateway]
	request := s.request
	s.update(func(v *view) {
		v.connect(base)
		request.Cursor = v.cursor
	})
	token, err := s.client.tokens.get(s.ctx)
	if err != nil {
		return nil, err
	}
	ws, err := s.client.dial(s.ctx, base, token)
	if err != nil {
		return nil, atGateway(base, s.client.tokens.afterFailure(token, err))
	}
	ws.SetReadLimit(maxReplyBytes)
	c := &connection{sub: s, gateway: gateway, ws: ws, refresher: refresher{client: s.client, token: token}}
	c.ctx, c.stop = context.WithCancelCause(s.ctx)
	context.AfterFunc(c.ctx, func() { ws.Close() })
	s.update(func(v *view) { v.link.heard = s.client.now() })
	go c.everyTick(c.fault)
	if err = ws.WriteJSON(request); err == nil && s.client.tokens.renewable() {
		// It runs apart, so that a slow token function delays no expiry.
		go c.everyTick(func() error { return c.refresher.offerIfDue(c.ctx, ws) })
	}
	for err == nil && !c.live {
		err = c.read()
	}
	if err != nil {
		return nil, c.fail(err)
	}
	return c, nil
}

func (c *Client) dial(ctx context.Context, gateway, token string) (*websocket.Conn, error) {
	query := maps.Clone(c.query)
	if c.options.Lossless {
		query.Set("conflate", "false")
	} else if ms := c.options.Interval.Milliseconds(); ms > 0 {
		query.Set("interval_ms", strconv.FormatInt(ms, 10))
	}
	ws, reply, err := c.dialer.DialContext(ctx, "ws"+strings.TrimPrefix(gateway, "http")+streamPath+"?"+query.Encode(), bearer(token))
	if reply == nil {
		return nil, err
	}
	defer reply.Body.Close()
	if err == nil {
		return ws, nil
	}
	if reply.StatusCode < 300 {
		return nil, fmt.Errorf("it answers HTTP %d in place of a WebSocket", reply.StatusCode)
	}
	return nil, readRefusal(reply)
}

// everyTick ends the connection once step fails.
func (c *connection) everyTick(step func() error) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	for {
		select {
		case <-c.ctx.Done():
			return
		case <-ticker.C:
			if err := step(); err != nil {
				c.stop(err)
			}
		}
	}
}

func (c *connection) fault() error {
	c.sub.mu.RLock()
	defer c.sub.mu.RUnlock()
	return c.sub.view.link.fault(c.sub.client.now())
}

// follow reads until the connection fails.
func (c *connection) follow() error {
	for {
		if err := c.read(); err != nil {
			return c.fail(err)
		}
	}
}

func (c *connection) fail(cause error) error {
	c.stop(cause)
	cause = c.sub.client.tokens.afterFailure(c.refresher.current(), context.Cause(c.ctx))
	return atGateway(c.sub.client.gateways[c.gateway], cause)
}

// read takes in one frame.
func (c *connection) read() error {
	_, frame, err := c.ws.NextReader()
	if err == nil {
		c.frame.Reset()
		_, err = c.frame.ReadFrom(frame)
	}
	if err != nil {
		return explain(err)
	}
	arrived := c.sub.client.now()
	if c.messages, err = protocol.ParseFrame(c.messages[:0], c.frame.Bytes()); err != nil {
		return err
	}
	c.sub.update(func(v *view) {
		if err = c.apply(v, arrived); err != nil {
			// No reader may find the view usable between here and the disconnection.
			v.link.halted = true
		}
	})
	return err
}

func (c *connection) apply(v *view, arrived instant) error {
	if err := v.link.fault(arrived); err != nil {
		return err
	}
	v.link.heard = arrived
	beats := v.beats
	for i := range c.messages {
		taken, err := c.refresher.observe(&c.messages[i])
		if !taken {
			err = v.apply(&c.messages[i], arrived.steady)
		}
		if err != nil {
			return err
		}
	}
	if v.beats != beats {
		c.live = true
		c.sub.reviewFeeds(v)
	}
	if v.events.kept > maxRevisions {
		return fmt.Errorf("%w: more than %d events wait to be read", ErrLostRevisions, maxRevisions)
	}
	return nil
}

func explain(err error) error {
	closed, ok := errors.AsType[*websocket.CloseError](err)
	if !ok {
		return err
	}
	switch closed.Code {
	case protocol.CloseLostRevisions:
		return fmt.Errorf("%w: %s (close code %d)", ErrLostRevisions, closed.Text, closed.Code)
	case protocol.CloseTooBig:
		return &Refusal{Code: protocol.CodeLimit, Detail: "the filter is too large for the gateway"}
	case protocol.CloseUnauthorized:
		return &Refusal{Code: protocol.CodeUnauthorized, Detail: cmp.Or(closed.Text, "the token is no longer good")}
	case protocol.CloseGoingAway, protocol.CloseRestart:
		return errors.New("the gateway is stopping")
	case websocket.CloseAbnormalClosure:
		return errors.New("the connection was cut")
	}
	return err
}
