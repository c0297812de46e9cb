// Package replica keeps a gateway's copy of one shard.
//
// A Replica is a state machine with no I/O, clock or goroutine. It is handed
// the log's records, says which page of the writer's state it wants, and is
// handed that too. What it serves is always the writer's state at one position,
// and it renews those quotes only while it follows an unbroken log.
package replica

import (
	"crypto/rand"
	"errors"
	"fmt"
	"iter"

	"github.com/oddspine/oddspine/distribution/internal/log"
)

// Replica is not safe for concurrent use.
type Replica struct {
	// served is empty until the first load ends.
	served *table
	// term and position say how far the log has been read.
	term, position uint64
	// following is set while served moves with the log. Otherwise load does, or,
	// with no load, the next record starts one. In a reload that the writer ordered,
	// both move.
	following bool
	load      *load
	loads     uint64
	// loadedAt is the position at which the last load ended.
	loadedAt uint64

	instance string
	// ordered is set from a marker that orders a reload to the end of its record.
	ordered bool
	cuts    []*Cut
	rewound Rewound

	observe func(*Change)
	decoder decoder
	step    step
}

// New returns an empty replica. It calls observe for each change to a served
// quote after the first load. The Change is valid during the call, which may
// read the replica.
func New(observe func(*Change)) *Replica {
	return &Replica{served: newTable(0, 0), observe: observe, instance: rand.Text()}
}

// Record takes the log's next record, which arrived at a time in Unix
// milliseconds. An error says why the replica has to load afresh, which it sees
// to itself.
func (r *Replica) Record(record *log.Record, arrivalMS int64) error {
	r.expireCuts(arrivalMS)
	if record.Term < r.term || record.Term == r.term && record.Position < r.position {
		return nil
	}
	if !r.following && r.load == nil {
		r.startLoad(record, arrivalMS)
		return nil
	}
	err := r.follow(record, arrivalMS)
	if err != nil {
		r.startLoad(record, arrivalMS)
		return err
	}
	r.position = record.Position
	if r.ordered {
		// The chain is whole, so clients get every change while the state loads.
		r.startLoad(record, arrivalMS)
		r.following = true
		return ErrOrdered
	}
	return r.finishLoad()
}

func (r *Replica) follow(record *log.Record, arrivalMS int64) error {
	switch {
	case record.Term > r.term:
		return fmt.Errorf("a writer has opened term %d", record.Term)
	case record.Prev > r.position:
		return fmt.Errorf("the log skips from position %d to %d", r.position, record.Prev)
	}
	parts, err := r.decoder.record(record, r.position)
	if err != nil {
		return err
	}
	if r.following {
		if err := r.advance(parts, record, arrivalMS); err != nil || r.load == nil {
			return err
		}
	}
	if arrivalMS-r.load.startedMS > keepRemovalsMS {
		// A load trims no removals, so it must not go on for ever.
		return errors.New("the writer's state did not arrive in time")
	}
	return r.load.follow(parts, record, arrivalMS)
}

// Loaded reports whether the replica has a state to serve.
func (r *Replica) Loaded() bool { return r.served.term > 0 }

// Term returns the term of the state served.
func (r *Replica) Term() uint64 { return r.served.term }

// Position returns the position of the state served.
func (r *Replica) Position() uint64 { return r.served.position }

// Horizon returns the lowest position from which a client can resume: since then
// Removals is complete, and no quote has been mended.
func (r *Replica) Horizon() uint64 { return max(r.served.removals.horizon, r.served.voided) }

// Expires maps the shard's feeds to when their quotes run out. It is the
// replica's own, and valid until the next record or page.
func (r *Replica) Expires() map[string]int64 { return r.served.expires }

// ExpireSooner moves every expiry time back, as the gateway's clock has moved.
func (r *Replica) ExpireSooner(ms int64) {
	r.served.expireSooner(ms)
	if r.load != nil {
		r.load.table.expireSooner(ms)
	}
}

// Len returns the number of markets served.
func (r *Replica) Len() int { return len(r.served.byID) }

// Market returns a market, or nil.
func (r *Replica) Market(id string) *Market { return r.served.byID[id] }

// Markets yields the markets whose IDs come after the given one, in order.
func (r *Replica) Markets(after string) iter.Seq[*Market] {
	return func(yield func(*Market) bool) {
		r.served.ordered.Ascend(after, func(id string, m *Market) bool { return id == after || yield(m) })
	}
}

// Removals yields the kept removals that come after the given one, in order of
// revision and ID. A market may have come back since.
func (r *Replica) Removals(after Removal) iter.Seq[Removal] {
	return func(yield func(Removal) bool) {
		r.served.removals.ordered.Ascend(after, func(next Removal) bool { return !after.before(next) || yield(next) })
	}
}

// RemovedAt returns a revision for the removal of a market that is not served:
// one above any that the market had, and below any that it may get.
func (r *Replica) RemovedAt(id string) uint64 {
	if removal, kept := r.served.removals.byID[id]; kept {
		return removal.Version()
	}
	return r.served.position
}
