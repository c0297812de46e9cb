package engine

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/normalizer"
)

// compose publishes a canonical market from the one feeder that it follows. It shares
// that source's stream, so a fault on a million markets is still one write.
func (e *Engine) compose(c *canonical, was *feeder) {
	q, change, lead := &c.Quote, &c.step.change, c.current.lead()
	moved := c.current != was || c.step.handedOff
	stamp, regenerated := e.gather(c)
	if moved || c.step.rebuild || c.step.resettled {
		e.describe(c)
	}
	if moved || c.step.rebuild || c.step.review {
		c.Held = e.heldOf(q)
		e.restate(c)
	}
	change.Whole = change.Whole || moved || c.stream().Shared.ID != c.streamID
	e.copySelections(c)
	if !change.Visible && !change.Whole && len(change.Selections) == 0 {
		return
	}
	if q.Generation = max(q.Generation, c.lastStreamGeneration(e)); q.Revision != 0 && (moved || regenerated) {
		q.Generation, change.Material = q.Generation+1, true
	}
	q.Generation, c.streamID = max(q.Generation, lead.stream.Shared.Generation, 1), lead.stream.Shared.ID
	if stamp.Revision == 0 {
		stamp = e.stamp(lead.stream)
		stamp.EventTime, stamp.IngestTime = e.in.Time, e.in.Time
	}
	c.Stamp(change, stamp)
	update := c.Update(c.streamID)
	if !change.Whole {
		update.Kind, update.Changed = record.QuoteChanged, change.Selections
	}
	e.out.Updates = append(e.out.Updates, update)
	// A mere price of a single market is not saved: it is restored from that market.
	if change.Whole || change.Material || c.step.review || c.current.partial {
		e.unsaved.addCanonical(c)
	}
}

// lastStreamGeneration returns that of the stream which covered the last revision.
func (c *canonical) lastStreamGeneration(e *Engine) uint64 {
	if s := c.stream(); s.Shared.ID == c.streamID {
		return s.Shared.Generation
	}
	if s := e.findStream(c.streamID); s != nil {
		return s.Shared.Generation
	}
	return 0
}

// gather takes over what this step did to the markets followed. Each of their revisions
// is one of the canonical market's, which is what lets a restore work that out.
func (e *Engine) gather(c *canonical) (stamp market.Stamp, regenerated bool) {
	change := &c.step.change
	for _, p := range c.current.parts() {
		if m := p.market; m != nil && m.Quote.Revision == e.in.Position {
			source := e.change(m)
			stamp, regenerated = m.Quote.Stamp, regenerated || source.Regenerated
			change.Visible, change.Material = true, change.Material || source.Material
			change.Whole = change.Whole || source.Whole
		}
	}
	return stamp, regenerated
}

func (e *Engine) describe(c *canonical) {
	k, lead, change := e.canon, c.current.lead(), &c.step.change
	link, source, was := k.catalog.Link(lead.event.key), &lead.Quote.Description, &c.Quote.Description
	ours := &link.Fixture
	now := market.Description{
		Feed: source.Feed, Source: c.current.id, Name: was.Name, MarketType: was.MarketType, Line: was.Line, Period: was.Period,
		SizeUnit: source.SizeUnit, Certainty: source.Certainty, Cancels: source.Cancels,
		Event: market.Event{
			ID: link.Event, Sport: ours.Sport, League: cmp.Or(ours.League, source.Event.League),
			Name: cmp.Or(ours.Name, normalizer.EventName(ours.Home, ours.Away), source.Event.Name), Home: ours.Home, Away: ours.Away,
			Start: cmp.Or(source.Event.Start, ours.Start), Clock: source.Event.Clock,
		},
	}
	c.results.Describe(&now)
	if !link.Swapped {
		now.Event.Score = source.Event.Score // It is text, and cannot be turned round.
	}
	if was.Source != "" && was.Source != now.Source {
		if k.moves == nil {
			k.moves = map[[2]string]int{}
		}
		k.moves[[2]string{was.Feed, now.Feed}]++
	}
	if !now.Equal(was) {
		change.Whole = true
		change.Reclassified = change.Reclassified || now.Feed != was.Feed || now.Event.League != was.Event.League
		*was = now
	}
}

// restate works out the market's own state: what its stream does not already say.
func (e *Engine) restate(c *canonical) {
	lead, change := c.current.lead(), &c.step.change
	now, synced := market.State{Generation: c.Quote.Generation, Status: market.Open}, lead.Synced
	for _, p := range c.current.parts() {
		m := p.market
		if m == nil {
			now.Reasons |= market.ReasonProvider
			continue
		}
		state := m.Quote.State
		if m.stream != lead.stream {
			_, state = m.stream.Shared.Cover(m.Quote.Stamp, state, m.Synced)
		} else if !m.Closed() {
			synced = min(synced, m.Synced)
		}
		now.Reasons, now.InPlay, now.BetDelayMS = now.Reasons|state.Reasons, now.InPlay || state.InPlay, max(now.BetDelayMS, state.BetDelayMS)
		now.InPlay = now.InPlay || m.Quote.BehindPlay && !c.follower.PlayWaived
	}
	if c.step.outdated {
		now.Reasons |= market.ReasonStale
	}
	if c.current.partial && c.current.impossible() {
		now.Reasons |= market.ReasonMismatch
	}
	if c.results.ImpliesWinner() {
		now.Reasons |= market.ReasonProvider
	}
	switch shut, held := c.follower.Shut, c.Held.Reasons(); {
	case c.results.Dissent() != nil:
		now.Status, now.Reasons = market.Closed, market.ReasonProvider|market.ReasonMismatch
	case c.results.Final() != nil:
		now.Status, now.Reasons = market.Closed, market.ReasonProvider
	case c.word == market.Closed && !c.step.offeredElsewhere:
		now.Status = market.Closed
	case shut.Closed:
		now.Status, now.Reasons = market.Closed, market.ReasonProvider
	case shut.By != "":
		now.Status, now.Reasons = market.Suspended, now.Reasons|market.ReasonProvider|held
	case now.Reasons|held != 0:
		now.Status, now.Reasons = market.Suspended, now.Reasons|held
	}
	was := &c.Quote.State
	if now.InPlay != was.InPlay {
		change.Whole, change.Reclassified, change.Material = true, true, true
	}
	change.Visible = change.Visible || now != *was || synced != c.Synced
	change.Material = change.Material || now.Status != was.Status || synced != c.Synced
	*was, c.Synced = now, synced
}

// copySelections shares the source's ladders, which change only in a step that comes here.
func (e *Engine) copySelections(c *canonical) {
	change, first := &c.step.change, len(e.indexes)
	for i, p := range c.current.picks {
		shown := &c.Quote.Selections[i]
		status, changed := shown.Status, false
		if p.market != nil && p.market.Quote.Revision == e.in.Position {
			_, changed = slices.BinarySearch(e.change(p.market).Selections, p.index)
		}
		if changed || change.Whole || c.step.review || c.step.rebuild {
			before := *shown
			c.copySelection(i)
			changed = changed || shown.Status != status || (c.step.rebuild || c.step.resettled) && !sameOffer(&before, shown)
			change.Material = change.Material || shown.Status != status
		}
		if changed {
			e.indexes = append(e.indexes, i)
		}
	}
	change.Selections = e.indexes[first:]
}

func sameOffer(a, b *market.Selection) bool {
	return a.Figures == b.Figures && slices.Equal(a.Back, b.Back) && slices.Equal(a.Lay, b.Lay)
}

func (c *canonical) copySelection(i int) {
	shown := &c.Quote.Selections[i]
	var source market.Selection
	if p := c.current.picks[i]; p.market != nil {
		source = p.market.Quote.Selections[p.index]
	}
	source.ID, source.Name, source.Key = shown.ID, shown.Name, ""
	if source.Status == market.SelectionActive && c.follower.Selections[i].By != "" {
		source.Status = market.SelectionSuspended
	}
	c.results.Show(i, &source)
	source.Status = c.Held.Status(source.ID, source.Status)
	*shown = source
}
