package fanout

import (
	"iter"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// watchGroup is a board's watchers that have one filter.
type watchGroup struct {
	protocol.Matcher
	hash     uint64
	watchers []*watcher
	// search is the number of the last one that found it.
	search uint64
}

// keys returns what its filter names. A filter that names nothing is kept under the empty key.
func (g *watchGroup) keys() []string {
	if g.NamesAll() {
		return emptyKey
	}
	return slices.Concat(g.Markets, g.Events, g.Sports, g.Feeds)
}

// watchGroups finds the groups that want a market, without asking the others. The Hub's lock guards it.
type watchGroups struct {
	byHash map[uint64]*watchGroup
	// byKey mixes the kinds of key, since a group's own filter has the last word.
	byKey    map[string][]*watchGroup
	searches uint64
}

func newWatchGroups() watchGroups {
	return watchGroups{byHash: map[uint64]*watchGroup{}, byKey: map[string][]*watchGroup{}}
}

func (x *watchGroups) isEmpty() bool { return len(x.byHash) == 0 }

func (x *watchGroups) join(w *watcher, filter protocol.Matcher) {
	hash := filter.Hash(market.View{})
	g := x.byHash[hash]
	if g == nil {
		g = &watchGroup{Matcher: filter, hash: hash}
		x.byHash[hash] = g
		for _, key := range g.keys() {
			x.byKey[key] = append(x.byKey[key], g)
		}
	}
	g.watchers = append(g.watchers, w)
	w.group = g
}

func (x *watchGroups) leave(w *watcher) {
	g := w.group
	g.watchers = without(g.watchers, w)
	if len(g.watchers) > 0 {
		return
	}
	delete(x.byHash, g.hash)
	for _, key := range g.keys() {
		x.byKey[key] = without(x.byKey[key], g)
		if len(x.byKey[key]) == 0 {
			delete(x.byKey, key)
		}
	}
}

// matching yields, once each, the groups that want a market in any of some versions of it.
func (x *watchGroups) matching(versions ...*record.Traits) iter.Seq[*watchGroup] {
	return func(yield func(*watchGroup) bool) {
		x.searches++
		for _, t := range versions {
			for _, key := range [...]string{"", t.Market, t.EventID, t.ProviderEventID, t.Sport, t.Feed} {
				for _, g := range x.byKey[key] {
					if g.search == x.searches || !g.Matches(t) {
						continue
					}
					g.search = x.searches
					if !yield(g) {
						return
					}
				}
			}
		}
	}
}

func (x *watchGroups) want(t *record.Traits) bool {
	for range x.matching(t) {
		return true
	}
	return false
}
