package hold

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer"
)

// A provider's new event on the same sides is the held one under another ID if their starts are
// within sameStartMS. Up to nearStartMS it is if the held one has been withdrawn: otherwise it is
// the other game of a double-header.
const (
	sameStartMS = 15 * 60 * 1000
	nearStartMS = 12 * 60 * 60 * 1000
)

// listing is what shows that a new market or event takes the place of a held one.
type listing struct {
	// Game names the feed and the sides.
	Game  string `json:"game,omitempty"`
	Event string `json:"event,omitempty"`
	Start int64  `json:"start,omitempty"`
	// Kind is the same for one provider's markets that differ only in their lines.
	Kind      string `json:"kind,omitempty"`
	Line      string `json:"line,omitempty"`
	Selection string `json:"selection,omitempty"`
}

func (l *listing) game() market.Scope { return market.Scope{Event: l.Game} }

func listingOf(scope market.Scope, q *market.Quote) listing {
	e := &q.Event
	l := listing{Event: e.ProviderID, Start: e.Start}
	if sides := cmp.Or(normalizer.EventName(min(e.Home, e.Away), max(e.Home, e.Away)), e.Name, e.ProviderID); sides != "" {
		l.Game = q.Feed + ":" + sides
	}
	if scope.Market == "" {
		return l
	}
	// An ID such as EVENT/BOOKMAKER/totals/8.5 tells one bookmaker's market from another's.
	kind := []string{q.MarketType, q.Period, path.Dir(strings.Replace(q.Market[len(q.Feed):], e.ProviderID, "", 1))}
	if isMoneyline, _ := normalizer.Moneyline(q.MarketType); !isMoneyline && q.Line == "" && len(q.Selections) > 0 {
		kind = append(kind, q.Name, q.Selections[0].Name)
	}
	l.Kind = strings.Join(kind, "\n")
	l.Line = q.Line
	if s := q.Selection(scope.Selection); s != nil {
		l.Selection = s.Name
	}
	return l
}

// Relist extends holds to a provider's market that is new, if it takes the place of one that they
// cover. Withdrawn says whether the provider has stopped offering all that is in a scope.
func (s *Set) Relist(q *market.Quote, withdrawn func(market.Scope) bool) {
	event := listingOf(market.Scope{}, q)
	candidates := slices.Clone(s.sourcesByGame[event.game()])
	// The index is in another order after a restore.
	slices.SortFunc(candidates, func(a, b *source) int {
		return cmp.Or(cmp.Compare(a.Since, b.Since), strings.Compare(a.String(), b.String()))
	})
	for _, old := range candidates {
		now := listingOf(old.Scope, q)
		apart := max(now.Start-old.Listing.Start, old.Listing.Start-now.Start)
		if now.Kind != old.Listing.Kind || apart > nearStartMS || old.Scope == providersEvent(q) {
			continue
		}
		twin := now.Event != old.Listing.Event && now.Line == old.Listing.Line && apart <= sameStartMS
		if twin || withdrawn(old.Scope) {
			s.remember(old.hold, old.successor(q), old.Since)
		}
	}
}

// successor returns the source's scope in the IDs of a market that takes its place. If its
// selection cannot be told there, that is the whole market.
func (src *source) successor(q *market.Quote) market.Scope {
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
