package shard

import (
	"fmt"
	"time"

	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/internal/store"
	"github.com/oddspine/oddspine/market/record"
)

// Watermark says how far the store is durable, and for how long the quotes at
// that position hold.
type Watermark struct {
	Term, Position uint64
	// Updated is the position of the last commit that made any update, or the term.
	Updated uint64
	// Control is that of the last commit that changed the control state, or the term.
	Control uint64
	// Time is when the writer last looked, in Unix milliseconds.
	Time int64
	// ValidForMS counts from Time for each feed, and is negative once it has
	// expired. It must not be modified.
	ValidForMS map[string]int64
	// uptime is Time by the monotonic clock.
	uptime int64
}

// Watermark returns the latest one. It is zero before Begin.
func (s *Shard) Watermark() Watermark { return *s.watermark.Load() }

// WatermarkAge returns how long ago the writer last finished a step. An idle writer does so ten
// times a second, so a long time means that it is stuck, most likely in a sync. It is 0 before Begin.
func (s *Shard) WatermarkAge() time.Duration {
	mark := s.watermark.Load()
	if mark.Term == 0 {
		return 0
	}
	return time.Duration(s.clock.uptime()-mark.uptime) * time.Millisecond
}

// Advanced holds a token whenever Watermark.Updated or Control has risen. It is for one
// reader.
func (s *Shard) Advanced() <-chan struct{} { return s.advanced }

func (s *Shard) raiseWatermark(updated, controlChanged bool) {
	wall, now := s.clock.read()
	mark := &Watermark{
		Term: s.term, Position: s.position, Updated: max(s.term, s.watermark.Load().Updated),
		Control: max(s.term, s.watermark.Load().Control),
		Time:    wall, uptime: now, ValidForMS: make(map[string]int64, len(s.queue.lanes)),
	}
	for _, l := range s.queue.lanes {
		validUntil, bytes := l.validUntil()
		mark.ValidForMS[l.Name] = min(min(s.engine.ValidUntil(l.Name), validUntil)-now, record.ValidityMS)
		l.metrics.queueBytes.Set(float64(bytes))
	}
	s.removals.forget(now)
	if updated {
		mark.Updated = s.position
	}
	if controlChanged {
		mark.Control = s.position
	}
	s.watermark.Store(mark)
	if updated || controlChanged {
		signal(s.advanced)
	}
}

// AppendOutbox appends the packed updates of whole commits above after, and
// returns the position that they reach. That is mark.Position, unless it stopped
// early because it had appended maxBytes. It fails with archive.ErrTrimmed if any may be missing.
func (s *Shard) AppendOutbox(dst []byte, after uint64, mark Watermark, maxBytes int) (updates []byte, reached uint64, err error) {
	limit := len(dst) + maxBytes
	reached = mark.Position
	durable := min(mark.Updated, s.Watermark().Position)
	take := func(position uint64, packed []byte) error {
		if dst = append(dst, packed...); len(dst) >= limit && position < mark.Updated {
			reached = position
			return store.ErrStop
		}
		return nil
	}
	if after >= s.store.OutboxFloor() && s.outbox.read(after, durable, take) {
		return dst, reached, nil
	}
	if err = s.store.Outbox(after, durable, take); err == nil && after < min(mark.Updated, s.store.OutboxFloor()) {
		return dst[:limit-maxBytes], after, fmt.Errorf("the outbox above position %d: %w", after, archive.ErrTrimmed)
	}
	return dst, reached, err
}
