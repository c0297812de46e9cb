package protocol

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"slices"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Filter picks the markets that any of its lists names, or all if they are
// empty. Where narrows that.
type Filter struct {
	Markets []string `json:"markets,omitempty"`
	// Events holds our IDs or the providers'.
	Events []string `json:"events,omitempty"`
	Sports []string `json:"sports,omitempty"`
	Feeds  []string `json:"feeds,omitempty"`
	Where  Where    `json:"where,omitzero"`
}

// Where holds conditions that must all be met. An empty list or nil sets none.
type Where struct {
	MarketTypes []string `json:"market_types,omitempty"`
	Leagues     []string `json:"leagues,omitempty"`
	InPlay      *bool    `json:"in_play,omitempty"`
	Canonical   *bool    `json:"canonical,omitempty"`
	// Bookmakers has entries FEED or FEED/BOOKMAKER.
	Bookmakers []string `json:"bookmakers,omitempty"`
	Stats      []string `json:"stats,omitempty"`
	// Periods may have FullTime.
	Periods []string `json:"periods,omitempty"`
	Main    *bool    `json:"main,omitempty"`
}

// FullTime is how a filter names the period of a market that has none.
const FullTime = "full_time"

// Narrows reports whether there is any condition.
func (w *Where) Narrows() bool {
	return len(w.MarketTypes)+len(w.Leagues) > 0 || w.InPlay != nil || w.Canonical != nil || w.Detailed()
}

// Detailed reports whether a condition looks at a market's Details or its feed.
func (w *Where) Detailed() bool {
	return len(w.Bookmakers)+len(w.Stats)+len(w.Periods) > 0 || w.Main != nil
}

func (w *Where) admitsDetails(t *record.Traits) bool {
	return (len(w.Bookmakers) == 0 || has(w.Bookmakers, t.Feed) || t.Bookmaker != "" && has(w.Bookmakers, t.Feed+"/"+t.Bookmaker)) &&
		(len(w.Stats) == 0 || has(w.Stats, t.Stat)) &&
		(len(w.Periods) == 0 || has(w.Periods, cmp.Or(t.Period, FullTime))) &&
		(w.Main == nil || *w.Main == t.Main)
}

func (f *Filter) lists() [9]*[]string {
	w := &f.Where
	return [...]*[]string{&f.Markets, &f.Events, &f.Sports, &f.Feeds, &w.MarketTypes, &w.Leagues, &w.Bookmakers, &w.Stats, &w.Periods}
}

// Entries counts the entries of all lists.
func (f *Filter) Entries() (n int) {
	for _, list := range f.lists() {
		n += len(*list)
	}
	return n
}

// Matcher is a Filter whose lists are sorted and hold no repeats.
type Matcher struct {
	Filter
	// Scope narrows it as Where does, but is not the client's to choose.
	Scope *Scope
}

// Matcher prepares the filter for use, and leaves it as it is.
func (f Filter) Matcher() Matcher {
	for _, list := range f.lists() {
		*list = slices.Clone(*list)
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return Matcher{Filter: f}
}

// NamesAll reports whether the lists outside Where are all empty.
func (m *Matcher) NamesAll() bool {
	return len(m.Markets)+len(m.Events)+len(m.Sports)+len(m.Feeds) == 0
}

// Matches reports whether the filter picks a market.
func (m *Matcher) Matches(t *record.Traits) bool {
	named := m.NamesAll() || has(m.Markets, t.Market) || has(m.Feeds, t.Feed) || has(m.Sports, t.Sport) ||
		has(m.Events, t.EventID) || has(m.Events, t.ProviderEventID)
	return named && m.Admits(t)
}

// Admits reports whether a market meets the conditions of Where and Scope.
func (m *Matcher) Admits(t *record.Traits) bool {
	w := &m.Where
	return (len(w.MarketTypes) == 0 || has(w.MarketTypes, t.MarketType)) &&
		(len(w.Leagues) == 0 || has(w.Leagues, t.League)) &&
		(w.InPlay == nil || *w.InPlay == t.InPlay) &&
		(w.Canonical == nil || *w.Canonical == market.IsCanonical(t.Market)) &&
		w.admitsDetails(t) && m.Scope.Has(t.Feed, t.Sport)
}

// CouldMatch reports whether a market may once have matched, going by what
// never changes about it.
func (m *Matcher) CouldMatch(id, feed string) bool {
	return m.NamesAll() || len(m.Events)+len(m.Sports) > 0 || has(m.Markets, id) || has(m.Feeds, feed) ||
		len(m.Feeds) > 0 && market.IsCanonical(id)
}

// Hash identifies what a subscription with this filter is sent in a view.
func (m *Matcher) Hash(v market.View) uint64 {
	data := pack.Count([]byte{byte(v.Format)}, v.Depth)
	for _, list := range m.lists() {
		data = packList(data, *list)
	}
	for _, flag := range [...]*bool{m.Where.InPlay, m.Where.Canonical, m.Where.Main} {
		data = pack.Bool(pack.Bool(data, flag != nil), flag != nil && *flag)
	}
	if m.Scope != nil {
		data = packList(packList(data, m.Scope.Feeds), m.Scope.Sports)
	}
	sum := sha256.Sum256(data)
	return binary.LittleEndian.Uint64(sum[:])
}

func packList(data []byte, list []string) []byte {
	data = pack.Count(data, len(list))
	for _, entry := range list {
		data = pack.Text(data, entry)
	}
	return data
}

func has(sorted []string, entry string) bool {
	_, found := slices.BinarySearch(sorted, entry)
	return found
}
