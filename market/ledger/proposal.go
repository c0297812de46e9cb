package ledger

import (
	"errors"
	"time"

	"github.com/oddspine/oddspine/market/internal/store"
	"github.com/oddspine/oddspine/market/record"
)

// Proposal is the head of the queue, numbered to follow the ledger's last entry.
type Proposal struct {
	// Entries are to be appended to the stream, all or none.
	Entries []record.LedgerEntry

	repeated, outdated []record.LedgerEntry
	// through is the revision up to which it empties the queue.
	through uint64
}

// Empty reports whether nothing was queued.
func (p *Proposal) Empty() bool { return len(p.Entries)+len(p.repeated)+len(p.outdated) == 0 }

// Propose changes nothing. Numbers follow the clock in microseconds, so those of a store that
// lacks the last entries of a lost stream are above them all the same.
func (l *Ledger) Propose(now time.Time) (*Proposal, error) {
	queued, through, err := l.queued()
	p := &Proposal{through: through}
	if err != nil || len(queued) == 0 {
		return p, err
	}
	last, err := l.Last()
	if err != nil {
		return nil, err
	}
	number := last.Number
	proposed := map[string]record.LedgerEntry{}
	for _, e := range queued {
		before, found := proposed[e.Key]
		if !found {
			before, err = l.lastOf(e.Key)
		}
		admitted, admitErr := l.rules.admit(&e, &before)
		if err = errors.Join(err, admitErr); err != nil {
			return nil, err
		}
		switch admitted {
		case repeated:
			p.repeated = append(p.repeated, e)
		case outdated:
			p.outdated = append(p.outdated, e)
		case appended:
			e.Prev = number
			number = max(number+1, e.Revision, uint64(max(now.UnixMicro(), 0)))
			e.Number = number
			proposed[e.Key] = e
			p.Entries = append(p.Entries, e)
		}
	}
	return p, nil
}

// queued returns a batch of the durable entries in the queue, and the revision up to which those are all.
func (l *Ledger) queued() (entries []record.LedgerEntry, through uint64, err error) {
	through = l.durable()
	view := l.store.View()
	defer func() { err = errors.Join(err, view.Close()) }()
	visible, err := view.Position()
	if err != nil {
		return nil, 0, err
	}
	var b batch
	err = view.Ledger(l.kind).Queued(l.queuedFrom, func(e record.LedgerEntry) error {
		// Pebble shows a commit before its sync has ended. Higher revisions are from another store.
		if through < e.Revision && e.Revision <= visible {
			return store.ErrStop
		}
		full := b.add(e)
		if full != nil {
			through = min(through, e.Revision-1)
		}
		return full
	})
	return b.entries, through, err
}

// lastOf returns the numbered entry with a key that has the highest revision, or the zero entry.
func (l *Ledger) lastOf(key string) (last record.LedgerEntry, err error) {
	err = l.rows().NewestOf(key, func(e record.LedgerEntry) error {
		if e.Number == 0 {
			return nil
		}
		last = e
		return store.ErrStop
	})
	return last, err
}

// Confirm carries out a proposal whose entries JetStream has acknowledged.
func (l *Ledger) Confirm(p *Proposal) error {
	l.rules.confirmed(p.through)
	b := l.store.NewLedgerBatch(l.kind)
	for i := range p.Entries {
		b.Dequeue(&p.Entries[i])
		b.Append(&p.Entries[i])
	}
	for i := range p.repeated {
		b.Dequeue(&p.repeated[i])
	}
	for i := range p.outdated {
		b.Delete(&p.outdated[i])
	}
	if err := b.Commit(nil); err != nil {
		return err
	}
	l.queuedFrom = max(l.queuedFrom, p.through+1)
	return nil
}
