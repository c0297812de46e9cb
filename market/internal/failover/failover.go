// Package failover decides which of its sources a canonical market follows, and keeps
// a change of source from opening what a provider had shut. Times are milliseconds on
// a monotonic clock that the caller reads.
package failover

import (
	"maps"
	"math"
	"slices"

	"github.com/oddspine/oddspine/market"
)

// Never is the time of a review that is not needed.
const Never = math.MaxInt64

// settleMS is how long a new market takes a better source without an operator, so that
// it does not matter which provider was a moment quicker to list it.
const settleMS = 10_000

// Policy is what the operator has chosen.
type Policy struct {
	// Manual leaves every move to an operator.
	Manual bool
	// DelayMS is how long a fault must last, and QuietMS how long a source must have
	// been without one to be moved back to.
	DelayMS, QuietMS int64
}

// Source is one of a market's sources as it stands now.
type Source struct {
	ID string
	// Rank is lower for a source that is preferred.
	Rank   int
	Health Health
	// Status is the provider's own word, whatever the faults.
	Status market.Status
	// Selections has the status of each of the canonical market's.
	Selections []market.SelectionStatus
	// Withdrawn is set if the provider has stopped listing it, without closing it.
	Withdrawn bool
	// BehindPlay is set if its prices are from before a game that has begun.
	BehindPlay bool
	// ConfirmedAt is when its provider last stood by its prices, in Unix milliseconds.
	ConfirmedAt int64
}

// HasEnded reports whether the provider has given any selection a result.
func (s *Source) HasEnded() bool {
	return slices.ContainsFunc(s.Selections, func(status market.SelectionStatus) bool {
		return status != market.SelectionActive && status != market.SelectionSuspended
	})
}

// Follower is one canonical market's choice.
type Follower struct {
	Source string `json:"source"`
	Born   int64  `json:"born,omitempty"`
	// Pinned keeps an operator's choice for as long as that source is healthy.
	Pinned bool `json:"pinned,omitempty"`
	// PlayWaived is set while an operator has it follow a source that is behind the play.
	PlayWaived bool `json:"play_waived,omitempty"`
	// Tentative is set while its first source is one that was closed when it came. That source
	// may be followed only because it was the quickest to be listed.
	Tentative  bool       `json:"tentative,omitempty"`
	Withdrawal Withdrawal `json:"withdrawal,omitzero"`
	// Shut is what earlier sources had shut, for the market and for its selections by index.
	Shut       Latch         `json:"shut,omitzero"`
	Selections map[int]Latch `json:"selections,omitempty"`
}

// Latch holds something shut until the source followed has itself shut and reopened it.
type Latch struct {
	// By is the source that shut it. Empty means that nothing is held.
	By string `json:"by"`
	// Closed is set if it was closed, not only suspended.
	Closed bool `json:"closed,omitempty"`
	// Seen is set once the source followed has shut it too.
	Seen bool `json:"seen,omitempty"`
}

// Review takes the sources in order of rank, and returns the one to follow now and when
// to look again. It never moves in the input in which a fault begins, provided that the
// caller's mayMove is false there, so that clients see the suspension first.
func (f *Follower) Review(now int64, sources []Source, p *Policy, mayMove bool) (follow int, next int64) {
	current := slices.IndexFunc(sources, func(s Source) bool { return s.ID == f.Source })
	follow, next = f.choose(now, sources, current, p)
	if follow != current && !mayMove {
		return current, now + 1
	}
	if follow != current {
		f.Move(&sources[current], &sources[follow])
		_, next = f.choose(now, sources, follow, p)
	}
	return follow, next
}

func (f *Follower) choose(now int64, sources []Source, current int, p *Policy) (follow int, next int64) {
	s := &sources[current]
	switch {
	case p.Manual && (now >= f.Born+settleMS || s.Health.Faulty):
		return current, Never
	case s.Status == market.Closed && !s.Withdrawn:
		return current, Never
	case s.Withdrawn || f.Outdated(s):
		return f.replace(now, sources, current), Never
	case s.Health.Faulty || s.Health.flapping(now) && s.Status == market.Open && !f.Pinned:
		return f.escape(now, sources, current, p)
	}
	next = Never
	// Going back to a source that is shut, or from one, would let a provider's suspension
	// cause a move.
	for i := 0; sources[i].Rank < s.Rank && !f.Pinned && s.Status == market.Open; i++ {
		if better := &sources[i]; better.Status == market.Open && better.Health.calm(now) && f.followable(better) {
			return i, Never
		} else if !better.Health.Faulty && now < better.Health.CalmAt {
			next = min(next, better.Health.CalmAt)
		}
	}
	return current, next
}

// escape leaves a source that is faulty or flaps. Only one that is calm is better than
// one that flaps but works.
func (f *Follower) escape(now int64, sources []Source, current int, p *Policy) (follow int, next int64) {
	health := sources[current].Health
	healthy, next := current, int64(Never)
	if due := health.Since + p.DelayMS; now < due && !health.flapping(now) {
		return current, due
	}
	for i := range sources {
		switch s := &sources[i]; {
		case i == current || !f.followable(s):
		case s.Health.calm(now):
			return i, Never
		default:
			if next = min(next, s.Health.CalmAt); healthy == current {
				healthy = i
			}
		}
	}
	if due := health.Since + p.DelayMS; health.Faulty && now < due {
		return current, min(next, due)
	} else if health.Faulty {
		return healthy, next
	}
	return current, min(next, health.CalmAt)
}

// Restart is for a new clock, on which the market is not new.
func (f *Follower) Restart() { f.Born = -settleMS }

// Move changes source, and holds shut what the old one had shut. A withdrawal shuts nothing.
func (f *Follower) Move(from, to *Source) {
	binding := !f.Withdrawal.Pending
	f.Tentative = false
	f.Source = to.ID
	f.Pinned = false
	f.PlayWaived = false
	f.Withdrawal.Pending = false
	f.Shut = f.Shut.moved(from.ID, to.ID, binding && from.Status != market.Open, from.Status == market.Closed)
	for i, status := range from.Selections {
		// A market that is shut as a whole shuts its selections with it on many feeds.
		shut := binding && status != market.SelectionActive && from.Status == market.Open
		f.setLatch(i, f.Selections[i].moved(from.ID, to.ID, shut, false))
	}
}

// SameChoice reports whether two Followers differ at most in what they hold shut.
func (f *Follower) SameChoice(other *Follower) bool {
	return f.Source == other.Source && f.PlayWaived == other.PlayWaived && f.Tentative == other.Tentative && f.Withdrawal == other.Withdrawal
}

// Latched reports whether anything is held shut.
func (f *Follower) Latched() bool {
	return f.Shut.By != "" || len(f.Selections) > 0 || f.Withdrawal.ConfirmAfter != 0
}

// Leaving returns the Follower as it would be on its way from a source to none yet.
func (f *Follower) Leaving(from *Source) Follower {
	left := Follower{Withdrawal: f.Withdrawal, Shut: f.Shut, Selections: maps.Clone(f.Selections)}
	left.Move(from, &Source{})
	return left
}

// Handoff follows a source on an operator's word, which also lifts what was held shut.
func (f *Follower) Handoff(to string, pinned bool) {
	*f = Follower{Source: to, Pinned: pinned, Born: -settleMS}
}

// Watch lifts what the source followed has shut and reopened, and reports whether the
// Follower changed.
func (f *Follower) Watch(s *Source) (changed bool) {
	f.Tentative = f.Tentative && s.Status == market.Closed
	trusted := !s.Health.Faulty && !s.Withdrawn
	if next := f.Shut.watched(s.Status == market.Open, trusted); next != f.Shut {
		f.Shut, changed = next, true
	}
	for i, latch := range f.Selections {
		if next := latch.watched(i < len(s.Selections) && s.Selections[i] == market.SelectionActive, trusted); next != latch {
			f.setLatch(i, next)
			changed = true
		}
	}
	return changed
}

func (f *Follower) setLatch(selection int, latch Latch) {
	switch {
	case latch.By == "":
		delete(f.Selections, selection)
	case f.Selections == nil:
		f.Selections = map[int]Latch{selection: latch}
	default:
		f.Selections[selection] = latch
	}
}

func (l Latch) moved(from, to string, shut, closed bool) Latch {
	switch {
	case shut:
		return Latch{By: from, Closed: closed || l.Closed}
	case l.By == to:
		return Latch{} // The source that shut it speaks for itself again.
	}
	l.Seen = false
	return l
}

func (l Latch) watched(open, trusted bool) Latch {
	switch {
	case l.By == "" || !trusted:
	case !open:
		l.Seen = true
	case l.Seen:
		return Latch{}
	}
	return l
}
