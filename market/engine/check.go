package engine

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/market"
)

// Check judges a valid check at the given uptime. All of its legs see one state.
func (e *Engine) Check(check *market.Check, uptime int64) market.Verdict {
	if len(check.Legs) > 0 {
		return e.checkLegs(check.Legs, uptime)
	}
	m, s := e.lookUp(check.Market)
	if m == nil {
		return market.Verdict{Reason: market.UnknownMarket}
	}
	verdict := m.Judge(check, &s.Shared, uptime >= e.ValidUntil(m.Quote.Feed))
	if overdue := e.overdueSource(check.Market, uptime); overdue != nil && verdict.Accepted {
		verdict.Accepted = false
		verdict.Reason = overdue.AfterDeadline()
	}
	return verdict
}

// checkLegs refuses two legs on one canonical market, whichever providers' IDs they go by.
func (e *Engine) checkLegs(legs []market.Check, uptime int64) market.Verdict {
	verdicts := make([]market.Verdict, len(legs))
	var seen []string
	for i := range legs {
		verdicts[i] = e.Check(&legs[i], uptime)
		m, _ := e.lookUp(legs[i].Market)
		if m == nil {
			continue
		}
		id := cmp.Or(m.Quote.Canonical, m.Quote.Market)
		if verdicts[i].Accepted && slices.Contains(seen, id) {
			verdicts[i].Accepted = false
			verdicts[i].Reason = market.SameMarket
		}
		seen = append(seen, id)
	}
	return market.Combine(verdicts)
}

// overdueSource returns a provider's market that gives the market its prices and whose deadline
// has passed, or nil. The tick that publishes this may be behind the check in the queue.
func (e *Engine) overdueSource(id string, uptime int64) *entry {
	parts := []pick{{market: e.findMarket(id)}}
	if parts[0].market == nil {
		parts = e.canon.markets[id].current.parts()
	}
	for _, p := range parts {
		if p.market != nil && p.market.overdue(uptime) {
			return p.market
		}
	}
	return nil
}
