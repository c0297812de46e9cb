package archive

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/oddspine/oddspine/market/internal/store"
)

const (
	keptActions = 100_000
	// relayGrace is how long an update stays in the outbox, whatever the limits. A relay that
	// is further behind skips anyway.
	relayGrace = 10 * time.Second
)

// Retention bounds a store. The zero Retention keeps everything, and does not watch the disk.
type Retention struct {
	// Journal bounds all of the past: its Bytes count the outbox, the checkpoints and the
	// indexes too. It is cut at checkpoints only, and the newest one stays.
	Journal Limit
	// Outbox has the outbox trimmed sooner than the journal.
	Outbox Limit
	// Results and Checks are how long those ledgers keep an entry, whatever the other limits. 0 means forever.
	Results, Checks time.Duration
	// MinFreeBytes is the room on the disk below which markets are suspended.
	MinFreeBytes int64
}

// Limit has data trimmed once it passes either bound. 0 means none.
type Limit struct {
	Age   time.Duration
	Bytes int64
}

// trimmer applies a Retention. One goroutine at a time sweeps.
type trimmer struct {
	live    *Live
	history *HistoryIndex
	keep    Retention
	now     func() time.Time
	opened  time.Time

	auditGrew atomic.Bool
	// oldest is where a replay can start, as of the last sweep.
	oldest atomic.Pointer[Checkpoint]
	// settled is a position that was durable at least relayGrace ago, and settling is the next,
	// which was seen at settlingAt.
	settled, settling uint64
	settlingAt        time.Time
}

// earliest returns the wall clock, less any leap ahead that it has made since the store was opened.
func (t *trimmer) earliest() time.Time {
	now := t.now()
	steady := t.opened.Round(0).Add(now.Sub(t.opened))
	if steady.Before(now.Round(0)) {
		return steady
	}
	return now
}

// sweep deletes what is no longer to be kept.
func (t *trimmer) sweep(ctx context.Context) error {
	err := t.live.store.DropUnfinished()
	if t.auditGrew.Swap(false) {
		err = errors.Join(err, t.live.store.TrimAudit(keptActions))
	}
	before, floors, oldest, planErr := t.planTrim()
	if planErr != nil {
		return errors.Join(err, planErr)
	}
	if floors.Journal > before.Journal {
		err = errors.Join(err, t.history.trim(floors.Journal))
	}
	if floors != before {
		if trimErr := t.live.store.Trim(ctx, floors); trimErr != nil {
			return errors.Join(err, trimErr)
		}
	}
	t.oldest.Store(&oldest)
	return err
}

// planTrim closes its archive before anything is trimmed, or the room would not come back.
func (t *trimmer) planTrim() (before, floors store.Floors, oldest Checkpoint, err error) {
	a, err := t.live.Open()
	if err != nil {
		return before, floors, oldest, err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	// The outbox follows late if it is still needed, which is no reason to cut more of the journal.
	own, err := t.outboxCut(a)
	if err != nil {
		return before, floors, oldest, err
	}
	oldest = Checkpoint{Position: a.span.First, Time: a.span.FirstTime}
	floors = store.Floors{Journal: a.floors.Journal, Outbox: max(a.floors.Outbox, a.floors.Journal, own)}
	for i := 1; i < len(a.checkpoints); i++ {
		next := a.checkpoints[i]
		if over, err := t.overLimit(a.floors, floors, next.Time); err != nil {
			return before, floors, oldest, err
		} else if !over {
			break
		}
		oldest = next
		floors = store.Floors{Journal: next.Position, Outbox: max(floors.Outbox, next.Position)}
	}
	floors.Outbox = max(a.floors.Outbox, min(floors.Outbox, t.settle(a.span.Last), t.history.indexedUpTo()))
	return a.floors, floors, oldest, nil
}

// overLimit reports whether the journal should lose its part from the floors then up to the
// next checkpoint.
func (t *trimmer) overLimit(now, then store.Floors, nextTimeMS int64) (bool, error) {
	limit := t.keep.Journal
	if limit.Age > 0 && nextTimeMS <= t.earliest().Add(-limit.Age).UnixMilli() {
		return true, nil
	}
	if limit.Bytes == 0 {
		return false, nil
	}
	bytes, err := t.live.store.PastBytes(now, then)
	return bytes > limit.Bytes, err
}

// settle returns a position that the relay has had time to pass.
func (t *trimmer) settle(durable uint64) uint64 {
	if now := t.now(); t.settling == 0 || now.Sub(t.settlingAt) >= relayGrace {
		t.settled = t.settling
		t.settling = durable
		t.settlingAt = now
	}
	return t.settled
}

// outboxCut returns the position up to which the outbox's own limits have it trimmed. They
// take a step's worth at a time, since each trimming costs a compaction.
func (t *trimmer) outboxCut(a *Archive) (cut uint64, err error) {
	limit := t.keep.Outbox
	if limit.Age > 0 {
		since := t.earliest().Add(-limit.Age)
		overdue, err := a.PositionAt(since.Add(-limit.Age / steps).UnixMilli())
		if err == nil && overdue > a.floors.Outbox {
			cut, err = a.PositionAt(since.UnixMilli())
		}
		if err != nil && !errors.Is(err, ErrTrimmed) {
			return 0, err
		}
	}
	if limit.Bytes == 0 {
		return cut, nil
	}
	cut = max(cut, a.floors.Outbox)
	bytes, err := t.live.store.OutboxBytes(cut)
	if bytes <= limit.Bytes {
		return cut, err
	}
	for high := a.span.Last; cut < high && err == nil; {
		middle := cut + (high-cut)/2
		if bytes, err = t.live.store.OutboxBytes(middle); bytes > limit.Bytes-limit.Bytes/steps {
			cut = middle + 1
		} else {
			high = middle
		}
	}
	return cut, err
}
