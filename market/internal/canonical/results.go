package canonical

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/result"
)

// hearResults brings the market's ledger up to date with its sources.
func (c *Market) hearResults(views []failover.Source) {
	set, before := c.set, c.results.Clone()
	ours := c.sources[0].lead().Quote().Event.ID
	if c.outright {
		c.results.Widen(len(c.working.Quote.Selections))
	}
	c.results.Drop(func(r *result.Report) bool {
		joined := set.Events.matcher.Link(r.Event).Event
		return joined != "" && joined != ours || len(r.Outcomes) != len(c.working.Quote.Selections)
	})
	for i, s := range c.sources {
		if report, trusted := s.report(&views[i]); trusted {
			c.results.Hear(report, views[i].Status, c.follower.Source)
		}
		if c.results.Of(s.id) != nil && set.games.of(s.lead()) == nil {
			set.games.edit(s.lead())
		}
	}
	if len(before.Reports)+len(c.results.Reports) == 0 || reflect.DeepEqual(before, c.results) {
		return
	}
	c.working.change.resettled = true
	c.markUnsaved()
	if dissent := c.results.Dissent(); dissent != nil && before.Dissent() == nil {
		c.reportDispute(dissent)
	}
}

// report returns what a source shows of the result. It is not trusted if a bad value may have
// taken the result's place, and is skipped while there is nothing to hear.
func (s *source) report(view *failover.Source) (r result.Report, trusted bool) {
	old := s.canonical.results.Of(s.id)
	if old == nil && !view.HasEnded() {
		return r, false
	}
	lead := s.lead()
	r = result.Report{
		Source: s.id, Event: s.canonical.set.Events.hostKey(lead), Outcomes: make([]result.Outcome, len(s.picks)),
		Certainty: lead.Quote().Certainty, Cancels: lead.Quote().Cancels, Incomplete: lead.Quote().ResultIncomplete,
	}
	for i, p := range s.picks {
		switch {
		case p.market != nil && old != nil && p.market.Load().Faulty():
			return r, false
		case p.market != nil:
			r.Outcomes[i] = result.OutcomeOf(view.Selections[i], &p.selection().Figures)
		case old != nil:
			r.Outcomes[i] = old.Outcomes[i] // The parts of one source are dropped one by one.
		}
	}
	if !s.partial && !s.canonical.outright {
		s.inferMissing(r.Outcomes)
	}
	if old != nil && lead.Revised() && lead.Load().Change.Restarted {
		old.Unlisted = true // A snapshot that leaves a result out is no rollback.
	}
	return r, true
}

// inferMissing has a draw, or a side of a total, that the source does not offer lose if another selection has won in full.
func (s *source) inferMissing(outcomes []result.Outcome) {
	wonInFull := func(o result.Outcome) bool {
		return o.Status == market.SelectionWon && o.DeadHeatFactor.Millionths()%1e6 == 0
	}
	for i, p := range s.picks {
		if p.market == nil {
			outcomes[i] = result.Outcome{}
			if slices.ContainsFunc(outcomes, wonInFull) {
				outcomes[i].Status = market.SelectionLost
			}
		}
	}
}

func (c *Market) reportDispute(dissent *result.Report) {
	detail := fmt.Sprintf("%s and %s disagree on the result of %s, which is closed with none; to take one's word, run: "+
		"oddspine handoff --market '%[3]s' --to SOURCE", c.results.Final().Source, dissent.Source, c.ID())
	now := c.set.step
	now.Notices = append(now.Notices, feed.Notice{Kind: feed.NoticeDisputed, Feed: c.sources[0].lead().Quote().Feed, Detail: detail})
}

// noteDepartures deals with the sources that have lost their last market in this step.
func (c *Market) noteDepartures() {
	for _, s := range c.sources {
		departed := s.departed
		s.departed = nil
		if s.lead() != nil || departed == nil {
			continue
		}
		// A source takes its result along to another game, or to the line that it has settled instead.
		sameGame, resettled := true, false
		if !departed.Removed() {
			w := departed.Load()
			sameGame = w.Quote.Event.ID == c.working.Quote.Event.ID || w.Quote.Event.ID == ""
			resettled = w.HasWinner() && w.Quote.Canonical != ""
		}
		if report := c.results.Of(s.id); report != nil && sameGame && !resettled {
			report.Unlisted = true
		} else if report != nil {
			c.results.Drop(func(r *result.Report) bool { return r.Source == s.id })
			c.working.change.resettled = true
			c.providerStatus = market.Open // Its close goes with its result.
		}
		if s == c.current && !departed.Removed() && sameGame && c.providerStatus != market.Closed {
			c.noteWithdrawal(departed)
		}
	}
}
