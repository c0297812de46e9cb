package canonical

import (
	"maps"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// Match tells the matcher of the step's new descriptions, and takes the markets that need IDs out
// of their canonical markets. All give up their places before any takes one, since two may be
// changing places.
func (ev *Events) Match() {
	table := &ev.set.feeds.Markets
	for i := 0; i < len(table.Touched); i++ {
		m := table.Touched[i]
		w := m.Load()
		if !w.MayNeedIDs() {
			continue
		}
		w.NeedsIDs = w.NeedsIDs || w.Change.Whole || w.Change.Recounted || ev.sharesFeed(m)
		if w.NeedsIDs && ev.matcher != nil {
			ev.observe(m)
		}
	}
	if ev.matcher == nil {
		return
	}
	ev.settle()
	ev.revisitRebinding()
	for _, m := range table.Touched {
		w := m.Load()
		if p := ev.placeOf(m); p.source != nil && p.event != nil && (w.NeedsIDs || w.Change.Restated && w.Withdrawn()) {
			ev.rebindContenders(p.event)
		}
	}
	ev.revisitRebinding()
	for _, m := range table.Touched {
		if m.Load().NeedsIDs {
			ev.rebindGuests(m)
		}
	}
	ev.revisitRebinding()
	for _, m := range table.Touched {
		if m.Load().NeedsIDs {
			ev.detachSource(m)
		}
	}
}

func (ev *Events) observe(m *stream.Market) {
	w := m.Load()
	d := &w.Quote.Description
	key, e := Key(m, d), &d.Event
	if event := ev.placeOf(m).event; event != nil && event.key != key {
		ev.unindex(m)
	}
	if key == "" {
		return
	}
	if ev.byKey[key] == nil {
		ev.set.games.forgetIfReused(key, e.Start)
	}
	ev.index(m, key, d)
	said := fixture.Fixture{Sport: e.Sport, League: e.League, Name: e.Name, Home: e.Home, Away: e.Away, Start: e.Start, Date: e.Date, Venue: e.Venue}
	if shape.HasRunners(book.TypeOf(d)) && !said.HasSides() {
		said.Runners = shape.Runners(new(said), listingOf(w))
	}
	ev.matcher.Observe(key, &said)
	ev.listPlayer(m, d)
	if w.Change.Rescored {
		ev.shareScore(ev.byKey[key], e.Score)
	}
}

// settle has the matcher judge what has changed, and notes the markets whose IDs that may alter.
func (ev *Events) settle() {
	changes := ev.matcher.Settle(ev.set.step.Position)
	ev.relinked = append(ev.relinked, changes.Relinked...)
	for _, key := range changes.Relinked {
		if event := ev.byKey[key]; event != nil {
			ev.rebinding = append(ev.rebinding, event.markets...)
		}
	}
	for _, key := range changes.Regrouped {
		if event := ev.byKey[key]; event != nil && event.extras != nil {
			ev.rebinding = slices.AppendSeq(ev.rebinding, maps.Keys(event.extras.players))
		}
	}
	ev.rebindNamesakes()
}

func (ev *Events) revisitRebinding() {
	if len(ev.rebinding) == 0 {
		return
	}
	waiting := slices.DeleteFunc(ev.rebinding, func(m *stream.Market) bool { return m.Removed() || m.Load().NeedsIDs })
	ev.rebinding = nil
	for _, m := range stream.ByID(waiting) {
		m.Revisit().NeedsIDs = true
	}
}

// rebindAll is for new rules, or for matching that is turned on or off.
func (ev *Events) rebindAll(which func(*stream.Market) bool) {
	for _, m := range ev.set.feeds.Markets.Sorted() {
		if which(m) {
			m.Touch().NeedsIDs = true
		}
	}
}

func anyMarket(*stream.Market) bool { return true }

func listingOf(w *stream.Working) *shape.Listing {
	q := &w.Quote
	l := &shape.Listing{
		ID: q.Market, Type: book.TypeOf(&q.Description), Period: q.Period, Line: q.Line, Stat: q.Stat, Participant: q.Participant,
		Name: nameOfBet(q), Home: q.Event.Home, Away: q.Event.Away, Winners: q.Winners, LacksDraw: w.LacksDraw(),
		Selections: make([]shape.Entrant, len(q.Selections)),
	}
	for i := range q.Selections {
		l.Selections[i] = shape.Entrant{ID: q.Selections[i].ID, Name: q.Selections[i].Name}
	}
	return l
}

// nameOfBet returns a market's name without its bookmaker's in front.
func nameOfBet(q *market.Quote) string {
	if q.BookmakerName == "" {
		return q.Name
	}
	return strings.TrimPrefix(q.Name, q.BookmakerName+": ")
}
