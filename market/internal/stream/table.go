package stream

import (
	"slices"

	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/record"
)

const maxSpares = 2048

// Table holds the markets of all feeds, and keeps few of them unpacked.
type Table struct {
	book.Slots[Market]
	Publisher book.Publisher
	Packer    book.Packer
	// Touched are those that this step will publish.
	Touched []*Market
	// OnRemove is told of a market that has just been removed.
	OnRemove func(*Market)

	index      record.Index[*Market]
	workingSet book.WorkingSet[Market]
	unsaved    []*Market
	staged     stagedRows
	// spares were those of markets that are now at rest. On a large heap, collecting them costs more than an update.
	spares []*Working
	// format1 are those that Migrate has yet to write.
	format1      []*Market
	scratch, row []byte
}

// Get returns the market with one of our IDs, or nil.
func (t *Table) Get(id string) *Market { return t.index.Get(id) }

// find returns a feed's market by its provider's ID, or nil.
func (t *Table) find(f *Feed, providerID []byte) *Market {
	return t.index.GetBytes(t.idOf(f, providerID))
}

// idOf returns our ID for a feed's market, in the scratch buffer.
func (t *Table) idOf(f *Feed, providerID []byte) []byte {
	t.scratch = append(append(append(t.scratch[:0], f.Settings.Name...), ':'), providerID...)
	return t.scratch
}

// Sorted returns every market, in order of ID.
func (t *Table) Sorted() []*Market { return ByID(slices.Collect(t.All())) }

// create adds a market that has not been published.
func (t *Table) create(s *Stream, providerID string) *Market {
	m := &Market{working: t.takeSpare()}
	m.working.queued = true
	t.workingSet.AddNew(m)
	m.working.Name(s.feed.Settings.Name, providerID)
	m.Use(&m.working.Published)
	t.insert(m, s)
	return m
}

func (t *Table) insert(m *Market, s *Stream) {
	m.Slot = t.Add(m)
	t.index.Add(m)
	s.join(m)
	s.feed.marketCount++
}

func (t *Table) remove(m *Market) {
	f := m.Stream.feed
	if m.scheduled {
		f.schedule(m, m.Peek(), 0)
	}
	f.decoder.Forget(m.ProviderID())
	f.marketCount--
	m.Stream.leave(m)
	m.removed = true
	m.markUnsaved()
	t.OnRemove(m)
	t.index.Remove(m)
	t.Remove(m.Slot)
	f.step.AnnounceRemoval(m.ID(), f.Settings.Name)
}

// begin ends the last step's changes, and packs the markets above a limit. An exchange's open
// market stays unpacked, since its ladders would be packed and unpacked for every change.
func (t *Table) begin(limit int) {
	t.stage(t.Touched)
	clear(t.Touched)
	t.Touched = t.Touched[:0]
	t.Publisher.Reset()
	t.workingSet.Trim(limit, func(m *Market) {
		m.working.queued = false
		if !m.removed && (m.Closed() || !m.working.HasHiddenLevels()) {
			t.rest(m)
		}
	})
}

func (t *Table) rest(m *Market) {
	t.scratch = m.working.AppendNote(t.scratch[:0])
	t.Packer.Rest(&m.Cell, t.scratch)
	if w := m.working; len(t.spares) < maxSpares {
		w.Recycle()
		*w = Working{Market: w.Market}
		t.spares = append(t.spares, w)
	}
	m.working = nil
}

// takeSpare returns an empty Working.
func (t *Table) takeSpare() *Working {
	last := len(t.spares) - 1
	if last < 0 {
		return &Working{}
	}
	w := t.spares[last]
	t.spares = t.spares[:last]
	return w
}

// SetDepth has every market published anew if the number of levels that quotes show changes.
func (t *Table) SetDepth(depth int) {
	if depth == t.Publisher.Depth {
		return
	}
	t.Publisher.Depth = depth
	for _, m := range t.Sorted() {
		m.Touch().Review()
	}
}

// Compare works out what has changed in the markets that the step has touched so far, and reports
// whether any of them may need other IDs.
func (t *Table) Compare() (redescribed bool) {
	for _, m := range t.Touched {
		m.compare()
		redescribed = redescribed || m.working.MayNeedIDs()
	}
	return redescribed
}
