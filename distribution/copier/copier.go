// Package copier keeps a store's ledger and its stream on JetStream the same.
//
// Every append is on condition that the stream still ends where the store's copy does. So it needs
// no lease: a writer and its standbys all run one, and whichever has what the stream lacks adds it.
//
// It is public only so that other folders of this module can import it, and may change.
package copier

import (
	"context"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/ledgerstream"
	"github.com/oddspine/oddspine/market/ledger"
	"github.com/oddspine/oddspine/market/record"
)

// copyBytes is where a batch that is read from the stream ends.
const copyBytes = 4 << 20

// Copier links one ledger to its stream. It is for one goroutine.
type Copier struct {
	ledger *ledger.Ledger
	stream ledgerstream.Stream
	now    func() time.Time
	// hint is the sequence at which the stream last had the ledger's last entry.
	hint uint64
	// level is set if the last step found that the ledger and the stream end alike.
	level bool
}

// New does no I/O.
func New(l *ledger.Ledger, stream ledgerstream.Stream, now func() time.Time) *Copier {
	return &Copier{ledger: l, stream: stream, now: now}
}

// Step moves one batch of entries, and reports whether there were any to move. It trusts nothing
// but where the stream ends now, since a failed append may have been stored and an acknowledged one lost.
func (c *Copier) Step(ctx context.Context) (worked bool, err error) {
	tail, err := c.stream.Last(ctx)
	if err != nil {
		return false, err
	}
	own, err := c.ledger.Last()
	if err != nil {
		return false, err
	}
	c.level = tail.Number == own.Number
	if c.level {
		c.hint = tail.Sequence
		return c.publish(ctx, tail.Sequence)
	}
	next, err := c.ledger.From(tail.Number + 1)
	if err != nil {
		return false, err
	}
	if next.Number != 0 && next.Prev >= tail.Number {
		return true, c.refill(ctx, &tail)
	}
	return true, c.follow(ctx, own.Number)
}

// publish appends what the store has queued.
func (c *Copier) publish(ctx context.Context, last uint64) (worked bool, err error) {
	proposal, err := c.ledger.Propose(c.now())
	if err == nil && len(proposal.Entries) > 0 {
		err = c.stream.Append(ctx, proposal.Entries, last)
	}
	if err != nil {
		return false, err
	}
	return !proposal.Empty(), c.ledger.Confirm(proposal)
}

// refill gives a stream that was wiped or rewound its entries back, with the numbers that they had.
func (c *Copier) refill(ctx context.Context, tail *ledgerstream.Message) error {
	entries, err := c.ledger.After(tail.Number)
	if err != nil {
		return err
	}
	return c.stream.Append(ctx, entries, tail.Sequence)
}

// follow copies what other stores have appended. If one carried on from a stream that had lost
// this store's last entries, those go back to the queue first.
func (c *Copier) follow(ctx context.Context, own uint64) error {
	at, err := ledgerstream.Seek(ctx, c.stream, own, c.hint)
	if err != nil {
		return err
	}
	m, err := c.stream.From(ctx, at.Sequence+1)
	switch {
	case err != nil:
		return err
	case at.Sequence != 0 && at.Number != own:
		return c.requeue(ctx, &at)
	case at.Sequence == 0 && m.Number > own && m.Prev < own:
		return c.ledger.Requeue(m.Prev)
	}
	var entries []record.LedgerEntry
	for bytes := 0; m.Number > own && (len(entries) == 0 || m.Prev == own); {
		entries = append(entries, m.LedgerEntry)
		own = m.Number
		c.hint = m.Sequence
		bytes += len(m.Data)
		if len(entries) == ledger.MaxBatch || bytes >= copyBytes {
			break
		}
		if m, err = c.stream.From(ctx, m.Sequence+1); err != nil {
			break // What was read so far is good.
		}
	}
	if copyErr := c.ledger.Copy(entries); copyErr != nil {
		return copyErr
	}
	return err
}

// requeue takes the stream's last message that is not above the ledger's end. The stream may only be
// in the midst of a refill, and then nothing is lost.
func (c *Copier) requeue(ctx context.Context, at *ledgerstream.Message) error {
	next, err := c.ledger.From(at.Number + 1)
	if err != nil {
		return err
	}
	following, err := c.stream.From(ctx, at.Sequence+1)
	if err != nil || next.Prev >= at.Number && (following.Sequence == 0 || following.Number <= next.Number) {
		return err
	}
	return c.ledger.Requeue(at.Number)
}

// TrimStream removes from the stream what the ledger no longer keeps.
func (c *Copier) TrimStream(ctx context.Context) error {
	oldest, err := c.ledger.From(0)
	if err != nil || oldest.Prev == 0 {
		return err
	}
	at, err := ledgerstream.Seek(ctx, c.stream, oldest.Number, 0)
	if err != nil || at.Number != oldest.Number {
		return err
	}
	return c.stream.Trim(ctx, at.Sequence)
}
