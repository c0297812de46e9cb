package replica

import (
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// step is one entry of an input on its way into the served table.
type step struct {
	// next is the market's Record after a QuoteReplaced or a QuoteChanged.
	next record.Record
	// before is how the market was served. Of a StreamChanged, it has only the stream's old state.
	before Market
	// row or stream is what the entry changed, unless it was a repeat. Until the commit, row is the one that has the ID.
	row    *row
	stream *stream
}

// advance applies a record to the served table, one input at a time.
func (r *Replica) advance(entries []record.Entry, logged *log.Record, arrivalMS int64) (err error) {
	t := r.served
	prefetched := 0
	for done := false; !done; {
		if prefetched <= 0 {
			prefetched = t.prefetch(entries)
		}
		n := 0
		for n < len(entries) && entries[n].Revision == entries[0].Revision {
			n++
		}
		input := entries[:n]
		if n < r.BatchSize {
			err = r.prepare(input)
		} else {
			r.unlocked(func() { err = r.prepare(input) })
		}
		if err != nil {
			return err
		}
		marker := r.commit(input, arrivalMS)
		// Only the record's last revision is known to be current at its beat.
		done = n == len(entries)
		if done {
			t.position = logged.Position
		} else {
			t.position = input[0].Revision
		}
		if done && r.load == nil {
			t.renew(&logged.Beat, arrivalMS)
		}
		r.reportInput(input)
		if marker != nil {
			r.applyMarker(marker, arrivalMS)
		}
		entries = entries[n:]
		prefetched -= n
	}
	t.removals.trim(arrivalMS)
	return nil
}

// prepare makes an input's Records and changes nothing, so that all of the input is taken in or none.
func (r *Replica) prepare(input []record.Entry) (err error) {
	r.steps = recycle(r.steps)
	r.steps = slices.Grow(r.steps, len(input))[:len(input)]
	for i := range input {
		s := &r.steps[i]
		switch e := &input[i]; e.Kind {
		case record.QuoteReplaced:
			s.next = record.New(e)
		case record.QuoteChanged:
			s.row = r.served.byID.GetBytes(e.ID)
			if s.row == nil {
				return fmt.Errorf("the log changes market %q, which it never described", e.ID)
			}
			if s.next, err = s.row.Value().Apply(e); err != nil {
				return err
			}
		}
	}
	return nil
}

// commit takes in an input that has been prepared, and returns its marker if it has one.
func (r *Replica) commit(input []record.Entry, nowMS int64) (marker *record.Marker) {
	t := r.served
	// Markets go first, while their streams still show how they were served.
	for i := range input {
		e := &input[i]
		s := &r.steps[i]
		if e.Kind == record.Marked || e.Kind == record.StreamChanged {
			continue
		}
		w := s.row
		if w == nil {
			w = t.byID.GetBytes(e.ID)
		}
		s.row = nil
		s.before = t.market(w)
		if e.Kind != record.QuoteRemoved {
			s.row = t.set(w, e, s.next)
		} else if t.remove(w, e, nowMS) {
			s.row = w
		}
	}
	for i := range input {
		switch e, s := &input[i], &r.steps[i]; e.Kind {
		case record.Marked:
			marker = e.Marker()
		case record.StreamChanged:
			s.stream, s.before.stream = t.setStream(e)
		}
	}
	return marker
}

// reportInput tells of the input's own changes, and then of the markets that only their stream changed.
func (r *Replica) reportInput(input []record.Entry) {
	for i := range input {
		e := &input[i]
		s := &r.steps[i]
		if s.row == nil {
			continue
		}
		c := Change{ID: s.row.ID(), Revision: e.Revision, Before: s.before, replaced: e.Kind != record.QuoteChanged}
		if !c.replaced {
			c.prices = e
		}
		if e.Kind != record.QuoteRemoved {
			stream := r.served.streams[s.next.StreamID()]
			if stream == nil {
				continue // The same input removed the market, and ended its stream.
			}
			c.After = Market{s.next, stream.current()}
		}
		r.report(c)
	}
	for i := range input {
		if s := &r.steps[i]; s.stream != nil && s.before.stream != nil {
			r.reportStream(s.stream, s.before.stream)
		}
	}
}

func (r *Replica) reportStream(s *stream, before *record.Stream) {
	revision := s.state.Version()
	for _, w := range s.rows {
		if own := w.Value(); w.Version() < revision && own.Head().Status != market.Closed {
			r.report(Change{ID: own.ID(), Revision: revision, Before: Market{own, before}, After: Market{own, s.current()}})
		}
	}
}

// recycle empties a scratch slice, and lets go of one that a snapshot swelled once that is over.
func recycle[T any](scratch []T) []T {
	if cap(scratch) > max(1<<14, 8*len(scratch)) {
		return nil
	}
	clear(scratch)
	return scratch[:0]
}
