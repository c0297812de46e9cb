package view

import (
	"slices"
	"strings"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Rivals is a canonical market with its sources, all as of one position. Its memory is used again
// by each Read. The zero Rivals is ready.
type Rivals struct {
	Canonical *market.Quote
	Sources   []*market.Quote

	markets []replica.Market
	buffers []*record.Buffer
}

// Read takes what a scope has of a canonical market, and reports whether it has that market.
func (r *Rivals) Read(v *View, id string, scope *protocol.Scope) bool {
	r.Canonical = nil
	r.Sources = r.Sources[:0]
	s := v.Named(market.ShardOf(id))
	if s == nil {
		return false
	}
	expires := r.copyMarkets(s, id)
	for i, m := range r.markets {
		if i == len(r.buffers) {
			r.buffers = append(r.buffers, new(record.Buffer))
		}
		q := m.Quote(r.buffers[i], expires)
		switch visible := scope.Has(q.Feed, q.Event.Sport) && !s.Hides(q.Feed); {
		case i == 0 && !visible:
			return false
		case i == 0:
			r.Canonical = q
		case visible:
			r.Sources = append(r.Sources, q)
		}
	}
	return r.Canonical != nil
}

// copyMarkets puts the canonical market first, and returns when the feeds' quotes run out.
func (r *Rivals) copyMarkets(s *Shard, id string) (expires map[string]int64) {
	for {
		indexed := true
		s.read(func(from *replica.Replica, status *Status) {
			expires = status.Expires
			r.markets = r.markets[:0]
			if m := from.Market(id); !m.IsZero() {
				r.markets, indexed = from.AppendSources(append(r.markets, m), id)
			}
		})
		if indexed {
			return expires
		}
		s.replica.IndexSources()
	}
}

// CanonicalTraits returns those of a canonical market, or the zero Traits if it has gone.
func (v *View) CanonicalTraits(id string) record.Traits {
	var m replica.Market
	if s := v.Named(market.ShardOf(id)); s != nil {
		s.read(func(from *replica.Replica, _ *Status) { m = from.Market(id) })
	}
	if m.IsZero() {
		return record.Traits{}
	}
	return m.Traits()
}

// Canonicals answers a query among the canonical markets alone, with their IDs. It looks at no more
// than visits of them, and returns the ID after which to go on, or "" at the end.
func (v *View) Canonicals(q Query, visits int) (ids []string, next string) {
	var batch []replica.Market
	for _, s := range v.inOrderOfID() {
		prefix := s.canonicalPrefix()
		batch = batch[:0]
		s.read(func(r *replica.Replica, _ *Status) {
			for m := range r.Candidates(q.Among, max(q.After, prefix)) {
				if len(batch) == visits || !strings.HasPrefix(m.ID(), prefix) {
					return
				}
				batch = append(batch, m)
			}
		})
		for _, m := range batch {
			if traits := m.Traits(); q.Keep(&traits, m.Status()) && !s.Hides(traits.Feed) {
				ids = append(ids, m.ID())
			}
			visits--
			if visits == 0 || len(ids) == q.Limit {
				return ids, m.ID()
			}
		}
	}
	return ids, ""
}

func (v *View) inOrderOfID() []*Shard {
	return slices.SortedFunc(slices.Values(v.Shards()), func(a, b *Shard) int {
		return strings.Compare(a.canonicalPrefix(), b.canonicalPrefix())
	})
}

func (s *Shard) canonicalPrefix() string { return "c:" + s.Name + ":" }
