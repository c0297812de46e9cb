package engine

import (
	"math"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/stream"
)

// Census counts the markets of each feed, a part at a time, so that a million of them
// hold no input up. Each market counts as it stood when its turn came.
type Census struct {
	// Feeds lacks those that have no market.
	Feeds map[string]*Tally

	next uint64
}

// Tally counts one feed's markets as they are served.
type Tally struct {
	// Markets are its own, and Canonical those that follow it, by status.
	Markets, Canonical [market.Closed + 1]int
	// Suspended counts its own suspended markets by their whole sets of reasons.
	Suspended map[market.Reasons]int
}

// Count takes a census on by at most so many markets, and reports whether it is complete.
func (e *Engine) Count(c *Census, most int) (complete bool) {
	if c.Feeds == nil {
		c.Feeds = map[string]*Tally{}
	}
	for slot, m := range e.feeds.Markets.From(c.next) {
		if slot >= c.next+uint64(most) {
			c.next = slot
			return false
		}
		feedName := m.Stream.Feed().Settings.Name
		tally := c.Feeds[feedName]
		if tally == nil {
			tally = &Tally{Suspended: map[market.Reasons]int{}}
			c.Feeds[feedName] = tally
		}
		state := servedState(&m.Cell, m.Stream)
		tally.Markets[state.Status]++
		if state.Status == market.Suspended {
			tally.Suspended[state.Reasons]++
		}
		if led := e.canonical.Events.LedBy(m); led != nil {
			tally.Canonical[servedState(&led.Cell, m.Stream).Status]++
		}
	}
	return true
}

func servedState(c *book.Cell, s *stream.Stream) market.State {
	head := c.Head()
	_, state := s.Shared.Cover(head.Stamp, head.State, head.Synced)
	return state
}

// Fill gives a feed's status its counts.
func (c *Census) Fill(status *FeedStatus) {
	if t := c.Feeds[status.Name]; t != nil {
		status.Open = t.Markets[market.Open]
		status.Suspended = t.Markets[market.Suspended]
		status.Closed = t.Markets[market.Closed]
		status.Followed = t.Canonical[market.Open] + t.Canonical[market.Suspended] + t.Canonical[market.Closed]
	}
}

// Feeds describes the feeds at an uptime, in order of name, without the counts of markets.
func (e *Engine) Feeds(uptime int64) []FeedStatus {
	feeds := []FeedStatus{}
	for _, f := range e.feeds.All() {
		feeds = append(feeds, f.Status(uptime))
	}
	return feeds
}

// StatusAt is Feeds with the counts, for which it visits every market.
func (e *Engine) StatusAt(uptime int64) []FeedStatus {
	var census Census
	e.Count(&census, math.MaxInt32)
	feeds := e.Feeds(uptime)
	for i := range feeds {
		census.Fill(&feeds[i])
	}
	return feeds
}

// Status is StatusAt for a caller with no clock: every silence is 0.
func (e *Engine) Status() []FeedStatus { return e.StatusAt(0) }
