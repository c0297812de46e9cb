package replica

import (
	"slices"

	"github.com/oddspine/oddspine/internal/prefetch"
	"github.com/oddspine/oddspine/market/record"
)

// sourceIndex has the rows that name each canonical market. It is nil, and costs nothing, until it is asked for.
type sourceIndex map[string][]*row

func (x sourceIndex) add(w *row) {
	if x == nil {
		return
	}
	if id := w.Value().Canonical(); id != "" {
		x[id] = append(x[id], w)
	}
}

// remove takes the Record with which the row was added.
func (x sourceIndex) remove(w *row, as record.Record) {
	if x == nil {
		return
	}
	id := as.Canonical()
	x[id] = slices.DeleteFunc(x[id], func(other *row) bool { return other == w })
	if len(x[id]) == 0 {
		delete(x, id)
	}
}

// IndexSources makes AppendSources work until the next load. It must be called without the lock.
func (r *Replica) IndexSources() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if t := r.served; t.sources == nil {
		t.sources = sourceIndex{}
		for w := range rowsAfter(t.ordered, "") {
			t.sources.add(w)
		}
	}
}

// AppendSources appends, in no order, the markets that name a canonical one. It reports false if it needs IndexSources.
func (r *Replica) AppendSources(dst []Market, canonicalID string) (_ []Market, indexed bool) {
	const usual = 32
	records := make([]record.Record, 0, usual)
	for _, w := range r.served.sources[canonicalID] {
		records = append(records, w.Value())
	}
	record.Prefetch(new(prefetch.Toucher), records)
	for _, own := range records {
		dst = append(dst, r.served.covered(own))
	}
	return dst, r.served.sources != nil
}
