package client

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

// Watch is a live view of opportunities, or of compared markets. It reconnects as a Subscription
// does, and hands out only what may be used now. What it hands out shares memory.
type Watch[T any] struct {
	sub   *Subscription
	order func(a, b T) int
}

// finding is an opportunity or a compared market as a view holds it.
type finding struct {
	value any
	life  Life
}

// WatchOpportunities returns once it holds the current ones in the canonical markets that a filter picks.
func (c *Client) WatchOpportunities(ctx context.Context, filter Filter, settings Settings) (*Watch[Opportunity], error) {
	return watch(ctx, c, protocol.ViewOpportunities, &filter, &settings, BestFirst)
}

// WatchComparisons returns once it holds the canonical markets that a filter picks, with their sources compared.
func (c *Client) WatchComparisons(ctx context.Context, filter Filter, settings Settings) (*Watch[ComparedMarket], error) {
	return watch(ctx, c, protocol.ViewCompare, &filter, &settings, func(a, b ComparedMarket) int { return strings.Compare(a.Market, b.Market) })
}

func watch[T any](ctx context.Context, c *Client, view string, filter *Filter, settings *Settings, order func(a, b T) int) (*Watch[T], error) {
	request, err := settings.request(view, filter)
	if err != nil {
		return nil, err
	}
	sub, err := c.subscribe(ctx, request, protocol.Options{})
	if err != nil {
		return nil, err
	}
	return &Watch[T]{sub, order}, nil
}

func (v *view) applyFinding(m *protocol.Message) (err error) {
	var f finding
	if m.Type == protocol.TypeOpportunity {
		o := new(Opportunity)
		err = json.Unmarshal(m.Raw, o)
		f = finding{o, o.Life}
	} else {
		compared := new(ComparedMarket)
		err = json.Unmarshal(m.Raw, compared)
		f = finding{compared, compared.Life}
	}
	if err != nil {
		return fmt.Errorf("unreadable %s: %w", m.Type, err)
	}
	v.emit(Event{Kind: Changed, Market: m.ID})
	v.link.findings[m.ID] = f
	return nil
}

func (v *view) withdraw(id string) {
	if _, held := v.link.findings[id]; held {
		v.emit(Event{Kind: Removed, Market: id})
		delete(v.link.findings, id)
	}
}

// usableFinding returns its value, or nil.
func (v *view) usableFinding(id string, now time.Time) any {
	f, held := v.link.findings[id]
	if !held || !v.link.clock.known() || v.link.halted {
		return nil
	}
	at := v.link.clock.at(now).UnixMilli()
	expired := func(feed string) bool { return at >= v.link.feeds[feed].expiresAt }
	if f.life.StaleAt != 0 && at >= f.life.StaleAt || slices.ContainsFunc(f.life.Feeds, expired) {
		return nil
	}
	return f.value
}

// Get returns one by its ID if it may be used now, and otherwise nil.
func (w *Watch[T]) Get(id string) *T {
	s := w.sub
	s.mu.RLock()
	defer s.mu.RUnlock()
	now := s.client.now()
	if s.view.link.fault(now) != nil {
		return nil
	}
	value, _ := s.view.usableFinding(id, now.steady).(*T)
	return value
}

func (w *Watch[T]) ids() []string {
	w.sub.mu.RLock()
	defer w.sub.mu.RUnlock()
	return slices.Collect(maps.Keys(w.sub.view.link.findings))
}

// Usable returns all that may be used now: opportunities with the best first, and markets in order of ID.
func (w *Watch[T]) Usable() (all []T) {
	for _, id := range w.ids() {
		if value := w.Get(id); value != nil {
			all = append(all, *value)
		}
	}
	slices.SortFunc(all, w.order)
	return all
}

// Update is an event of a Watch. In one that is Changed or Removed, Market is the ID of the opportunity or market.
type Update[T any] struct {
	Event
	// Value is set if the kind is Changed.
	Value *T
}

// Updates yields a Changed for each that is new, has changed or is in date again, starting with those that
// are there, and a Removed once it has been withdrawn or has expired. Between them come the events of the
// connection and the feeds. A slow reader gets only the newest. It ends when the Watch does, and only one
// loop may use it or Changes.
func (w *Watch[T]) Updates() iter.Seq[Update[T]] {
	return func(yield func(Update[T]) bool) {
		// told has each that has come and not gone, with the value last yielded.
		told := map[string]*T{}
		tell := func(id string, value *T) bool {
			known := told[id]
			told[id] = value
			kind := Changed
			if value == nil {
				kind = Removed
			}
			return value == known || yield(Update[T]{Event{Kind: kind, Market: id}, value})
		}
		for e := range w.sub.Events() {
			var more bool
			switch e.Kind {
			case Changed:
				more = tell(e.Market, w.Get(e.Market))
			case Removed:
				more = tell(e.Market, nil)
				delete(told, e.Market)
			default:
				more = yield(Update[T]{Event: e})
				for id := range told {
					more = more && tell(id, w.Get(id))
				}
			}
			if !more {
				return
			}
		}
	}
}

// Changes yields the ID and the value of each update that is Changed or Removed. The value is nil for the latter.
func (w *Watch[T]) Changes() iter.Seq2[string, *T] {
	return func(yield func(string, *T) bool) {
		for u := range w.Updates() {
			if (u.Kind == Changed || u.Kind == Removed) && !yield(u.Market, u.Value) {
				return
			}
		}
	}
}

// Replay reports whether the gateway plays the past.
func (w *Watch[T]) Replay() bool { return w.sub.Replay() }

// Err says why the Watch ended, as a Subscription's does.
func (w *Watch[T]) Err() error { return w.sub.Err() }

// Close ends the Watch, after which nothing is usable.
func (w *Watch[T]) Close() { w.sub.Close() }
