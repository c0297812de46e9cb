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

// source is one provider's version of a canonical market.
type source struct {
	client.Standing
	client.SourceTerms
	quotes []*market.Quote
	inPlay bool
	// changedAt is when its newest revision was received, and staleAt when its prices become too old, or 0.
	changedAt, staleAt int64

	// offered is set unless the settings leave its prices out.
	offered bool
	// offers has one for each of the canonical market's selections.
	offers []offer
	// book is nil unless it is usable and prices every selection that can win.
	book Book
	// chances is nil unless it can give a fair price.
	chances []float64
	outlier bool
}

// sourcesOf groups the quotes, and puts the groups in order of ID.
func (c *Comparer) sourcesOf(quotes []*market.Quote, now time.Time) []*source {
	idOf := func(q *market.Quote) string {
		if isPart(q) {
			return q.Feed + ":" + q.Event.ProviderID
		}
		return q.Market
	}
	quotes = append(c.memory.quotes.take(len(quotes))[:0], quotes...)
	slices.SortFunc(quotes, func(a, b *market.Quote) int {
		if order := strings.Compare(idOf(a), idOf(b)); order != 0 {
			return order
		}
		return strings.Compare(a.Market, b.Market)
	})
	room := c.memory.sources.take(len(quotes))
	sources := c.memory.lists.take(len(quotes))[:0]
	for len(quotes) > 0 {
		id, n := idOf(quotes[0]), 1
		for n < len(quotes) && idOf(quotes[n]) == id {
			n++
		}
		s := &room[len(sources)]
		s.quotes = quotes[:n]
		s.Standing = standingOf(id, now, trading(s.quotes)...)
		s.SourceTerms = termsOf(s.quotes)
		for _, q := range s.quotes {
			s.inPlay = s.inPlay || q.InPlay
			s.changedAt = max(s.changedAt, q.IngestTime)
		}
		sources = append(sources, s)
		quotes = quotes[n:]
	}
	return sources
}

// isNamed takes FEED, FEED/BOOKMAKER or a bookmaker alone.
func (s *source) isNamed(name string) bool {
	feed, bookmaker, narrowed := strings.Cut(name, "/")
	return feed == s.Feed && (!narrowed || bookmaker == s.Bookmaker) || name == s.Bookmaker
}

// sharesVenue reports whether two sources are one bookmaker's or exchange's.
func (s *source) sharesVenue(other *source) bool {
	return cmp.Or(s.Bookmaker, s.Feed) == cmp.Or(other.Bookmaker, other.Feed)
}

// limitAge makes the source unusable if it was last confirmed over so many milliseconds ago. 0 sets no limit.
func (s *source) limitAge(maxAgeMS int64, now time.Time) {
	if maxAgeMS == 0 {
		return
	}
	confirmedAt := cmp.Or(s.UpdatedAt, s.changedAt)
	if q := s.quotes[0]; s.UpdatedAt != 0 && s.Recorded {
		confirmedAt += q.IngestTime - q.EventTime // A recording has a clock of its own.
	}
	s.staleAt = confirmedAt + maxAgeMS + 1
	s.Usable = s.Usable && now.UnixMilli() < s.staleAt
}

// lifeOf says what the usable ones among some sources last by.
func lifeOf(sources []*source) client.Life {
	life := client.Life{Feeds: []string{}}
	for _, s := range sources {
		if !s.Usable {
			continue
		}
		if i, listed := slices.BinarySearch(life.Feeds, s.Feed); !listed {
			life.Feeds = slices.Insert(life.Feeds, i, s.Feed)
		}
		life.StaleAt = min(cmp.Or(life.StaleAt, s.staleAt), s.staleAt)
	}
	return life
}

// trading leaves out the runners of an outright whose own markets have closed, unless all have. A
// runner that is out does not stop the betting on the rest.
func trading(quotes []*market.Quote) []*market.Quote {
	if len(quotes) == 1 {
		return quotes
	}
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
func (s *source) overtaken(canonical *market.Quote) bool {
	won := func(selection market.Selection) bool { return selection.Status == market.SelectionWon }
	disputed := canonical.Status == market.Closed && canonical.Reasons.Has(market.ReasonMismatch)
	if disputed || slices.ContainsFunc(canonical.Selections, won) {
		return true
	}
	waived := s.Source == canonical.Source && canonical.Status == market.Open
	return !waived && slices.ContainsFunc(s.quotes, func(q *market.Quote) bool { return q.BehindPlay })
}

// offer is a selection in the quote that has it. Both are nil where a source lacks the selection.
type offer struct {
	quote *market.Quote
	*market.Selection
	usable bool
}

func (o offer) hasBack() bool { return o.usable && len(o.Back) > 0 }

func (o offer) origin(s *source) client.Origin {
	return client.Origin{Source: s.Source, Market: o.quote.Market, Selection: o.ID, Revision: o.quote.Revision}
}

// isOut reports whether a selection can no longer win, and so needs no price.
func isOut(status market.SelectionStatus) bool {
	return status == market.SelectionRemoved || status == market.SelectionLost
}

// keys finds a canonical market's selections by their IDs. Only one with many has a map.
type keys struct {
	selections []market.Selection
	indexes    map[string]int
}

func keysOf(canonical *market.Quote) keys {
	const few = 8
	k := keys{selections: canonical.Selections}
	if len(k.selections) > few {
		k.indexes = make(map[string]int, len(k.selections))
		for i := range k.selections {
			k.indexes[k.selections[i].ID] = i
		}
	}
	return k
}

func (k keys) find(id string) (index int, listed bool) {
	if k.indexes != nil {
		index, listed = k.indexes[id]
		return index, listed
	}
	for i := range k.selections {
		if k.selections[i].ID == id {
			return i, true
		}
	}
	return 0, false
}

// pick finds a source's offers, and its book if those are one.
func (a *Analysis) pick(s *source, keys keys) {
	canonical := a.canonical
	s.offers = a.memory.offers.take(len(canonical.Selections))
	complete := true
	for _, q := range s.quotes {
		for j := range q.Selections {
			selection := &q.Selections[j]
			i, listed := keys.find(selection.Key)
			if !listed {
				complete = complete && (isPart(q) || isOut(selection.Status))
				continue
			}
			usable := s.Usable && q.Status == market.Open && selection.Status == market.SelectionActive
			s.offers[i] = offer{q, selection, usable && canonical.Selections[i].Status != market.SelectionLost}
		}
	}
	book := a.memory.prices.take(len(s.offers))[:0]
	for i, o := range s.offers {
		if o.hasBack() {
			book = append(book, o.Back[0].Price)
			continue
		}
		// A non-runner needs no price, unless this source has yet to withdraw it.
		complete = complete && isOut(canonical.Selections[i].Status) && (o.Selection == nil || isOut(o.Status))
	}
	if complete && len(book) > 1 {
		s.book = book
	}
}
