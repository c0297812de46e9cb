package uof

import (
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
)

func (d *decoder) oddsChange(m *message, routingKey string) {
	e := d.event(m, routingKey)
	if e == nil {
		return
	}
	problem := d.eventStatus(e, m)
	d.bettingStatus(e, m)
	var clock *feed.MarketDetails
	if m.clock != nil && !e.Changed.overtakes(m) {
		clock = &feed.MarketDetails{Clock: feed.Some(clip(string(m.clock)))}
	}
	for i := range m.markets {
		d.changeMarket(e, m, &m.markets[i], problem, clock)
	}
	d.handBack(e)
}

func readPhase(status []byte) (p phase, known bool) {
	switch string(status) {
	case "1":
		return active, true
	case "-1":
		return suspended, true
	case "0":
		return deactivated, true
	case "-2":
		return handedOver, true
	case "-3", "-4":
		return final, true
	case "":
		if status == nil {
			return active, true
		}
	}
	return suspended, false
}

func (d *decoder) changeMarket(e *event, m *message, w *wireMarket, problem string, clock *feed.MarketDetails) {
	said, known := readPhase(w.status)
	if !known {
		problem = fmt.Sprintf("the status %.40q is unknown", w.status)
		d.omit(unknownStatus, fmt.Sprintf("market %s of %s: %s", w.id, e.urn, problem))
	}
	k, fresh := d.claim(e, m, w, said)
	if k == nil {
		return
	}
	was := k.Phase
	priced := w.end > w.first
	k.Phase = d.limitPhase(e, k, m, said, priced)
	k.At = m.timestamp
	if said == handedOver && d.records.Get(k.id).Successor != nil {
		d.handedBack = append(d.handedBack, k)
	}
	mainChanged := priced && d.markMain(k, w.favourite)
	c := d.change(k)
	c.Status = d.status(k)
	c.Roster = priced
	c.Invalid = problem
	c.Details = clock
	// A live stream's markets are cleared by joining it, and an Image would open them early.
	c.Image = fresh && d.recorded
	d.setDeadline(c, m, w, was, k.Phase)
	grew := priced && d.price(c, k, m.outcomesOf(w))
	switch {
	case c.Invalid != "":
		d.setFaulty(k, true)
		if c.Invalid != problem {
			d.omit(invalidValue, k.id+": "+c.Invalid)
		}
	case priced && d.resyncs(k):
		c.Books = true
		d.setFaulty(k, false)
	}
	if fresh {
		d.restate(c, k, nil)
	}
	if fresh || grew || mainChanged {
		lacked := d.records.Get(k.id).Lacks
		d.describe(c, k)
		d.reloadVariant(k, lacked)
		if clock != nil {
			c.Details.Clock = clock.Clock
		}
	}
}

// resyncs reports whether a market's prices bring it back in sync. Where there are recoveries, only the
// end of one does that for a producer that is down.
func (d *decoder) resyncs(k *market) bool {
	if d.recorded {
		return k.Faulty || !d.recording().Up
	}
	return k.Faulty && d.sender.Up || d.account().Replay
}

// claim returns the market to edit, or nil if the sender has no say in it. It is fresh
// if the engine will hold nothing for it.
func (d *decoder) claim(e *event, m *message, w *wireMarket, said phase) (k *market, fresh bool) {
	k = d.find(m, w)
	switch {
	case k == nil:
		k = d.create()
		fresh = true
		if k == nil {
			return nil, false
		}
	case k.Phase == final, m.recovered() && d.records.Get(k.id).overtakes(m):
		return nil, false
	case k.Owner == m.product:
	case d.takesOver(e, k, m, said):
		d.setFaulty(k, false)
		d.setMain(k, false)
		*k = market{id: k.id, Owner: m.product}
		fresh = true
		r := d.records.Edit(k.id)
		r.Outcomes = nil
		r.Successor = nil
	default:
		d.noteSuccessor(e, k, m, w, said)
		if said == final {
			d.setPhase(k, final)
		}
		return nil, false
	}
	d.markets.Edit(k.id)
	if d.sender.vouches(m) {
		k.Round = d.sender.Round
	}
	if (stamp{k.Owner, k.At}).overtakes(m) {
		return nil, false
	}
	return k, fresh
}

// limitPhase returns the phase that a market takes, which is never more open than said.
func (d *decoder) limitPhase(e *event, k *market, m *message, said phase, priced bool) phase {
	if said.closed() {
		return said
	}
	if e.Stage == over {
		return deactivated
	}
	if said != active {
		return said
	}
	// Without outcomes, the prices that we hold are good only if nothing came between.
	if !priced && (k.Phase != active || !d.recorded && !d.sender.Up) {
		return suspended
	}
	if d.outOfScope(e, d.sender) {
		return handedOver
	}
	for _, s := range e.Stops {
		if s.overtakes(m) && d.covers(s.Groups, k) {
			return s.Phase
		}
	}
	return active
}

func (d *decoder) setDeadline(c *feed.MarketChange, m *message, w *wireMarket, was, is phase) {
	switch {
	case is == handedOver:
		if was != handedOver {
			c.Deadline = d.handoverDeadline()
		}
	case w.nextBetstop != nil:
		at, ok := integer(w.nextBetstop)
		if !d.recorded && d.account().Replay {
			at += d.now - m.timestamp
		}
		c.Deadline = feed.Some(feed.Deadline{At: at, Then: feed.Suspends})
		if !ok {
			c.Invalid = fmt.Sprintf("next_betstop is %.40q, which is not a time", w.nextBetstop)
		}
	case w.end > w.first || is != was:
		c.Deadline = feed.Some(feed.Deadline{})
	}
}

func (d *decoder) handoverDeadline() feed.Optional[feed.Deadline] {
	return feed.Some(feed.Deadline{At: d.now + handoverMS, Then: feed.Closes})
}

// price lists a market's outcomes, and reports whether any is new.
func (d *decoder) price(c *feed.MarketChange, k *market, outcomes []*wireOutcome) (grew bool) {
	r := d.records.Get(k.id)
	for _, o := range outcomes {
		added, usable := d.learn(k, r, o.id)
		grew = grew || added
		if !usable {
			c.Invalid = fmt.Sprintf("the outcome %.40q has no usable ID, or is past the limit of %d", o.id, maxOutcomes)
			continue
		}
		if r.decided(o.id) {
			continue
		}
		price := odds.Price{}
		err := error(nil)
		if o.odds != nil {
			price, err = odds.Parse(o.odds, odds.Decimal)
		}
		offered := o.active == nil || string(o.active) == "1"
		if err != nil {
			c.Invalid = fmt.Sprintf("outcome %q: %v", o.id, err)
		} else if !offered && string(o.active) != "0" {
			c.Invalid = fmt.Sprintf("outcome %q: active is %.40q, not 0 or 1", o.id, o.active)
		}
		s := c.AddSelection()
		s.ID = append(s.ID, o.id...)
		s.Status = feed.Some(feed.SelectionSuspended)
		s.Levels = append(s.Levels, feed.LevelChange{Op: feed.Clear}, feed.LevelChange{Price: price})
		if offered && !price.IsZero() {
			s.Status.Value = feed.SelectionActive
		}
	}
	return grew
}

// setPhase moves a market without a word on its prices.
func (d *decoder) setPhase(k *market, p phase) {
	d.markets.Edit(k.id).Phase = p
	c := d.change(k)
	c.Status = p.status()
	if p == handedOver {
		c.Deadline = d.handoverDeadline()
	}
}
