package betfair

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

const (
	// answerWait bounds the wait for an authentication's answer, and for each part of a
	// subscription's.
	answerWait = 15 * time.Second
	// authenticationID is the id of a link's first request. Subscriptions count on from it.
	authenticationID = 1
)

var errTooManyMarkets = errors.New("too many markets match, so narrow sports, market_types or another filter")

// connection implements feed.Connection.
type connection struct {
	adapter.Inbox
	dialer                      link.Dialer
	session                     *session
	catalogue                   *rest.Client
	criteria                    criteria
	fingerprint                 string
	ttl, busyWait, maxResumeAge time.Duration
	// filterWorked is set once Betfair is known to have taken the subscription.
	filterWorked atomic.Bool
	// recovery spaces the images that end a loss, and repair those for single markets.
	recovery, repair subscriptionLimiter
	logger           *slog.Logger
}

// Run implements feed.Connection.
func (c *connection) Run(ctx context.Context, sink feed.Sink) error {
	defer c.catalogue.Close()
	defer c.session.login.Close()
	defer c.session.renewal.Close()
	var renewing sync.WaitGroup
	defer renewing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()

	renewing.Go(func() { c.session.keepAlive(ctx) })
	attempt := func(ctx context.Context, up func()) error { return c.runLink(ctx, sink, up) }
	return link.Reconnect(ctx, c.logger, attempt, func(cause string) { sink.Down("", cause) })
}

func (c *connection) runLink(ctx context.Context, sink feed.Sink, up func()) error {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, drop := context.WithCancelCause(ctx)
	defer drop(nil)

	token, err := c.session.token(ctx)
	if err != nil {
		return err
	}
	conn, err := c.dialer.Dial(ctx)
	if err != nil {
		return err
	}
	timeout := time.AfterFunc(answerWait, func() { drop(fmt.Errorf("the authentication had no answer in %s", answerWait)) })
	err = c.authenticate(conn, token)
	timeout.Stop()
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	c.Take() // These were for the link before. Up brings new ones.
	up()
	sink.Up("")

	names := &nameFetcher{session: c.session, client: c.catalogue, sink: sink, logger: c.logger}
	sub := &subscriber{connection: c, conn: conn, sink: sink, names: names, id: authenticationID, silence: answerWait}
	helpers.Go(func() { drop(names.run(ctx)) })
	helpers.Go(func() { drop(sub.run(ctx)) })
	err = c.read(conn, sink, sub, token)
	return cmp.Or(context.Cause(ctx), err)
}

func (c *connection) authenticate(conn *link.Conn, token string) error {
	if err := send(conn, struct {
		Op      string `json:"op"`
		ID      int    `json:"id"`
		AppKey  string `json:"appKey"`
		Session string `json:"session"`
	}{"authentication", authenticationID, c.session.appKey, token}); err != nil {
		return err
	}
	var p feed.Payload
	for {
		if err := conn.Read(&p); err != nil {
			return err
		}
		switch op := wire.Find(p.Data, "op"); {
		case op.Is("connection"):
			c.logger.Info("connected", "connection_id", fmt.Sprintf("%.60s", wire.Find(p.Data, "connectionId").Text))
		case op.Is("status"):
			return c.react(p.Data, token)
		}
	}
}

// read delivers every line, errors too: the decoder forgets its clocks on one.
func (c *connection) read(conn *link.Conn, sink feed.Sink, sub *subscriber, token string) error {
	var p feed.Payload
	for {
		if err := conn.Read(&p); err != nil {
			return err
		}
		var failure error
		if wire.Find(p.Data, "op").Is("status") {
			failure = c.react(p.Data, token)
			if errors.Is(failure, errTooManyMarkets) && sub.abandonRepair() {
				c.logger.Warn("a faulty market cannot be fetched anew", "cause", failure)
				failure = omit(sink, "repair_refused", failure.Error())
			}
		} else {
			sub.hear(&p)
		}
		if err := cmp.Or(deliver(sink, &p), failure); err != nil {
			return err
		}
	}
}

// react returns nil for a status of success, and else an error that says how to go on.
func (c *connection) react(line []byte, token string) error {
	var status struct {
		Status  string `json:"statusCode"`
		Code    string `json:"errorCode"`
		Message string `json:"errorMessage"`
	}
	if json.Unmarshal(line, &status) != nil {
		return errors.New("a status message is unreadable")
	}
	if status.Status == "SUCCESS" {
		return nil
	}
	err := fmt.Errorf("the stream answered %.60s", cmp.Or(status.Code, status.Status))
	if status.Message != "" {
		err = fmt.Errorf("%w (%.200q)", err, c.session.secrets.Redact(status.Message))
	}
	switch status.Code {
	case "NO_APP_KEY", "INVALID_APP_KEY", "NOT_AUTHORIZED":
		return link.Permanent(fmt.Errorf("%w: check app_key, and that it is enabled for streaming", err))
	case "INVALID_INPUT", "INVALID_REQUEST":
		return link.Permanent(fmt.Errorf("%w: check the feed's filters", err))
	case "SUBSCRIPTION_LIMIT_EXCEEDED":
		err = fmt.Errorf("%w: %w", err, errTooManyMarkets)
		if c.filterWorked.Load() {
			return link.Later(err, c.busyWait) // Markets come and go, so it may work again.
		}
		return link.Permanent(err)
	case "MAX_CONNECTION_LIMIT_EXCEEDED", "TOO_MANY_REQUESTS":
		return link.Later(err, c.busyWait)
	case "NO_SESSION", "INVALID_SESSION_INFORMATION":
		c.session.expire(token)
	}
	return err
}

// send ends a request in CRLF, of which Send adds the LF.
func send[T any](conn *link.Conn, request T) error { return conn.Send(append(encode(request), '\r')) }

func omit(sink feed.Sink, cause, example string) error {
	var report feed.Report
	report.Omit(cause, example)
	return deliver(sink, report.Payload())
}

func deliver(sink feed.Sink, p *feed.Payload) error {
	if err := sink.Deliver(p); err != nil {
		return fmt.Errorf("dropped the link: %w", err)
	}
	return nil
}
