package store

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market/record"
)

// LedgerKind names one of a store's ledgers. The values are stored.
type LedgerKind byte

// The ledgers.
const (
	ResultsLedger LedgerKind = 'r'
	ChecksLedger  LedgerKind = 'c'
)

// A ledger keeps each entry under its key and revision. Two indexes lead there: the queue of
// those that wait for JetStream, by revision, and the order of those that it has, by number.

func (k LedgerKind) entriesOf(key string) []byte {
	return slices.Clip(pack.Text([]byte{entryPrefix, byte(k)}, key))
}

func (k LedgerKind) entryKey(e *record.LedgerEntry) []byte {
	return binary.BigEndian.AppendUint64(k.entriesOf(e.Key), e.Revision)
}

// splitEntryKey returns the length of what entriesOf gave, or of the whole key if that is not an entry's.
func splitEntryKey(key []byte) int {
	const kindBytes, revisionBytes = 2, 8
	if len(key) < kindBytes+revisionBytes || key[0] != entryPrefix {
		return len(key)
	}
	r := pack.NewReader(key[kindBytes:])
	r.Bytes()
	if len(r.Rest()) != revisionBytes {
		return len(key)
	}
	return len(key) - revisionBytes
}

func (k LedgerKind) orderKey(number uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{orderPrefix, byte(k)}, number)
}

func (k LedgerKind) queueKey(revision uint64, key string) []byte {
	return append(binary.BigEndian.AppendUint64([]byte{queuePrefix, byte(k)}, revision), key...)
}

// Entries takes one entry of a ledger after another, until it returns an error such as ErrStop.
type Entries func(record.LedgerEntry) error

// Ledger reads one of a store's ledgers.
type Ledger struct {
	rows pebble.Reader
	kind LedgerKind
}

// Ledger reads one as it changes.
func (s *Store) Ledger(kind LedgerKind) Ledger { return Ledger{s.db, kind} }

// Ledger reads one as the view has it.
func (v *View) Ledger(kind LedgerKind) Ledger { return Ledger{v.rows, kind} }

// Of visits the entries with a key from a revision on, oldest first.
func (l Ledger) Of(key string, from uint64, visit Entries) error {
	start := l.kind.entriesOf(key)
	first := binary.BigEndian.AppendUint64(start, from)
	seek := func(rows *pebble.Iterator) bool { return rows.SeekPrefixGE(first) }
	return walk(l.rows, start, past(start), seek, (*pebble.Iterator).Next, parsing(visit))
}

// NewestOf visits the entries with a key, newest first.
func (l Ledger) NewestOf(key string, visit Entries) error {
	start := l.kind.entriesOf(key)
	return scanBack(l.rows, start, past(start), parsing(visit))
}

// From visits the numbered entries from a number on.
func (l Ledger) From(number uint64, visit Entries) error {
	return scan(l.rows, l.kind.orderKey(number), l.kind.orderKey(math.MaxUint64), l.following(visit))
}

// Newest visits the numbered entries, last first.
func (l Ledger) Newest(visit Entries) error {
	return scanBack(l.rows, l.kind.orderKey(0), l.kind.orderKey(math.MaxUint64), l.following(visit))
}

// Queued visits the entries that wait for JetStream, from a revision on.
func (l Ledger) Queued(from uint64, visit Entries) error {
	return scan(l.rows, l.kind.queueKey(from, ""), l.kind.queueKey(math.MaxUint64, ""), l.following(visit))
}

func parsing(visit Entries) func(key, value []byte) error {
	return func(_, value []byte) error {
		e, err := record.ParseLedgerEntry(value)
		if err != nil {
			return err
		}
		return visit(e)
	}
}

// following reads the entry that a row of an index leads to.
func (l Ledger) following(visit Entries) func(key, value []byte) error {
	return func(key, entryKey []byte) error {
		value, err := get(l.rows, string(entryKey))
		if value == nil || err != nil {
			return err // One that is missing was trimmed since the scan began.
		}
		return parsing(visit)(key, value)
	}
}

// LedgerBatch changes a ledger. Its first error is returned by Commit.
type LedgerBatch struct {
	batch *pebble.Batch
	kind  LedgerKind
	err   error
}

// NewLedgerBatch is for one goroutine beside the writer. It must be committed.
func (s *Store) NewLedgerBatch(kind LedgerKind) *LedgerBatch {
	return &LedgerBatch{batch: s.db.NewBatch(), kind: kind}
}

// PutLedgerEntry queues a new entry with the next commit.
func (s *Store) PutLedgerEntry(kind LedgerKind, e *record.LedgerEntry) error {
	b := LedgerBatch{batch: s.batch, kind: kind}
	b.Enqueue(e)
	return b.err
}

func (b *LedgerBatch) set(key, value []byte) {
	b.err = errors.Join(b.err, b.batch.Set(key, value, nil))
}
func (b *LedgerBatch) remove(key []byte) { b.err = errors.Join(b.err, b.batch.Delete(key, nil)) }

// Enqueue has an entry wait for JetStream. It loses its number, if it has one.
func (b *LedgerBatch) Enqueue(e *record.LedgerEntry) {
	if e.Number != 0 {
		b.remove(b.kind.orderKey(e.Number))
	}
	waiting := *e
	waiting.Number = 0
	waiting.Prev = 0
	b.set(b.kind.entryKey(e), waiting.Pack())
	b.set(b.kind.queueKey(e.Revision, e.Key), b.kind.entryKey(e))
}

// Dequeue takes an entry out of the queue, and keeps it with no number.
func (b *LedgerBatch) Dequeue(e *record.LedgerEntry) { b.remove(b.kind.queueKey(e.Revision, e.Key)) }

// Append puts a numbered entry in its place. One that was queued must be dequeued too.
func (b *LedgerBatch) Append(e *record.LedgerEntry) {
	b.set(b.kind.entryKey(e), e.Pack())
	b.set(b.kind.orderKey(e.Number), b.kind.entryKey(e))
}

// Delete removes an entry.
func (b *LedgerBatch) Delete(e *record.LedgerEntry) {
	if e.Number != 0 {
		b.remove(b.kind.orderKey(e.Number))
	} else {
		b.Dequeue(e)
	}
	b.remove(b.kind.entryKey(e))
}

// Commit returns once the changes are on disk. Given a cause, it returns that and writes nothing.
func (b *LedgerBatch) Commit(cause error) error {
	err := errors.Join(cause, b.err)
	if err == nil && !b.batch.Empty() {
		err = b.batch.Commit(pebble.Sync)
	}
	return errors.Join(err, b.batch.Close())
}

// HasLedgers reports whether the ledgers have been given what the store held before it had any.
func (s *Store) HasLedgers() (bool, error) {
	mark, err := get(s.db, ledgersKey)
	return mark != nil, err
}

// MarkLedgers makes HasLedgers true with the next commit, which also deletes the older index of checks.
func (s *Store) MarkLedgers(hadChecks bool) (err error) {
	if hadChecks {
		older := everything(checkPrefix)
		err = s.batch.DeleteRange(older[0], older[1], nil)
	}
	return errors.Join(err, s.batch.Set([]byte(ledgersKey), nil, nil))
}

// Format1Checks visits the packed inputs in the older index of checks.
func (s *Store) Format1Checks(visit func(input []byte) error) error {
	older := everything(checkPrefix)
	return scan(s.db, older[0], older[1], func(_, value []byte) error { return visit(value) })
}
