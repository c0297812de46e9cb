package client

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// view is what a subscription knows. It does no I/O and reads no clock.
type view struct {
	format   odds.Format
	lossless bool
	markets  map[string]held
	// gone remembers recent removals, which a gateway that lags could undo.
	gone   map[string]removal
	cursor string
	events queue
	// step counts messages, which orders a quote's own expiry and its feed's.
	step uint64
	// beats counts heartbeats.
	beats uint64
	link  link
}

// link is what holds for one connection only.
type link struct {
	gateway string
	synced  bool
	replay  bool
	// heard is when the last frame came.
	heard instant
	// halted is set once the view is known to lack something.
	halted bool
	// since is the view's step when the connection began.
	since uint64
	// older holds quotes that came during the sync and are older than the view's.
	// Only its end says whether they count.
	older map[string]*market.Quote
	clock clock
	feeds map[string]renewal
	// findings has the opportunities or compared markets. Each connection starts with none.
	findings map[string]finding
}

type held struct {
	quote *market.Quote
	step  uint64
}

type removal struct{ revision, beat uint64 }

// typeReplay is that of the first message from a gateway that plays the past.
const typeReplay = "replay"

// removalBeats is how many heartbeats a removal is remembered for.
const removalBeats = 10

func newView(options protocol.Options) *view {
	return &view{
		format: options.View.Format, lossless: options.Lossless,
		markets: map[string]held{}, gone: map[string]removal{},
	}
}

func (v *view) connect(gateway string) {
	v.link = link{gateway: gateway, since: v.step, older: map[string]*market.Quote{}, feeds: map[string]renewal{}, findings: map[string]finding{}}
}

// disconnect expires everything at once, since a suspension could not reach us.
func (v *view) disconnect(cause error) {
	v.emit(Event{Kind: Disconnected, Gateway: v.link.gateway, Err: cause})
	for _, feed := range slices.Sorted(maps.Keys(v.link.feeds)) {
		if v.link.feeds[feed].told == Renewed {
			v.emit(Event{Kind: Expired, Feed: feed})
		}
	}
	for id := range v.link.findings {
		v.withdraw(id)
	}
	v.link = link{since: v.step}
}

// emit queues an event. For a market, call it before the view changes.
func (v *view) emit(e Event) {
	_, known := v.markets[e.Market]
	_, found := v.link.findings[e.Market]
	v.events.push(queued{Event: e, unheard: !known && !found, kept: v.lossless && (v.link.synced || e.Market == "")})
}

// apply returns an error if the connection is of no more use.
func (v *view) apply(m *protocol.Message, now time.Time) (err error) {
	v.step++
	switch m.Type {
	case protocol.TypeQuote:
		var q *market.Quote
		if q, err = market.ParseQuote(m.Raw, v.format); err == nil {
			v.offer(q)
		}
	case protocol.TypeDelta:
		err = v.applyDelta(m)
	case protocol.TypeRemoved:
		v.applyRemoval(m.Market, m.Revision)
	case protocol.TypeOpportunity, protocol.TypeComparison:
		err = v.applyFinding(m)
	case protocol.TypeWithdrawn:
		v.withdraw(m.ID)
	case protocol.TypeSynced:
		v.finishSync(m.Resumed)
	case protocol.TypeHeartbeat:
		return v.applyHeartbeat(m, now)
	case typeReplay:
		v.link.replay = true
	case protocol.TypeError:
		return &Refusal{Code: m.Code, Detail: m.Message}
	}
	if err != nil {
		// The view lacks something that the cursor might come to cover.
		v.cursor = ""
	}
	return err
}

// revision is the highest that a market is known to have reached.
func (v *view) revision(id string) uint64 {
	if h, ok := v.markets[id]; ok {
		return h.quote.Revision
	}
	return v.gone[id].revision
}

func (v *view) offer(q *market.Quote) {
	if q.Revision >= v.revision(q.Market) {
		v.store(q)
	} else if !v.link.synced {
		v.link.older[q.Market] = q
	}
}

func (v *view) store(q *market.Quote) {
	if h, ok := v.markets[q.Market]; !ok || h.quote.Revision != q.Revision {
		v.emit(Event{Kind: Changed, Market: q.Market, Revision: q.Revision, Quote: q})
	}
	v.markets[q.Market] = held{q, v.step}
	delete(v.gone, q.Market)
	delete(v.link.older, q.Market)
}

func (v *view) applyDelta(m *protocol.Message) error {
	base := v.link.older[m.Market]
	if base == nil {
		if m.Revision <= v.revision(m.Market) {
			return nil
		}
		base = v.quote(m.Market)
	}
	if base == nil || base.Revision != m.Prev {
		return fmt.Errorf("missed revision %d of %.200q", m.Prev, m.Market)
	}
	q, err := base.WithDelta(m.Raw, v.format)
	if err == nil {
		v.offer(q)
	}
	return err
}

func (v *view) applyRemoval(id string, revision uint64) {
	delete(v.link.older, id)
	if h, ok := v.markets[id]; ok && revision >= h.quote.Revision {
		v.forget(id, revision)
		v.gone[id] = removal{revision, v.beats}
	}
}

func (v *view) forget(id string, revision uint64) {
	v.emit(Event{Kind: Removed, Market: id, Revision: revision})
	delete(v.markets, id)
}

func (v *view) finishSync(resumed bool) {
	if !resumed {
		for _, id := range slices.Sorted(maps.Keys(v.link.older)) {
			v.store(v.link.older[id])
		}
		for id, h := range v.markets {
			if h.step <= v.link.since {
				v.forget(id, h.quote.Revision)
			}
		}
		clear(v.gone)
		v.cursor = ""
	}
	v.link.synced = true
	v.link.older = nil
	v.emit(Event{Kind: Synced, Gateway: v.link.gateway, Replay: v.link.replay})
}

func (v *view) applyHeartbeat(m *protocol.Message, now time.Time) error {
	if !v.link.synced {
		return nil
	}
	if !v.link.clock.observe(m.Time, now) {
		return errors.New("the gateway's clock was set back")
	}
	v.cursor = m.Cursor
	v.beats++
	maps.DeleteFunc(v.gone, func(_ string, r removal) bool { return v.beats-r.beat > removalBeats })
	for _, e := range m.Expires {
		v.link.feeds[e.Feed] = renewal{e.At, v.step, v.link.feeds[e.Feed].told}
	}
	return nil
}
