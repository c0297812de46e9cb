package replica

import (
	"github.com/tidwall/btree"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/merge"
)

// table holds the newest of every part that it is given, so pages and records
// can come in any order.
type table struct {
	term, position uint64
	byID           map[string]*Market
	ordered        btree.Map[string, *Market]
	streams        map[string]*stream
	events         events
	removals       removals
	expires        map[string]int64
	// voided is the lowest position from which a client cannot hold a quote that was mended.
	voided uint64
	// cuts are those that still read the table's markets, oldest first.
	cuts []*Cut
}

type stream struct {
	state   merge.Newest[uint64, record.Stream]
	markets []*Market
}

func newTable(term, position uint64) *table {
	return &table{
		term: term, position: position, removals: newRemovals(),
		byID: map[string]*Market{}, streams: map[string]*stream{}, expires: map[string]int64{},
	}
}

// renew applies a beat made at the table's position. Dating it at the earlier
// of the two clocks means that neither delay nor skew alone lengthens a quote's life.
func (t *table) renew(beat *log.Beat, arrivalMS int64) {
	if beat.Time == 0 {
		return
	}
	clear(t.expires)
	for feed, validMS := range beat.ValidForMS {
		t.expires[feed] = max(min(beat.Time, arrivalMS)+validMS, 0)
	}
}

func (t *table) expireSooner(ms int64) {
	for feed, at := range t.expires {
		t.expires[feed] = max(at-ms, 0)
	}
}

func (t *table) stream(id string) *stream {
	s := t.streams[id]
	if s == nil {
		s = &stream{}
		t.streams[id] = s
	}
	return s
}

// mergeStream returns the stream, and how it stood, if the part is news.
func (t *table) mergeStream(p *part) (change streamChange, changed bool) {
	s := t.stream(p.stream.ID)
	change = streamChange{s, s.state.Value()}
	if changed = s.state.Merge(p.revision, *p.stream); s.state.Value().Ended && len(s.markets) == 0 {
		delete(t.streams, p.stream.ID)
	}
	return change, changed
}

// merge takes in a part, given the market that the table has under its ID, and
// returns the one that it has afterwards. Either may be nil.
func (t *table) merge(p *part, m *Market, nowMS int64) *Market {
	switch p.kind {
	case record.Marked:
		return nil
	case record.StreamChanged:
		t.mergeStream(p)
		return nil
	case record.QuoteRemoved:
		t.removals.add(Removal{Revision: p.revision, ID: p.id, Feed: p.feed, atMS: nowMS})
		if m == nil || m.head.Version() > p.revision {
			return m
		}
		m.leaveStream()
		t.events.move(m, m.shape.Value(), nil)
		delete(t.byID, p.id)
		t.ordered.Delete(p.id)
		return nil
	}
	if m == nil {
		if t.removals.since(p.id, p.revision) {
			return nil
		}
		m = &Market{id: p.id}
		t.byID[p.id] = m
		t.ordered.Set(p.id, m)
	}
	m.head.Merge(p.revision, p.head)
	if was := m.shape.Value(); p.shape != nil && m.shape.Merge(p.revision, p.shape) {
		t.events.move(m, was, p.shape)
		m.resize(len(p.prices))
		m.join(t.stream(p.shape.kind.Value().stream))
	}
	// An index means nothing under a later roster.
	if p.revision >= m.shape.Version() {
		m.mergePrices(p)
	}
	return m
}

func (m *Market) mergePrices(p *part) {
	if n := len(p.prices); n > 0 && p.prices[n-1].index >= len(m.prices) {
		m.resize(p.prices[n-1].index + 1) // The market's page has yet to come.
	}
	for _, next := range p.prices {
		m.prices[next.index].Merge(p.revision, next.prices)
	}
}

func (m *Market) resize(selections int) {
	if old := m.prices; selections != len(old) {
		m.prices = make([]merge.Newest[uint64, prices], selections)
		copy(m.prices, old)
	}
}

func (m *Market) join(s *stream) {
	if m.stream != s {
		m.leaveStream()
		m.stream, m.slot = s, int32(len(s.markets))
		s.markets = append(s.markets, m)
	}
}

func (m *Market) leaveStream() {
	s := m.stream
	if s == nil {
		return
	}
	last := len(s.markets) - 1
	s.markets[m.slot] = s.markets[last]
	s.markets[m.slot].slot = m.slot
	s.markets[last] = nil
	s.markets = s.markets[:last]
}
