package engine

import "github.com/tidwall/btree"

func newDeadlines() *btree.BTreeG[*entry] {
	return btree.NewBTreeGOptions(func(a, b *entry) bool {
		return a.deadline < b.deadline || a.deadline == b.deadline && a.Quote.Market < b.Quote.Market
	}, btree.Options{NoLocks: true})
}

// setClock leaves a recording's to its envelopes.
func (f *source) setClock(in *Input) {
	if !f.Settings.Recorded {
		f.Now, f.Offset = in.Time, in.Uptime-in.Time
	}
}

// schedule files a market under its deadline, or with 0 under none.
func (f *source) schedule(m *entry, deadline int64) {
	if deadline == m.deadline {
		return
	}
	if m.deadline != 0 {
		f.deadlines.Delete(m)
	}
	if m.deadline = deadline; deadline != 0 {
		f.deadlines.Set(m)
	}
}

// nextDeadline returns an uptime.
func (f *source) nextDeadline() int64 {
	if m, ok := f.deadlines.Min(); ok {
		return m.deadline + f.Offset
	}
	return Never
}

// lapse has the markets whose deadlines have come published.
func (e *Engine) lapse(f *source) {
	if f.deadlines.Len() == 0 {
		return
	}
	f.deadlines.Scan(func(m *entry) bool {
		if m.deadline <= f.Now {
			e.touch(m)
		}
		return m.deadline <= f.Now
	})
}

// overdue reports whether a live market's deadline has come, and has not been published yet.
func (m *entry) overdue(uptime int64) bool {
	f := m.stream.feed
	return m.deadline != 0 && !f.Settings.Recorded && uptime >= m.deadline+f.Offset
}
