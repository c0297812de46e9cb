package canonical

import (
	"cmp"
	"math"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/normalizer"
)

// publish makes the market's quote from the one source that it follows. It shares that
// source's stream, so a fault on a million markets is still one write.
func (c *Market) publish(moved bool) {
	w, s, now := c.working, c.Stream(), c.set.step
	q, ch := &w.Quote, &w.change
	stamp := c.takeChanges()
	if moved || ch.rebuild || ch.resettled {
		c.describe()
	}
	if moved || ch.rebuild || ch.review {
		w.Held = c.set.held(q)
		c.restate()
	}
	ch.Whole = ch.Whole || moved || s.Shared.ID != w.StreamID
	c.copySelections()
	c.copyActivity()
	if !ch.Visible && !ch.Whole && len(ch.Selections) == 0 {
		return
	}
	q.Generation = max(q.Generation, c.lastStreamGeneration(s))
	if q.Revision != 0 && (moved || ch.Regenerated) {
		q.Generation++
		ch.Material = true
	}
	q.Generation = max(q.Generation, s.Shared.Generation, 1)
	if stamp.Revision == 0 {
		stamp = s.Stamp()
		stamp.EventTime = now.Time
		stamp.IngestTime = now.Time
	}
	now.Updates = w.Publish(now.Updates, &ch.Change, stamp, s.Shared.ID)
	// A mere price of a single market is not saved: it is restored from that market.
	if ch.Whole || ch.Material || ch.review || c.current.partial {
		c.markUnsaved()
	}
}

// lastStreamGeneration returns that of the stream which covered the last revision.
func (c *Market) lastStreamGeneration(s *stream.Stream) uint64 {
	if s.Shared.ID != c.working.StreamID {
		s = c.set.feeds.Stream(c.working.StreamID)
	}
	if s == nil {
		return 0
	}
	return s.Shared.Generation
}

// takeChanges takes over what this step did to the markets followed, and returns their stamp if it
// did anything. Each of their revisions is one of the canonical market's, which is what lets a
// restore work that out.
func (c *Market) takeChanges() (stamp market.Stamp) {
	ch := &c.working.change
	for _, p := range c.current.parts() {
		if p.market != nil && p.market.Revised() {
			w := p.market.Load()
			stamp = w.Quote.Stamp
			ch.Visible = true
			ch.Regenerated = ch.Regenerated || w.Change.Regenerated
			ch.Material = ch.Material || w.Change.Material
			ch.Whole = ch.Whole || w.Change.Whole
		}
	}
	return stamp
}

func (c *Market) describe() {
	lead, ch := c.current.lead(), &c.working.change
	link, theirs, was := c.set.Events.linkOf(lead), &lead.Quote().Description, &c.working.Quote.Description
	ours := link.Fixture
	now := market.Description{
		Feed: theirs.Feed, Source: c.current.id, Name: was.Name, MarketType: was.MarketType, Line: was.Line, Period: was.Period,
		Stat: was.Stat, Participant: was.Participant, Main: was.Main,
		SizeUnit: theirs.SizeUnit, Offer: theirs.Offer, Certainty: theirs.Certainty, Cancels: theirs.Cancels, ResultIncomplete: theirs.ResultIncomplete,
		Event: market.Event{
			ID: link.Event, Sport: ours.Sport, League: cmp.Or(ours.League, theirs.Event.League),
			Name: cmp.Or(ours.Name, normalizer.EventName(ours.Home, ours.Away), theirs.Event.Name), Home: ours.Home, Away: ours.Away,
			Start: cmp.Or(theirs.Event.Start, ours.Start), Clock: theirs.Event.Clock, Venue: cmp.Or(ours.Venue, theirs.Event.Venue), Country: theirs.Event.Country,
		},
	}
	if now.Event.Start == 0 {
		now.Event.Date = cmp.Or(theirs.Event.Date, ours.Date)
	}
	c.results.Describe(&now)
	if !link.Swapped {
		now.Event.Score = theirs.Event.Score // It is text, and cannot be turned round.
	}
	if was.Source != "" && was.Source != now.Source {
		c.set.noteMove(was.Feed, now.Feed)
	}
	if !now.Equal(was) {
		ch.Whole = true
		ch.Reclassified = ch.Reclassified || now.Feed != was.Feed || now.Bookmaker != was.Bookmaker || now.Event.League != was.Event.League
		*was = now
	}
}

// restate works out the market's own state: what its stream does not already say.
func (c *Market) restate() {
	w := c.working
	was, ch := &w.Quote.State, &w.change
	now, synced := c.stateOfSource()
	now.Generation = was.Generation
	now.Status, now.Reasons = c.ownStatus(now.Reasons)
	if now.InPlay != was.InPlay {
		ch.Whole = true
		ch.Reclassified = true
	}
	ch.Visible = ch.Visible || now != *was || synced != w.Synced
	ch.Material = ch.Material || now.InPlay != was.InPlay || now.Status != was.Status || synced != w.Synced
	*was = now
	w.Synced = synced
}

// stateOfSource takes the markets followed together. It gives no status.
func (c *Market) stateOfSource() (now market.State, synced uint64) {
	lead := c.current.lead()
	synced = lead.Load().Synced
	if c.current.isField() {
		synced = math.MaxUint64 // Its lead may have closed long ago.
	}
	// A winner puts other sources behind too, but does not put a market that it closes in play.
	showsPlay := !c.follower.PlayWaived && (c.results.Final() == nil || c.working.Quote.InPlay)
	for _, p := range c.current.deciding() {
		if p.market == nil {
			now.Reasons |= market.ReasonProvider
			continue
		}
		w := p.market.Load()
		state := w.Quote.State
		if p.market.Stream != lead.Stream {
			_, state = p.market.Stream.Shared.Cover(w.Quote.Stamp, state, w.Synced)
		} else if !w.Closed() {
			synced = min(synced, w.Synced)
		}
		now.Reasons |= state.Reasons
		now.InPlay = now.InPlay || state.InPlay || w.Quote.BehindPlay && showsPlay
		now.BetDelayMS = max(now.BetDelayMS, state.BetDelayMS)
	}
	if synced == math.MaxUint64 {
		synced = lead.Load().Synced
	}
	return now, synced
}

// ownStatus returns the market's status before its stream's suspensions are applied, given its source's reasons.
func (c *Market) ownStatus(reasons market.Reasons) (market.Status, market.Reasons) {
	ch := &c.working.change
	if ch.outdated {
		reasons |= market.ReasonStale
	}
	if c.current.impossible() {
		reasons |= market.ReasonMismatch
	}
	switch {
	case c.results.Dissent() != nil:
		return market.Closed, market.ReasonProvider | market.ReasonMismatch
	case c.results.Final() != nil:
		return market.Closed, market.ReasonProvider
	case c.providerStatus == market.Closed && !ch.offeredElsewhere:
		return market.Closed, reasons
	case c.follower.Shut.Closed:
		return market.Closed, market.ReasonProvider
	case c.follower.Shut.By != "" || c.results.ImpliesWinner():
		reasons |= market.ReasonProvider
	}
	reasons |= c.working.Held.Reasons()
	if reasons != 0 {
		return market.Suspended, reasons
	}
	return market.Open, 0
}

// copySelections shares the source's ladders, which change only in a step that comes here.
func (c *Market) copySelections() {
	set, ch := c.set, &c.working.change
	first := len(set.indexes)
	for i, p := range c.current.picks {
		changed := false
		if p.market != nil && p.market.Revised() {
			_, changed = slices.BinarySearch(p.market.Load().Change.Selections, p.index)
		}
		if changed || ch.Whole || ch.review || ch.rebuild {
			shown := &c.working.Quote.Selections[i]
			before := *shown
			c.copySelection(i)
			ch.Material = ch.Material || shown.Status != before.Status
			changed = changed || shown.Status != before.Status || (ch.rebuild || ch.resettled) && !sameOffer(&before, shown)
		}
		if changed {
			set.indexes = append(set.indexes, i)
		}
	}
	ch.Selections = set.indexes[first:]
}

// copyActivity needs no revision of its own: the source's has one.
func (c *Market) copyActivity() {
	c.working.Quote.Activity = market.Activity{}
	if !c.current.partial {
		c.working.Quote.Activity = c.current.lead().Head().Activity
	}
}

func sameOffer(a, b *market.Selection) bool {
	return a.Figures == b.Figures && slices.Equal(a.Back, b.Back) && slices.Equal(a.Lay, b.Lay)
}

func (c *Market) copySelection(i int) {
	shown := &c.working.Quote.Selections[i]
	now := market.Selection{ID: shown.ID, Name: shown.Name}
	if p := c.current.picks[i]; p.market != nil {
		theirs := p.selection()
		now = market.Selection{ID: shown.ID, Name: shown.Name, Status: theirs.Status, Back: theirs.Back, Lay: theirs.Lay, Figures: theirs.Figures}
		if now.Status == market.SelectionActive && c.current.isField() && !c.current.isOpen(p) {
			now.Status = market.SelectionSuspended
		}
	}
	if now.Status == market.SelectionActive && c.follower.Selections[i].By != "" {
		now.Status = market.SelectionSuspended
	}
	c.results.Show(i, &now)
	now.Status = c.working.Held.Status(now.ID, now.Status)
	*shown = now
}
