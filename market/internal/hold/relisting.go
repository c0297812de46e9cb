package hold

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// A provider's new event on the same sides is the held one under another ID if their starts are
// within sameStartMS. Up to nearStartMS it is once the held one has been withdrawn: until then it
// may be the other game of a double-header.
const (
	sameStartMS = 15 * 60 * 1000
	nearStartMS = 12 * 60 * 60 * 1000
)

// listing is what shows that a new market or event takes the place of a held one.
type listing struct {
	Feed string `json:"feed"`
	// Event is the provider's ID.
	Event   string `json:"event,omitempty"`
	Fixture game   `json:"fixture"`
	// Kind is the same for one provider's markets that differ only in their lines.
	Kind      string `json:"kind,omitempty"`
	Line      string `json:"line,omitempty"`
	Selection string `json:"selection,omitempty"`
}

// game is the part of a fixture that a listing keeps.
type game struct {
	Sport string `json:"sport,omitempty"`
	Name  string `json:"name,omitempty"`
	Home  string `json:"home,omitempty"`
	Away  string `json:"away,omitempty"`
	Start int64  `json:"start,omitempty"`
}

// sameAs reports whether two games are surely between the same sides, or have the same name and no sides.
func (g *game) sameAs(other *game) bool {
	read := func(g *game) *fixture.Profile {
		return fixture.Read(&fixture.Fixture{Sport: g.Sport, Home: g.Home, Away: g.Away}, nil)
	}
	a, b := read(g), read(other)
	if !a.HasSides() && !b.HasSides() {
		return g.Name == other.Name
	}
	same, _ := fixture.SameSides(a, b)
	return same
}

// names returns the keys under which a listing is found. A relisting may respell one side.
func (l *listing) names() (keys []market.Scope) {
	f := &l.Fixture
	for _, name := range slices.Compact([]string{f.Home, f.Away, cmp.Or(f.Away, f.Name, l.Event)}) {
		if name != "" {
			keys = append(keys, market.Scope{Feed: l.Feed, Event: name})
		}
	}
	return keys
}

func listingOf(scope market.Scope, q *market.Quote) listing {
	e := &q.Event
	l := listing{Feed: q.Feed, Event: e.ProviderID, Fixture: game{Sport: e.Sport, Name: e.Name, Home: e.Home, Away: e.Away, Start: e.Start}}
	if scope.Market == "" {
		return l
	}
	// An ID such as EVENT/BOOKMAKER/totals/8.5 tells one bookmaker's market from another's.
	kind := []string{q.MarketType, q.Period, path.Dir(strings.Replace(q.Market[len(q.Feed):], e.ProviderID, "", 1))}
	if q.Stat != "" || q.Participant != "" {
		kind = append(kind, q.Stat, q.Participant)
	}
	if ours, _ := shape.TypeOf(q.MarketType); ours != catalog.Moneyline && q.Line == "" && len(q.Selections) > 0 {
		kind = append(kind, q.Name, q.Selections[0].Name)
	}
	l.Kind = strings.Join(kind, "\n")
	l.Line = q.Line
	if s := q.Selection(scope.Selection); s != nil {
		l.Selection = s.Name
	}
	return l
}

// successor is a market or event that was listed beside a held one, and is held once that is withdrawn.
type successor struct {
	market.Scope
	// Twin is set if it need not wait for that.
	Twin bool `json:"twin,omitempty"`
}

// noteListing makes a market that has just been listed a successor to those whose place it may take.
func (s *Set) noteListing(q *market.Quote, changed changeFunc) {
	for _, old := range s.sourcesNear(q) {
		was, now, scope := &old.Listing, listingOf(old.Scope, q), old.scopeIn(q)
		apart := max(now.Fixture.Start-was.Fixture.Start, was.Fixture.Start-now.Fixture.Start)
		if now.Kind != was.Kind || apart > nearStartMS || old.hold.find(scope) != nil {
			continue
		}
		next := successor{scope, now.Event != was.Event && now.Line == was.Line && apart <= sameStartMS}
		if (now.Event == was.Event || now.Fixture.sameAs(&was.Fixture)) && !slices.Contains(old.Successors, next) {
			old.Successors = append(old.Successors[max(len(old.Successors)-maxSuccessors+1, 0):], next)
			changed(&old.hold.Hold, market.Scope{}, market.Scope{})
		}
	}
}

// sourcesNear returns the held sources that share a name with a market's event, in an order that a restore keeps.
func (s *Set) sourcesNear(q *market.Quote) (near []*source) {
	event := listingOf(market.Scope{}, q)
	for _, name := range event.names() {
		near = append(near, s.sourcesByName[name]...)
	}
	slices.SortFunc(near, func(a, b *source) int {
		return cmp.Or(cmp.Compare(a.Since, b.Since), strings.Compare(a.hold.ID, b.hold.ID), strings.Compare(a.String(), b.String()))
	})
	return slices.Compact(near)
}

// noteWithdrawal is for a market whose status may have changed. Withdrawn says whether the
// provider has stopped offering all that is in a scope.
func (s *Set) noteWithdrawal(q *market.Quote, withdrawn func(market.Scope) bool, changed changeFunc) {
	for _, src := range s.sourcesOf(q) {
		if now := withdrawn(src.Scope); now != src.Withdrawn {
			src.Withdrawn = now
			changed(&src.hold.Hold, market.Scope{}, market.Scope{})
		}
	}
}

// promoteSuccessors extends the holds around a market to the successors whose time has come.
func (s *Set) promoteSuccessors(q *market.Quote, changed changeFunc) {
	for _, old := range s.sourcesNear(q) {
		old.Successors = slices.DeleteFunc(old.Successors, func(next successor) bool {
			due := next.Twin || old.Withdrawn
			if due {
				s.remember(old.hold, next.Scope, old.Since)
				changed(&old.hold.Hold, market.Scope{}, next.Scope)
			}
			return due
		})
	}
}

// scopeIn returns the source's scope in the IDs of a market that takes its place. If its
// selection cannot be told there, that is the whole market.
func (src *source) scopeIn(q *market.Quote) market.Scope {
	if src.Event != "" {
		return cmp.Or(providersEvent(q), market.Scope{Market: q.Market})
	}
	i := slices.IndexFunc(q.Selections, func(s market.Selection) bool {
		return s.Name != "" && s.Name == src.Listing.Selection || s.Key != "" && s.Key == src.Canonical.Selection
	})
	if src.Selection == "" || i < 0 {
		return market.Scope{Market: q.Market}
	}
	return market.Scope{Market: q.Market, Selection: q.Selections[i].ID}
}
