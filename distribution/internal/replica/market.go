package replica

import (
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Market is a quote as it was served at one moment: its own Record, and the state of its stream.
// Neither changes, so any goroutine may read it at any time. The zero Market stands for none.
type Market struct {
	record.Record
	stream *record.Stream
}

// Served returns the stamp and state that clients see.
func (m Market) Served() (market.Stamp, market.State) {
	own := m.Head()
	return m.stream.Cover(own.Stamp, own.State, own.Synced)
}

// Revision returns the revision served.
func (m Market) Revision() uint64 {
	stamp, _ := m.Served()
	return stamp.Revision
}

// Status returns the status served.
func (m Market) Status() market.Status {
	_, state := m.Served()
	return state.Status
}

// Reclassified returns the revision at which the traits last changed, or 0.
func (m Market) Reclassified() uint64 {
	u := record.Update{Quote: new(market.Quote)}
	m.Describe(&u)
	return u.Reclassified
}

// Description says what the market is.
func (m Market) Description() market.Description {
	var q market.Quote
	m.Describe(&record.Update{Quote: &q})
	return q.Description
}

// Within reports whether the market is in a scope.
func (m Market) Within(scope *protocol.Scope) bool {
	if scope == nil {
		return true
	}
	t := m.Traits()
	return scope.Has(t.Feed, t.Sport)
}

// Quote decodes the market, given when each feed's quotes run out.
func (m Market) Quote(into *record.Buffer, expires map[string]int64) *market.Quote {
	q := into.Served(m.Record, m.stream)
	q.ExpiresAt = expires[q.Feed]
	return q
}
