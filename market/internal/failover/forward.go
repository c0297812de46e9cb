package failover

import (
	"slices"

	"github.com/oddspine/oddspine/market"
)

// Withdrawal is the last time that the source followed stopped offering the market.
type Withdrawal struct {
	By string `json:"by"`
	// Pending is set until the market has moved on, or that source offers it again.
	Pending bool `json:"pending,omitempty"`
	// ConfirmAfter is 0 before the start. Later, a withdrawal may mean that something has happened
	// in the game, so another source counts only with a price from after this Unix millisecond.
	ConfirmAfter int64 `json:"confirm_after,omitempty"`
}

// Withdraw notes that the source followed no longer offers the market.
func (f *Follower) Withdraw(confirmAfter int64) {
	if !f.Withdrawal.Pending {
		f.Withdrawal = Withdrawal{f.Source, true, max(confirmAfter, f.Withdrawal.ConfirmAfter)}
	}
}

// Outdated reports whether the game has moved on from a source's prices.
func (f *Follower) Outdated(s *Source) bool {
	waived := f.PlayWaived && s.ID == f.Source
	return s.BehindPlay && !waived || f.unconfirmed(s)
}

func (f *Follower) unconfirmed(s *Source) bool {
	w := &f.Withdrawal
	return w.ConfirmAfter != 0 && s.ID != w.By && s.ConfirmedAt <= w.ConfirmAfter
}

// followable reports whether a market may move to a source by itself.
func (f *Follower) followable(s *Source) bool {
	return !s.Health.Faulty && !s.Withdrawn && s.Status != market.Closed && !f.Outdated(s)
}

// Forget ends a withdrawal and a waiver once they make no difference.
func (f *Follower) Forget(sources []Source, current int) {
	f.PlayWaived = f.PlayWaived && sources[current].BehindPlay
	if sources[current].Withdrawn {
		return
	}
	f.Withdrawal.Pending = false
	awaited := func(s Source) bool { return !s.Withdrawn && s.Status != market.Closed && f.unconfirmed(&s) }
	if !slices.ContainsFunc(sources, awaited) {
		f.Withdrawal = Withdrawal{}
	}
}

// replace leaves a source that is withdrawn or outdated, with no delay: neither is a passing fault.
func (f *Follower) replace(now int64, sources []Source, current int) int {
	preferences := []func(*Source) bool{
		func(s *Source) bool { return s.Status == market.Open && s.Health.calm(now) },
		func(s *Source) bool { return s.Status == market.Open },
		// A provider suspends as play begins, and the market should reopen with it.
		func(*Source) bool { return !sources[current].Withdrawn },
	}
	for _, preferred := range preferences {
		for i := range sources {
			if s := &sources[i]; f.followable(s) && preferred(s) {
				return i
			}
		}
	}
	return current
}

// Best returns the first source that is open and may be followed, or else the nearest to that.
func (f *Follower) Best(sources []Source) int {
	preferences := []func(Source) bool{
		func(s Source) bool { return f.followable(&s) && (s.Status == market.Open || !f.Withdrawal.Pending) },
		func(s Source) bool { return !s.Health.Faulty && !s.Withdrawn && s.Status != market.Closed },
		func(s Source) bool { return !s.Withdrawn && s.Status != market.Closed },
	}
	for _, preferred := range preferences {
		if i := slices.IndexFunc(sources, preferred); i >= 0 {
			return i
		}
	}
	return 0
}
