package record

import (
	"github.com/oddspine/oddspine/internal/pack"
)

// LedgerEntry is one result or one check on record, as a store and JetStream both keep it.
type LedgerEntry struct {
	// Number rises along a shard's ledger, with gaps, and Prev is that of the entry before.
	// Both are 0 until JetStream has the entry.
	Number, Prev uint64
	// Key is a result's market, or a check's ref. With Revision, it identifies the entry.
	Key      string
	Revision uint64
	// Time is when it was written, in Unix milliseconds.
	Time int64
	// Data is JSON.
	Data []byte
}

// Pack returns the entry as a store holds it.
func (e *LedgerEntry) Pack() []byte {
	dst := pack.Uint(pack.Uint(nil, e.Number), e.Prev)
	dst = pack.Int(pack.Uint(pack.Text(dst, e.Key), e.Revision), e.Time)
	return append(dst, e.Data...)
}

// ParseLedgerEntry reads what Pack returns, into memory of its own.
func ParseLedgerEntry(data []byte) (LedgerEntry, error) {
	r := pack.NewReader(data)
	e := LedgerEntry{Number: r.Uint(), Prev: r.Uint(), Key: r.Text(), Revision: r.Uint(), Time: r.Int()}
	e.Data = append(e.Data, r.Rest()...)
	return e, r.Err()
}
