package engine

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/normalizer"
)

// saveCanonical writes the market's choice, its feeders, and then its quote. The prices
// in that may be overtaken without another save.
func (u *unsaved) saveCanonical(put Rows, c *canonical) error {
	u.key = append(append(u.key[:0], canonicalRow), c.Quote.Market...)
	if c.removed {
		return put(u.key, nil)
	}
	follower, err := json.Marshal(&decisions{c.follower, c.results})
	if err != nil {
		return err
	}
	row := pack.Count(append(pack.Uint(pack.Text(u.value[:0], follower), c.Floor), byte(c.word)), len(c.feeders))
	for _, f := range c.feeders {
		row = pack.Count(f.health.Pack(pack.Bool(pack.Text(row, f.id), f.partial)), len(f.picks))
		for _, p := range f.picks {
			if row = pack.Bool(row, p.market != nil); p.market != nil {
				row = pack.Count(pack.Text(row, p.market.Quote.Market), p.index)
			}
		}
	}
	update := c.Update(c.streamID)
	u.value = update.Pack(row)
	return put(u.key, u.value)
}

func (e *Engine) restoreCanonical(value []byte) error {
	k, r := e.canon, pack.NewReader(value)
	var saved decisions
	if err := json.Unmarshal(r.Bytes(), &saved); err != nil {
		return err
	}
	c := &canonical{follower: saved.Follower, results: saved.Results}
	c.Floor, c.word = r.Uint(), market.Status(r.Byte())
	for range r.Count() {
		f := &feeder{canonical: c, id: r.Text(), partial: r.Bool(), health: failover.UnpackHealth(&r)}
		f.picks = make([]pick, r.Count())
		for i := range f.picks {
			if r.Bool() {
				f.picks[i] = e.restorePick(f, &r)
			}
		}
		if c.feeders = append(c.feeders, f); f.id == c.follower.Source {
			c.current = f
		}
	}
	streamID, err := e.publisher.RestoreQuote(&c.Published, r.Rest())
	if err != nil || c.current == nil || c.current.lead() == nil || len(c.Quote.Selections) != len(c.current.picks) {
		return errors.Join(pack.ErrDamaged, r.Err())
	}
	c.streamID, c.Held = streamID, e.heldOf(&c.Quote)
	c.catchUp()
	c.slot, k.markets[c.Quote.Market] = k.slots.add(c), c
	if k.arrange(c); len(c.feeders) > 1 {
		k.waiting[c] = struct{}{}
	}
	return nil
}

// catchUp takes from the source the prices that came after the row was saved.
func (c *canonical) catchUp() {
	if source := &c.current.lead().Quote; source.Revision > c.Quote.Revision {
		c.Quote.Stamp, c.Quote.Generation = source.Stamp, max(c.Quote.Generation, source.Generation)
	}
	for i := range c.Quote.Selections {
		c.copySelection(i)
	}
}

func (e *Engine) restorePick(f *feeder, r *pack.Reader) pick {
	id, index := r.Text(), r.Uint()
	m := e.findMarket(id)
	if m == nil || m.event == nil || index >= uint64(len(m.Quote.Selections)) {
		r.Fail(fmt.Errorf("its source %q is missing", id))
		return pick{}
	}
	m.feeder = f
	return pick{m, int(index)}
}

func (e *Engine) findMarket(id string) *entry {
	feedName, providerID := normalizer.SplitMarketID(id)
	if f := e.feeds[feedName]; f != nil {
		return f.markets[providerID]
	}
	return nil
}
