package replica

import "github.com/oddspine/oddspine/market/record"

// maxRewound bounds Rewound.Markets.
const maxRewound = 256

// Rewound holds the markets that were served at a revision which the writer never made.
// Clients refuse a step back, so no message can put these right.
type Rewound struct {
	Markets []record.Traits
	// More is set if there were too many to list.
	More bool
}

// TakeRewound returns the markets rewound since the last call. If there are any, no
// cursor handed out so far can be resumed.
func (r *Replica) TakeRewound() Rewound {
	rewound := r.rewound
	r.rewound = Rewound{}
	return rewound
}

func (r *Replica) voidCursors() { r.served.voided = r.served.position + 1 }

// reportSwap tells the observer how the served table differs from the old one. Within a
// term, a change that the log did not bring up to the old position is a repair, which
// a client that resumes would miss.
func (r *Replica) reportSwap(old *table) {
	visits := 0
	// Readers get in now and then, even if nothing differs.
	pause := func() {
		visits++
		if visits%r.BatchSize == 0 {
			r.unlocked(func() {})
		}
	}
	for m := range r.Markets("") {
		pause()
		r.reportLoaded(m, old)
	}
	for w := range rowsAfter(old.ordered, "") {
		pause()
		if id := w.ID(); r.served.byID.Get(id) == nil {
			c := Change{ID: id, Revision: r.RemovedAt(id), Before: old.market(w), Reloaded: true, replaced: true}
			r.noteRepair(old, c.Revision, c.Before.Revision(), c.Before)
			r.report(c)
		}
	}
}

func (r *Replica) reportLoaded(m Market, old *table) {
	c := Change{ID: m.ID(), Revision: m.Revision(), Before: old.market(old.byID.Get(m.ID())), Reloaded: true, replaced: true}
	held := old.removals.byID[c.ID].Version()
	if !c.Before.IsZero() {
		if servedAlike(c.Before, m) {
			return
		}
		held = c.Before.Revision()
	}
	if !c.Before.IsZero() && held == c.Revision {
		// A client may take a revision that it holds for a repeat, unless it has first
		// been told to forget it. It has missed no revision.
		c.Reloaded = false
		r.report(c)
		c.Before = Market{}
	}
	c.After = m
	r.noteRepair(old, c.Revision, held, m)
	r.report(c)
}

// noteRepair looks at a market that is now at a revision, where clients were given held.
func (r *Replica) noteRepair(old *table, revision, held uint64, m Market) {
	// A new term takes a market back only if its store is an old one that the log could not correct.
	if old.term != r.served.term && revision >= held || revision > old.position {
		return
	}
	r.voidCursors()
	switch {
	case revision >= held:
	case len(r.rewound.Markets) < maxRewound:
		r.rewound.Markets = append(r.rewound.Markets, m.Traits())
	default:
		r.rewound.More = true
	}
}

// servedAlike reports whether a client could not tell two markets apart.
func servedAlike(a, b Market) bool {
	aStamp, aState := a.Served()
	bStamp, bState := b.Served()
	if aStamp != bStamp || aState != bState || a.Head().Activity != b.Head().Activity || !a.SameRoster(b.Record) || !a.SamePrices(b.Record) {
		return false
	}
	// The shape also has what clients are not sent, such as the last reclassification.
	return a.SameShape(b.Record) || new(a.Description()).Equal(new(b.Description()))
}
