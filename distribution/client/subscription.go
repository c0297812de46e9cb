package client

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market"
)

// errClosed is the cause with which Close ends a subscription's context.
var errClosed = errors.New("the subscription is closed")

// Subscription is a live view of the markets that a filter picks. The view
// keeps up whether or not anyone reads its events.
type Subscription struct {
	client  *Client
	request protocol.Request
	ctx     context.Context
	cancel  context.CancelCauseFunc
	done    chan struct{}

	mu   sync.RWMutex
	view *view
	// moved is signalled when events come or go, and when the subscription ends.
	moved *sync.Cond
	// expiry fires when the next feed runs out.
	expiry *time.Timer
	ended  bool
	err    error
}

// Subscribe returns once the view holds the current quotes, or with an error if
// no gateway gives them at the first try. From then on it reconnects by itself,
// until ctx is done, Close is called, or a gateway refuses it for good.
func (c *Client) Subscribe(ctx context.Context, filter Filter) (*Subscription, error) {
	return c.subscribe(ctx, protocol.Request{Filter: filter.matcher().Filter}, c.options)
}

func (c *Client) subscribe(ctx context.Context, request protocol.Request, options protocol.Options) (*Subscription, error) {
	request.Op = protocol.OpSubscribe
	request.ID = "view"
	s := &Subscription{client: c, request: request, view: newView(options), done: make(chan struct{})}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	s.moved = sync.NewCond(&s.mu)
	context.AfterFunc(s.ctx, func() { s.update(func(*view) {}) })

	var first *connection
	err := c.tryEach(func(gateway int) (final bool, err error) {
		// A failure before the start is no event, and leaves nothing behind.
		s.update(func(v *view) { *v = *newView(options) })
		if first, err = s.open(gateway); err != nil && ctx.Err() != nil {
			return true, ctx.Err()
		}
		return isPermanent(err), err
	})
	if err != nil {
		s.cancel(err)
		return nil, err
	}
	go s.run(first)
	return s, nil
}

// update changes the view, and then tells whoever waits on it.
func (s *Subscription) update(change func(*view)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.view)
	s.moved.Broadcast()
}

// reviewFeeds must be called within update.
func (s *Subscription) reviewFeeds(v *view) {
	if s.expiry != nil {
		s.expiry.Stop()
	}
	if next := v.reviewFeeds(s.client.now().steady); next > 0 {
		s.expiry = time.AfterFunc(max(next, time.Millisecond), func() { s.update(s.reviewFeeds) })
	}
}

// Events yields what happens, in order and starting with the quotes of the
// first sync, until the subscription ends; then see Err. Each event is yielded
// once, so a second loop goes on where the first stopped.
//
// An event that waits to be read gives way to a newer one about the same thing,
// unless Config.EveryRevision is set. Its quote is never renewed: to act on a
// price, take the quote that Usable returns.
func (s *Subscription) Events() iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for {
			if e, ok := s.next(); !ok || !yield(e) {
				return
			}
		}
	}
}

func (s *Subscription) next() (Event, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		// What led up to a refusal is still told, but nothing after a cancellation.
		if s.ctx.Err() == nil || isPermanent(s.err) {
			if e, ok := s.view.events.pop(); ok {
				s.moved.Broadcast()
				return e, true
			}
		}
		if s.ended {
			return Event{}, false
		}
		s.moved.Wait()
	}
}

// Usable returns a market's current quote, or nil, and whether a selection's
// prices in that very quote may be used now: the subscription is connected and
// synced, the market open, the selection active and the quote in date.
func (s *Subscription) Usable(marketID, selection string) (*market.Quote, bool) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	now := s.client.now()
	q, ok := s.view.usable(marketID, selection, now.steady)
	return q, ok && s.view.link.fault(now) == nil
}

// Quote returns a market's current quote, or nil. Its ExpiresAt is as last
// renewed, and 0 from a lost connection until the next renewal.
func (s *Subscription) Quote(marketID string) *market.Quote {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.view.quote(marketID)
}

// Quotes returns all the current quotes, in order of ID.
func (s *Subscription) Quotes() []*market.Quote {
	s.mu.RLock()
	quotes := make([]*market.Quote, 0, len(s.view.markets))
	for id := range s.view.markets {
		quotes = append(quotes, s.view.quote(id))
	}
	s.mu.RUnlock()
	slices.SortFunc(quotes, func(a, b *market.Quote) int { return strings.Compare(a.Market, b.Market) })
	return quotes
}

// Affected returns the IDs of the markets whose prices, or their usability, an
// event may have changed, in order: its own market, or all those of its feed.
func (s *Subscription) Affected(e Event) (ids []string) {
	if e.Market != "" {
		return []string{e.Market}
	}
	if e.Feed == "" {
		return nil
	}
	s.mu.RLock()
	for id, h := range s.view.markets {
		if h.quote.Feed == e.Feed {
			ids = append(ids, id)
		}
	}
	s.mu.RUnlock()
	slices.Sort(ids)
	return ids
}

// Replay reports whether the gateway in use plays past prices, for a back-test.
func (s *Subscription) Replay() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.view.link.replay
}

// Err says why the subscription ended: a *Refusal, or its context's error. It
// is nil while the subscription runs, and if Close ended it.
func (s *Subscription) Err() error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return s.err
}

// Close ends the subscription, after which no price is usable.
func (s *Subscription) Close() {
	s.cancel(errClosed)
	<-s.done
}
