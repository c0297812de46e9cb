package kalshi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

// refusedWait is added to the back-off after Kalshi has turned us away.
const refusedWait = 2 * time.Second

// connection implements feed.Connection.
type connection struct {
	adapter.Inbox
	dialer      link.Dialer
	signer      signer
	filter      *filter
	api, status *rest.Client
	logger      *slog.Logger
	yesPriced   bool

	ttl, pollEvery, statusEvery time.Duration
	// admitted is set once the key has worked.
	admitted bool
}

// session is one link.
type session struct {
	*connection
	conn *link.Conn
	drop context.CancelCauseFunc
	subscriptions

	delivering sync.Mutex
	sink       feed.Sink
	overflow   error
}

// Run implements feed.Connection.
func (c *connection) Run(ctx context.Context, sink feed.Sink) error {
	defer c.api.Close()
	defer c.status.Close()
	return link.Reconnect(ctx, c.logger, func(ctx context.Context, up func()) error {
		var tasks sync.WaitGroup
		defer tasks.Wait()
		ctx, drop := context.WithCancelCause(ctx)
		s := &session{connection: c, sink: sink, drop: drop, subscriptions: newSubscriptions()}
		drop(s.run(ctx, &tasks, up))
		return context.Cause(ctx)
	}, func(cause string) { sink.Down("", cause) })
}

// run takes things in an order that leaves no change unheard: lifecycle events are
// flowing before REST is read, and no book is asked for before its market is known.
func (s *session) run(ctx context.Context, tasks *sync.WaitGroup, up func()) error {
	if err := s.dial(ctx); err != nil {
		return err
	}
	// After an overflow the sink takes nothing before this. No market opens without its book.
	up()
	s.sink.Up("")
	tasks.Go(func() { s.drop(s.read()) })
	if _, err := s.subscribe(ctx, params{Channels: []string{lifecycleChannel}}); err != nil {
		return err
	}
	status, asOf, err := s.fetchStatus(ctx)
	if err != nil {
		return err
	}
	s.deliver(&feed.Payload{Topic: topicStatus, Data: status})
	tasks.Go(func() { s.watchStatus(ctx, status, asOf) })

	markets := newCatalogue(s)
	tickers, err := markets.poll(ctx)
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return err
	}
	if err := s.filter.verdict(); err != nil {
		return err
	}
	tasks.Go(func() { s.drop(markets.keep(ctx)) })
	for err = s.follow(ctx, tickers); err == nil; {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case tickers := <-markets.polled:
			err = s.follow(ctx, tickers)
		case <-s.Ready():
			err = s.answer(markets)
		}
	}
	return err
}

func (s *session) answer(markets *catalogue) (err error) {
	for _, r := range s.Take() {
		if r.Topic != "" {
			markets.Ask(r)
		} else if err == nil {
			err = s.askForSnapshots(r.IDs)
		}
	}
	return err
}

func (s *session) dial(ctx context.Context) (err error) {
	dialer := s.dialer
	dialer.OnPing = func() { s.deliver(&feed.Payload{Topic: topicPing}) }
	if dialer.Header, err = s.signer.headers(cmp.Or(dialer.Target.Resolve(nil, nil).Path, "/")); err != nil {
		return link.Permanent(err)
	}
	s.conn, err = dialer.Dial(ctx)
	refused, isRefusal := errors.AsType[link.Refused](err)
	if !isRefusal {
		s.admitted = s.admitted || err == nil
		return err
	}
	if refused.Status == http.StatusUnauthorized {
		err = fmt.Errorf("%w: %s", err, checkKey)
		// After a key has worked, the clock or Kalshi is the likelier fault, and may mend.
		if !s.admitted {
			return link.Permanent(err)
		}
	}
	return link.Later(err, refusedWait)
}

// deliver ends the link on an overflow, and lets nothing through behind the hole.
func (s *session) deliver(p *feed.Payload) {
	s.delivering.Lock()
	defer s.delivering.Unlock()
	if s.overflow != nil {
		return
	}
	if s.overflow = s.sink.Deliver(p); s.overflow != nil {
		s.drop(fmt.Errorf("dropped the link: %w", s.overflow))
	}
}

func (s *session) read() error {
	p := feed.Payload{Topic: pricingTopic(s.yesPriced)}
	for {
		if err := s.conn.Read(&p); err != nil {
			return err
		}
		s.deliver(&p)
		switch kind := wire.Find(p.Data, "type"); string(kind.Text) {
		case "subscribed":
			s.noteSubscribed(wire.Find(p.Data, "msg").Text)
		case "orderbook_snapshot":
			s.noteSnapshot(wire.Find(p.Data, "msg").Text)
		case "unsubscribed":
			return errors.New("the provider ended a subscription")
		case "error":
			if err := readFailure(wire.Find(p.Data, "msg").Text).consequence(); err != nil {
				return err
			}
		}
	}
}

// failure is an error frame's content.
type failure struct {
	code         uint64
	text, ticker []byte
}

func readFailure(msg []byte) failure {
	code, _ := wire.Find(msg, "code").Uint() // An unreadable code is an unknown one.
	return failure{code, wire.Find(msg, "msg").Text, wire.Find(msg, "market_ticker").Text}
}

func (f failure) String() string {
	text := fmt.Sprintf("Kalshi reports error %d, %.200q", f.code, f.text)
	if len(f.ticker) > 0 {
		text += fmt.Sprintf(", for %.200q", f.ticker)
	}
	return text
}

// endsSubscription is true of a channel error, an internal error and a slow reader.
func (f failure) endsSubscription() bool { return f.code == 10 || f.code == 17 || f.code == 25 }

// consequence returns why the link must end, or nil.
func (f failure) consequence() error {
	const notAuthenticated, tooManyMarkets = 9, 26
	switch {
	case f.code == notAuthenticated:
		return link.Permanent(fmt.Errorf("%s: check key_id and private_key", f))
	case f.code == tooManyMarkets:
		return link.Permanent(fmt.Errorf("%s: narrow series, events or tickers", f))
	case f.endsSubscription():
		return errors.New(f.String())
	case len(f.ticker) > 0:
		return nil // That market gets no snapshot, and so stays suspended.
	}
	return link.Later(errors.New(f.String()), refusedWait)
}
