// Package ledger keeps what money depends on, a shard's results and its checks on record, apart
// from the journal and for much longer.
//
// The writer queues an entry in the commit that it belongs to. The entry gets its number when it
// is appended to JetStream, which orders the entries of all of the shard's stores. A store's
// numbered entries are a copy of that stream, from which the stream can be refilled.
//
// It is public only so that other folders of this module can import it, and may change.
package ledger

import (
	"errors"
	"sync/atomic"
	"time"

	"github.com/oddspine/oddspine/market/internal/store"
	"github.com/oddspine/oddspine/market/record"
)

// The bounds on one batch of entries.
const (
	MaxBatch      = 500
	maxBatchBytes = 4 << 20
	// maxEntryBytes leaves room for headers in a NATS message.
	maxEntryBytes = 960 << 10
)

// rules are what differs between results and checks.
type rules interface {
	// admit completes a queued entry, given the last numbered one with its key, which is zero if there is none.
	admit(e, last *record.LedgerEntry) (admission, error)
	// copied is told of an entry that came from another store.
	copied(b *store.LedgerBatch, e *record.LedgerEntry) error
	// confirmed is told that nothing up to a revision is queued any more.
	confirmed(revision uint64)
}

// admission says what becomes of a queued entry.
type admission uint8

const (
	appended admission = iota
	// repeated says what the ledger says already. It is kept, in case an older entry is yet to overrule that.
	repeated
	outdated
)

// Ledger is one store's copy of a ledger. Its methods are for one goroutine beside the writer.
type Ledger struct {
	store   *store.Store
	kind    store.LedgerKind
	rules   rules
	durable func() uint64
	keep    time.Duration
	// queuedFrom is a revision below which nothing is queued. It spares each look at the queue its deleted rows.
	queuedFrom uint64
	// written is the revision of the writer's last entry, and wake holds a token once that is durable.
	written   atomic.Uint64
	announced uint64
	wake      chan struct{}
}

// Config is what a ledger needs.
type Config struct {
	Store *store.Store
	// Durable returns the position of the last commit whose sync has ended.
	Durable func() uint64
	// Keep is the retention. 0 means forever.
	Keep time.Duration
}

func newLedger(cfg Config, kind store.LedgerKind, r rules) *Ledger {
	return &Ledger{store: cfg.Store, kind: kind, rules: r, durable: cfg.Durable, keep: cfg.Keep, wake: make(chan struct{}, 1)}
}

func (l *Ledger) rows() store.Ledger { return l.store.Ledger(l.kind) }

// put is the writer's.
func (l *Ledger) put(e *record.LedgerEntry) error {
	l.written.Store(e.Revision)
	return l.store.PutLedgerEntry(l.kind, e)
}

// Committed is called by the writer after each commit.
func (l *Ledger) Committed() {
	if written := l.written.Load(); written != l.announced {
		l.announced = written
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
}

// Written holds a token whenever the writer has queued entries.
func (l *Ledger) Written() <-chan struct{} { return l.wake }

// Keep returns the retention, or 0 for forever.
func (l *Ledger) Keep() time.Duration { return l.keep }

// batch gathers entries up to the bounds.
type batch struct {
	entries []record.LedgerEntry
	bytes   int
}

func (b *batch) add(e record.LedgerEntry) error {
	b.entries = append(b.entries, e)
	b.bytes += len(e.Data)
	if len(b.entries) >= MaxBatch || b.bytes >= maxBatchBytes {
		return store.ErrStop
	}
	return nil
}

func first(into *record.LedgerEntry) store.Entries {
	return func(e record.LedgerEntry) error {
		*into = e
		return store.ErrStop
	}
}

// Last returns the last numbered entry, which is zero if there is none.
func (l *Ledger) Last() (e record.LedgerEntry, err error) {
	err = l.rows().Newest(first(&e))
	return e, err
}

// From returns the first entry with at least a number, which is zero if there is none.
func (l *Ledger) From(number uint64) (e record.LedgerEntry, err error) {
	err = l.rows().From(number, first(&e))
	return e, err
}

// After returns a batch of the entries that follow a number.
func (l *Ledger) After(number uint64) ([]record.LedgerEntry, error) {
	var b batch
	err := l.rows().From(number+1, b.add)
	return b.entries, err
}

// Copy appends entries that the stream has and the store lacks.
func (l *Ledger) Copy(entries []record.LedgerEntry) error {
	l.queuedFrom = 0
	// Only an entry that may be queued is looked up, as that takes several reads of the disk.
	var oldest record.LedgerEntry
	err := l.rows().Queued(0, first(&oldest))
	b := l.store.NewLedgerBatch(l.kind)
	for i := 0; i < len(entries) && err == nil; i++ {
		if oldest.Revision != 0 && entries[i].Revision >= oldest.Revision {
			err = l.dequeueOwn(b, &entries[i])
		}
		err = errors.Join(err, l.rules.copied(b, &entries[i]))
		b.Append(&entries[i])
	}
	return b.Commit(err)
}

// dequeueOwn is for an entry that this store appended without hearing so. Dequeuing every entry would
// leave a standby's queue full of deleted rows.
func (l *Ledger) dequeueOwn(b *store.LedgerBatch, e *record.LedgerEntry) error {
	var own record.LedgerEntry
	err := l.rows().Of(e.Key, e.Revision, first(&own))
	if own.Revision == e.Revision {
		b.Dequeue(e)
	}
	return err
}

// Requeue sends a batch of the last entries above a number back to the queue. It is for those
// that the stream lost before another store carried on without them.
func (l *Ledger) Requeue(above uint64) error {
	var lost batch
	err := l.rows().Newest(func(e record.LedgerEntry) error {
		if e.Number <= above {
			return store.ErrStop
		}
		return lost.add(e)
	})
	l.queuedFrom = 0
	b := l.store.NewLedgerBatch(l.kind)
	for i := range lost.entries {
		b.Enqueue(&lost.entries[i])
	}
	return b.Commit(err)
}

// Trim deletes a batch of the entries that are past the retention, and reports whether it found any.
// The last entry stays, since it shows a reader what has gone.
func (l *Ledger) Trim(now time.Time) (trimmed bool, err error) {
	last, err := l.Last()
	if l.keep == 0 || err != nil {
		return false, err
	}
	cutoff := now.Add(-l.keep).UnixMilli()
	var old batch
	err = l.rows().From(0, func(e record.LedgerEntry) error {
		if e.Time > cutoff || e.Number == last.Number {
			return store.ErrStop
		}
		return old.add(e)
	})
	b := l.store.NewLedgerBatch(l.kind)
	for i := range old.entries {
		b.Delete(&old.entries[i])
		err = errors.Join(err, l.trimRepeats(b, &old.entries[i]))
	}
	return len(old.entries) > 0, b.Commit(err)
}

// trimRepeats deletes the entries that were kept only because they repeated e.
func (l *Ledger) trimRepeats(b *store.LedgerBatch, e *record.LedgerEntry) error {
	return l.rows().Of(e.Key, e.Revision+1, func(later record.LedgerEntry) error {
		if later.Number != 0 || later.Revision >= l.queuedFrom {
			return store.ErrStop
		}
		b.Delete(&later)
		return nil
	})
}
