// Package result keeps what the sources of a canonical market have said of its result, and
// decides what the market shows. A winner from any source closes the market, and goes on
// closing it after that source has been dropped.
package result

import (
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// Outcome is how one selection ended, with the figures that decide what it pays.
type Outcome struct {
	Status           market.SelectionStatus `json:"status"`
	SP               odds.Price             `json:"sp,omitzero"`
	VoidFactor       odds.Amount            `json:"void_factor,omitzero"`
	DeadHeatFactor   odds.Amount            `json:"dead_heat_factor,omitzero"`
	AdjustmentFactor odds.Amount            `json:"adjustment_factor,omitzero"`
}

// OutcomeOf takes the status apart from the selection, in which a hold may have replaced it.
func OutcomeOf(status market.SelectionStatus, f *market.Figures) Outcome {
	return Outcome{status, f.SP, f.VoidFactor, f.DeadHeatFactor, f.AdjustmentFactor}
}

func (o Outcome) copyTo(s *market.Selection) {
	s.Status = o.Status
	s.SP = o.SP
	s.VoidFactor = o.VoidFactor
	s.DeadHeatFactor = o.DeadHeatFactor
	s.AdjustmentFactor = o.AdjustmentFactor
}

// Report is one source's word on a result.
type Report struct {
	Source string `json:"source"`
	// Event is the provider's event, whose join to ours the report depends on.
	Event string `json:"event"`
	// Outcomes has an item for each of the canonical market's selections.
	Outcomes   []Outcome     `json:"outcomes"`
	Certainty  int           `json:"certainty,omitempty"`
	Cancels    []feed.Cancel `json:"cancels,omitempty"`
	Incomplete bool          `json:"incomplete,omitempty"`
	// Void is set if the source followed has voided the market.
	Void bool `json:"void,omitempty"`
	// Unlisted is set once the source has been dropped, until it gives a result again.
	Unlisted bool `json:"unlisted,omitempty"`
	// Overruled is set by an operator, until the source gives another result.
	Overruled bool `json:"overruled,omitempty"`
}

func (r *Report) has(status market.SelectionStatus) bool {
	return slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return o.Status == status })
}

func (r *Report) hasWinner() bool { return r.has(market.SelectionWon) }

func (r *Report) voidsAll() bool {
	standing := func(o Outcome) bool { return o.Status != market.SelectionRemoved }
	return !r.hasWinner() && (r.has(market.SelectionVoid) || !slices.ContainsFunc(r.Outcomes, standing))
}

func (r *Report) sameStatuses(other *Report) bool {
	return slices.EqualFunc(r.Outcomes, other.Outcomes, func(a, b Outcome) bool { return a.Status == b.Status })
}

// contradicts reports whether r cannot be true beside a report that has a winner.
func (r *Report) contradicts(winner *Report) bool {
	for i, o := range r.Outcomes {
		won := winner.Outcomes[i].Status == market.SelectionWon
		if won && o.Status == market.SelectionLost || r.hasWinner() && won != (o.Status == market.SelectionWon) {
			return true
		}
	}
	return r.Void
}

// Ledger holds one canonical market's reports, oldest first. The zero Ledger has none.
type Ledger struct {
	Reports []Report `json:"reports,omitempty"`
	// Followed is the source that the market followed when it first had a winner. Only its
	// void can dispute that winner: any other is that venue's own rule.
	Followed string `json:"followed,omitempty"`
}

// Of returns a source's report, or nil.
func (l *Ledger) Of(source string) *Report {
	for i := range l.Reports {
		if l.Reports[i].Source == source {
			return &l.Reports[i]
		}
	}
	return nil
}

// Hear takes what a source now shows, with its provider's status for the market. Followed is
// the source that the market follows.
func (l *Ledger) Hear(r Report, status market.Status, followed string) {
	if l.winner() == nil {
		l.Followed = followed
	}
	old := l.Of(r.Source)
	mayVoid := r.Source == l.Followed || old != nil && old.Void
	r.Void = mayVoid && status == market.Closed && r.voidsAll()
	settles := r.Void || r.hasWinner() || r.has(market.SelectionLost)
	switch {
	case settles && old == nil:
		l.Reports = append(l.Reports, r)
	case settles:
		r.Overruled = old.Overruled && r.sameStatuses(old)
		*old = r
	// A source that is listed anew may give its status before it repeats its result.
	case old != nil && (!old.Unlisted || status == market.Open || r.voidsAll()):
		l.Drop(func(other *Report) bool { return other.Source == r.Source })
	}
	if l.winner() == nil {
		l.Followed = ""
	}
}

// Drop forgets the reports for which stale is true.
func (l *Ledger) Drop(stale func(*Report) bool) {
	l.Reports = slices.DeleteFunc(l.Reports, func(r Report) bool { return stale(&r) })
	if len(l.Reports) == 0 {
		*l = Ledger{}
	}
}

// Widen is for a market that has got more selections, of which the reports so far say nothing.
func (l *Ledger) Widen(selections int) {
	for i := range l.Reports {
		r := &l.Reports[i]
		r.Outcomes = append(slices.Clip(r.Outcomes), make([]Outcome, max(selections-len(r.Outcomes), 0))...)
	}
}

// Overrule makes one source's word the only one that counts, whether or not it has a result.
func (l *Ledger) Overrule(trusted string) {
	for i := range l.Reports {
		l.Reports[i].Overruled = l.Reports[i].Source != trusted
	}
	if l.winner() != nil {
		l.Followed = trusted
	}
}

// Clone returns a copy that later calls do not change.
func (l *Ledger) Clone() Ledger { return Ledger{slices.Clone(l.Reports), l.Followed} }

// find returns the oldest report that counts and fits, or nil.
func (l *Ledger) find(fits func(*Report) bool) *Report {
	for i := range l.Reports {
		if r := &l.Reports[i]; !r.Overruled && fits(r) {
			return r
		}
	}
	return nil
}

func (l *Ledger) winner() *Report { return l.find((*Report).hasWinner) }

// Final returns the report that closes the market, or nil. It may be disputed.
func (l *Ledger) Final() *Report {
	if winner := l.winner(); winner != nil {
		return winner
	}
	return l.find(func(r *Report) bool { return r.Void })
}

// Dissent returns a report that contradicts the final one, or nil. The market then has no result.
func (l *Ledger) Dissent() *Report {
	winner := l.winner()
	if winner == nil {
		return nil
	}
	return l.find(func(r *Report) bool { return r.contradicts(winner) })
}

// lost returns a report in which a selection has lost, or nil.
func (l *Ledger) lost(selection int) *Report {
	return l.find(func(r *Report) bool { return r.Outcomes[selection].Status == market.SelectionLost })
}

// ImpliesWinner reports whether all selections but one have lost.
func (l *Ledger) ImpliesWinner() bool {
	if len(l.Reports) == 0 {
		return false
	}
	left := 0
	for i := range l.Reports[0].Outcomes {
		if l.lost(i) == nil {
			left++
		}
	}
	return left <= 1 && left < len(l.Reports[0].Outcomes)
}

// Show lays the result over a selection of the source followed.
func (l *Ledger) Show(selection int, s *market.Selection) {
	if len(l.Reports) == 0 {
		return
	}
	if l.Dissent() != nil {
		Outcome{Status: market.SelectionSuspended}.copyTo(s)
	} else if final := l.Final(); final != nil {
		final.Outcomes[selection].copyTo(s)
	} else if partial := l.lost(selection); partial != nil {
		partial.Outcomes[selection].copyTo(s)
	}
}

// Describe lays the result's certainty and cancels over those of the source followed.
func (l *Ledger) Describe(d *market.Description) {
	if l.Dissent() != nil {
		d.Certainty = 0
		d.Cancels = nil
		d.ResultIncomplete = false
	} else if final := l.Final(); final != nil {
		d.Certainty = final.Certainty
		d.Cancels = final.Cancels
		d.ResultIncomplete = final.Incomplete
	}
}
