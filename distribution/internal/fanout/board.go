package fanout

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Comparer finds what a view has to say of a canonical market, given what it said before.
type Comparer func(canonical *market.Quote, sources []*market.Quote, now time.Time, before []protocol.Finding) protocol.Report

// board is the findings for one set of settings, format and scope. Its watchers share them.
type board struct {
	key     string
	compare Comparer
	scope   *protocol.Scope
	groups  *watchGroups
	// entries has the markets that some watcher wanted when they last changed. Only the worker changes it.
	entries map[string]*entry
	// staleAt is no later than that of any entry, or 0 if none has one.
	staleAt int64
}

// entry is a board's findings in one market. Only its slack changes.
type entry struct {
	traits   record.Traits
	findings []protocol.Finding
	// feeds are those of the market's sources.
	feeds           []string
	madeMS, staleAt int64
	// slack is that of the market's latest Report. Only the worker touches it.
	slack float64
}

func (e *entry) isEmpty() bool { return e == nil || len(e.findings) == 0 }

// findingsFor returns none for a nil entry.
func (e *entry) findingsFor(filter *protocol.Matcher) []protocol.Finding {
	if e.isEmpty() || !filter.Matches(&e.traits) {
		return nil
	}
	return e.findings
}

func sameFinding(a, b protocol.Finding) bool { return a.ID == b.ID && a.Digest == b.Digest }

func boardKey(settings *protocol.Settings, v market.View, scope *protocol.Scope) string {
	return fmt.Sprintf("%#v %#v %#v", *settings, v, scope)
}

// put replaces a market's entry, or with nil removes it, and tells the watchers for whom that changes something.
func (b *board) put(id string, next *entry) {
	held := b.entries[id]
	if next != nil && b.groups.want(&next.traits) {
		b.entries[id] = next
		b.expectStaleAt(next.staleAt)
	} else {
		delete(b.entries, id)
	}
	shown := make([]*record.Traits, 0, 2)
	for _, e := range [...]*entry{held, next} {
		if !e.isEmpty() {
			shown = append(shown, &e.traits)
		}
	}
	for g := range b.groups.matching(shown...) {
		if slices.EqualFunc(held.findingsFor(&g.Matcher), next.findingsFor(&g.Matcher), sameFinding) {
			continue
		}
		for _, w := range g.watchers {
			if w.passed(id) {
				w.tell(id, held)
			}
		}
	}
}

func (b *board) expectStaleAt(at int64) {
	if at != 0 && (b.staleAt == 0 || at < b.staleAt) {
		b.staleAt = at
	}
}

// outdated returns the markets whose entries have aged, or rest on one of some feeds that have expired or been renewed.
func (b *board) outdated(nowMS int64, turned []string) (ids []string) {
	if len(turned) == 0 && (b.staleAt == 0 || nowMS < b.staleAt) {
		return nil
	}
	b.staleAt = 0
	hasTurned := func(feed string) bool { return slices.Contains(turned, feed) }
	for id, e := range b.entries {
		if e.staleAt != 0 && e.staleAt <= nowMS || slices.ContainsFunc(e.feeds, hasTurned) {
			ids = append(ids, id)
		} else {
			b.expectStaleAt(e.staleAt)
		}
	}
	return ids
}

func (c *comparisons) sortedBoards() []*board {
	return slices.SortedFunc(maps.Values(c.boards), func(a, b *board) int { return strings.Compare(a.key, b.key) })
}
