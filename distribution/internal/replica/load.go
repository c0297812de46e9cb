package replica

import (
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market/record"
)

// maxDeferredBytes bounds the updates that wait for a page.
const maxDeferredBytes = 16 << 20

// ErrStalePage means that a page was left aside, and nothing else changed.
var ErrStalePage = errors.New("the page is older than the load")

// Request names a page that a replica wants.
type Request struct {
	// Token is what the writer is asked for.
	Token uint64
	// load tells a late reply from one to the load that is under way.
	load uint64
}

// load builds a new table from pages and the log at once.
//
// A change to prices must be applied to the revision just before it. So the table never gets ahead of
// a page: what the log brings while one is awaited is deferred until it has come. A change to a market
// that the table lacks can then be skipped, because any later page is newer.
type load struct {
	table *table
	// deferred holds the log's updates above the table's position.
	deferred []byte
	// entries is memory for one merge, kept for the next.
	entries []record.Entry
	// The log must get to highest, the position of the newest page.
	highest uint64
	next    Request
	paged   bool
	// Removals count from the last record's arrival.
	startedMS, nowMS int64
}

// startLoad passes over the record's updates: every page is at least as new.
func (r *Replica) startLoad(logged *log.Record, arrivalMS int64) {
	r.loads++
	r.term, r.position = logged.Term, logged.Position
	r.following = false
	r.ordered = false
	r.load = &load{table: newTable(logged.Term, logged.Position), next: Request{load: r.loads}, startedMS: arrivalMS, nowMS: arrivalMS}
	r.load.table.renew(&logged.Beat, arrivalMS)
}

func (r *Replica) abandonLoad() {
	r.load = nil
	r.following = false
}

func (r *Replica) followInLoad(entries []record.Entry, logged *log.Record, arrivalMS int64) error {
	l := r.load
	if arrivalMS-l.startedMS > keepRemovalsMS {
		// A load trims no removals, so it must not go on for ever.
		return errors.New("the writer's state did not arrive in time")
	}
	l.nowMS = arrivalMS
	l.table.renew(&logged.Beat, arrivalMS)
	for i := range entries {
		l.deferred = append(l.deferred, entries[i].Packed...)
	}
	if !l.paged && len(l.deferred) <= maxDeferredBytes {
		return nil
	}
	// A page that is on its way may now be stale, and is then asked for again.
	return r.applyDeferred(logged.Position)
}

func (r *Replica) applyDeferred(position uint64) error {
	l := r.load
	err := r.merge(l.deferred, position)
	l.deferred = l.deferred[:0]
	l.table.position = position
	return err
}

// merge takes updates, made up to a position, into the table that is loading. Nobody reads that yet.
func (r *Replica) merge(updates []byte, position uint64) (err error) {
	r.unlocked(func() {
		l := r.load
		l.entries, err = split(l.entries[:0], updates, position)
		for i := 0; i < len(l.entries) && err == nil; i++ {
			err = l.merge(&l.entries[i], r.served)
		}
	})
	return err
}

func (l *load) merge(e *record.Entry, served *table) error {
	t := l.table
	switch w := t.byID.GetBytes(e.ID); {
	case e.Kind == record.StreamChanged:
		t.setStream(e)
	case e.Kind == record.QuoteRemoved:
		t.remove(w, e, l.nowMS)
	case e.Kind == record.QuoteReplaced:
		next := record.New(e)
		// Most markets are as they were, and the two tables can share those.
		if old := served.byID.GetBytes(e.ID); old != nil && old.Value().Body() == next.Body() && old.Value().SameShape(next) {
			next = old.Value()
		}
		t.set(w, e, next)
	case e.Kind == record.QuoteChanged && w != nil && e.Revision > w.Version():
		next, err := w.Value().Apply(e)
		if err != nil {
			return err
		}
		t.set(w, e, next)
	}
	return nil
}

// Want returns the page that the replica waits for, if there is one.
func (r *Replica) Want() (Request, bool) {
	if r.load == nil || r.load.paged {
		return Request{}, false
	}
	return r.load.next, true
}

// Page takes the writer's reply to a request. After any error but ErrStalePage
// the load starts again with the next record.
func (r *Replica) Page(request Request, page *record.Page) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.flush()
	l := r.load
	if want, ok := r.Want(); !ok || want != request || page.Term == r.term && page.Position < l.table.position {
		return ErrStalePage
	}
	if page.Term != r.term {
		r.abandonLoad()
		return fmt.Errorf("a page is of term %d and the log of term %d", page.Term, r.term)
	}
	err := r.merge(page.Updates, page.Position)
	if err == nil {
		err = r.applyDeferred(r.position)
	}
	if err != nil {
		r.abandonLoad()
		return err
	}
	l.table.removals.horizon = max(l.table.removals.horizon, page.Forgotten)
	l.highest = max(l.highest, page.Position)
	l.next.Token = page.Next
	l.paged = page.Next == 0
	r.finishLoad()
	return nil
}

// finishLoad starts serving the new table if it is whole.
func (r *Replica) finishLoad() {
	l, old := r.load, r.served
	if l == nil || !l.paged || r.position < l.highest {
		return
	}
	r.load = nil
	r.served = l.table
	r.served.voided = old.voided
	r.following = true
	r.loadedAt = r.position
	old.cuts = nil
	if old.term > 0 {
		r.reportSwap(old)
	}
}
