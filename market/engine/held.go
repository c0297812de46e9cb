package engine

import (
	"maps"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/hold"
)

// rehold has all that a hold covers, or covered, published anew. A feed, or everything, is
// held through its streams, which takes one write for any number of markets.
func (e *Engine) rehold(h market.Hold) {
	e.reheld, e.unsaved.holds = append(e.reheld, h), append(e.unsaved.holds, h.ID)
	if h.Everything || h.Feed != "" {
		for _, name := range slices.Sorted(maps.Keys(e.feeds)) {
			for _, s := range e.feeds[name].streams {
				if h.Everything || h.Feed == name {
					e.touchStream(s)
				}
			}
		}
		return
	}
	for _, m := range byID(append(e.sourcesIn(h.Scope), e.sourcesIn(h.Canonical)...)) {
		e.touch(m)
	}
	e.reviewIn(h.Scope)
	e.reviewIn(h.Canonical)
}

// sourcesIn returns the providers' markets that a scope names, or that feed one that it names.
func (e *Engine) sourcesIn(scope market.Scope) (sources []*entry) {
	if scope.Event != "" {
		for m := range e.slots.all() {
			if inEvent(&m.Quote, scope.Event) {
				sources = append(sources, m)
			}
		}
	} else if m := e.findMarket(scope.Market); m != nil {
		sources = append(sources, m)
	} else if e.canon != nil && e.canon.markets[scope.Market] != nil {
		for _, f := range e.canon.markets[scope.Market].feeders {
			for _, p := range f.parts() {
				if p.market != nil {
					sources = append(sources, p.market)
				}
			}
		}
	}
	return sources
}

// reviewIn has the canonical markets that a scope names reviewed.
func (e *Engine) reviewIn(scope market.Scope) {
	k := e.canon
	if k == nil {
		return
	}
	if c := k.markets[scope.Market]; c != nil {
		k.touch(c).review = true
	}
	if scope.Event != "" {
		for c := range k.slots.all() {
			if c.Quote.Event.ID == scope.Event {
				k.touch(c).review = true
			}
		}
	}
}

// tiedSource is a market that is held for the canonical market or event that it belongs to.
type tiedSource struct {
	hold.Tie
	source *entry
}

// heldTies returns the ties of the markets that are about to be given their IDs anew.
func (e *Engine) heldTies() (ties []tiedSource) {
	if e.holds.Len() == 0 || e.canon == nil {
		return nil
	}
	for _, m := range e.markets {
		if !m.refile {
			continue
		}
		for _, t := range e.holds.Ties(&m.Quote) {
			ties = append(ties, tiedSource{t, m})
		}
	}
	return ties
}

// carryHolds sends the holds on a canonical market or event after its sources, if they have
// all left for another. A merge, or a name that comes late, would otherwise lift them.
func (e *Engine) carryHolds(ties []tiedSource) {
	if len(ties) == 0 {
		return
	}
	emptied := map[market.Scope]bool{}
	for _, t := range ties {
		if q := &t.source.Quote; t.Through == (market.Scope{Market: q.Canonical}) || t.Through == (market.Scope{Event: q.Event.ID}) {
			continue
		}
		if _, known := emptied[t.Through]; !known {
			emptied[t.Through] = len(e.sourcesIn(t.Through)) == 0
		}
		if emptied[t.Through] {
			e.holds.Follow(t.Tie, &t.source.Quote, e.followMerge)
		}
	}
}

func (e *Engine) followMerge(h *market.Hold, was market.Scope) {
	e.reheld = append(e.reheld, *h)
	e.followReach(h, was)
	for _, m := range byID(append(e.sourcesIn(was), e.sourcesIn(h.Canonical)...)) {
		e.revisit(m)
	}
}

// applyHolds lays the holds over the step's markets, once these have their IDs. Only a new
// ID or a command can change what is held, so a price never comes to a look-up.
func (e *Engine) applyHolds() {
	if e.holds.Len() == 0 && len(e.reheld) == 0 {
		return
	}
	for _, m := range e.markets {
		if change := e.change(m); change.Whole || len(e.reheld) > 0 {
			e.holds.Reach(&m.Quote, e.followReach)
			e.publisher.Hold(m.Market, e.heldOf(&m.Quote), change)
		}
	}
}

func (e *Engine) followReach(h *market.Hold, was market.Scope) {
	e.unsaved.holds = append(e.unsaved.holds, h.ID)
	e.reviewIn(was)
	e.reviewIn(h.Canonical)
}

func (e *Engine) heldOf(q *market.Quote) *book.Held {
	if e.holds.Len() == 0 {
		return nil
	}
	return book.NewHeld(e.holds.Cover(q))
}
