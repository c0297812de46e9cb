package ledger

import (
	"encoding/json"
	"slices"
	"sync"

	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/store"
	"github.com/oddspine/oddspine/market/record"
)

// maxWaiting bounds the verdicts that wait for JetStream.
const maxWaiting = 8192

// Checks holds the checks on record.
type Checks struct {
	*Ledger

	mu sync.Mutex
	// isCopied is set once there is a stream to wait for.
	isCopied bool
	through  uint64
	// waiting are in order of revision.
	waiting []waiter
}

type waiter struct {
	revision uint64
	done     func(confirmed bool)
}

// OpenChecks does no I/O.
func OpenChecks(cfg Config) *Checks {
	c := &Checks{}
	c.Ledger = newLedger(cfg, store.ChecksLedger, c)
	return c
}

// Put queues the record of a Checked input. It is the writer's.
func (c *Checks) Put(in *engine.Input, quotes []json.RawMessage) error {
	kept := *in.Record
	kept.Quotes = quotes
	data, err := json.Marshal(kept)
	if len(data) > maxEntryBytes {
		data, err = json.Marshal(in.Record)
	}
	if err != nil {
		return err
	}
	return c.put(&record.LedgerEntry{Key: kept.Check.Ref, Revision: in.Position, Time: in.Time, Data: data})
}

// RequireCopies has AfterCopy wait for JetStream from now on.
func (c *Checks) RequireCopies() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isCopied = true
}

// AfterCopy calls done once JetStream has the durable check at a position, or with false once too
// many later ones wait. It is the writer's, and done must not block.
func (c *Checks) AfterCopy(position uint64, done func(confirmed bool)) {
	c.mu.Lock()
	if !c.isCopied || position <= c.through {
		c.mu.Unlock()
		done(true)
		return
	}
	c.waiting = append(c.waiting, waiter{position, done})
	dropped := c.takeFirst(max(len(c.waiting)-maxWaiting, 0))
	c.mu.Unlock()
	for _, w := range dropped {
		w.done(false)
	}
}

func (c *Checks) takeFirst(n int) []waiter {
	taken := slices.Clone(c.waiting[:n])
	clear(c.waiting[:n])
	c.waiting = c.waiting[n:]
	return taken
}

func (c *Checks) confirmed(revision uint64) {
	c.mu.Lock()
	c.through = max(c.through, revision)
	n := 0
	for n < len(c.waiting) && c.waiting[n].revision <= revision {
		n++
	}
	ready := c.takeFirst(n)
	c.mu.Unlock()
	for _, w := range ready {
		w.done(true)
	}
}

// Every check is kept, whatever else has its ref.
func (*Checks) admit(_, _ *record.LedgerEntry) (admission, error) { return appended, nil }

func (*Checks) copied(*store.LedgerBatch, *record.LedgerEntry) error { return nil }
