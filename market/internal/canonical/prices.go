package canonical

import (
	"slices"
	"strings"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
)

// Between these sums of implied probabilities, a book is tight enough to say what its provider thinks.
const leastTightSum, mostTightSum = 0.98, 1.10

// TestPrices has each new join's prices compared, once both sources have a complete, tight moneyline
// before play. It reports whether any disagree, so that Match must run again to part those.
func (ev *Events) TestPrices() (disagree bool) {
	if ev.matcher == nil {
		return false
	}
	for _, m := range ev.set.feeds.Markets.Touched {
		if c := ev.CanonicalOf(m); c != nil && !c.pricesTested {
			disagree = c.testPrices() || disagree
		}
	}
	return disagree
}

// witness is one provider's event, with its fair probabilities or nil.
type witness struct {
	key  string
	fair []float64
}

func (c *Market) testPrices() (disagree bool) {
	c.pricesTested = true
	if len(c.sources) < 2 || !strings.HasSuffix(c.ID(), ":moneyline2") && !strings.HasSuffix(c.ID(), ":moneyline3") {
		return false
	}
	matcher, witnesses := c.set.Events.matcher, c.witnesses()
	for i, a := range witnesses {
		for _, b := range witnesses[:i] {
			switch {
			case !matcher.NeedsPriceTest(a.key, b.key):
			case a.fair == nil || b.fair == nil:
				c.pricesTested = false
			case !matcher.TestPrices(a.key, b.key, a.fair, b.fair):
				disagree = true
			}
		}
	}
	return disagree
}

// witnesses takes the mean of an event's bookmakers.
func (c *Market) witnesses() (all []witness) {
	books := map[string][][]float64{}
	for _, s := range slices.SortedFunc(slices.Values(c.sources), func(a, b *source) int { return strings.Compare(a.id, b.id) }) {
		if s.lead() == nil {
			continue
		}
		key := c.set.Events.placeOf(s.lead()).event.key
		if _, listed := books[key]; !listed {
			books[key] = nil
			all = append(all, witness{key: key})
		}
		if fair := s.fairProbabilities(); fair != nil {
			books[key] = append(books[key], fair)
		}
	}
	for i := range all {
		all[i].fair = mean(books[all[i].key])
	}
	return all
}

func mean(rows [][]float64) []float64 {
	if len(rows) == 0 {
		return nil
	}
	means := make([]float64, len(rows[0]))
	for _, row := range rows {
		for i, value := range row {
			means[i] += value / float64(len(rows))
		}
	}
	return means
}

// fairProbabilities returns nil unless the source has a complete, tight book that is on offer before play.
func (s *source) fairProbabilities() []float64 {
	fair, sum := make([]float64, len(s.picks)), 0.0
	for i, p := range s.picks {
		if p.market == nil || !p.market.Stream.Talking() {
			return nil
		}
		w := p.market.Load()
		fair[i] = book.ImpliedProbability(p.selection())
		if fair[i] == 0 || !w.SaysPreMatch() || w.Quote.BehindPlay || w.ProviderStatus(p.index) != market.SelectionActive {
			return nil
		}
		sum += fair[i]
	}
	if sum < leastTightSum || sum > mostTightSum {
		return nil
	}
	for i := range fair {
		fair[i] /= sum
	}
	return fair
}
