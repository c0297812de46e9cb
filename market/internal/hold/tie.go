package hold

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/market"
)

// tie is how a hold on a canonical market or event comes to cover a source.
type tie struct {
	// through is the canonical market or event.
	through market.Scope

	hold *Record
	// own is what is held, in the source's own IDs.
	own market.Scope
}

// sourceScope is own, or the market if its provider gives it no event.
func (t tie) sourceScope(q *market.Quote) market.Scope {
	return cmp.Or(t.own, market.Scope{Market: q.Market})
}

// ours reports whether a scope is a canonical market, selection or event.
func ours(scope market.Scope) bool { return market.IsCanonical(scope.Market + scope.Event) }

// tiesOf returns a source's ties. A canonical market has none.
func (s *Set) tiesOf(q *market.Quote) (ties []tie) {
	if q.Source != "" {
		return nil
	}
	for _, through := range []market.Scope{{Market: q.Canonical}, {Event: q.Event.ID}} {
		for _, h := range slices.Concat(s.placed[through], s.reached[through]) {
			key := h.Selection
			if h.Market != through.Market {
				key = h.Canonical.Selection
			}
			if own, found := ownScope(q, through, key); found && ours(h.Scope) {
				ties = append(ties, tie{through, h, own})
			}
		}
	}
	// The indexes are in another order after a restore.
	slices.SortFunc(ties, func(a, b tie) int { return strings.Compare(a.hold.ID, b.hold.ID) })
	return ties
}

func ownScope(q *market.Quote, through market.Scope, key string) (own market.Scope, found bool) {
	if through.Event != "" {
		return providersEvent(q), true
	}
	if key == "" {
		return market.Scope{Market: q.Market}, true
	}
	i := slices.IndexFunc(q.Selections, func(s market.Selection) bool { return s.Key == key })
	if i < 0 {
		return own, false
	}
	return market.Scope{Market: q.Market, Selection: q.Selections[i].ID}, true
}

// follow points a tie's hold at what the source belongs to now. A source that has no canonical
// market leaves it as last known.
func (s *Set) follow(t tie, source *market.Quote, changed changeFunc) {
	h := t.hold
	now, was := canonicalScope(t.own, source), h.Canonical
	if now == was || now == (market.Scope{}) || now == h.Scope && was == (market.Scope{}) {
		return
	}
	s.reached.remove(was, h)
	h.Canonical = now
	if now == h.Scope {
		h.Canonical = market.Scope{}
	}
	s.reached.add(h.Canonical, h)
	changed(&h.Hold, was, now)
}
