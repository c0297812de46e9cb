package canonical

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/rows"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// Save writes the rows that have changed.
func (set *Set) Save(w *rows.Writer) {
	for _, c := range set.unsaved {
		c.unsaved = false
		c.save(w)
	}
	set.unsaved = nil
	set.control.save(w)
}

// Checkpoint writes every row.
func (set *Set) Checkpoint(w *rows.Writer) {
	for c := range set.Markets.All() {
		c.save(w)
	}
	set.control.writeAll(w)
}

// save writes the market's decisions, its sources, and then its quote. The prices in that may be
// overtaken without another save.
func (c *Market) save(w *rows.Writer) {
	if c.removed {
		w.Row(rows.Canonical, c.ID(), nil)
		return
	}
	decided, _ := json.Marshal(&decisions{c.follower, c.results}) // It holds only plain values.
	row := pack.Uint(pack.Text(c.set.scratch[:0], decided), c.Floor())
	row = pack.Count(append(row, byte(c.providerStatus)), len(c.sources))
	for _, s := range c.sources {
		row = pack.Count(s.health.Pack(pack.Bool(pack.Text(row, s.id), s.partial)), len(s.picks))
		for _, p := range s.picks {
			row = pack.Bool(row, p.market != nil)
			if p.market != nil {
				row = pack.Count(pack.Text(row, p.market.ID()), p.index)
			}
		}
	}
	c.set.scratch = c.AppendEntry(row)
	w.Row(rows.Canonical, c.ID(), c.set.scratch)
}

// Restore takes back a market's row, after its sources'.
func (set *Set) Restore(value []byte) error {
	if set.State == nil {
		return ErrOff
	}
	r := pack.NewReader(value)
	var decided decisions
	if err := json.Unmarshal(r.Bytes(), &decided); err != nil {
		return err
	}
	floor := r.Uint()
	c := &Market{set: set, follower: decided.Follower, results: decided.Results, providerStatus: market.Status(r.Byte())}
	for range r.Count() {
		c.restoreSource(&r)
	}
	saved, err := record.Parse(r.Rest())
	if err != nil || c.current == nil || c.current.lead() == nil {
		return errors.Join(pack.ErrDamaged, r.Err())
	}
	c.Cell = book.NewCell(saved)
	w := c.load()
	if len(w.Quote.Selections) != len(c.current.picks) {
		return pack.ErrDamaged
	}
	w.Floor = floor
	c.outright = w.Quote.MarketType == catalog.Outright && !shape.IsAlone(w.Quote.Market)
	set.mainLines.recount(c)
	w.Held = set.held(&w.Quote)
	c.catchUp()
	set.insert(c)
	c.arrange()
	if len(c.sources) > 1 {
		set.waiting[c] = struct{}{}
	}
	return nil
}

func (c *Market) restoreSource(r *pack.Reader) {
	s := &source{canonical: c, id: r.Text(), partial: r.Bool(), health: failover.UnpackHealth(r)}
	s.picks = make([]pick, r.Count())
	for i := range s.picks {
		if r.Bool() {
			s.picks[i] = s.restorePick(r)
		}
	}
	c.sources = append(c.sources, s)
	if s.id == c.follower.Source {
		c.current = s
	}
}

func (s *source) restorePick(r *pack.Reader) pick {
	set := s.canonical.set
	id := r.Text()
	index := r.Uint()
	m := set.feeds.Markets.Get(id)
	if m == nil || set.Events.placeOf(m).event == nil || index >= uint64(len(m.Quote().Selections)) {
		r.Fail(fmt.Errorf("its source %q is missing", id))
		return pick{}
	}
	set.Events.places[m.Slot].source = s
	return pick{m, int(index)}
}

// catchUp takes from the source the prices that came after the row was saved.
func (c *Market) catchUp() {
	q := &c.working.Quote
	if head := c.current.lead().Head(); head.Revision > q.Revision {
		q.Stamp = head.Stamp
		q.Generation = max(q.Generation, head.Generation)
	}
	c.copyActivity()
	for i := range q.Selections {
		c.copySelection(i)
	}
}
