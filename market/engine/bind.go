package engine

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/normalizer"
)

// normalize gives our IDs to the markets whose descriptions have changed, and to those
// whose events have been matched anew. A price never comes here.
// It returns those events.
func (e *Engine) normalize() []string {
	for _, m := range e.markets {
		if m.refile = m.refile || e.change(m).Whole; m.refile && e.canon != nil {
			e.file(m)
		}
	}
	var relinked []string
	if e.canon != nil {
		relinked = e.canon.catalog.Relinked()
		for _, key := range relinked {
			e.refileEvent(e.canon.events[key])
		}
		// All give up their places before any takes one, since two may be changing places.
		for _, m := range e.markets {
			if m.refile {
				e.canon.unpick(m)
			}
		}
	}
	ties := e.heldTies()
	for _, m := range e.markets {
		if m.refile {
			m.refile = false
			e.bind(m)
		}
	}
	e.carryHolds(ties)
	return relinked
}

func (e *Engine) refileEvent(event *sourceEvent) {
	if event == nil {
		return
	}
	for _, m := range byID(slices.Clone(event.markets)) {
		m.refile = true
		e.revisit(m)
	}
}

// eventKey names a market's event as a source. One that its provider gives no event is
// an event of its own, if that could be of use.
func eventKey(m *entry) string {
	q := &m.Quote
	if q.Event.ProviderID == "" && (q.Event.Home != "" || normalizer.Shaped(q.MarketType)) {
		return normalizer.EventID(q.Feed, "market:"+m.ProviderID())
	}
	return normalizer.EventID(q.Feed, q.Event.ProviderID)
}

// file tells the catalog of a market's event.
func (e *Engine) file(m *entry) {
	key := eventKey(m)
	if m.event != nil && m.event.key != key {
		e.unfile(m)
	}
	if key == "" {
		return
	}
	if e.canon.events[key] == nil {
		e.forgetIfReused(key, m.Quote.Event.Start)
	}
	e.canon.list(m, key)
	d := &m.Quote.Event
	e.canon.catalog.Observe(key, normalizer.Fixture{
		Sport: d.Sport, League: d.League, Name: d.Name, Home: d.Home, Away: d.Away, Start: d.Start,
	})
}

func (k *canon) list(m *entry, key string) {
	if m.event != nil {
		return
	}
	if k.events[key] == nil {
		k.events[key] = &sourceEvent{key: key}
	}
	m.event = k.events[key]
	m.listing, m.event.markets = len(m.event.markets), append(m.event.markets, m)
}

func (e *Engine) unfile(m *entry) {
	event := m.event
	last := len(event.markets) - 1
	event.markets[m.listing], event.markets[last].listing = event.markets[last], m.listing
	event.markets[last], m.event = nil, nil
	if event.markets = event.markets[:last]; last == 0 {
		delete(e.canon.events, event.key)
		e.retire(event.key, m.stream.feed.Settings.DropAfterMS)
	}
}

// release takes a market out of the canon.
func (e *Engine) release(m *entry) {
	e.canon.unpick(m)
	if m.event != nil {
		e.unfile(m)
	}
}

// unpick leaves a feeder without a market. One with none is dropped when its canonical
// market is rebuilt, unless it has got them back by then.
func (k *canon) unpick(m *entry) {
	f := m.feeder
	if f == nil {
		return
	}
	for i := range f.picks {
		if f.picks[i].market == m {
			f.picks[i] = pick{}
		}
	}
	if f == f.canonical.current && m.Closed() && f.lead() == nil {
		f.canonical.word = market.Closed
	}
	f.departed = m
	m.feeder = nil
	k.touch(f.canonical).rebuild = true
}

// bind makes a market a source of the canonical market that it now belongs to.
func (e *Engine) bind(m *entry) {
	k, q := e.canon, &m.Quote
	if m.event == nil {
		m.Assign(e.change(m), normalizer.EventID(q.Feed, q.Event.ProviderID), "", nil)
		m.SetBehindPlay(e.change(m), false)
		return
	}
	var shape normalizer.Shape
	if normalizer.Shaped(q.MarketType) {
		shape = k.catalog.Shape(m.event.key, q.Event.Home, q.Event.Away, listingOf(q))
	}
	if shape.Market != "" && !k.enlist(m, &shape) {
		shape = normalizer.Shape{}
	}
	m.Assign(e.change(m), k.catalog.Link(m.event.key).Event, shape.Market, shape.Keys)
}

func listingOf(q *market.Quote) normalizer.Listing {
	l := normalizer.Listing{ID: q.Market, Type: q.MarketType, Period: q.Period, Line: q.Line, Name: q.Name}
	for i := range q.Selections {
		l.Selections = append(l.Selections, normalizer.Entrant{ID: q.Selections[i].ID, Name: q.Selections[i].Name})
	}
	return l
}

// enlist reports whether the market has a place, which another may have taken.
func (k *canon) enlist(m *entry, shape *normalizer.Shape) bool {
	c := k.markets[shape.Market]
	if c == nil {
		c = k.newCanonical(shape.Market)
		c.word = market.Open
		c.Quote.Market, c.slot = shape.Market, k.slots.add(c)
		k.markets[shape.Market] = c
	}
	k.touch(c).rebuild = true
	c.take(shape)
	f := c.feederFor(m, shape.Partial, k.Now)
	if f == nil {
		return false
	}
	places := make(map[string]int, len(shape.Selections))
	for i, s := range shape.Selections {
		places[s.ID] = i
	}
	for index, key := range shape.Keys {
		if key == "" {
			continue
		}
		if f.picks[places[key]].market != nil {
			return false
		}
		f.picks[places[key]] = pick{m, index}
	}
	m.feeder = f
	return true
}

// take gives the market a shape. Only one with a single source can change its selections.
func (c *canonical) take(shape *normalizer.Shape) {
	q, change := &c.Quote, &c.step.change
	same := slices.EqualFunc(q.Selections, shape.Selections, func(s market.Selection, want normalizer.Entrant) bool {
		return s.ID == want.ID && s.Name == want.Name
	})
	if !same {
		q.Selections = make([]market.Selection, len(shape.Selections))
		for i, s := range shape.Selections {
			q.Selections[i].ID, q.Selections[i].Name = s.ID, s.Name
		}
		change.Whole, change.Material = true, true
	}
	if q.MarketType != shape.Type || q.Period != shape.Period || q.Line != shape.Line {
		q.MarketType, q.Period, q.Line = shape.Type, shape.Period, shape.Line
		change.Whole, change.Material = true, true
	}
	if q.Name != shape.Name && len(c.feeders) <= 1 && (len(c.feeders) == 0 || c.feeders[0].lead() == nil) {
		q.Name, change.Whole = shape.Name, true
	}
}

// feederFor returns nil if the ID is taken: a provider may give a market that of its event.
func (c *canonical) feederFor(m *entry, partial bool, now int64) *feeder {
	id := m.Quote.Market
	if partial {
		id = m.event.key
	}
	if slices.ContainsFunc(c.feeders, func(f *feeder) bool { return f.id == id && f.partial != partial && f.lead() != nil }) {
		return nil
	}
	i := slices.IndexFunc(c.feeders, func(f *feeder) bool { return f.id == id && f.partial == partial })
	if i < 0 {
		i, c.feeders = len(c.feeders), append(c.feeders, &feeder{id: id, canonical: c, partial: partial, health: failover.Starting(now)})
	}
	if f := c.feeders[i]; len(f.picks) != len(c.Quote.Selections) {
		f.picks = make([]pick, len(c.Quote.Selections))
	}
	return c.feeders[i]
}

// arrange drops the feeders that have no market, and puts the rest in order of rank.
func (k *canon) arrange(c *canonical) {
	c.feeders = slices.DeleteFunc(c.feeders, func(f *feeder) bool { return f.lead() == nil })
	var streams []*stream
	for _, f := range c.feeders {
		if lead := f.lead(); len(c.feeders) > 1 {
			f.rank = k.rank(lead, k.catalog.Link(lead.event.key).Fixture.Sport)
		}
		for _, p := range f.parts() {
			if p.market != nil && !slices.Contains(streams, p.market.stream) {
				streams = append(streams, p.market.stream)
			}
		}
	}
	slices.SortFunc(c.feeders, func(a, b *feeder) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.id, b.id)) })
	// A market with one source on one stream needs no review: that stream covers it.
	if len(c.feeders) <= 1 && len(streams) <= 1 {
		streams = nil
	}
	c.watch(streams)
}
