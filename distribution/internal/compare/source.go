package compare

import (
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/market"
)

// perTeam is the type of the markets that each price one team, and that form one
// source together with the others of their provider's event.
const perTeam = "team_to_win"

// standingOf takes the quotes together, and is usable only if each is.
func standingOf(source string, now time.Time, quotes ...*market.Quote) client.Standing {
	s := client.Standing{Source: source, Feed: quotes[0].Feed, Status: quotes[0].Status, ExpiresAt: quotes[0].ExpiresAt}
	for _, q := range quotes {
		if q.Status != s.Status {
			s.Status = market.Suspended
		}
		s.Reasons |= q.Reasons
		s.Revision = max(s.Revision, q.Revision)
		s.ExpiresAt = min(s.ExpiresAt, q.ExpiresAt)
	}
	s.Usable = s.Status == market.Open && now.UnixMilli() < s.ExpiresAt
	return s
}

// Source is one provider's version of a canonical market.
type Source struct {
	// ID is spelled as in a canonical quote's Source. Markets holds that one ID, or
	// those of the markets that make the source up.
	ID      string   `json:"source"`
	Markets []string `json:"markets"`
	client.Standing
	SizeUnit string `json:"size_unit"`
	// Margin is nil unless the source is usable and prices every selection.
	Margin *string `json:"margin"`

	quotes []*market.Quote
}

// sourcesOf groups the quotes, and puts the groups in order of ID.
func sourcesOf(quotes []*market.Quote, now time.Time) []*Source {
	sources := []*Source{}
	byID := map[string]*Source{}
	for _, q := range slices.SortedFunc(slices.Values(quotes), func(a, b *market.Quote) int { return strings.Compare(a.Market, b.Market) }) {
		id := q.Market
		if q.MarketType == perTeam {
			id = q.Feed + ":" + q.Event.ProviderID
		}
		s := byID[id]
		if s == nil {
			s = &Source{ID: id, SizeUnit: q.SizeUnit}
			sources = append(sources, s)
			byID[id] = s
		}
		s.Markets = append(s.Markets, q.Market)
		s.quotes = append(s.quotes, q)
	}
	for _, s := range sources {
		s.Standing = standingOf(s.ID, now, s.quotes...)
	}
	slices.SortFunc(sources, func(a, b *Source) int { return strings.Compare(a.ID, b.ID) })
	return sources
}

// overtaken reports whether the game has moved on from the source's prices: it has begun without
// them, or has a winner. An operator may have the canonical market follow such prices all the same.
func (s *Source) overtaken(canonical *market.Quote) bool {
	won := func(selection market.Selection) bool { return selection.Status == market.SelectionWon }
	disputed := canonical.Status == market.Closed && canonical.Reasons.Has(market.ReasonMismatch)
	if disputed || slices.ContainsFunc(canonical.Selections, won) {
		return true
	}
	waived := s.ID == canonical.Source && canonical.Status == market.Open
	return !waived && slices.ContainsFunc(s.quotes, func(q *market.Quote) bool { return q.BehindPlay })
}

// pick is a selection in the quote that has it.
type pick struct {
	quote *market.Quote
	*market.Selection
}

// picks returns the source's selections under the given keys. It is partial if the
// source has a live outcome besides those, so that their prices are no whole book.
func (s *Source) picks(keys map[string]bool) (byKey map[string]pick, partial bool) {
	byKey = map[string]pick{}
	for _, q := range s.quotes {
		for i := range q.Selections {
			selection := &q.Selections[i]
			if keys[selection.Key] {
				byKey[selection.Key] = pick{q, selection}
			} else if q.MarketType != perTeam && selection.Status != market.SelectionRemoved {
				partial = true
			}
		}
	}
	return byKey, partial
}
