package canonical

import (
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/normalizer"
)

// Events indexes the providers' markets by their events, has the catalog match those, and gives
// each market our IDs. It looks only at markets whose descriptions have changed, never at a price.
type Events struct {
	set *Set
	// catalog is nil while matching is off.
	catalog *normalizer.Catalog
	byKey   map[string]*providerEvent
	// places is indexed by a market's slot.
	places []place
	// relinked are the keys of the events that this step has matched anew.
	relinked []string
}

// providerEvent has its markets in no order.
type providerEvent struct {
	key     string
	markets []*stream.Market
	// sharedAt is the position at which its markets were last given a score.
	sharedAt uint64
}

// place says what a provider's market belongs to. Either may be nil.
type place struct {
	event  *providerEvent
	source *source
	// index is the market's in its event.
	index uint32
}

func (ev *Events) placeOf(m *stream.Market) place {
	if int(m.Slot) >= len(ev.places) {
		return place{}
	}
	return ev.places[m.Slot]
}

func (ev *Events) linkOf(m *stream.Market) normalizer.Link {
	return ev.catalog.Link(ev.placeOf(m).event.key)
}

// CanonicalOf returns the market that a provider's is a source of, or nil.
func (ev *Events) CanonicalOf(m *stream.Market) *Market {
	if s := ev.placeOf(m).source; s != nil {
		return s.canonical
	}
	return nil
}

// LedBy returns the canonical market that takes its stream from a provider's, or nil.
func (ev *Events) LedBy(m *stream.Market) *Market {
	if s := ev.placeOf(m).source; s != nil && s.canonical.current == s && s.lead() == m {
		return s.canonical
	}
	return nil
}

// MarketsIn returns the providers' markets of an event, by our ID for it or a provider's.
func (ev *Events) MarketsIn(eventID string) (markets []*stream.Market) {
	if ev.catalog == nil {
		feedName, _ := normalizer.SplitMarketID(eventID)
		table := &ev.set.feeds.Markets
		for m := range table.All() {
			if m.Stream.Feed().Settings.Name == feedName && table.Packer.Served(&m.Cell, &m.Stream.Shared).Event.ID == eventID {
				markets = append(markets, m)
			}
		}
		return markets
	}
	for _, key := range append(ev.catalog.Members(eventID), eventID) {
		if event := ev.byKey[key]; event != nil {
			markets = append(markets, event.markets...)
		}
	}
	return markets
}

// IsPartialSource reports whether a provider's event is the source that some canonical market names.
func (ev *Events) IsPartialSource(key string) bool {
	event := ev.byKey[key]
	return event != nil && slices.ContainsFunc(event.markets, func(m *stream.Market) bool {
		s := ev.placeOf(m).source
		return s != nil && s.partial
	})
}

// Key names a market's event as the catalog does. A market that its provider gives no event is
// an event of its own, if that could be of use.
func Key(m *stream.Market, d *market.Description) string {
	if d.Event.ProviderID == "" && (d.Event.Home != "" || normalizer.Shaped(d.MarketType)) {
		return normalizer.EventID(d.Feed, "market:"+m.ProviderID())
	}
	return normalizer.EventID(d.Feed, d.Event.ProviderID)
}

// Match tells the catalog of the step's new descriptions, and takes the markets that need IDs out
// of their canonical markets. All give up their places before any takes one, since two may be
// changing places.
func (ev *Events) Match() {
	table := &ev.set.feeds.Markets
	for i := 0; i < len(table.Touched); i++ {
		m := table.Touched[i]
		w := m.Load()
		w.NeedsIDs = w.NeedsIDs || w.Change.Whole
		if w.NeedsIDs && ev.catalog != nil {
			ev.observe(m)
		}
	}
	if ev.catalog == nil {
		return
	}
	ev.relinked = ev.catalog.Relinked()
	for _, key := range ev.relinked {
		if event := ev.byKey[key]; event != nil {
			for _, m := range stream.ByID(slices.Clone(event.markets)) {
				m.Revisit().NeedsIDs = true
			}
		}
	}
	for _, m := range table.Touched {
		if m.Load().NeedsIDs {
			ev.detachSource(m)
		}
	}
}

func (ev *Events) observe(m *stream.Market) {
	w := m.Load()
	key, e := Key(m, &w.Quote.Description), &w.Quote.Event
	if event := ev.placeOf(m).event; event != nil && event.key != key {
		ev.unindex(m)
	}
	if key == "" {
		return
	}
	if ev.byKey[key] == nil {
		ev.set.games.forgetIfReused(key, e.Start)
	}
	ev.index(m, key)
	ev.catalog.Observe(key, normalizer.Fixture{Sport: e.Sport, League: e.League, Name: e.Name, Home: e.Home, Away: e.Away, Start: e.Start})
	if w.Change.Rescored {
		ev.shareScore(ev.byKey[key], e.Score)
	}
}

// shareScore gives a new score to all of an event's markets, since it makes each of them another bet.
func (ev *Events) shareScore(event *providerEvent, score string) {
	if event.sharedAt == ev.set.step.Position {
		return
	}
	event.sharedAt = ev.set.step.Position
	for _, m := range stream.ByID(slices.Clone(event.markets)) {
		if !m.Closed() && m.Quote().Event.Score != score {
			w := m.Revisit()
			w.SetScore(&w.Change, score)
			w.NeedsIDs = true
		}
	}
}

// Restore is for a market that has been restored.
func (ev *Events) Restore(m *stream.Market, d *market.Description) {
	if key := Key(m, d); ev.catalog != nil && key != "" {
		ev.index(m, key)
	}
}

// index lists a market under its event's key, unless it is there.
func (ev *Events) index(m *stream.Market, key string) {
	if ev.placeOf(m).event != nil {
		return
	}
	event := ev.byKey[key]
	if event == nil {
		event = &providerEvent{key: key}
		ev.byKey[key] = event
	}
	for len(ev.places) <= int(m.Slot) {
		ev.places = append(ev.places, place{})
	}
	ev.places[m.Slot].event = event
	ev.places[m.Slot].index = uint32(len(event.markets))
	event.markets = append(event.markets, m)
}

func (ev *Events) unindex(m *stream.Market) {
	p := &ev.places[m.Slot]
	event := p.event
	last := len(event.markets) - 1
	event.markets[p.index] = event.markets[last]
	ev.places[event.markets[last].Slot].index = p.index
	event.markets[last] = nil
	event.markets = event.markets[:last]
	p.event = nil
	if last == 0 {
		delete(ev.byKey, event.key)
		ev.set.games.retire(event.key, m.Stream.Feed().Settings.DropAfterMS)
	}
}

func (ev *Events) detachSource(m *stream.Market) {
	if s := ev.placeOf(m).source; s != nil {
		ev.places[m.Slot].source = nil
		s.detach(m)
	}
}

// release is for a market that has been removed.
func (ev *Events) release(m *stream.Market) {
	ev.detachSource(m)
	if ev.placeOf(m).event != nil {
		ev.unindex(m)
	}
}

// Bind gives our IDs to the markets that Match has found to need them.
func (ev *Events) Bind() {
	for _, m := range ev.set.feeds.Markets.Touched {
		if w := m.Load(); w.NeedsIDs {
			w.NeedsIDs = false
			ev.bind(m, w)
		}
	}
}

func (ev *Events) bind(m *stream.Market, w *stream.Working) {
	q, event := &w.Quote, ev.placeOf(m).event
	if event == nil {
		w.Assign(&w.Change, normalizer.EventID(q.Feed, q.Event.ProviderID), "", nil)
		w.SetBehindPlay(&w.Change, false)
		return
	}
	var shape normalizer.Shape
	if normalizer.Shaped(q.MarketType) {
		shape = ev.catalog.Shape(event.key, q.Event.Home, q.Event.Away, listingOf(q))
	}
	if shape.Market != "" && !ev.attachSource(m, &shape) {
		shape = normalizer.Shape{}
	}
	w.Assign(&w.Change, ev.catalog.Link(event.key).Event, shape.Market, shape.Keys)
}

// attachSource reports whether the market has a place, which another may have taken.
func (ev *Events) attachSource(m *stream.Market, shape *normalizer.Shape) bool {
	c := ev.set.Get(shape.Market)
	if c == nil {
		c = ev.set.create(shape.Market)
	}
	p := &ev.places[m.Slot]
	p.source = c.attach(m, p.event.key, shape)
	return p.source != nil
}

func listingOf(q *market.Quote) normalizer.Listing {
	l := normalizer.Listing{ID: q.Market, Type: q.MarketType, Period: q.Period, Line: q.Line, Name: q.Name}
	l.Selections = make([]normalizer.Entrant, len(q.Selections))
	for i := range q.Selections {
		l.Selections[i] = normalizer.Entrant{ID: q.Selections[i].ID, Name: q.Selections[i].Name}
	}
	return l
}

func (ev *Events) rebindAll() {
	for _, m := range ev.set.feeds.Markets.Sorted() {
		m.Touch().NeedsIDs = true
	}
}
