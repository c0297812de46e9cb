package stream

import (
	"github.com/tidwall/btree"

	"github.com/oddspine/oddspine/market/internal/health"
)

// deadline is when a market stops being open without another message, in Unix milliseconds.
type deadline struct {
	at     int64
	market *Market
}

func newDeadlines() *btree.BTreeG[deadline] {
	return btree.NewBTreeGOptions(func(a, b deadline) bool {
		return a.at < b.at || a.at == b.at && a.market.Slot < b.market.Slot
	}, btree.Options{NoLocks: true})
}

// setClock leaves a recording's to its envelopes.
func (f *Feed) setClock() {
	if !f.Settings.Recorded {
		f.Now = f.step.Time
		f.Offset = f.step.Uptime - f.step.Time
	}
}

// schedule gives a market its deadline, or with 0 none.
func (f *Feed) schedule(m *Market, w *Working, at int64) {
	if at == w.deadline {
		return
	}
	if m.scheduled {
		f.deadlines.Delete(deadline{w.deadline, m})
	}
	w.deadline = at
	m.scheduled = at != 0
	if m.scheduled {
		f.deadlines.Set(deadline{at, m})
	}
}

// nextDeadline returns an uptime.
func (f *Feed) nextDeadline() int64 {
	if next, ok := f.deadlines.Min(); ok {
		return next.at + f.Offset
	}
	return health.Never
}

// EndInput has the markets whose deadlines have come published.
func (f *Feed) EndInput() {
	if next, ok := f.deadlines.Min(); !ok || next.at > f.Now {
		return
	}
	var due []*Market
	f.deadlines.Scan(func(d deadline) bool {
		if d.at <= f.Now {
			due = append(due, d.market)
		}
		return d.at <= f.Now
	})
	for _, m := range ByID(due) {
		m.Touch()
	}
}
