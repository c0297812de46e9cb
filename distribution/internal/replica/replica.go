// Package replica keeps a gateway's copy of one shard.
//
// A Replica is a state machine with no I/O, clock or goroutine. It is handed
// the log's records, says which page of the writer's state it wants, and is
// handed that too. What it serves is always the writer's state at one position,
// and it renews those quotes only while it follows an unbroken log.
package replica

import (
	"crypto/rand"
	"fmt"
	"iter"
	"slices"
	"sync"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market/record"
)

// Replica is changed by one goroutine at a time, which may also read it. Any other reads it between
// RLock and RUnlock, even while a record is being applied, and finds it at the end of some input.
type Replica struct {
	// BatchSize is how many changes the observer gets at once. Readers get in after each batch.
	BatchSize int

	mu sync.RWMutex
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

	observe func([]Change)
	// These are memory for applying one record, kept for the next.
	batch   []Change
	entries []record.Entry
	steps   []step
}

// New returns an empty replica. It calls observe, without the lock, for the changes to served quotes
// after the first load. They are valid during the call. The replica may already be ahead of them.
func New(observe func([]Change)) *Replica {
	return &Replica{BatchSize: 1024, served: newTable(0, 0), observe: observe, instance: rand.Text()}
}

// RLock keeps the replica from changing.
func (r *Replica) RLock() { r.mu.RLock() }

// RUnlock undoes RLock.
func (r *Replica) RUnlock() { r.mu.RUnlock() }

// unlocked lets readers in during work that changes nothing that they see.
func (r *Replica) unlocked(work func()) {
	r.mu.Unlock()
	defer r.mu.Lock()
	work()
}

// Record takes the log's next record, which arrived at a time in Unix
// milliseconds. An error says why the replica has to load afresh, which it sees
// to itself.
func (r *Replica) Record(logged *log.Record, arrivalMS int64) error {
	entries, err := r.newEntries(logged)
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.flush()
	r.expireCuts(arrivalMS)
	if logged.Term < r.term || logged.Term == r.term && logged.Position < r.position {
		return nil
	}
	if !r.following && r.load == nil {
		r.startLoad(logged, arrivalMS)
		return nil
	}
	if err == nil && r.following {
		err = r.advance(entries, logged, arrivalMS)
	}
	if err == nil && r.load != nil {
		err = r.followInLoad(entries, logged, arrivalMS)
	}
	if err != nil {
		r.startLoad(logged, arrivalMS)
		return err
	}
	r.position = logged.Position
	if r.ordered {
		// The chain is whole, so clients get every change while the state loads.
		r.startLoad(logged, arrivalMS)
		r.following = true
		return ErrOrdered
	}
	r.finishLoad()
	return nil
}

// newEntries checks all of a record, so that damage changes nothing, and returns what lies above the position.
func (r *Replica) newEntries(logged *log.Record) (entries []record.Entry, err error) {
	switch {
	case logged.Term > r.term:
		return nil, fmt.Errorf("a writer has opened term %d", logged.Term)
	case logged.Prev > r.position:
		return nil, fmt.Errorf("the log skips from position %d to %d", r.position, logged.Prev)
	}
	if r.entries, err = split(recycle(r.entries), logged.Updates, logged.Position); err != nil {
		return nil, err
	}
	r.entries = slices.DeleteFunc(r.entries, func(e record.Entry) bool { return e.Revision <= r.position })
	for i := 1; i < len(r.entries); i++ {
		if previous, next := r.entries[i-1].Revision, r.entries[i].Revision; next < previous {
			return nil, fmt.Errorf("revision %d follows %d in the log", next, previous)
		}
	}
	return r.entries, nil
}

// split appends the entries of updates that were made up to a position.
func split(entries []record.Entry, updates []byte, position uint64) ([]record.Entry, error) {
	entries, err := record.Split(entries, updates)
	for i := range entries {
		if entries[i].Revision > position {
			return nil, fmt.Errorf("the state at position %d holds revision %d", position, entries[i].Revision)
		}
	}
	return entries, err
}

// Loaded reports whether the replica has a state to serve.
func (r *Replica) Loaded() bool { return r.served.term > 0 }

// Term returns the term of the state served.
func (r *Replica) Term() uint64 { return r.served.term }

// Position returns the position of the state served.
func (r *Replica) Position() uint64 { return r.served.position }

// Horizon returns the lowest position from which a client can resume: since then
// Removals is complete, and no quote has been repaired.
func (r *Replica) Horizon() uint64 { return max(r.served.removals.horizon, r.served.voided) }

// Expires maps the shard's feeds to when their quotes run out. The map never changes.
func (r *Replica) Expires() map[string]int64 { return r.served.expires }

// Recorded lists the feeds that play recordings, and perhaps some that have since gone. The list never changes.
func (r *Replica) Recorded() []string { return r.served.recorded }

// ExpireSooner moves every expiry time back, as the gateway's clock has moved. Other
// goroutines must not call Expires meanwhile.
func (r *Replica) ExpireSooner(ms int64) {
	r.served.expires = Shifted(r.served.expires, -ms)
	if r.load != nil {
		r.load.table.expires = Shifted(r.load.table.expires, -ms)
	}
}

// Len returns the number of markets served.
func (r *Replica) Len() int { return r.served.byID.Len() }

// Market returns a market, or the zero Market.
func (r *Replica) Market(id string) Market { return r.served.market(r.served.byID.Get(id)) }

// Markets yields the markets whose IDs come after the given one, in order.
func (r *Replica) Markets(after string) iter.Seq[Market] {
	return func(yield func(Market) bool) {
		for w := range rowsAfter(r.served.ordered, after) {
			if !yield(r.served.market(w)) {
				return
			}
		}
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
