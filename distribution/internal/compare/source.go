package compare

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/market"
)

// isPart reports whether a market prices one team or runner, and so forms one source
// together with the others of its provider's event.
func isPart(q *market.Quote) bool {
	kind := cmp.Or(q.CanonicalType, q.MarketType)
	return kind == catalog.TeamToWin || kind == catalog.RunnerToWin
}

// standingOf takes the quotes together, and is usable only if each is.
func standingOf(source string, now time.Time, quotes ...*market.Quote) client.Standing {
	first := quotes[0]
	s := client.Standing{Source: source, Feed: first.Feed, Recorded: first.Recorded, Status: first.Status, ExpiresAt: first.ExpiresAt}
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
	client.SourceTerms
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
		if isPart(q) {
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
		s.Standing = standingOf(s.ID, now, trading(s.quotes)...)
		s.SourceTerms = termsOf(s.quotes)
	}
	slices.SortFunc(sources, func(a, b *Source) int { return strings.Compare(a.ID, b.ID) })
	return sources
}

// trading leaves out the runners of an outright whose own markets have closed, unless all have. A
// runner that is out does not stop the betting on the rest.
func trading(quotes []*market.Quote) []*market.Quote {
	rest := slices.DeleteFunc(slices.Clone(quotes), func(q *market.Quote) bool {
		return q.Status == market.Closed && cmp.Or(q.CanonicalType, q.MarketType) == catalog.RunnerToWin && !saysWon(q)
	})
	if len(rest) == 0 {
		return quotes
	}
	return rest
}

func saysWon(q *market.Quote) bool {
	return slices.ContainsFunc(q.Selections, func(s market.Selection) bool { return s.Key != "" && s.Status == market.SelectionWon })
}

// termsOf takes the oldest confirmation among a source's markets, and the rules of them all.
func termsOf(quotes []*market.Quote) client.SourceTerms {
	terms := client.SourceTerms{Bookmaker: quotes[0].Bookmaker, BookmakerName: quotes[0].BookmakerName}
	for _, q := range quotes {
		terms.Rules |= q.Rules
		if terms.UpdatedAt == 0 || q.UpdatedAt != 0 && q.UpdatedAt < terms.UpdatedAt {
			terms.UpdatedAt = q.UpdatedAt
		}
	}
	return terms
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
			} else if !isPart(q) && selection.Status != market.SelectionRemoved {
				partial = true
			}
		}
	}
	return byKey, partial
}
