package canonical

import (
	"fmt"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/result"
	"github.com/oddspine/oddspine/market/internal/stream"
)

// Follow brings the canonical markets up to date with their sources, once those are published.
func (set *Set) Follow() {
	state := set.State
	if state == nil {
		return
	}
	for _, s := range set.feeds.Touched() {
		if s.Health.Observe(state.Now, s.Faulty(), &set.policy) || s.Revised() {
			reviewAll(set.watchers[s])
		}
	}
	for _, m := range set.feeds.Markets.Touched {
		if s := set.Events.placeOf(m).source; s != nil {
			s.noteChange(m)
		}
	}
	if state.Now >= state.ReviewAt {
		reviewAll(set.waiting)
		state.ReviewAt = failover.Never
	}
	set.electMainLines()
	if len(set.touched) > 1 {
		slices.SortFunc(set.touched, compareIDs)
	}
	for _, c := range set.touched {
		c.update()
		c.working.change = change{}
	}
	set.reportMoves()
	set.games.forgetIfDue()
}

func reviewAll(markets map[*Market]struct{}) {
	for c := range markets {
		c.Review()
	}
}

// noteChange touches the canonical market, unless all that changed is a price that it does not show.
func (s *source) noteChange(m *stream.Market) {
	c, w := s.canonical, m.Load()
	after := c.follower.Withdrawal.ConfirmAfter
	confirmed := after != 0 && w.ConfirmedBefore <= after && w.ConfirmedAt > after
	restated := m.Revised() && (w.Change.Restated || w.Change.Material || c.results.Of(s.id) != nil || s.partial && (s.health.Faulty || s.impossible()))
	if confirmed || restated {
		c.Review()
	} else if m.Revised() && s == c.current {
		c.touch()
	}
}

func (c *Market) update() {
	ch := &c.working.change
	if ch.rebuild {
		c.noteDepartures()
		c.arrange()
		c.markUnsaved()
	}
	if len(c.sources) == 0 {
		c.set.control.setLatch(c.ID(), &decisions{Results: c.results})
		c.set.remove(c)
		return
	}
	was := c.current
	if ch.rebuild || ch.review {
		c.chooseSource()
	}
	c.publish(c.current != was || ch.handedOff)
}

func (c *Market) chooseSource() {
	set, f, before := c.set, &c.follower, c.follower
	views := make([]failover.Source, len(c.sources))
	for i, s := range c.sources {
		views[i] = s.assess()
	}
	current := c.findCurrent(views)
	if views[current].Withdrawn {
		c.noteWithdrawal(c.sources[current].lead())
	}
	f.Forget(views, current)
	// What the source has just reopened is lifted before any move, and a new source's own
	// suspension is noted after it.
	lifted := f.Watch(&views[current])
	c.hearResults(views)
	next := int64(failover.Never)
	if c.results.Final() == nil {
		// Clients see the suspension in one revision, and the move in a later one.
		mayMove := !views[current].Health.Faulty || c.working.Quote.Revision == 0 || !c.sources[current].revised()
		current, next = f.Review(set.State.Now, views, &set.policy, mayMove)
		f.Forget(views, current)
	}
	view := &views[current]
	if f.Watch(view) || lifted || !f.SameChoice(&before) || c.providerStatus != view.Status {
		c.markUnsaved()
	}
	c.current = c.sources[current]
	c.providerStatus = view.Status
	c.working.change.outdated = f.Outdated(view)
	c.working.change.offeredElsewhere = view.Withdrawn && slices.ContainsFunc(views, func(other failover.Source) bool {
		return !other.Withdrawn && other.Status != market.Closed
	})
	c.noteLatch(view)
	set.State.ReviewAt = min(set.State.ReviewAt, next)
	if next == failover.Never || len(c.sources) == 1 {
		delete(set.waiting, c)
	} else {
		set.waiting[c] = struct{}{}
	}
}

// findCurrent returns the index of the source followed, and picks one if there is none.
func (c *Market) findCurrent(views []failover.Source) int {
	f := &c.follower
	current := slices.IndexFunc(views, func(s failover.Source) bool { return s.ID == f.Source })
	if current >= 0 && f.Tentative && views[0].Rank < views[current].Rank {
		c.results.Drop(func(r *result.Report) bool { return r.Void })
		c.working.change.resettled = true
		*f = failover.Follower{Born: f.Born, Source: views[0].ID, Tentative: true}
		return 0
	}
	if current < 0 {
		isNew := f.Source == "" && c.set.control.latches[c.ID()] == nil
		current = f.Best(views)
		f.Move(&failover.Source{ID: f.Source, Status: c.providerStatus, Selections: c.lastStatuses()}, &views[current])
		f.Tentative = isNew
	}
	return current
}

func (c *Market) lastStatuses() (statuses []market.SelectionStatus) {
	q := &c.working.Quote
	if q.Revision == 0 {
		return slices.Repeat([]market.SelectionStatus{market.SelectionActive}, len(q.Selections))
	}
	for i := range q.Selections {
		statuses = append(statuses, q.Selections[i].Status)
	}
	return statuses
}

// noteWithdrawal is for a market of the source followed that no longer offers this bet.
func (c *Market) noteWithdrawal(m *stream.Market) {
	now := max(m.Stream.Feed().Time(), 1)
	q := m.Quote()
	if q.InPlay || c.working.Quote.InPlay || q.Event.Start != 0 && now >= q.Event.Start {
		c.follower.Withdraw(now)
	} else {
		c.follower.Withdraw(0)
	}
}

// noteLatch keeps the results, and what would stay shut if the market left its source now, as it
// does when another writer takes over. One with a single source has nowhere else to go.
func (c *Market) noteLatch(current *failover.Source) {
	latch := decisions{Results: c.results}
	if len(c.sources) > 1 || c.follower.Latched() {
		latch.Follower = c.follower.Leaving(current)
	}
	c.set.control.setLatch(c.ID(), &latch)
}

func (set *Set) noteMove(from, to string) {
	if set.moves == nil {
		set.moves = map[[2]string]int{}
	}
	set.moves[[2]string{from, to}]++
}

func (set *Set) reportMoves() {
	if len(set.moves) == 0 {
		return
	}
	for _, feeds := range slices.SortedFunc(maps.Keys(set.moves), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		detail := fmt.Sprintf("canonical markets moved from feed %s to feed %s: %d", feeds[0], feeds[1], set.moves[feeds])
		set.step.Notices = append(set.step.Notices, feed.Notice{Kind: feed.NoticeFailover, Feed: feeds[0], Detail: detail})
	}
	set.moves = nil
}
