package view

import (
	"iter"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// read calls visit while the replica stands still. The Status is never newer than the replica,
// so it renews no quote that has since changed.
func (s *Shard) read(visit func(r *replica.Replica, status *Status)) {
	s.replica.RLock()
	defer s.replica.RUnlock()
	visit(s.replica, s.Status())
}

// served returns a market, or the zero Market if the shard lacks or hides it. It is for use within read.
func (s *Shard) served(id string) replica.Market {
	m := s.replica.Market(id)
	if m.IsZero() || s.Hides(m.Traits().Feed) {
		return replica.Market{}
	}
	return m
}

// mayServe yields the shards that may serve a market, so that a query waits for no other.
func (v *View) mayServe(id string) iter.Seq[*Shard] {
	return func(yield func(*Shard) bool) {
		for _, s := range v.Shards() {
			if (market.IsCanonical(id) || !s.Hides(market.FeedOf(id))) && !yield(s) {
				return
			}
		}
	}
}

// Quote returns a market as it is served, or nil.
func (v *View) Quote(id string) (q *market.Quote) {
	for s := range v.mayServe(id) {
		s.read(func(_ *replica.Replica, status *Status) {
			if m := s.served(id); !m.IsZero() {
				q = m.Quote(new(record.Buffer), status.Expires)
			}
		})
		if q != nil {
			break
		}
	}
	return q
}

// Query asks for the first Limit markets, by ID, that come after After and that Keep accepts.
type Query struct {
	After string
	Limit int
	// Among, unless nil, picks every market that Keep may accept, so that an index can be used.
	Among *protocol.Matcher
	Keep  func(*record.Traits, market.Status) bool
}

// List answers a query. Each quote is current when it is read, but together they
// are not a cut.
func (v *View) List(q Query) []*market.Quote {
	var quotes []*market.Quote
	for _, s := range v.Shards() {
		quotes = append(quotes, s.list(q)...)
	}
	slices.SortFunc(quotes, func(a, b *market.Quote) int { return strings.Compare(a.Market, b.Market) })
	return quotes[:min(len(quotes), q.Limit)]
}

// list only copies markets under the replica's lock, and decodes them outside it.
func (s *Shard) list(q Query) (found []*market.Quote) {
	var (
		batch   []replica.Market
		expires map[string]int64
		traits  record.Traits
	)
	for size := min(q.Limit, s.view.cfg.BatchSize); ; size = s.view.cfg.BatchSize {
		batch = batch[:0]
		s.read(func(r *replica.Replica, status *Status) {
			expires = status.Expires
			for m := range r.Candidates(q.Among, q.After) {
				batch = append(batch, m)
				if len(batch) == size {
					return
				}
			}
		})
		for _, m := range batch {
			traits = m.Traits()
			if len(found) < q.Limit && q.Keep(&traits, m.Status()) && !s.Hides(traits.Feed) {
				found = append(found, m.Quote(new(record.Buffer), expires))
			}
		}
		if len(found) == q.Limit || len(batch) < size {
			return found
		}
		q.After = traits.Market
	}
}
