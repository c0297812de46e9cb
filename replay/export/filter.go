package export

import (
	"slices"
	"strings"

	"github.com/oddspine/oddspine/market"
)

// filter picks markets by ID and by type.
type filter struct {
	markets map[string]bool
	types   []marketType
}

// marketType is one of our types. An empty line stands for any.
type marketType struct{ name, line string }

// ourTypes holds the providers' names that the decoders do more to than put in lower case.
var ourTypes = map[string]string{
	"match_odds": "moneyline", "h2h": "moneyline",
	"spreads": "spread", "totals": "total",
}

func newFilter(markets, types []string) filter {
	f := filter{markets: map[string]bool{}}
	for _, id := range markets {
		f.markets[id] = true
	}
	for _, name := range types {
		name = strings.ToLower(name)
		f.types = append(f.types, marketType{name: name})
		if ours, ok := ourTypes[name]; ok {
			f.types = append(f.types, marketType{name: ours})
		}
		// Betfair's OVER_UNDER_25 is the total of 2.5.
		if tenths, ok := strings.CutPrefix(name, "over_under_"); ok && strings.HasSuffix(tenths, "5") {
			f.types = append(f.types, marketType{"total", strings.TrimSuffix(tenths, "5") + ".5"})
		}
	}
	return f
}

func (f *filter) matches(q *market.Quote) bool {
	if len(f.markets) > 0 {
		if _, theirs, _ := strings.Cut(q.Market, ":"); !f.markets[q.Market] && !f.markets[theirs] {
			return false
		}
	}
	return len(f.types) == 0 || slices.ContainsFunc(f.types, func(t marketType) bool {
		return strings.EqualFold(t.name, q.MarketType) && (t.line == "" || t.line == q.Line)
	})
}
