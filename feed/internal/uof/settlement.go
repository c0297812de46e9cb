package uof

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
)

// result is how an outcome was settled. It is kept so that a cancel can be rolled back. After
// its own rollback it stays, undecided, so that a recovery cannot bring it back.
type result struct {
	Outcome   string               `json:"outcome"`
	Status    feed.SelectionStatus `json:"status"`
	Void      odds.Amount          `json:"void,omitzero"`
	DeadHeat  odds.Amount          `json:"dead_heat,omitzero"`
	Certainty int                  `json:"certainty,omitempty"`
	Dated     stamp                `json:"dated,omitzero"`
}

var whole = odds.Millionths(1e6)

func (x *result) decided() bool { return x.Status != feed.SelectionSuspended }

func (r *record) resultOf(outcome []byte) *result {
	for i := range r.Results {
		if r.Results[i].Outcome == string(outcome) {
			return &r.Results[i]
		}
	}
	return nil
}

func (r *record) decided(outcome []byte) bool {
	x := r.resultOf(outcome)
	return x != nil && x.decided()
}

// dateResults gives a row that was saved with one date and certainty those of each outcome.
func (r *record) dateResults() {
	if r.Certainty == 0 && len(r.Results) == 0 {
		r.RolledBack = r.Settled
	}
	for i := range r.Results {
		if x := &r.Results[i]; x.Dated == (stamp{}) {
			x.Dated = r.Settled
			x.Certainty = r.Certainty
		}
	}
}

// outranks reports whether a result stands against a settlement that is older or less certain.
func (x *result) outranks(m *message) bool {
	lessCertain := certaintyOf(m) < x.Certainty && x.decided()
	return x.Dated.overtakes(m) || lessCertain && (m.recovered() || m.product != x.Dated.By)
}

func certaintyOf(m *message) int { return int(min(max(m.certainty, 1), 2)) }

// settle merges a settlement by outcome, and reports whether any of it counts.
func (d *decoder) settle(m *message, w *wireMarket, k *market, r *record) (applies bool, problem string) {
	if r.RolledBack.overtakes(m) {
		return false, ""
	}
	applies = w.first == w.end
	for _, o := range m.outcomesOf(w) {
		old := r.resultOf(o.id)
		if old != nil && old.outranks(m) {
			continue
		}
		applies = true
		if _, usable := d.learn(k, r, o.id); !usable || old == nil && len(r.Results) == maxOutcomes {
			problem = fmt.Sprintf("the outcome %.40q has no usable ID, or is past the limit of %d", o.id, maxOutcomes)
			continue
		}
		x, err := readResult(o)
		if err != nil {
			problem = fmt.Sprintf("outcome %q: %v", o.id, err)
		}
		x.Certainty = certaintyOf(m)
		x.Dated = stampOf(m)
		if old != nil {
			*old = x
		} else {
			r.Results = append(r.Results, x)
		}
	}
	if applies {
		r.Certainty = cmp.Or(r.leastCertainty(), certaintyOf(m))
		r.noteSettled(m)
	}
	return applies, problem
}

// rollBack undoes the results of the outcomes that are listed, or else all. It reports whether any of it counts.
func (r *record) rollBack(m *message, w *wireMarket) (applies bool) {
	if r.RolledBack.overtakes(m) {
		return false
	}
	if w.first == w.end {
		applies = !r.Settled.overtakes(m)
		held := len(r.Results)
		r.Results = slices.DeleteFunc(r.Results, func(x result) bool { return !x.Dated.overtakes(m) })
		applies = applies || len(r.Results) < held
		r.RolledBack = stampOf(m)
	}
	for _, o := range m.outcomesOf(w) {
		if x := r.resultOf(o.id); x != nil && !x.Dated.overtakes(m) {
			*x = result{Outcome: x.Outcome, Dated: stampOf(m)}
			applies = true
		}
	}
	if applies {
		r.Certainty = r.leastCertainty()
		r.noteSettled(m)
	}
	return applies
}

func (r *record) noteSettled(m *message) {
	if !r.Settled.overtakes(m) {
		r.Settled = stampOf(m)
	}
}

// leastCertainty is 0 if no outcome is decided.
func (r *record) leastCertainty() (least int) {
	for i := range r.Results {
		if x := &r.Results[i]; x.decided() && (least == 0 || x.Certainty < least) {
			least = x.Certainty
		}
	}
	return least
}

// reachOfSettlement judges the results that stand. The rest of a market stays open beside
// losers, and beside a winner only where there can be several.
func (d *decoder) reachOfSettlement(k *market, r *record) reach {
	won := slices.ContainsFunc(r.Results, func(x result) bool { return x.Status == feed.SelectionWon })
	// Runners, players and thresholds have URNs, and a market's fixed outcomes have numbers.
	hasRunners := slices.ContainsFunc(r.Outcomes, func(id string) bool { return strings.Contains(id, ":") })
	unsettled := slices.ContainsFunc(r.Outcomes, func(id string) bool { return r.resultOf([]byte(id)) == nil })
	switch owner := d.producers.Get(streamOf(k.Owner)); {
	case r.Certainty == 0 || slices.ContainsFunc(r.Results, func(x result) bool { return !x.decided() }):
		return interrupts
	case !unsettled || len(r.Results) == 0 || won && !hasRunners:
		return ends
	case won && !hasSeveralWinners(k.id):
		return withdraws
	case !d.recorded && (owner == nil || !owner.Up):
		return interrupts // The recovery's prices are older than this, and will not count.
	}
	return leavesOpen
}

// severalWinners lists the markets of scorers, in which one's win leaves the others in play.
var severalWinners = []string{"40", "898", "899", "968", "969"}

func hasSeveralWinners(id string) bool {
	_, number, specifiers := splitID(id)
	return slices.Contains(severalWinners, number) || strings.Contains(specifiers, "winners=") || strings.Contains(specifiers, ":playerprops:")
}

// readResult leaves the outcome undecided if it returns an error. The void factor is
// the share of the stake that comes back, and the result is that of the rest.
func readResult(o *wireOutcome) (x result, err error) {
	x.Outcome = string(o.id)
	if x.Void, err = readFactor(o.voidFactor); err != nil {
		return x, err
	}
	if x.DeadHeat, err = readFactor(o.deadHeatFactor); err != nil {
		return x, err
	}
	switch said := string(o.result); {
	case said != "1" && said != "0" && said != "-1":
		err = fmt.Errorf("the result %.40q is unknown", said)
	case x.Void == whole:
		x.Status = feed.SelectionVoid
	case said == "1":
		x.Status = feed.SelectionWon
	case said == "0":
		x.Status = feed.SelectionLost
	}
	return x, err
}

func readFactor(text []byte) (odds.Amount, error) {
	if text == nil {
		return odds.Amount{}, nil
	}
	factor, err := odds.ParseAmount(text)
	if err != nil || factor.Millionths() > whole.Millionths() {
		return odds.Amount{}, fmt.Errorf("the factor %.40q is not a number from 0 to 1", text)
	}
	return factor, nil
}
