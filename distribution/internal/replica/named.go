package replica

import (
	"iter"
	"slices"
	"strings"
)

// maxGathered bounds the markets that Named sorts. A reader calls it again after each pause, so for
// more than that a walk through all markets is quicker.
const maxGathered = 4096

// Named yields, in order, the markets after an ID that are in a sorted list or belong to one of some
// events. Those may have our IDs or the providers'. It may yield other markets too.
func (r *Replica) Named(markets, events []string, after string) iter.Seq[Market] {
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

// OfFeeds yields, in order, the markets after an ID that may be of some feeds: their own, and the canonical ones.
func (r *Replica) OfFeeds(feeds []string, after string) iter.Seq[Market] {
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
