package fanout

import "time"

// setBackMS returns how far the wall clock was set back between two readings, or 0.
func setBackMS(before, now time.Time) int64 {
	elapsed := now.Sub(before)
	shown := now.Round(0).Sub(before.Round(0))
	return max(elapsed-shown, 0).Milliseconds()
}

// followClock returns the time. Expiry times are on the wall clock, so it first moves them back by as
// much as that was set back. Otherwise the last prices of a writer that has died would last longer.
func (h *Hub) followClock() time.Time {
	now := h.cfg.Now()
	if back := setBackMS(h.clockSeen, now); back > 0 {
		for _, s := range h.shards {
			s.ExpireSooner(back)
		}
	}
	h.clockSeen = now
	return now
}
