package replica

import (
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market/record"
)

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
type load struct {
	table *table
	// The log is followed from the position start, and must get to highest, the
	// position of the newest page.
	start, highest uint64
	next           Request
	paged          bool
	// Removals that come in pages count from the last record's arrival.
	startedMS, nowMS int64
}

// startLoad passes over the record's updates: every page is at least as new.
func (r *Replica) startLoad(record *log.Record, arrivalMS int64) {
	r.loads++
	r.term, r.position, r.following, r.ordered = record.Term, record.Position, false, false
	r.load = &load{
		table: newTable(record.Term, record.Position), start: record.Position,
		next: Request{load: r.loads}, startedMS: arrivalMS, nowMS: arrivalMS,
	}
	r.load.table.renew(&record.Beat, arrivalMS)
}

func (l *load) follow(parts []part, record *log.Record, arrivalMS int64) error {
	l.nowMS, l.table.position = arrivalMS, record.Position
	l.table.renew(&record.Beat, arrivalMS)
	return l.merge(parts)
}

func (l *load) merge(parts []part) error {
	for i := range parts {
		p := &parts[i]
		m := l.table.byID[p.id]
		if err := p.fits(m); err != nil {
			return err
		}
		l.table.merge(p, m, l.nowMS)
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
	l := r.load
	if want, ok := r.Want(); !ok || want != request || page.Term == r.term && page.Position < l.start {
		return ErrStalePage
	}
	if page.Term != r.term {
		r.load, r.following = nil, false
		return fmt.Errorf("a page is of term %d and the log of term %d", page.Term, r.term)
	}
	parts, err := r.decoder.page(page)
	if err == nil {
		err = l.merge(parts)
	}
	if err != nil {
		r.load, r.following = nil, false
		return err
	}
	l.table.removals.horizon = max(l.table.removals.horizon, page.Forgotten)
	l.highest, l.next.Token, l.paged = max(l.highest, page.Position), page.Next, page.Next == 0
	return r.finishLoad()
}

// finishLoad starts serving the new table if it is whole.
func (r *Replica) finishLoad() error {
	l := r.load
	if l == nil || !l.paged || r.position < l.highest {
		return nil
	}
	r.load, r.following = nil, false
	for id, m := range l.table.byID {
		if m.shape.Empty() {
			return fmt.Errorf("market %q changes in the log but is on no page", id)
		}
	}
	old := r.served
	r.served, r.following, r.loadedAt = l.table, true, r.position
	l.table.voided, old.cuts = old.voided, nil
	if old.term > 0 {
		r.reportSwap(old)
	}
	return nil
}
