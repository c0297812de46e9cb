package stream

import (
	"slices"
	"strings"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
)

// Market is one provider's market and its place on a stream. There may be millions, so it is small.
type Market struct {
	book.Cell
	// working is nil at rest.
	working *Working
	Stream  *Stream
	// Slot is its index in the Table, and member that in its stream.
	Slot, member uint32
	// listedIn is the number of its stream's last snapshot that had it, or 0.
	listedIn uint32
	// scheduled is set while it has a deadline to come.
	scheduled bool
	row       rowState
	// descriptionUnsaved is set from a whole update until that has been saved.
	descriptionUnsaved, removed bool
}

// Working is a market while it is unpacked.
type Working struct {
	book.Market
	// Change is what the step did to it, once it has been compared.
	Change book.Change
	// ConfirmedBefore is what ConfirmedAt was before the step.
	ConfirmedBefore int64
	// NeedsIDs is set while it waits to be given our IDs.
	NeedsIDs bool

	// deadline is its key in the feed's deadlines, or 0.
	deadline int64
	// queued is set while it is in the working set.
	queued, touched bool
	// Of the current step: moved from another stream, and brought back in sync by an image of its own.
	moved, recovered bool
}

// MayNeedIDs reports whether the step's change can bear on the market's event or canonical market.
// While matching is off and nothing is held, a step with no such change does not look for either.
func (w *Working) MayNeedIDs() bool {
	return w.NeedsIDs || w.Change.Whole || w.Change.Recounted || w.Change.Listed
}

// Load returns the market unpacked. It stays so until a later step.
func (m *Market) Load() *Working {
	w := m.working
	if w == nil {
		w = m.table().takeSpare()
		m.unpack(w)
		m.working = w
		m.Use(&w.Published)
	}
	if !w.queued {
		w.queued = true
		m.table().workingSet.Add(m)
	}
	return w
}

// Peek is Load for a reader, which leaves a market at rest as it is.
func (m *Market) Peek() *Working {
	if m.working != nil {
		return m.working
	}
	w := &Working{}
	m.unpack(w)
	return w
}

// unpack fills in an empty Working, and returns the rest of the note.
func (m *Market) unpack(w *Working) pack.Reader {
	note := m.table().Packer.Unpack(m.Stored(), &w.Published)
	w.UnpackNote(&note)
	w.deadline = w.Deadline()
	return note
}

func (m *Market) table() *Table { return &m.Stream.feed.set.Markets }

// Quote returns the market's own quote, and loads it for that.
func (m *Market) Quote() *market.Quote { return &m.Load().Quote }

// ProviderID returns the provider's ID of the market.
func (m *Market) ProviderID() string { return m.ID()[len(m.Stream.feed.Settings.Name)+1:] }

// Closed reports whether its provider has closed it, or stopped listing it for good.
func (m *Market) Closed() bool {
	if m.working != nil {
		return m.working.Closed()
	}
	return m.Head().Status == market.Closed
}

// absent reports whether a snapshot has already lacked the market. Its reasons show that, unless
// its provider had closed it.
func (m *Market) absent() bool {
	if m.working != nil || m.Head().Reasons == market.ReasonProvider {
		return m.Peek().Absent()
	}
	return m.Head().Reasons.Has(market.ReasonAbsent)
}

// Removed reports whether it has left the Table.
func (m *Market) Removed() bool { return m.removed }

// Revised reports whether this step has given the market a revision.
func (m *Market) Revised() bool {
	return m.working != nil && m.working.Quote.Revision == m.Stream.step.Position
}

// Overdue reports whether a live market's deadline has come, and has not been published yet.
func (m *Market) Overdue(uptime int64) bool {
	f := m.Stream.feed
	return m.scheduled && !f.Settings.Recorded && uptime >= m.Peek().deadline+f.Offset
}

// Touch has the market published and saved after this step.
func (m *Market) Touch() *Working {
	w := m.Load()
	if !w.touched {
		w.touched = true
		t := m.table()
		t.Touched = append(t.Touched, m)
		if m.row == saved {
			m.row = changedOnce
		} else {
			m.markUnsaved()
		}
	}
	return w
}

// Revisit is Touch for the stages that come after the step's markets have been compared.
func (m *Market) Revisit() *Working {
	if !m.Load().touched {
		m.Touch()
		m.compare()
	}
	return m.working
}

func (m *Market) markUnsaved() {
	if m.row != unsaved {
		m.row = unsaved
		t := m.table()
		t.unsaved = append(t.unsaved, m)
	}
}

// ByID sorts markets that were found by a walk, whose order would differ after a restore.
func ByID(markets []*Market) []*Market {
	slices.SortFunc(markets, func(a, b *Market) int { return strings.Compare(a.ID(), b.ID()) })
	return markets
}
