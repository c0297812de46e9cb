package engine

import (
	"fmt"
	"reflect"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/result"
)

// hearResults brings a market's ledger up to date with its sources.
func (e *Engine) hearResults(c *canonical, sources []failover.Source) {
	before := c.results.Clone()
	ours := c.feeders[0].lead().Quote.Event.ID
	c.results.Drop(func(r *result.Report) bool {
		joined := e.canon.catalog.Link(r.Event).Event
		return joined != "" && joined != ours || len(r.Outcomes) != len(c.Quote.Selections)
	})
	for i, f := range c.feeders {
		if report, trusted := f.report(&sources[i]); trusted {
			c.results.Hear(report, sources[i].Status, c.follower.Source)
		}
		if c.results.Of(f.id) != nil && e.canon.games[f.lead().event.key] == nil {
			e.gameOf(f.lead())
		}
	}
	if len(before.Reports)+len(c.results.Reports) == 0 || reflect.DeepEqual(before, c.results) {
		return
	}
	c.step.resettled = true
	e.unsaved.addCanonical(c)
	if dissent := c.results.Dissent(); dissent != nil && before.Dissent() == nil {
		e.reportDispute(c, dissent)
	}
}

// report returns what a feeder shows of the result. It is not trusted if a bad value may have
// taken the result's place, and is skipped while there is nothing to hear.
func (f *feeder) report(source *failover.Source) (r result.Report, trusted bool) {
	old := f.canonical.results.Of(f.id)
	if old == nil && !source.HasEnded() {
		return r, false
	}
	lead := f.lead()
	r = result.Report{Source: f.id, Event: lead.event.key, Certainty: lead.Quote.Certainty, Cancels: lead.Quote.Cancels}
	r.Outcomes = make([]result.Outcome, len(f.picks))
	for i, p := range f.picks {
		switch {
		case p.market != nil && p.market.Faulty() && old != nil:
			return r, false
		case p.market != nil:
			r.Outcomes[i] = result.OutcomeOf(source.Selections[i], &p.market.Quote.Selections[p.index].Figures)
		case old != nil:
			r.Outcomes[i] = old.Outcomes[i] // The parts of one source are dropped one by one.
		}
	}
	return r, true
}

func (e *Engine) reportDispute(c *canonical, dissent *result.Report) {
	detail := fmt.Sprintf("%s and %s disagree on the result of %s, which is closed with none; to take one's word, run: "+
		"oddspine handoff --market '%[3]s' --to SOURCE", c.results.Final().Source, dissent.Source, c.Quote.Market)
	e.out.Notices = append(e.out.Notices, feed.Notice{Kind: feed.NoticeDisputed, Feed: c.feeders[0].lead().Quote.Feed, Detail: detail})
}

// noteDepartures deals with the feeders that have lost their last market in this step.
func (e *Engine) noteDepartures(c *canonical) {
	for _, f := range c.feeders {
		departed := f.departed
		f.departed = nil
		if f.lead() != nil || departed == nil {
			continue
		}
		report := c.results.Of(f.id)
		switch {
		case report == nil:
		case departed.removed:
			report.Unlisted = true
		default:
			c.results.Drop(func(r *result.Report) bool { return r.Source == f.id })
			c.step.resettled = true
			c.word = market.Open // Its close goes with its result.
		}
		movedLine := !departed.removed && departed.Quote.Event.ID == c.Quote.Event.ID
		if f == c.current && movedLine && c.word == market.Open {
			e.noteWithdrawal(c, departed)
		}
	}
}

// noteWithdrawal is for a market of the source followed that no longer offers this bet.
func (e *Engine) noteWithdrawal(c *canonical, m *entry) {
	now := max(e.timeOf(m.stream.feed), 1)
	start := m.Quote.Event.Start
	if m.Quote.InPlay || c.Quote.InPlay || start != 0 && now >= start {
		c.follower.Withdraw(now)
	} else {
		c.follower.Withdraw(0)
	}
}
