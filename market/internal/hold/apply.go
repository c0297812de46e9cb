package hold

import (
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/canonical"
	"github.com/oddspine/oddspine/market/internal/step"
	"github.com/oddspine/oddspine/market/internal/stream"
)

// Keeper carries out operators' holds and releases, and lays the holds over the markets.
type Keeper struct {
	Set
	Step      *step.Step
	Feeds     *stream.Feeds
	Canonical *canonical.Set

	// changed are the holds that this step has placed, lifted or extended.
	changed []market.Hold
	// ties are those of the markets that are being given their IDs anew.
	ties    []tiedMarket
	unsaved []string
}

type tiedMarket struct {
	tie
	market *stream.Market
}

// Begin starts a step.
func (k *Keeper) Begin() { k.changed = nil }

// IsActive reports whether there is any hold, or this step has released one.
func (k *Keeper) IsActive() bool { return k.Len() > 0 || len(k.changed) > 0 }

// Held returns what the holds on markets, selections and events make of a quote.
func (k *Keeper) Held(q *market.Quote) *book.Held {
	if k.Len() == 0 {
		return nil
	}
	return book.NewHeld(k.cover(q))
}

// republish has all that a hold covers published anew. A feed, or everything, is held through
// its streams, which takes one write for any number of markets.
func (k *Keeper) republish(h *Record) {
	k.changed = append(k.changed, h.Hold)
	k.unsaved = append(k.unsaved, h.ID)
	for _, f := range k.Feeds.All() {
		if h.Everything || h.Feed == f.Settings.Name {
			f.Touch()
		}
	}
	for _, scope := range h.scopes() {
		for _, m := range stream.ByID(k.marketsIn(scope)) {
			m.Touch()
		}
		k.review(scope)
	}
}

// marketsIn returns the providers' markets of an event or a market, be it a canonical one.
func (k *Keeper) marketsIn(scope market.Scope) []*stream.Market {
	if scope.Event != "" {
		return k.Canonical.Events.MarketsIn(scope.Event)
	}
	if m := k.Feeds.Markets.Get(scope.Market); m != nil {
		return []*stream.Market{m}
	}
	if c := k.Canonical.Get(scope.Market); c != nil {
		return c.Sources()
	}
	return nil
}

// review has the canonical markets that a scope names reviewed.
func (k *Keeper) review(scope market.Scope) {
	if c := k.Canonical.Get(scope.Market); c != nil {
		c.Review()
	}
	if scope.Event == "" || !ours(scope) {
		return
	}
	for _, m := range k.marketsIn(scope) {
		if c := k.Canonical.Events.CanonicalOf(m); c != nil {
			c.Review()
		}
	}
}

// NoteTies comes before the step's markets get their IDs, and Carry after.
func (k *Keeper) NoteTies() {
	k.ties = nil
	if k.Len() == 0 || k.Canonical.State == nil {
		return
	}
	for _, m := range k.Feeds.Markets.Touched {
		if w := m.Load(); w.NeedsIDs {
			for _, t := range k.tiesOf(&w.Quote) {
				k.ties = append(k.ties, tiedMarket{t, m})
			}
		}
	}
}

// Carry sends the holds on a canonical market or event after its sources, if they have all left
// for another, as after a merge. If the step's ruling has parted them, it picks a side.
func (k *Keeper) Carry(ruling *canonical.Map) {
	if len(k.ties) == 0 {
		return
	}
	staying := map[market.Scope][]*market.Quote{}
	for _, t := range k.ties {
		q := t.market.Quote()
		if t.through == (market.Scope{Market: q.Canonical}) || t.through == (market.Scope{Event: q.Event.ID}) {
			continue
		}
		if _, known := staying[t.through]; !known {
			staying[t.through] = k.quotesIn(t.through)
		}
		if len(staying[t.through]) == 0 {
			k.follow(t.tie, q, k.revisit)
		} else if ruling != nil {
			k.split(t.tie, q, staying[t.through], ruling.Moves(canonical.Key(t.market, &q.Description)), k.revisit)
		}
	}
}

func (k *Keeper) quotesIn(scope market.Scope) (quotes []*market.Quote) {
	for _, m := range k.marketsIn(scope) {
		quotes = append(quotes, m.Quote())
	}
	return quotes
}

// revisit is noteChange for one that reaches the providers' markets in those scopes too.
func (k *Keeper) revisit(h *market.Hold, was, now market.Scope) {
	k.changed = append(k.changed, *h)
	k.noteChange(h, was, now)
	for _, m := range stream.ByID(append(k.marketsIn(was), k.marketsIn(now)...)) {
		m.Revisit()
	}
}

// noteChange saves a hold, and reviews the canonical markets that it has left and reached.
func (k *Keeper) noteChange(h *market.Hold, was, now market.Scope) {
	k.unsaved = append(k.unsaved, h.ID)
	if was != now {
		k.review(was)
		k.review(now)
	}
}

// Apply lays the holds over the step's markets, once these have their IDs. Only a new ID, a new
// status or a command can change what is held, so a price never comes to a look-up.
func (k *Keeper) Apply() {
	if !k.IsActive() {
		return
	}
	table := &k.Feeds.Markets
	affected := func(w *stream.Working) bool { return w.Change.Whole || w.Change.Restated || len(k.changed) > 0 }
	for _, m := range table.Touched {
		if w := m.Load(); w.Change.Listed {
			k.noteListing(&w.Quote, k.noteChange)
		}
	}
	for _, m := range table.Touched {
		if w := m.Load(); affected(w) {
			k.noteWithdrawal(&w.Quote, k.withdrawn, k.noteChange)
			k.promoteSuccessors(&w.Quote, k.revisit)
		}
	}
	for _, m := range table.Touched {
		if w := m.Load(); affected(w) {
			k.enrol(&w.Quote, k.Step.Position, k.noteChange)
		}
	}
	for _, m := range table.Touched {
		if w := m.Load(); affected(w) {
			table.Publisher.Hold(&w.Market, k.Held(&w.Quote), &w.Change)
		}
	}
}

// withdrawn reports whether a provider has stopped offering all of its markets in a scope,
// and has given none of them a winner.
func (k *Keeper) withdrawn(scope market.Scope) bool {
	return !slices.ContainsFunc(k.marketsIn(scope), func(m *stream.Market) bool {
		w := m.Peek()
		return !w.Withdrawn() || w.HasWinner()
	})
}

// EnrolAll is for a start, which may take the canonical IDs away. A stored hold may not list its sources yet.
func (k *Keeper) EnrolAll() {
	for _, h := range k.All() {
		if len(k.byID[h.ID].Sources) > 0 {
			continue
		}
		for _, m := range stream.ByID(append(k.marketsIn(h.Scope), k.marketsIn(h.Canonical)...)) {
			k.enrol(m.Quote(), k.Step.Position, k.noteChange)
		}
	}
}
