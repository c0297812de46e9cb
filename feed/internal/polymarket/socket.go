package polymarket

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
)

const rateLimitPause = 3 * time.Second

var errEmpty = errors.New("a connection has no markets left")

// socket is one stream: some of the markets, and a link for as long as it has any.
type socket struct {
	feed     *connection
	stream   string
	requests adapter.Inbox
	// markets is guarded by the feed's mutex, and changed is signalled after each poll.
	markets map[string]listing
	changed chan struct{}
	// lostPoll is set from an overflow, which may have discarded one, to the next link.
	lostPoll bool
}

func (s *socket) run(ctx context.Context) {
	c := s.feed
	// No error of a link is permanent: the channel has no login to refuse.
	_ = link.Reconnect(ctx, c.logger, s.runLink, func(cause string) { c.sink.Down(s.stream, cause) })
}

// wanted returns what to subscribe to, by first token.
func (s *socket) wanted() map[string]target {
	s.feed.mu.Lock()
	defer s.feed.mu.Unlock()
	tokens := make(map[string]target, len(s.markets))
	for id, l := range s.markets {
		tokens[l.Tokens[0]] = target{market: id, second: l.Tokens[1], trading: l.AcceptingOrders}
	}
	return tokens
}

func (s *socket) runLink(ctx context.Context, up func()) error {
	var writer sync.WaitGroup
	defer writer.Wait()
	ctx, drop := context.WithCancelCause(ctx)
	defer drop(nil)
	for len(s.wanted()) == 0 {
		select {
		case <-s.changed:
		case <-ctx.Done():
			return nil
		}
	}
	conn, err := s.feed.dialer.Dial(ctx)
	if refused, ok := errors.AsType[link.Refused](err); ok && refused.Status == http.StatusTooManyRequests {
		return link.Later(err, rateLimitPause)
	} else if err != nil {
		return err
	}
	up()
	if err := s.begin(); err != nil {
		return s.overflowed(err)
	}
	subs := newSubscriptions(&s.feed.config, time.Now())
	writer.Go(func() { drop(s.writeLoop(ctx, conn, subs)) })

	for {
		p := feed.Payload{Stream: s.stream, Topic: s.feed.frameTopic}
		if err := conn.Read(&p); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		subs.observe(p.Data, time.Now())
		if err := s.feed.sink.Deliver(&p); err != nil {
			return s.overflowed(err)
		}
	}
}

func (s *socket) begin() error {
	c := s.feed
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sink.Up(s.stream)
	byID := func(a, b listing) int { return cmp.Compare(a.ID, b.ID) }
	if err := c.deliverListings(s.stream, slices.SortedFunc(maps.Values(s.markets), byID)); err != nil {
		return err
	}
	if s.lostPoll {
		s.lostPoll = false
		signal(c.pollNow)
	}
	return nil
}

func (s *socket) overflowed(err error) error {
	s.lostPoll = true
	return fmt.Errorf("dropped the link: %w", err)
}

// writeLoop does all of a link's writing, beside the reader, and returns why the link must go.
func (s *socket) writeLoop(ctx context.Context, conn *link.Conn, subs *subscriptions) error {
	c := s.feed
	pings := time.NewTicker(c.pingInterval)
	reviews := time.NewTicker(max(min(c.maxQuiet, c.snapshotTimeout)/10, time.Millisecond))
	defer pings.Stop()
	defer reviews.Stop()
	out := sender{conn: conn}
	next, err := subs.follow(s.wanted(), time.Now())
	for err == nil {
		if err := out.send(next); err != nil {
			return err
		}
		next = plan{}
		select {
		case <-ctx.Done():
			return nil
		case <-pings.C:
			err = conn.Send([]byte("PING"))
		case <-s.changed:
			next, err = subs.follow(s.wanted(), time.Now())
		case <-s.requests.Ready():
			next = subs.resync(s.requests.Take(), time.Now())
		case <-reviews.C:
			next, err = subs.review(time.Now())
		}
	}
	return err
}

// sender writes subscriptions, of which a link's first has a form of its own.
type sender struct {
	conn   *link.Conn
	opened bool
}

type subscribeMessage struct {
	Type      string   `json:"type,omitempty"`
	Operation string   `json:"operation,omitempty"`
	Tokens    []string `json:"assets_ids"`
	// Custom brings market_resolved, and Dump the first books.
	Custom bool `json:"custom_feature_enabled,omitempty"`
	Dump   bool `json:"initial_dump,omitempty"`
}

func (s *sender) send(p plan) error {
	add := subscribeMessage{Operation: "subscribe", Tokens: p.subscribe, Custom: true, Dump: true}
	if !s.opened {
		s.opened = true
		add.Type = "market"
		add.Operation = ""
	}
	for _, message := range []subscribeMessage{{Operation: "unsubscribe", Tokens: p.unsubscribe}, add} {
		if len(message.Tokens) == 0 {
			continue
		}
		text, err := json.Marshal(message)
		if err == nil {
			err = s.conn.Send(text)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
