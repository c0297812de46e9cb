package normalizer

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxMarketRulings bounds those in force.
const maxMarketRulings = 100_000

// MarketRuling is an operator's word that one provider's market is the same bet as another's. The
// Source then belongs to the Target's canonical market. It lasts as long as the Target's event.
type MarketRuling struct {
	Source string `json:"source"`
	Target string `json:"target"`
	// Event is the target's, as a source.
	Event string `json:"event"`
	// Selections leads from the IDs of the source's to those of the target's.
	Selections map[string]string `json:"selections"`
	// Wording is a digest of what the two markets said. The ruling counts only while they say the same.
	Wording string `json:"wording"`
}

type marketRulings struct {
	bySource map[string]*MarketRuling
	// byEvent has each list in order of Source.
	byEvent map[string][]*MarketRuling
}

func newMarketRulings() marketRulings {
	return marketRulings{map[string]*MarketRuling{}, map[string][]*MarketRuling{}}
}

func compareMarketRulings(a, b *MarketRuling) int { return strings.Compare(a.Source, b.Source) }

func (r marketRulings) add(ruling *MarketRuling) {
	r.remove(ruling.Source)
	r.bySource[ruling.Source] = ruling
	i, _ := slices.BinarySearchFunc(r.byEvent[ruling.Event], ruling, compareMarketRulings)
	r.byEvent[ruling.Event] = slices.Insert(r.byEvent[ruling.Event], i, ruling)
}

func (r marketRulings) remove(source string) {
	ruling := r.bySource[source]
	if ruling == nil {
		return
	}
	delete(r.bySource, source)
	r.byEvent[ruling.Event] = slices.DeleteFunc(r.byEvent[ruling.Event], func(other *MarketRuling) bool { return other == ruling })
	if len(r.byEvent[ruling.Event]) == 0 {
		delete(r.byEvent, ruling.Event)
	}
}

// RuleMarket puts a ruling in force, in place of any on the same source.
func (m *Matcher) RuleMarket(ruling *MarketRuling) error {
	if len(m.markets.bySource) >= maxMarketRulings {
		return fmt.Errorf("at most %d markets may be joined by an operator", maxMarketRulings)
	}
	m.markets.add(ruling)
	m.unsaved[marketRow+ruling.Source] = true
	return nil
}

// UnruleMarket takes back the ruling on a source.
func (m *Matcher) UnruleMarket(source string) {
	m.markets.remove(source)
	m.unsaved[marketRow+source] = true
}

func (m *Matcher) forgetMarketRulings(event string) {
	for _, ruling := range slices.Clone(m.markets.byEvent[event]) {
		m.UnruleMarket(ruling.Source)
	}
}

// HasMarketRulings reports whether any is in force.
func (m *Matcher) HasMarketRulings() bool { return len(m.markets.bySource) > 0 }

// MarketRulingOn returns the one whose Source is a market, or nil.
func (m *Matcher) MarketRulingOn(source string) *MarketRuling { return m.markets.bySource[source] }

// MarketRulingsIn returns those whose Target is in a provider's event.
func (m *Matcher) MarketRulingsIn(event string) []*MarketRuling { return m.markets.byEvent[event] }

// MarketRulings returns all, in order.
func (m *Matcher) MarketRulings() []*MarketRuling {
	return append([]*MarketRuling{}, slices.SortedFunc(maps.Values(m.markets.bySource), compareMarketRulings)...)
}
