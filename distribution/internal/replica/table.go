package replica

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/btree"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/internal/prefetch"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/merge"
)

// table holds the newest version of every market, stream and removal that it is given.
type table struct {
	term, position uint64
	byID           record.Index[*row]
	ordered        *btree.BTreeG[*row]
	streams        map[string]*stream
	events         events
	sources        sourceIndex
	removals       removals
	// expires and recorded are replaced, never changed.
	expires  map[string]int64
	recorded []string
	// voided is the lowest position from which a client cannot hold a quote that was repaired.
	voided uint64
	// cuts are those that still read the table's rows, oldest first.
	cuts    []*Cut
	toucher prefetch.Toucher
}

// row is all that a table has for one market, besides a pointer in each index. It takes 64 bytes.
type row struct {
	merge.Newest[uint64, record.Record]
	// streamSlot and eventSlot are its places in its stream's and its listing's rows.
	streamSlot, eventSlot int32
}

// ID implements record.Keyed.
func (w *row) ID() string { return w.Value().ID() }

// rowsAfter yields the rows whose IDs come after the given one, in order.
func rowsAfter(ordered *btree.BTreeG[*row], after string) iter.Seq[*row] {
	return func(yield func(*row) bool) {
		var key row
		key.Merge(0, record.SearchKey(after))
		ordered.Ascend(&key, func(w *row) bool { return w.ID() == after || yield(w) })
	}
}

// rows is a list in no order, in which each row knows its place.
type rows []*row

func (list *rows) add(w *row) (slot int32) {
	*list = append(*list, w)
	return int32(len(*list) - 1)
}

// remove fills a place with the last row, and returns that.
func (list *rows) remove(slot int32) (moved *row) {
	last := len(*list) - 1
	moved = (*list)[last]
	(*list)[slot] = moved
	(*list)[last] = nil
	*list = (*list)[:last]
	return moved
}

type stream struct {
	state merge.Newest[uint64, *record.Stream]
	rows  rows
}

// undescribed is the state of a stream that the log has yet to tell of.
var undescribed record.Stream

func (s *stream) current() *record.Stream { return cmp.Or(s.state.Value(), &undescribed) }

func newTable(term, position uint64) *table {
	return &table{
		term: term, position: position, removals: newRemovals(), streams: map[string]*stream{},
		ordered: btree.NewBTreeGOptions(func(a, b *row) bool { return a.ID() < b.ID() }, btree.Options{NoLocks: true}),
	}
}

// market returns the zero Market for a nil row.
func (t *table) market(w *row) Market {
	if w == nil {
		return Market{}
	}
	return t.covered(w.Value())
}

func (t *table) covered(own record.Record) Market {
	return Market{own, t.streams[own.StreamID()].current()}
}

// prefetch brings the markets of the first few entries into the processor's cache, and returns how many entries that covers.
func (t *table) prefetch(entries []record.Entry) int {
	const most = 64
	entries = entries[:min(len(entries), most)]
	found := make([]*row, 0, most)
	for i := range entries {
		if w := t.byID.Likely(entries[i].ID); w != nil {
			found = append(found, w)
		}
	}
	records := make([]record.Record, 0, most)
	for _, w := range found {
		records = append(records, w.Value())
	}
	record.Prefetch(&t.toucher, records)
	return len(entries)
}

// renew applies a beat made at the table's position. Dating it at the earlier
// of the two clocks means that neither delay nor skew alone lengthens a quote's life.
func (t *table) renew(beat *log.Beat, arrivalMS int64) {
	if beat.Time != 0 {
		t.expires = Shifted(beat.ValidForMS, min(beat.Time, arrivalMS))
	}
}

// Shifted returns a copy of some feeds' times, each moved by so many milliseconds, but not below 0.
func Shifted(times map[string]int64, ms int64) map[string]int64 {
	shifted := make(map[string]int64, len(times))
	for feed, at := range times {
		shifted[feed] = max(at+ms, 0)
	}
	return shifted
}

func (t *table) stream(id string) *stream {
	s := t.streams[id]
	if s == nil {
		s = &stream{}
		t.streams[strings.Clone(id)] = s
	}
	return s
}

// setStream takes in a StreamChanged. It returns the stream, and its old state if the entry is newer.
func (t *table) setStream(e *record.Entry) (s *stream, before *record.Stream) {
	state := new(e.Stream())
	s = t.stream(state.ID)
	before = s.current()
	if !s.state.Merge(e.Revision, state) {
		before = nil
	} else if !state.Ended {
		t.noteRecorded(state)
	}
	if s.state.Value().Ended && len(s.rows) == 0 {
		delete(t.streams, state.ID)
	}
	return s, before
}

// noteRecorded keeps the list of feeds that play recordings.
func (t *table) noteRecorded(s *record.Stream) {
	feed, _, _ := strings.Cut(s.ID, "/")
	switch i := slices.Index(t.recorded, feed); {
	case s.Recorded && i < 0:
		t.recorded = append(slices.Clip(t.recorded), feed)
	case !s.Recorded && i >= 0:
		t.recorded = slices.Concat(t.recorded[:i], t.recorded[i+1:])
	}
}

// set takes in a market's Record after an entry, given the row that the table has for it or nil.
// It returns the row, or nil if the entry changes nothing.
func (t *table) set(w *row, e *record.Entry, next record.Record) *row {
	if w == nil {
		return t.add(e.Revision, next)
	}
	if e.Revision <= w.Version() {
		return nil
	}
	t.preserve(w)
	was := w.Value()
	w.Merge(e.Revision, next)
	if e.Kind == record.QuoteChanged {
		return w
	}
	if was.StreamID() != next.StreamID() {
		t.leaveStream(w, was)
		w.streamSlot = t.stream(next.StreamID()).rows.add(w)
	}
	t.events.move(w, was)
	t.sources.remove(w, was)
	t.sources.add(w)
	return w
}

func (t *table) add(revision uint64, first record.Record) *row {
	if t.removals.since(first.ID(), revision) {
		return nil
	}
	w := &row{}
	w.Merge(revision, first)
	t.byID.Add(w)
	t.ordered.Load(w) // It is Set, but quick for IDs that come in order.
	w.streamSlot = t.stream(first.StreamID()).rows.add(w)
	t.events.join(w)
	t.sources.add(w)
	return w
}

// remove takes in a QuoteRemoved, given the market's row or nil, and reports whether that went.
func (t *table) remove(w *row, e *record.Entry, nowMS int64) bool {
	t.removals.add(Removal{Revision: e.Revision, ID: string(e.ID), Feed: e.Feed(), atMS: nowMS})
	if w == nil || w.Version() > e.Revision {
		return false
	}
	t.leaveStream(w, w.Value())
	t.events.leave(w, w.Value())
	t.sources.remove(w, w.Value())
	t.byID.Remove(w)
	t.ordered.Delete(w)
	return true
}

func (t *table) leaveStream(w *row, as record.Record) {
	t.streams[as.StreamID()].rows.remove(w.streamSlot).streamSlot = w.streamSlot
}
