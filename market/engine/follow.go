package engine

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/result"
)

// faults are the reasons that call for another source.
const faults = market.ReasonGap | market.ReasonStale | market.ReasonDisconnected | market.ReasonRestart |
	market.ReasonMismatch | market.ReasonInvalid

// providersWord are the reasons that a failover must not lift.
const providersWord = market.ReasonProvider | market.ReasonAbsent

// noteHealth has the markets that depend on a stream reviewed if it has changed. A hold on
// its feed counts as a fault. One on everything leaves nowhere better to go.
func (e *Engine) noteHealth(s *stream) {
	k, reasons := e.canon, s.Shared.Reasons
	faulty := reasons.Has(faults) || s.Lost != 0 && !s.Mending || reasons.Has(market.ReasonOperator) && e.holds.Feed(s.feed.Settings.Name)
	if s.Health.Observe(k.Now, faulty, &k.policy) || s.step.revised {
		for c := range s.watchers {
			k.touch(c).review = true
		}
	}
}

// follow brings the canonical markets up to date with their sources.
func (e *Engine) follow() {
	k := e.canon
	for _, m := range e.markets {
		f := m.feeder
		if f == nil || m.Quote.Revision != e.in.Position {
			continue
		}
		change := e.change(m)
		restated := change.Restated || change.Material || f.canonical.results.Of(f.id) != nil ||
			f.partial && (f.health.Faulty || f.impossible())
		if restated || f == f.canonical.current {
			step := k.touch(f.canonical)
			step.review = step.review || restated
		}
	}
	if k.Now >= k.ReviewAt {
		for c := range k.waiting {
			k.touch(c).review = true
		}
		k.ReviewAt = Never
	}
	if len(k.touched) > 1 {
		slices.SortFunc(k.touched, func(a, b *canonical) int { return strings.Compare(a.Quote.Market, b.Quote.Market) })
	}
	for _, c := range k.touched {
		e.settle(c)
		c.step = canonicalStep{}
	}
	e.reportMoves()
	if k.OrphansAt != 0 && e.in.Time >= k.OrphansAt {
		e.dropOrphans()
	}
	if k.ForgetAt != 0 && e.in.Time >= k.ForgetAt {
		e.forgetGames()
	}
}

func (e *Engine) settle(c *canonical) {
	if c.step.rebuild {
		e.noteDepartures(c)
		e.canon.arrange(c)
		e.unsaved.addCanonical(c)
	}
	if len(c.feeders) == 0 {
		e.keepResults(c)
		e.removeCanonical(c)
		return
	}
	was := c.current
	if c.step.rebuild || c.step.review {
		e.review(c)
	}
	e.compose(c, was)
}

// review chooses the feeder to follow.
func (e *Engine) review(c *canonical) {
	k := e.canon
	sources := make([]failover.Source, len(c.feeders))
	for i, f := range c.feeders {
		was := f.health
		if sources[i] = k.assess(f); f.health != was {
			e.unsaved.addCanonical(c)
		}
	}
	before := c.follower
	current := e.canon.findCurrent(c, sources)
	if sources[current].Withdrawn {
		e.noteWithdrawal(c, c.feeders[current].lead())
	}
	c.follower.Forget(sources, current)
	// What the source has just reopened is lifted before any move, and a new source's own
	// suspension is noted after it.
	changed := c.follower.Watch(&sources[current])
	e.hearResults(c, sources)
	next := int64(failover.Never)
	if c.results.Final() == nil {
		// Clients see the suspension in one revision, and the move in a later one.
		mayMove := !sources[current].Health.Faulty || c.Quote.Revision == 0 || !e.revises(c.feeders[current])
		current, next = c.follower.Review(k.Now, sources, &k.policy, mayMove)
		c.follower.Forget(sources, current)
	}
	changed = c.follower.Watch(&sources[current]) || changed
	if changed || !c.follower.SameChoice(&before) || c.word != sources[current].Status {
		e.unsaved.addCanonical(c)
	}
	c.current = c.feeders[current]
	c.word = sources[current].Status
	c.step.outdated = c.follower.Outdated(&sources[current])
	c.step.offeredElsewhere = sources[current].Withdrawn && slices.ContainsFunc(sources, func(s failover.Source) bool {
		return !s.Withdrawn && s.Status != market.Closed
	})
	e.noteLatch(c, &sources[current])
	if k.ReviewAt = min(k.ReviewAt, next); next == failover.Never || len(c.feeders) == 1 {
		delete(k.waiting, c)
	} else {
		k.waiting[c] = struct{}{}
	}
}

// findCurrent returns the index of the source followed, and picks one if there is none.
func (k *canon) findCurrent(c *canonical, sources []failover.Source) int {
	f := &c.follower
	current := slices.IndexFunc(sources, func(s failover.Source) bool { return s.ID == f.Source })
	if current >= 0 && f.Tentative && sources[0].Rank < sources[current].Rank {
		c.results.Drop(func(r *result.Report) bool { return r.Void })
		c.step.resettled = true
		*f = failover.Follower{Born: f.Born, Source: sources[0].ID, Tentative: true}
		return 0
	}
	if current < 0 {
		isNew := f.Source == "" && k.latches[c.Quote.Market] == nil
		current = f.Best(sources)
		f.Move(&failover.Source{ID: f.Source, Status: c.word, Selections: c.lastStatuses()}, &sources[current])
		f.Tentative = isNew
	}
	return current
}

func (c *canonical) lastStatuses() (statuses []market.SelectionStatus) {
	if c.Quote.Revision == 0 {
		return slices.Repeat([]market.SelectionStatus{market.SelectionActive}, len(c.Quote.Selections))
	}
	for i := range c.Quote.Selections {
		statuses = append(statuses, c.Quote.Selections[i].Status)
	}
	return statuses
}

// revises reports whether this step gives any of a feeder's markets a revision.
func (e *Engine) revises(f *feeder) bool {
	return slices.ContainsFunc(f.parts(), func(p pick) bool {
		return p.market != nil && max(p.market.Quote.Revision, p.market.stream.Shared.Revision) == e.in.Position
	})
}

// assess describes a feeder, and notes how its markets' health has changed.
func (k *canon) assess(f *feeder) failover.Source {
	source := failover.Source{ID: f.id, Rank: f.rank, Status: market.Open, ConfirmedAt: Never}
	faulty := f.partial && f.impossible()
	present, closed := 0, 0
	var streams failover.Health
	for _, p := range f.parts() {
		m := p.market
		if m == nil {
			faulty = true
			continue
		}
		if present++; m.Closed() {
			closed++
		} else {
			faulty, streams = faulty || m.Quote.Reasons.Has(faults) || m.Synced < m.stream.LostAt, streams.With(m.stream.Health)
		}
		if m.Quote.Reasons.Has(providersWord) {
			source.Status = market.Suspended
		}
		source.Withdrawn = source.Withdrawn || m.Quote.Reasons.Has(market.ReasonAbsent)
		source.BehindPlay = source.BehindPlay || m.Quote.BehindPlay
		source.ConfirmedAt = min(source.ConfirmedAt, m.ConfirmedAt)
	}
	if closed == present {
		source.Status, faulty = market.Closed, false
	}
	f.health.Observe(k.Now, faulty, &k.policy)
	source.Health = streams.With(f.health)
	for _, p := range f.picks {
		status := market.SelectionActive // One that is missing was shut by nobody.
		if p.market != nil {
			status = p.market.ProviderStatus(p.index)
		}
		source.Selections = append(source.Selections, status)
	}
	return source
}

// impossible reports whether the markets that make one source add up to an impossible book,
// which none of them can tell by itself.
func (f *feeder) impossible() bool {
	sum := 0.0
	for _, p := range f.picks {
		if p.market == nil || p.market.Closed() || p.market.ProviderStatus(p.index) != market.SelectionActive {
			return false
		}
		probability := book.ImpliedProbability(&p.market.Quote.Selections[p.index])
		if probability == 0 {
			return false
		}
		sum += probability
	}
	return book.ImpossibleSum(sum)
}

func (e *Engine) reportMoves() {
	k := e.canon
	if len(k.moves) == 0 {
		return
	}
	for _, feeds := range slices.SortedFunc(maps.Keys(k.moves), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		detail := fmt.Sprintf("canonical markets moved from feed %s to feed %s: %d", feeds[0], feeds[1], k.moves[feeds])
		e.out.Notices = append(e.out.Notices, feed.Notice{Kind: feed.NoticeFailover, Feed: feeds[0], Detail: detail})
	}
	k.moves = nil
}
