package book

import (
	"errors"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market/record"
)

// RestoreFormat1 reads a market's state as format 1 saved it: the working state, and then the
// quote's stamp and state. What its selections showed follows from those, the depth and the holds.
// The market has only its description so far.
func (p *Publisher) RestoreFormat1(m *Market, r *pack.Reader) error {
	m.Floor = r.Uint()
	m.unpackState(r)
	m.selections = make([]selection, len(m.Quote.Selections))
	for i := range m.selections {
		s, shown := &m.selections[i], &m.Quote.Selections[i]
		s.id = shown.ID
		s.name = shown.Name
		s.unpack(r, shown)
		p.publishSelection(m, i, allParts, &Change{})
	}
	var reader record.Reader
	reader.Reset(r.Rest())
	head := reader.Next()
	if head == nil || head.Kind != record.QuoteChanged {
		return errors.Join(pack.ErrDamaged, reader.Err())
	}
	m.Quote.Stamp = head.Quote.Stamp
	m.Quote.State = head.Quote.State
	m.Synced = head.Synced
	m.inPlay = m.Quote.InPlay
	m.betDelayMS = m.Quote.BetDelayMS
	m.noteImpossible()
	return nil
}
