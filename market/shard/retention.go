package shard

import (
	"context"
	"errors"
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
	// MinFreeBytes is the room on the disk below which markets are suspended.
	MinFreeBytes int64
}

// Limit has data trimmed once it passes either bound. 0 means none.
type Limit struct {
	Age   time.Duration
	Bytes int64
}

// sweep deletes what is no longer to be kept.
func (s *Shard) sweep(ctx context.Context) error {
	err := s.store.DropUnfinished()
	if s.upkeep.audited.Swap(false) {
		err = errors.Join(err, s.store.TrimAudit(keptActions))
	}
	before, floors, oldest, planning := s.planTrim()
	if planning != nil {
		return errors.Join(err, planning)
	}
	if floors.Journal > before.Journal {
		err = errors.Join(err, s.trimHistory(floors.Journal+1, oldest.Time))
	}
	if floors != before {
		if trimming := s.store.Trim(ctx, floors); trimming != nil {
			return errors.Join(err, trimming)
		}
	}
	s.storage.oldest.Store(&oldest)
	return err
}

// planTrim closes its archive before anything is trimmed, or the room would not come back.
func (s *Shard) planTrim() (before, floors store.Floors, oldest Checkpoint, err error) {
	a, err := s.Archive()
	if err != nil {
		return before, floors, oldest, err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	// The outbox follows late if it is still needed, which is no reason to cut more of the journal.
	own, err := s.outboxCut(a)
	if err != nil {
		return before, floors, oldest, err
	}
	oldest = Checkpoint{Position: a.span.First, Time: a.span.FirstTime}
	floors = store.Floors{Journal: a.floors.Journal, Outbox: max(a.floors.Outbox, a.floors.Journal, own)}
	for i := 1; i < len(a.checkpoints); i++ {
		next := a.checkpoints[i]
		if over, err := s.overLimit(a.floors, floors, next.Time); err != nil {
			return before, floors, oldest, err
		} else if !over {
			break
		}
		oldest = Checkpoint{Position: next.Position, Time: next.Time}
		floors = store.Floors{Journal: next.Position, Outbox: max(floors.Outbox, next.Position)}
	}
	floors.Outbox = max(a.floors.Outbox, min(floors.Outbox, s.settle(a.span.Last), s.historyIndexed()))
	return a.floors, floors, oldest, nil
}

// overLimit reports whether the journal should lose its part from the floors then up to the
// next checkpoint.
func (s *Shard) overLimit(now, then store.Floors, nextTimeMS int64) (bool, error) {
	limit := s.cfg.Retention.Journal
	if limit.Age > 0 && nextTimeMS <= s.clock.earliest().Add(-limit.Age).UnixMilli() {
		return true, nil
	}
	if limit.Bytes == 0 {
		return false, nil
	}
	bytes, err := s.store.PastBytes(now, then)
	return bytes > limit.Bytes, err
}

// settle returns a position that the relay has had time to pass.
func (s *Shard) settle(durable uint64) uint64 {
	u := &s.upkeep
	if now := s.clock.uptime(); u.settling == 0 || now-u.settlingAt >= relayGrace.Milliseconds() {
		u.settled, u.settling, u.settlingAt = u.settling, durable, now
	}
	return u.settled
}

// outboxCut returns the position up to which the outbox's own limits have it trimmed. They
// take a step's worth at a time, since each trimming costs a compaction.
func (s *Shard) outboxCut(a *Archive) (cut uint64, err error) {
	limit := s.cfg.Retention.Outbox
	if limit.Age > 0 {
		since := s.clock.earliest().Add(-limit.Age)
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
	bytes, err := s.store.OutboxBytes(cut)
	if bytes <= limit.Bytes {
		return cut, err
	}
	for high := a.span.Last; cut < high && err == nil; {
		middle := cut + (high-cut)/2
		if bytes, err = s.store.OutboxBytes(middle); bytes > limit.Bytes-limit.Bytes/steps {
			cut = middle + 1
		} else {
			high = middle
		}
	}
	return cut, err
}
