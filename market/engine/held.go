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
func (e *Engine) rehold(h *hold.Record) {
	e.reheld = append(e.reheld, h.Hold)
	e.unsaved.holds = append(e.unsaved.holds, h.ID)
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
	for _, scope := range h.Scopes() {
		for _, m := range byID(e.sourcesIn(scope)) {
			e.touch(m)
		}
		e.reviewIn(scope)
	}
}

// sourcesIn returns the providers' markets that a scope names, or that feed one that it names.
func (e *Engine) sourcesIn(scope market.Scope) (sources []*entry) {
	if k := e.canon; scope.Event != "" && k != nil {
		for _, key := range append(k.catalog.Members(scope.Event), scope.Event) {
			if event := k.events[key]; event != nil {
				sources = append(sources, event.markets...)
			}
		}
	} else if scope.Event != "" {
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
	if scope.Event == "" {
		return
	}
	for _, m := range e.sourcesIn(scope) {
		if m.feeder != nil {
			k.touch(m.feeder.canonical).review = true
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
// all left for another, as after a merge. If an operator has parted them, it picks a side.
func (e *Engine) carryHolds(ties []tiedSource) {
	staying := map[market.Scope][]*market.Quote{}
	for _, t := range ties {
		q := &t.source.Quote
		if t.Through == (market.Scope{Market: q.Canonical}) || t.Through == (market.Scope{Event: q.Event.ID}) {
			continue
		}
		if _, known := staying[t.Through]; !known {
			staying[t.Through] = e.quotesIn(t.Through)
		}
		if len(staying[t.Through]) == 0 {
			e.holds.Follow(t.Tie, q, e.revisitHeld)
		} else if command := e.in.Command; command != nil && command.Map != nil {
			e.holds.Split(t.Tie, q, staying[t.Through], command.Map.moves(eventKey(t.source)), e.revisitHeld)
		}
	}
}

func (e *Engine) quotesIn(scope market.Scope) (quotes []*market.Quote) {
	for _, m := range e.sourcesIn(scope) {
		quotes = append(quotes, &m.Quote)
	}
	return quotes
}

// revisitHeld is reviewHeld for a change that reaches the sources of those scopes too.
func (e *Engine) revisitHeld(h *market.Hold, was, now market.Scope) {
	e.reheld = append(e.reheld, *h)
	e.reviewHeld(h, was, now)
	for _, m := range byID(append(e.sourcesIn(was), e.sourcesIn(now)...)) {
		e.revisit(m)
	}
}

// reviewHeld saves a hold, and reviews the canonical markets that it has left and reached.
func (e *Engine) reviewHeld(h *market.Hold, was, now market.Scope) {
	e.unsaved.holds = append(e.unsaved.holds, h.ID)
	if was != now {
		e.reviewIn(was)
		e.reviewIn(now)
	}
}

// applyHolds lays the holds over the step's markets, once these have their IDs. Only a new
// ID or a command can change what is held, so a price never comes to a look-up.
func (e *Engine) applyHolds() {
	if e.holds.Len() == 0 && len(e.reheld) == 0 {
		return
	}
	var affected []*entry
	for _, m := range e.markets {
		if e.change(m).Whole || len(e.reheld) > 0 {
			affected = append(affected, m)
		}
	}
	for _, m := range affected {
		if m.Quote.Revision == 0 {
			e.holds.Relist(&m.Quote, e.withdrawn)
		}
		e.holds.Enrol(&m.Quote, e.in.Position, e.reviewHeld)
	}
	for _, m := range affected {
		e.publisher.Hold(m.Market, e.heldOf(&m.Quote), e.change(m))
	}
}

// withdrawn reports whether a provider has stopped offering all of its markets in a scope,
// and has given none of them a result.
func (e *Engine) withdrawn(scope market.Scope) bool {
	markets := e.sourcesIn(scope)
	return len(markets) > 0 && !slices.ContainsFunc(markets, func(m *entry) bool {
		won := slices.ContainsFunc(m.Quote.Selections, func(s market.Selection) bool { return s.Status == market.SelectionWon })
		return won || !m.Closed() && !m.Quote.Reasons.Has(market.ReasonAbsent)
	})
}

// enrolAll is for a start, which may take the canonical IDs away. A stored hold may not list its sources yet.
func (e *Engine) enrolAll() {
	if e.holds.Len() == 0 {
		return
	}
	for _, m := range byID(slices.Collect(e.slots.all())) {
		e.holds.Enrol(&m.Quote, e.in.Position, e.reviewHeld)
	}
}

func (e *Engine) heldOf(q *market.Quote) *book.Held {
	if e.holds.Len() == 0 {
		return nil
	}
	return book.NewHeld(e.holds.Cover(q))
}
