package stream

import (
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/rows"
)

// restoreFormat1 takes back a row that holds the whole working book, and notes it for Migrate.
func (t *Table) restoreFormat1(m *Market, value []byte, held func(*market.Quote) *book.Held) error {
	r := pack.NewReader(value)
	crossedAt := r.Int()
	m.listedIn = uint32(r.Uint())
	w := &Working{}
	t.Packer.Unpack(m.Stored(), &w.Published)
	w.Held = held(&w.Quote)
	if err := t.Publisher.RestoreFormat1(&w.Market, &r); err != nil {
		return err
	}
	m.working = w
	m.Use(&w.Published)
	m.watch(w, crossedAt)
	t.rest(m)
	t.format1 = append(t.format1, m)
	return nil
}

// Unmigrated counts the markets whose rows are still of format 1.
func (t *Table) Unmigrated() int { return len(t.format1) }

// Migrate writes at most so many of those rows again. Both formats may stand side by side.
func (t *Table) Migrate(w *rows.Writer, most int) {
	n := min(most, len(t.format1))
	for _, m := range t.format1[:n] {
		t.saveMarket(w, m, false)
	}
	t.format1 = t.format1[n:]
	if len(t.format1) == 0 {
		t.format1 = nil
	}
}
