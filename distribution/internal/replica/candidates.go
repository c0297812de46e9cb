package replica

import (
	"iter"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

// maxGathered bounds the markets that named sorts. A reader calls it again after each pause, so for
// more than that a walk through all markets is quicker.
const maxGathered = 4096

// Candidates yields, in order, the markets after an ID that a filter may pick. It uses an index
// where one serves the filter's lists, and may yield other markets too. A nil filter picks all.
func (r *Replica) Candidates(filter *protocol.Matcher, after string) iter.Seq[Market] {
	switch {
	case filter == nil || filter.NamesAll() || len(filter.Sports) > 0:
		return r.Markets(after)
	case len(filter.Feeds) == 0:
		return r.named(filter.Markets, filter.Events, after)
	case len(filter.Markets)+len(filter.Events) == 0:
		return r.ofFeeds(filter.Feeds, after)
	}
	return r.Markets(after)
}

// named is for the markets that are in a sorted list, or belong to one of some events. Those may have our IDs or the providers'.
func (r *Replica) named(markets, events []string, after string) iter.Seq[Market] {
	first, listed := slices.BinarySearch(markets, after)
	if listed {
		first++
	}
	markets = markets[first:]
	if len(events) == 0 {
		return r.listed(markets)
	}
	found, few := r.served.gather(markets, events, after)
	if !few {
		return r.Markets(after)
	}
	return func(yield func(Market) bool) {
		for _, w := range found {
			if !yield(r.served.market(w)) {
				return
			}
		}
	}
}

// Regrouped returns a position since which no market has left an event for another.
func (r *Replica) Regrouped() uint64 { return max(r.served.events.regrouped, r.loadedAt) }

func (r *Replica) listed(ids []string) iter.Seq[Market] {
	return func(yield func(Market) bool) {
		for _, id := range ids {
			if m := r.Market(id); !m.IsZero() && !yield(m) {
				return
			}
		}
	}
}

func (t *table) gather(markets, events []string, after string) (found []*row, few bool) {
	if len(markets)+len(events) > maxGathered {
		return nil, false
	}
	for _, id := range markets {
		if w := t.byID.Get(id); w != nil {
			found = append(found, w)
		}
	}
	for _, id := range events {
		for g := range t.events.groupsOf(id) {
			if len(found)+len(g.rows) > maxGathered {
				return nil, false
			}
			found = append(found, g.rows...)
		}
	}
	found = slices.DeleteFunc(found, func(w *row) bool { return w.ID() <= after })
	slices.SortFunc(found, func(a, b *row) int { return strings.Compare(a.ID(), b.ID()) })
	return slices.Compact(found), true
}

// ofFeeds is for the markets that may be of some feeds: their own, and the canonical ones.
func (r *Replica) ofFeeds(feeds []string, after string) iter.Seq[Market] {
	prefixes := []string{"c:"}
	for _, feed := range feeds {
		prefixes = append(prefixes, feed+":")
	}
	slices.Sort(prefixes)
	return func(yield func(Market) bool) {
		for _, prefix := range slices.Compact(prefixes) {
			for m := range r.Markets(max(after, prefix)) {
				if !strings.HasPrefix(m.ID(), prefix) {
					break
				}
				if !yield(m) {
					return
				}
				after = m.ID()
			}
		}
	}
}
