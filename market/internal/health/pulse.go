// Package health holds the rules on time: when a stream is silent or late, when
// a feed is backed up, and when to ask for a snapshot. Times are milliseconds on
// a monotonic clock that the caller reads.
package health

import "math"

// Never is the deadline of something that is not going to happen.
const Never = math.MaxInt64

// Pulse follows one live stream's signs of life. A message's age is the time from the
// provider's date on it to its arrival, and is negative if that date is ahead of our clock.
type Pulse struct {
	// LastLife is when the last one came.
	LastLife int64 `json:"last_life"`
	Silent   bool  `json:"silent"`
	// Late is set by a message that is older than the TTL, until one that is not.
	Late bool `json:"late"`
	// Age is that of the last dated message on this link.
	Age int64 `json:"age"`
	// BestAge is the least age of a live message on this link, and never below 0. It counts
	// once Timed is set.
	BestAge int64 `json:"best_age"`
	Timed   bool  `json:"timed"`
	// LinkedAt is when this link came up.
	LinkedAt int64 `json:"linked_at"`
}

// Stale reports whether the stream is silent or running late.
func (p *Pulse) Stale() bool { return p.Silent || p.Late }

// Lag returns how much older than the link's best the last message was.
func (p *Pulse) Lag() int64 {
	if !p.Timed {
		return 0
	}
	return max(p.Age-p.BestAge, 0)
}

// Beat notes a sign of life.
func (p *Pulse) Beat(now int64) {
	p.LastLife = now
	p.Silent = false
}

// Live notes a message that the provider dated as it sent it.
func (p *Pulse) Live(now, age, ttl int64) {
	p.Beat(now)
	if !p.Timed || age < p.BestAge {
		p.BestAge = max(age, 0)
	}
	p.Timed = true
	p.Age = age
	p.Late = age > ttl
}

// Backdated notes a message that may bear the date of its last change. A recent date shows that
// the stream is on time, and an old one shows nothing.
func (p *Pulse) Backdated(now, age, ttl int64) {
	p.Age = age
	switch {
	case age <= ttl:
		p.Beat(now)
		p.Late = false
	case p.Silent && p.Timed:
		// It may have sat in the link for as long as that was silent.
	default:
		p.Undated(now, ttl)
	}
}

// Undated notes a message that cannot show lateness. A new link has one TTL in which to show that
// it is as late as the last. Otherwise a provider that dates nothing more would be late for good.
func (p *Pulse) Undated(now, ttl int64) {
	p.Beat(now)
	if !p.Timed && now-p.LinkedAt >= ttl {
		p.Late = false
	}
}

// Relink starts on a new link or epoch. A stream that was late stays so, as a provider that is
// behind does not catch up by reconnecting.
func (p *Pulse) Relink(now int64) {
	p.LinkedAt = now
	p.Timed = false
	if !p.Late {
		p.Age = 0
	}
}

// Due returns when the stream will count as silent.
func (p *Pulse) Due(ttl int64) int64 {
	if p.Silent {
		return Never
	}
	return p.LastLife + ttl
}

// Tick reports whether the stream has just fallen silent.
func (p *Pulse) Tick(now, ttl int64) bool {
	fell := now >= p.Due(ttl)
	p.Silent = p.Silent || fell
	return fell
}
