package canonical

import (
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/normalizer"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// Events indexes the providers' markets by their events, has the matcher join those, and gives
// each market our IDs. It looks only at markets whose descriptions have changed, never at a price.
type Events struct {
	set *Set
	// matcher is nil while matching is off.
	matcher *normalizer.Matcher
	byKey   map[string]*providerEvent
	// races has the keys of a meeting's, in order, under the provider's ID for the meeting.
	races map[string][]string
	// places is indexed by a market's slot.
	places []place
	// relinked are the keys of the events that this step has matched anew.
	relinked []string
	// rebinding are the markets that need IDs although this step has not changed them.
	rebinding []*stream.Market
	// respelt holds the names that have got or lost a spelling in this step, each behind its event's key.
	// It says whether that spelling was a marked one.
	respelt map[[2]string]bool
}

// providerEvent has its markets in no order.
type providerEvent struct {
	key     string
	markets []*stream.Market
	// sharedAt is the position at which its markets were last given a score.
	sharedAt uint64
	// freedAt is the position at which one of its markets last may have given up its place.
	freedAt uint64
	// extras is nil for most events.
	extras *eventExtras
}

// eventExtras is what only some events have.
type eventExtras struct {
	// meeting is the provider's event, if this is one of its races.
	meeting string
	// players has the player of each market that has one, and roster counts them.
	players map[*stream.Market]shape.Player
	roster  shape.Roster
	// alone holds the markets that join no other because of a doubt.
	alone map[*stream.Market]struct{}
}

func (event *providerEvent) ownExtras() *eventExtras {
	if event.extras == nil {
		event.extras = &eventExtras{players: map[*stream.Market]shape.Player{}, roster: shape.Roster{}, alone: map[*stream.Market]struct{}{}}
	}
	return event.extras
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

// linkOf returns the link of the event whose canonical market a provider's belongs to.
func (ev *Events) linkOf(m *stream.Market) normalizer.Link { return ev.matcher.Link(ev.hostKey(m)) }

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
	if ev.matcher == nil {
		feedName, _ := normalizer.SplitMarketID(eventID)
		table := &ev.set.feeds.Markets
		for m := range table.All() {
			if m.Stream.Feed().Settings.Name == feedName && table.Packer.Served(&m.Cell, &m.Stream.Shared).Event.ID == eventID {
				markets = append(markets, m)
			}
		}
		return markets
	}
	for _, key := range slices.Concat(ev.matcher.Members(eventID), ev.races[eventID], []string{eventID}) {
		if event := ev.byKey[key]; event != nil {
			markets = append(markets, event.markets...)
		}
	}
	return append(markets, ev.guestsIn(eventID)...)
}

// IsPartialSource reports whether a provider's event is the source that some canonical market names.
func (ev *Events) IsPartialSource(key string) bool {
	event := ev.byKey[key]
	return event != nil && slices.ContainsFunc(event.markets, func(m *stream.Market) bool {
		s := ev.placeOf(m).source
		return s != nil && s.partial
	})
}

// Key names a market's event as the matcher does. A market that its provider gives no event is
// an event of its own, if that could be of use.
func Key(m *stream.Market, d *market.Description) string {
	if d.Event.ProviderID == "" && (d.Event.Home != "" || shape.Known(book.TypeOf(d))) {
		return normalizer.EventID(d.Feed, "market:"+m.ProviderID())
	}
	return normalizer.RaceID(d.Feed, d.Event.ProviderID, d.Event.Race)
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
	if key := Key(m, d); ev.matcher != nil && key != "" {
		ev.index(m, key, d)
		ev.listPlayer(m, d)
		clear(ev.respelt)
		ev.noteAlone(m, d.Canonical)
	}
}

// index lists a market under its event's key, unless it is there.
func (ev *Events) index(m *stream.Market, key string, d *market.Description) {
	if ev.placeOf(m).event != nil {
		return
	}
	event := ev.byKey[key]
	if event == nil {
		event = &providerEvent{key: key}
		ev.byKey[key] = event
		ev.indexRace(event, d)
	}
	for len(ev.places) <= int(m.Slot) {
		ev.places = append(ev.places, place{})
	}
	ev.places[m.Slot].event = event
	ev.places[m.Slot].index = uint32(len(event.markets))
	event.markets = append(event.markets, m)
}

func (ev *Events) indexRace(event *providerEvent, d *market.Description) {
	if d.Event.Race == "" || d.Event.ProviderID == "" {
		return
	}
	meeting := normalizer.EventID(d.Feed, d.Event.ProviderID)
	event.ownExtras().meeting = meeting
	i, _ := slices.BinarySearch(ev.races[meeting], event.key)
	ev.races[meeting] = slices.Insert(ev.races[meeting], i, event.key)
}

func (ev *Events) unindexRace(event *providerEvent) {
	if event.extras == nil || event.extras.meeting == "" {
		return
	}
	meeting := event.extras.meeting
	ev.races[meeting] = slices.DeleteFunc(ev.races[meeting], func(key string) bool { return key == event.key })
	if len(ev.races[meeting]) == 0 {
		delete(ev.races, meeting)
	}
}

func (ev *Events) unindex(m *stream.Market) {
	ev.unlistPlayer(m)
	ev.noteAlone(m, "")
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
		ev.unindexRace(event)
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
		ev.rebindContenders(ev.placeOf(m).event)
		ev.rebindGuests(m)
		ev.unindex(m)
	}
}
