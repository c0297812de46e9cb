package uof

import (
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
)

// result is how an outcome was settled. It is kept so that a cancel can be rolled back.
type result struct {
	Outcome  string               `json:"outcome"`
	Status   feed.SelectionStatus `json:"status"`
	Void     odds.Amount          `json:"void,omitzero"`
	DeadHeat odds.Amount          `json:"dead_heat,omitzero"`
}

// cancel stays after its rollback, so that a recovery cannot bring it back.
type cancel struct {
	feed.Cancel
	stamp
	Undone bool `json:"undone,omitempty"`
}

var whole = odds.Millionths(1e6)

func (r *record) decided(outcome []byte) bool {
	return slices.ContainsFunc(r.Results, func(x result) bool {
		return x.Outcome == string(outcome) && x.Status != feed.SelectionSuspended
	})
}

func (r *record) standingCancels() (list []feed.Cancel) {
	for _, c := range r.Cancels {
		if !c.Undone {
			list = append(list, c.Cancel)
		}
	}
	return list
}

// overtakes reports whether m is a recovered message from before a settlement, a cancel
// of every bet, or the rollback of either.
func (r *record) overtakes(m *message) bool {
	return r.Settled.overtakes(m) ||
		slices.ContainsFunc(r.Cancels, func(c cancel) bool { return c.Cancel == feed.Cancel{} && c.overtakes(m) })
}

// void reports whether every bet is cancelled.
func (r *record) void() bool { return slices.Contains(r.standingCancels(), feed.Cancel{}) }

// settled reports whether there is a settlement that leaves nothing undecided.
func (r *record) settled() bool {
	return r.Certainty != 0 && !slices.ContainsFunc(r.Results, func(x result) bool { return x.Status == feed.SelectionSuspended })
}

// result takes a settlement, a cancel or a rollback, from whichever producer.
func (d *decoder) result(m *message, routingKey string) {
	for i := range m.markets {
		w := &m.markets[i]
		k := d.find(m, w)
		fresh := false
		if k == nil && d.sender != nil && (string(m.root) == "bet_settlement" || string(m.root) == "bet_cancel") && d.event(m, routingKey) != nil {
			k = d.create()
			fresh = true
		}
		if k == nil {
			continue
		}
		if fresh {
			k.Phase = deactivated
		}
		d.applyResult(m, w, k, fresh)
	}
}

func (d *decoder) applyResult(m *message, w *wireMarket, k *market, fresh bool) {
	r := d.records.Edit(k.id)
	var (
		// undoes is set if the message reaches the market as a whole.
		undoes  bool
		problem string
	)
	switch string(m.root) {
	case "bet_settlement":
		if r.Settled.overtakes(m) || max(m.certainty, 1) < int64(r.Certainty) && (m.recovered() || m.product != r.Settled.By) {
			return
		}
		undoes = true
		problem = d.settle(m, w, k, r)
	case "rollback_bet_settlement":
		if r.Settled.overtakes(m) {
			return
		}
		undoes = r.Certainty != 0 || k.Phase == final
		r.Results = nil
		r.Certainty = 0
		r.Settled = stampOf(m)
	default:
		undoes, problem = r.cancel(m)
		undoes = undoes && (r.void() || k.Phase == final)
	}
	d.markets.Edit(k.id)
	switch {
	case r.void() || r.settled():
		k.Phase = final
	case !undoes:
	case d.events.Get(eventOf(k.id)).Stage == over || fresh:
		k.Phase = deactivated
	case k.Phase == active || k.Phase == final:
		k.Phase = suspended // Its prices are from before.
	}
	c := d.change(k)
	c.Status = d.status(k)
	c.Image = fresh && d.recorded
	c.Invalid = problem
	if problem != "" {
		d.setFaulty(k, true)
	}
	if undoes {
		d.restate(c, k, r.Outcomes)
	}
	d.describe(c, k)
}

func (d *decoder) settle(m *message, w *wireMarket, k *market, r *record) (problem string) {
	r.Results = nil
	r.Certainty = int(min(max(m.certainty, 1), 2))
	r.Settled = stampOf(m)
	for _, o := range m.outcomesOf(w) {
		x, err := readResult(&o)
		if _, usable := d.learn(k, r, o.id); !usable || len(r.Results) == maxOutcomes {
			problem = fmt.Sprintf("the outcome %.40q has no usable ID, or is past the limit of %d", o.id, maxOutcomes)
			continue
		}
		r.Results = append(r.Results, x)
		if err != nil {
			problem = fmt.Sprintf("outcome %q: %v", o.id, err)
		}
	}
	return problem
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

// cancel notes a cancel or its rollback, and reports whether that is of every bet.
func (r *record) cancel(m *message) (unbounded bool, problem string) {
	c := cancel{feed.Cancel{Start: m.startTime, End: m.endTime}, stampOf(m), string(m.root) != "bet_cancel"}
	switch i := slices.IndexFunc(r.Cancels, func(old cancel) bool { return old.Cancel == c.Cancel }); {
	case i >= 0 && r.Cancels[i].overtakes(m):
		return false, ""
	case i >= 0:
		r.Cancels[i] = c
	case len(r.Cancels) == maxCancels:
		return false, fmt.Sprintf("more than %d cancels", maxCancels)
	default:
		r.Cancels = append(r.Cancels, c)
	}
	return c.Cancel == feed.Cancel{}, ""
}

// restate gives outcomes their results. Those of others that have none are left with none.
func (d *decoder) restate(c *feed.MarketChange, k *market, others []string) {
	r := d.records.Get(k.id)
	void := r.void()
	put := func(x result) {
		if void {
			x = result{Outcome: x.Outcome, Status: feed.SelectionVoid}
		}
		s := c.AddSelection()
		s.ID = append(s.ID, x.Outcome...)
		s.Status = feed.Some(x.Status)
		s.Settlement = &feed.Settlement{VoidFactor: feed.Some(x.Void), DeadHeatFactor: feed.Some(x.DeadHeat)}
	}
	for _, x := range r.Results {
		d.learn(k, r, []byte(x.Outcome))
		if x.Status != feed.SelectionSuspended || others != nil {
			put(x)
		}
	}
	for _, id := range others {
		if !slices.ContainsFunc(r.Results, func(x result) bool { return x.Outcome == id }) {
			put(result{Outcome: id})
		}
	}
}
