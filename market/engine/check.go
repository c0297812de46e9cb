package engine

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/stream"
)

// Check judges a valid check at the given uptime. All of its legs see one state.
func (e *Engine) Check(check *market.Check, uptime int64) market.Verdict {
	if len(check.Legs) > 0 {
		return e.checkLegs(check.Legs, uptime)
	}
	published, priced := e.peek(check.Market)
	if published == nil {
		return market.Verdict{Reason: market.UnknownMarket}
	}
	s := priced[0].Stream
	verdict := published.Judge(check, &s.Shared, uptime >= s.Feed().ValidUntil())
	for _, m := range priced {
		// The tick that publishes a deadline may be behind the check in the queue.
		if verdict.Accepted && m.Overdue(uptime) {
			verdict.Accepted = false
			verdict.Reason = m.Peek().AfterDeadline()
		}
	}
	return verdict
}

// peek returns a market of either kind with the providers' markets that give it its prices, or nil.
func (e *Engine) peek(id string) (*book.Published, []*stream.Market) {
	if m := e.feeds.Markets.Get(id); m != nil {
		return &m.Peek().Published, []*stream.Market{m}
	}
	if c := e.canonical.Get(id); c != nil {
		return c.Peek(), c.Followed()
	}
	return nil, nil
}

// checkLegs refuses two legs on one canonical market, whichever providers' IDs they go by.
func (e *Engine) checkLegs(legs []market.Check, uptime int64) market.Verdict {
	verdicts := make([]market.Verdict, len(legs))
	var seen []string
	for i := range legs {
		verdicts[i] = e.Check(&legs[i], uptime)
		m, _ := e.peek(legs[i].Market)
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
