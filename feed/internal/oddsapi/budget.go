package oddsapi

import "time"

// month is the span over which a budget holds. Holding it over any 31 days holds it
// over the provider's month, on whichever day that begins.
const (
	month   = 31 * 24 * time.Hour
	monthMS = int64(month / time.Millisecond)
)

// reserveRounds is the least that a budget keeps back, in polls of every scope.
const reserveRounds = 3

// budget is a leaky bucket. Reserve is its size, which pays for retries and restarts,
// and the rest of the credits leak out evenly over a month.
type budget struct {
	Credits int64 `json:"credits"`
	Reserve int64 `json:"reserve"`
}

func newBudget(credits, roundCost int) budget {
	return budget{int64(credits), int64(max(reserveRounds*roundCost, credits/100))}
}

// interval returns how often a round of polls can be paid for.
func (b budget) interval(roundCost int) time.Duration {
	return time.Duration(b.leakTimeMS(int64(roundCost)*monthMS)) * time.Millisecond
}

// leak is what leaves the bucket in a millisecond, in the units of account.Level.
func (b budget) leak() int64 { return max(b.Credits-b.Reserve, 1) }

func (b budget) leakTimeMS(level int64) int64 { return (level + b.leak() - 1) / b.leak() }

// charge asks the decoder for credits. One with a negative cost gives some back.
type charge struct {
	budget
	Ticket uint64 `json:"ticket"`
	Cost   int64  `json:"cost"`
}

// receipt answers a charge, once that is on disk.
type receipt struct {
	Ticket uint64 `json:"ticket"`
	// WaitMS is 0 if the credits may be spent, and else how long until they could be.
	WaitMS int64 `json:"wait_ms"`
	// Scopes lists those that have been polled and have not ended.
	Scopes []string `json:"scopes,omitempty"`
}

// account is the state of the bucket.
type account struct {
	// Level is in credits times the milliseconds of a month, so that all is exact.
	Level int64   `json:"level"`
	AtMS  int64   `json:"at_ms"`
	Last  receipt `json:"last"`
}

func (a *account) apply(c charge, nowMS int64) {
	// A clock that steps back leaks nothing, and must not leak the same time twice.
	elapsed := min(max(nowMS-a.AtMS, 0), monthMS)
	a.Level = max(a.Level-elapsed*c.leak(), 0)
	a.AtMS = max(a.AtMS, nowMS)
	a.Last = receipt{Ticket: c.Ticket}
	level := max(a.Level+c.Cost*monthMS, 0)
	if excess := level - c.Reserve*monthMS; excess > 0 && c.Cost > 0 {
		a.Last.WaitMS = c.leakTimeMS(excess)
	} else {
		a.Level = level
	}
}
