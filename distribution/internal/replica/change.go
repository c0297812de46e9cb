package replica

import (
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Change is what one input, or one reload, did to one served quote. Nothing in it is decoded until it is asked for.
type Change struct {
	ID       string
	Revision uint64
	// Before is zero if the market is new, and After if it was removed.
	Before, After Market
	// Expires says when each feed's quotes ran out just after the change.
	Expires map[string]int64
	// Reloaded means that revisions may have been skipped.
	Reloaded bool

	// replaced is set unless the change is to prices, or to the stream alone.
	replaced bool
	// prices is the QuoteChanged that made the change, if one did.
	prices *record.Entry
}

// Redescribed reports whether the market came, went, or may have other traits than it had.
func (c *Change) Redescribed() bool { return c.replaced }

// Urgent reports whether something that could be bet on may no longer be.
func (c *Change) Urgent() bool {
	switch before, after := c.Before, c.After; {
	case c.Reloaded || after.IsZero():
		return true
	case before.IsZero():
		return false
	case c.replaced && (!after.SameRoster(before.Record) || after.Description().Source != before.Description().Source):
		return true
	default:
		return before.Status() == market.Open && after.Status() != market.Open || after.Deactivates(before.Record)
	}
}

// DeltaBuffer is the memory into which a delta is decoded. The zero value is ready.
type DeltaBuffer struct {
	before, after record.Buffer
	changed       []int
}

// Delta returns the two sides of a change that is not Redescribed, with no description, no expiry, and only
// the selections that changed.
func (c *Change) Delta(into *DeltaBuffer) (before, after *market.Quote) {
	into.changed = into.changed[:0]
	if c.prices != nil {
		into.changed = c.prices.Changed(into.changed)
	}
	return into.before.Part(c.Before.Record, c.Before.stream, into.changed), into.after.Part(c.After.Record, c.After.stream, into.changed)
}

// report adds a change to the batch. The served table must be at the end of an input.
func (r *Replica) report(c Change) {
	c.Expires = r.served.expires
	r.batch = append(r.batch, c)
	if len(r.batch) >= r.BatchSize {
		r.flush()
	}
}

func (r *Replica) flush() {
	if len(r.batch) > 0 {
		r.unlocked(func() { r.observe(r.batch) })
		clear(r.batch)
		r.batch = r.batch[:0]
	}
}
