package book

import (
	"slices"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
)

// Held is what operators hold of one market. It is nil for nothing, and kept apart from
// what the provider says, so that neither lifts the other.
type Held struct {
	whole      bool
	selections []string
}

// NewHeld takes the IDs of selections in order.
func NewHeld(whole bool, selections []string) *Held {
	if !whole && len(selections) == 0 {
		return nil
	}
	return &Held{whole, selections}
}

func (h *Held) pack(dst []byte) []byte {
	if h == nil {
		return pack.Count(dst, 0)
	}
	dst = pack.Bool(pack.Count(dst, 1+len(h.selections)), h.whole)
	for _, id := range h.selections {
		dst = pack.Text(dst, id)
	}
	return dst
}

func unpackHeld(r *pack.Reader) *Held {
	count := r.Count()
	if count == 0 {
		return nil
	}
	h := &Held{whole: r.Bool()}
	for range count - 1 {
		h.selections = append(h.selections, r.Text())
	}
	return h
}

// Reasons returns what the holds add to a market that is not closed.
func (h *Held) Reasons() market.Reasons {
	if h != nil && h.whole {
		return market.ReasonOperator
	}
	return 0
}

// Status returns what a selection is shown as.
func (h *Held) Status(id string, own market.SelectionStatus) market.SelectionStatus {
	if h != nil && own == market.SelectionActive {
		if _, held := slices.BinarySearch(h.selections, id); held {
			return market.SelectionSuspended
		}
	}
	return own
}

// ProviderStatus returns a published selection's status, whatever is held.
func (m *Market) ProviderStatus(selection int) market.SelectionStatus {
	return m.selections[selection].status
}

// Hold changes what is held of a market that has just been published, and adds what that
// alters to c.
func (p *Publisher) Hold(m *Market, held *Held, c *Change) {
	if m.Held == nil && held == nil {
		return
	}
	m.Held = held
	first := len(p.indexes)
	for i := range m.selections {
		if p.publishSelection(m, i, allParts, c) || slices.Contains(c.Selections, i) {
			p.indexes = append(p.indexes, i)
		}
	}
	c.Selections = p.indexes[first:]
	m.publishState(c)
	c.Visible = c.Visible || len(c.Selections) > 0
}
