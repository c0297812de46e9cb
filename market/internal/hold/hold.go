// Package hold keeps the operators' holds, and says what they cover.
//
// A hold names its scope by ID, so it covers markets that appear later. One on a
// provider's market, selection or event also covers the canonical one, and one on a
// canonical market covers its sources. It goes no further: to hold one provider's
// market leaves another's open. What a hold has once covered stays covered when its provider
// changes its line, its names or its ID, and while matching is off.
package hold

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer"
)

// maxHolds bounds those in force.
const maxHolds = 10_000

// ErrNone means that no hold fits.
var ErrNone = errors.New("no such hold")

// Record is a hold as it is stored.
type Record struct {
	market.Hold
	Sources []*source `json:"sources,omitempty"`
}

// scopes returns all that the hold names, without selections.
func (h *Record) scopes() []market.Scope {
	scopes := []market.Scope{h.Scope, h.Canonical}
	for _, src := range h.Sources {
		scopes = append(scopes, src.Scope, src.Canonical)
	}
	var distinct []market.Scope
	for _, scope := range scopes {
		scope.Selection = ""
		if scope != (market.Scope{}) && !slices.Contains(distinct, scope) {
			distinct = append(distinct, scope)
		}
	}
	return distinct
}

// Set is the holds in force. The zero Set is empty.
type Set struct {
	byID map[string]*Record
	// placed lists the holds by scope, and reached by Canonical.
	placed, reached                            index[Record]
	sources, sourcesByCanonical, sourcesByName index[source]
}

// index files a selection's scope under its market.
type index[T any] map[market.Scope][]*T

func (x *index[T]) add(scope market.Scope, item *T) {
	scope.Selection = ""
	if scope == (market.Scope{}) {
		return
	}
	if *x == nil {
		*x = index[T]{}
	}
	(*x)[scope] = append((*x)[scope], item)
}

func (x index[T]) remove(scope market.Scope, item *T) {
	scope.Selection = ""
	if rest := slices.DeleteFunc(x[scope], func(other *T) bool { return other == item }); len(rest) > 0 {
		x[scope] = rest
	} else {
		delete(x, scope)
	}
}

// Len returns how many holds are in force.
func (s *Set) Len() int { return len(s.byID) }

// All returns copies of the holds, oldest first.
func (s *Set) All() []market.Hold { return sorted(slices.Collect(maps.Values(s.byID))) }

func sorted(holds []*Record) []market.Hold {
	copies := make([]market.Hold, len(holds))
	for i, h := range holds {
		copies[i] = h.Hold
	}
	slices.SortFunc(copies, func(a, b market.Hold) int { return cmp.Or(cmp.Compare(len(a.ID), len(b.ID)), cmp.Compare(a.ID, b.ID)) })
	return slices.Compact(copies)
}

// add puts a hold in force. There is always room for a first one on everything.
func (s *Set) add(h market.Hold) error {
	if s.Len() >= maxHolds && (!h.Everything || s.Everything()) {
		return fmt.Errorf("%d holds are in force, which is the most: release some, or hold everything", s.Len())
	}
	s.restore(&Record{Hold: h})
	return nil
}

// restore is add for a hold that was in force before.
func (s *Set) restore(h *Record) {
	if s.byID == nil {
		s.byID = map[string]*Record{}
	}
	s.byID[h.ID] = h
	s.placed.add(h.Scope, h)
	s.reached.add(h.Canonical, h)
	for _, src := range h.Sources {
		src.hold = h
		s.index(src)
	}
}

// remove lifts a hold that is in force.
func (s *Set) remove(id string) {
	h := s.byID[id]
	delete(s.byID, id)
	s.placed.remove(h.Scope, h)
	s.reached.remove(h.Canonical, h)
	for _, src := range h.Sources {
		s.unindex(src)
	}
}

// placedOn returns the holds placed on a scope, with those on a market's selections.
func (s *Set) placedOn(scope market.Scope) []market.Hold {
	selection := scope.Selection
	scope.Selection = ""
	return slices.DeleteFunc(sorted(s.placed[scope]), func(h market.Hold) bool { return selection != "" && h.Selection != selection })
}

// Everything reports whether everything is held.
func (s *Set) Everything() bool { return len(s.placed[market.Scope{Everything: true}]) > 0 }

// Stops returns the holds on everything, oldest first.
func (s *Set) Stops() []market.Hold { return s.placedOn(market.Scope{Everything: true}) }

// Feed reports whether a feed is held by name.
func (s *Set) Feed(name string) bool { return len(s.placed[market.Scope{Feed: name}]) > 0 }

// over returns every hold that bears on a quote, oldest first.
func (s *Set) over(q *market.Quote) []market.Hold {
	holds := slices.Concat(s.placed[market.Scope{Everything: true}], s.placed[market.Scope{Feed: q.Feed}])
	s.visit(q, func(h *Record, _ string) { holds = append(holds, h) })
	return sorted(holds)
}

// cover says what the holds on markets, selections and events make of a quote: whether it
// is held whole, and the sorted IDs of the selections that are.
func (s *Set) cover(q *market.Quote) (whole bool, selections []string) {
	s.visit(q, func(_ *Record, selection string) {
		if whole = whole || selection == ""; selection != "" {
			selections = append(selections, selection)
		}
	})
	slices.Sort(selections)
	return whole, slices.Compact(selections)
}

// visit gives each hold on a quote's market or event, with the selection that it is for, if any.
func (s *Set) visit(q *market.Quote, visit func(h *Record, selection string)) {
	ownMarket, ownEvent := market.Scope{Market: q.Market}, market.Scope{Event: q.Event.ID}
	for _, h := range slices.Concat(s.placed[ownMarket], s.placed[ownEvent], s.placed[providersEvent(q)], s.onMeeting(q)) {
		visit(h, h.Selection)
	}
	if q.Source != "" {
		for _, h := range slices.Concat(s.reached[ownMarket], s.reached[ownEvent]) {
			visit(h, h.Canonical.Selection)
		}
		for _, src := range slices.Concat(s.sourcesByCanonical[ownMarket], s.sourcesByCanonical[ownEvent]) {
			visit(src.hold, src.Canonical.Selection)
		}
	}
	for _, src := range s.sourcesOf(q) {
		visit(src.hold, src.Selection)
	}
	for _, t := range s.tiesOf(q) {
		visit(t.hold, t.own.Selection)
	}
}

// providersEvent returns a market's event, or its race if that event is a whole meeting.
func providersEvent(q *market.Quote) market.Scope {
	return market.Scope{Event: normalizer.RaceID(q.Feed, q.Event.ProviderID, q.Event.Race)}
}

// onMeeting returns the holds on the whole meeting of a market's race.
func (s *Set) onMeeting(q *market.Quote) []*Record {
	if q.Event.Race == "" {
		return nil
	}
	return s.placed[market.Scope{Event: normalizer.EventID(q.Feed, q.Event.ProviderID)}]
}

func canonicalScope(scope market.Scope, source *market.Quote) market.Scope {
	switch {
	case scope.Event != "" && scope.Event != source.Event.ID:
		return market.Scope{Event: source.Event.ID}
	case scope.Event != "":
	case scope.Selection == "":
		return market.Scope{Market: source.Canonical}
	default:
		if s := source.Selection(scope.Selection); s != nil && s.Key != "" {
			return market.Scope{Market: source.Canonical, Selection: s.Key}
		}
	}
	return market.Scope{}
}
