package uof

import (
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
)

// cancel stays after its rollback, so that a recovery cannot bring it back.
type cancel struct {
	feed.Cancel
	stamp
	Undone bool `json:"undone,omitempty"`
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
			d.omit(resultWithoutMarket, string(d.key))
			continue
		}
		if fresh {
			k.Phase = deactivated
		}
		d.applyResult(m, w, k, fresh)
	}
}

// reach is what a result does to the outcomes that it leaves undecided.
type reach uint8

const (
	// leavesOpen keeps their prices.
	leavesOpen reach = iota
	// interrupts suspends them until their next prices, and withdraws closes them until then.
	interrupts
	withdraws
	// ends closes them until a rollback.
	ends
)

func (d *decoder) applyResult(m *message, w *wireMarket, k *market, fresh bool) {
	r := d.records.Edit(k.id)
	var (
		effect  reach
		applies = true
		problem string
	)
	switch string(m.root) {
	case "bet_settlement":
		applies, problem = d.settle(m, w, k, r)
		effect = d.reachOfSettlement(k, r)
	case "rollback_bet_settlement":
		if r.Certainty != 0 || k.Phase == final {
			effect = interrupts
		}
		applies = r.rollBack(m, w)
	default:
		var unbounded bool
		unbounded, problem = r.cancel(m)
		if unbounded && (r.void() || k.Phase == final) {
			effect = max(interrupts, d.reachOfSettlement(k, r))
		}
	}
	if !applies {
		return
	}
	d.markets.Edit(k.id)
	switch {
	case r.void() || effect == ends:
		k.Phase = final
	case effect == leavesOpen:
	case effect == withdraws && k.Phase == final:
	case effect == withdraws || d.events.Get(eventOf(k.id)).Stage == over || fresh:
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
		d.omit(invalidValue, k.id+": "+problem)
	}
	if effect != leavesOpen {
		r.Successor = nil
		d.restate(c, k, r.Outcomes)
	} else {
		d.restate(c, k, nil)
	}
	d.describe(c, k)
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
