package faultsim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Live: within 10 s of the last fault, and the time that a snapshot takes, every client has every
// market as its provider has it, usable unless that or a hold forbids it, and checks are accepted.
// The operator's part is to lift the holds on whole feeds and on everything.
//
// Not promised: that anything recovers by itself from a log that has lost a lease, if
//   - the writer of that lease is gone, and the one that carries on has a lower term, which
//     gateways and clients refuse as a step back until they are restarted; or
//   - only standbys are left, and none has ever seen a writer.

const (
	snapshotTime = 200 * ms
	recoveryTime = 10*time.Second + snapshotTime
)

func (w *world) checkLive() {
	deadline := w.now + recoveryTime
	w.every(nil, func() time.Duration {
		holds := w.listHolds()
		for _, h := range holds {
			if h.Market == "" {
				w.release(h)
			}
		}
		if w.rescue() {
			deadline = w.now + recoveryTime
		}
		switch wrong, missing := w.whatIsWrong(holds), w.missingResult(); {
		case wrong == "" && missing != "" && w.now >= deadline:
			w.fail(ResultsKept, "%v after the last fault, %s", recoveryTime, missing)
		case wrong == "" && missing == "":
			w.tracef("all is right")
			for _, c := range w.clients {
				w.checkUsable(c)
			}
			w.stopped = true
		case w.now >= deadline:
			w.fail(Live, "%v after the last fault, %s", recoveryTime, wrong)
		}
		return min(250*ms, deadline-w.now)
	})
}

// rescue restarts by hand what is not promised to recover, at most once, and reports whether it did.
func (w *world) rescue() bool {
	tail, err := w.nats.tail()
	if !w.must(err) || w.leases.lostAt == 0 || w.operator.rescued {
		return false
	}
	hopeful := func(m *machine) bool {
		p := m.writer
		return p == nil || p != w.hungWriter() && (!p.standby || p.knows.term != 0)
	}
	gone := func(p *writer) bool { return (p.dead || p == w.hungWriter()) && p.term > tail.Lease.Term }
	switch {
	case tail.Lease.Term == 0 && !slices.ContainsFunc(w.machines, hopeful):
		w.note("operator", "beyond the promise: only standbys are left, on an empty log")
		w.machines[0].writer.crash()
	case tail.Lease.Term != 0 && slices.ContainsFunc(w.writers, gone) && w.now > w.mix.storm+recoveryTime-time.Second:
		w.note("operator", "beyond the promise: the log lost the lease of a writer that is gone")
		for _, g := range w.gateways {
			g.restart(0)
		}
		for _, c := range w.clients {
			c.forget()
		}
	default:
		return false
	}
	w.operator.rescued = true
	return true
}

func (w *world) whatIsWrong(holds []market.Hold) string {
	var bet func()
	if i := slices.IndexFunc(holds, func(h market.Hold) bool { return h.Market == "" }); i >= 0 {
		return "the hold on " + holds[i].String() + " is not lifted"
	}
	for _, c := range w.clients {
		if c.socket == nil || !c.synced {
			return c.name + " is not synced"
		}
		if wrong := w.whatIsMissing(c); wrong != "" {
			return wrong
		}
		for _, h := range c.quotes {
			if h.quote == nil {
				continue
			}
			// Only a writer that ran after the storm can have renewed it so far.
			if !w.isRight(h.quote, holds) || h.expires <= w.now || h.expires <= w.mix.storm+longestValidity {
				return fmt.Sprintf("%s has %s as %v, until %.3f", c.name, h.id, contentOf(h.quote), h.expires.Seconds())
			}
			if h.quote.Status == market.Open {
				bet = func() { c.betOn(h.quote) }
			}
		}
	}
	if bet != nil && w.acceptedAt < w.mix.storm {
		bet()
		return "no check is accepted"
	}
	return ""
}

// whatIsMissing looks for each market that is not closed, and for a canonical one of each event at
// which no market ever was.
func (w *world) whatIsMissing(c *client) string {
	matcher := c.filter.Matcher()
	has := func(fits func(*market.Quote) bool) bool {
		return slices.ContainsFunc(c.quotes, func(h held) bool { return h.quote != nil && fits(h.quote) })
	}
	for _, p := range w.providers {
		for place, m := range p.view.markets {
			id := p.name + ":" + m.id
			if m.status != "closed" && matcher.Matches(&record.Traits{Market: id, Feed: p.name}) && !has(func(q *market.Quote) bool { return q.Market == id }) {
				return c.name + " lacks " + id
			}
			if place < listed-1 && len(c.filter.Feeds) == 0 && !has(func(q *market.Quote) bool { return q.Source != "" && q.Event.Home == teams[place][0] }) {
				return c.name + " lacks the canonical market of " + id
			}
		}
	}
	return ""
}

func (w *world) isRight(q *market.Quote, holds []market.Hold) bool {
	c := contentOf(q)
	issued := w.truth.prices[c.prices[0]]
	markets := issued.provider.view.markets
	place := slices.IndexFunc(markets[:], func(m state) bool { return issued.provider.name+":"+m.id == issued.market })
	if place < 0 || markets[place].status == "closed" {
		return q.Status == market.Closed
	}
	if leader := w.truth.gameLeader; leader != nil && place == 0 && q.Source != "" {
		if leader.view.markets[0].stage == settled {
			return q.Status == market.Closed && q.Selections[0].Status == market.SelectionWon
		}
		if issued.stage != inPlay {
			return false
		}
	}
	var want, may market.Reasons
	if markets[place].status != "open" {
		want |= market.ReasonProvider
	}
	if slices.ContainsFunc(holds, func(h market.Hold) bool { return h.Market == issued.market }) {
		want |= market.ReasonOperator
	}
	// A hold goes on to a market that takes the held one's place, if its writer saw that happen.
	if slices.ContainsFunc(holds, func(h market.Hold) bool {
		return strings.HasPrefix(h.Market, fmt.Sprint(issued.provider.name, ":m", place))
	}) {
		may |= market.ReasonOperator
	}
	// A canonical market keeps shut what another of its sources has shut, or is held in.
	if q.Source != "" && w.truth.everShut[place] {
		may |= market.ReasonProvider
	}
	if q.Source != "" && len(holds) > 0 {
		may |= market.ReasonOperator
	}
	return c.prices == markets[place].prices && q.Reasons|may == want|may && (q.Status == market.Open) == (q.Reasons == 0)
}
