package replica

import (
	"fmt"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Change is what one input, or one reload, did to one served quote.
type Change struct {
	ID       string
	Revision uint64
	// Market is nil if the market was removed. Otherwise Traits are its new ones.
	Market *Market
	Traits protocol.Traits
	// Was holds the traits that the market had, if it Existed.
	Was     protocol.Traits
	Existed bool
	// Whole means that no delta can say what changed.
	Whole bool
	// Urgent means that something that could be bet on no longer can.
	Urgent bool
	// Reloaded means that revisions may have been skipped.
	Reloaded bool

	before served
	// replaced holds the old prices of the selections that changed.
	replaced []indexed
}

func (c *Change) remember(m *Market) { c.Existed, c.Was, c.before = true, m.Traits(), m.served() }

// step is the memory in which one input is applied, kept for the next.
type step struct {
	changes  []Change
	replaced []indexed
	streams  []streamChange
	change   Change
	marker   *record.Marker
}

type streamChange struct {
	stream *stream
	before record.Stream
}

// advance applies a record to the served table, one input at a time.
func (r *Replica) advance(parts []part, record *log.Record, arrivalMS int64) error {
	t := r.served
	for done := false; !done; {
		n := 0
		for n < len(parts) && parts[n].revision == parts[0].revision {
			n++
		}
		if err := r.step.apply(t, parts[:n], arrivalMS); err != nil {
			return err
		}
		// Only the record's last revision is known to be current at its beat.
		if done = n == len(parts); done {
			t.position = record.Position
		} else {
			t.position = parts[0].revision
		}
		if done && r.load == nil {
			t.renew(&record.Beat, arrivalMS)
		}
		r.step.report(r.observe)
		if marker := r.step.marker; marker != nil {
			r.step.marker = nil
			r.obey(marker, arrivalMS)
		}
		parts = parts[n:]
	}
	t.removals.trim(arrivalMS)
	return nil
}

// apply takes in all the parts of one input, or none.
func (s *step) apply(t *table, parts []part, nowMS int64) error {
	for i := range parts {
		if p := &parts[i]; p.kind == record.QuoteChanged {
			if p.market = t.byID[p.id]; p.market == nil {
				return fmt.Errorf("the log changes market %q, which it never described", p.id)
			}
			if err := p.fits(p.market); err != nil {
				return err
			}
		}
	}
	// Markets go first, while their streams still show how they were served.
	for i := range parts {
		if p := &parts[i]; p.kind == record.Marked {
			s.marker = p.marker
		} else if p.kind != record.StreamChanged {
			s.applyToMarket(t, p, nowMS)
		}
	}
	for i := range parts {
		if p := &parts[i]; p.kind == record.StreamChanged {
			if change, changed := t.mergeStream(p); changed {
				s.streams = append(s.streams, change)
			}
		}
	}
	return nil
}

func (s *step) applyToMarket(t *table, p *part, nowMS int64) {
	m := p.market
	if m == nil {
		m = t.byID[p.id]
	}
	c := Change{ID: p.id, Revision: p.revision, Whole: p.kind != record.QuoteChanged}
	if m != nil {
		if p.kind != record.QuoteRemoved && p.revision <= m.head.Version() {
			return // An input makes one revision of a market, so this is a repeat.
		}
		t.preserve(m)
		c.remember(m)
		c.Urgent = p.withdraws(m)
	}
	if !c.Whole && m != nil {
		from := len(s.replaced)
		for _, next := range p.prices {
			s.replaced = append(s.replaced, indexed{next.index, m.prices[next.index].Value()})
		}
		c.replaced = s.replaced[from:]
	}
	if c.Market = t.merge(p, m, nowMS); c.Market != nil || c.Existed {
		s.changes = append(s.changes, c)
	}
}

// report tells of the input's own changes, and then of the markets that only
// their stream changed.
func (s *step) report(observe func(*Change)) {
	for i := range s.changes {
		c := &s.changes[i]
		if c.Market != nil {
			c.complete()
		}
		observe(c)
	}
	for _, changed := range s.streams {
		revision := changed.stream.state.Version()
		for _, m := range changed.stream.markets {
			if own := m.head.Value(); own.Revision < revision && own.Status != market.Closed {
				c := &s.change
				*c = Change{ID: m.id, Revision: revision, Market: m, Existed: true, before: own.under(&changed.before)}
				c.complete()
				c.Was = c.Traits
				observe(c)
			}
		}
	}
	s.changes, s.replaced, s.streams = recycle(s.changes), recycle(s.replaced), recycle(s.streams)
}

// complete fills in what depends on the market's state after the whole input.
func (c *Change) complete() {
	now := c.Market.served()
	c.Traits = c.Market.Traits()
	c.Whole = c.Whole || now.Generation != c.before.Generation
	c.Urgent = c.Urgent || c.Existed && c.before.Status == market.Open && now.Status != market.Open
}

// recycle empties a scratch slice, and lets go of one that a snapshot swelled once that is over.
func recycle[T any](scratch []T) []T {
	if cap(scratch) > max(1<<14, 8*len(scratch)) {
		return nil
	}
	clear(scratch)
	return scratch[:0]
}
