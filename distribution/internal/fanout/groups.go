package fanout

import (
	"iter"
	"slices"
	"sync"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// watchGroup is a board's watchers that have one filter.
type watchGroup struct {
	protocol.Matcher
	hash     uint64
	watchers []*watcher
	// lastSearch is the number of the last search that yielded the group.
	lastSearch uint64
}

// keys returns what its filter names. A filter that names nothing is kept under the empty key.
func (g *watchGroup) keys() []string {
	if g.NamesAll() {
		return emptyKey
	}
	return slices.Concat(g.Markets, g.Events, g.Sports, g.Feeds)
}

// watchGroups indexes a board's groups by the markets, events, sports and feeds that they name. The Hub's lock guards it.
type watchGroups struct {
	byHash map[uint64]*watchGroup
	// mu is also held to change byKey, so that the worker can read that outside the Hub's lock.
	mu sync.Mutex
	// byKey mixes the kinds of key, since a group's own filter has the last word.
	byKey    map[string][]*watchGroup
	searches uint64
}

func newWatchGroups() *watchGroups {
	return &watchGroups{byHash: map[uint64]*watchGroup{}, byKey: map[string][]*watchGroup{}}
}

func (x *watchGroups) isEmpty() bool { return len(x.byHash) == 0 }

func (x *watchGroups) join(w *watcher, filter protocol.Matcher) {
	hash := filter.Hash(market.View{})
	g := x.byHash[hash]
	if g == nil {
		g = &watchGroup{Matcher: filter, hash: hash}
		x.byHash[hash] = g
		x.mu.Lock()
		defer x.mu.Unlock()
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
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, key := range g.keys() {
		x.byKey[key] = without(x.byKey[key], g)
		if len(x.byKey[key]) == 0 {
			delete(x.byKey, key)
		}
	}
}

// matching yields each group once if it wants any of the given versions of a market.
func (x *watchGroups) matching(versions ...*record.Traits) iter.Seq[*watchGroup] {
	return func(yield func(*watchGroup) bool) {
		x.searches++
		for _, t := range versions {
			for g := range x.candidates(t) {
				if g.lastSearch == x.searches || !g.Matches(t) {
					continue
				}
				g.lastSearch = x.searches
				if !yield(g) {
					return
				}
			}
		}
	}
}

// want reports whether any group wants a market. It does not need the Hub's lock.
func (x *watchGroups) want(t *record.Traits) bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	for g := range x.candidates(t) {
		if g.Matches(t) {
			return true
		}
	}
	return false
}

// candidates yields the groups that name nothing, and those that name something of the market's.
func (x *watchGroups) candidates(t *record.Traits) iter.Seq[*watchGroup] {
	return func(yield func(*watchGroup) bool) {
		for i, key := range [...]string{"", t.Market, t.EventID, t.ProviderEventID, t.Sport, t.Feed} {
			if i > 0 && key == "" {
				continue
			}
			for _, g := range x.byKey[key] {
				if !yield(g) {
					return
				}
			}
		}
	}
}
