package shard

import "time"

// Behind returns how long the oldest input of a live feed has waited for the writer. Work
// that competes for the processor can step aside by it.
func (s *Shard) Behind() time.Duration {
	q := s.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	now := s.clock.uptime()
	waitedMS := int64(0)
	for _, l := range q.lanes {
		if len(l.items) > 0 && !l.Recorded {
			waitedMS = max(waitedMS, now-l.items[0].input.Uptime)
		}
	}
	return time.Duration(waitedMS) * time.Millisecond
}
