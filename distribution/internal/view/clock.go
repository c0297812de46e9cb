package view

import (
	"time"

	"github.com/oddspine/oddspine/distribution/internal/replica"
)

// SetBackMS returns how far the wall clock was set back between two readings, or 0.
func SetBackMS(before, now time.Time) int64 {
	elapsed := now.Sub(before)
	shown := now.Round(0).Sub(before.Round(0))
	return max(elapsed-shown, 0).Milliseconds()
}

// FollowClock returns the time. Expiry times are on the wall clock, so it first moves them back by as
// much as that was set back. Otherwise the last prices of a writer that has died would last longer.
// It needs the Listener's lock.
func (v *View) FollowClock() time.Time {
	now := v.Now()
	if back := SetBackMS(v.clockSeen, now); back > 0 {
		for _, s := range v.Shards() {
			status := *s.Status()
			status.Expires = replica.Shifted(status.Expires, -back)
			s.status.Store(&status)
			s.setBackMS += back
		}
	}
	v.clockSeen = now
	return now
}

// catchUpWithClock does the same to the replica, which only the holder of the turn may touch.
func (s *Shard) catchUpWithClock() {
	if s.setBackMS > 0 {
		s.replica.ExpireSooner(s.setBackMS)
		s.setBackMS = 0
	}
}
