package canonical

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/normalizer"
	"github.com/oddspine/oddspine/normalizer/shape"
)

const (
	// otherGameMS is how far a provider's event must have moved to be another game under a used ID.
	otherGameMS = 12 * 60 * 60 * 1000
	// orphanMS is how long an inherited event waits for its provider to list it again.
	orphanMS = 24 * 60 * 60 * 1000
	// A game is remembered after its last market for keepFactor times its feed's drop_after, up to
	// orphanMS. It is forgotten within forgetEveryMS of that.
	keepFactor    = 24
	forgetEveryMS = 60 * 60 * 1000
)

// game is what one provider's event has made known of its game. It outlasts the event's markets,
// and keeps the event in the matcher, so that a provider who lists the game late opens nothing.
type game struct {
	// Event is the canonical event that it was last joined to.
	Event string `json:"event"`
	Start int64  `json:"start,omitempty"`
	// Witness is the market that says that play has begun, or empty. Only that market can take it
	// back, since a provider may leave the flag off its others. Since is when it first said so.
	Witness string `json:"witness,omitempty"`
	Since   int64  `json:"since,omitempty"`
	// These are set when the event loses its last market.
	KeepMS    int64 `json:"keep_ms,omitempty"`
	KeepUntil int64 `json:"keep_until,omitempty"`
}

// games holds those that have begun or have a result.
type games struct {
	set *Set
	// byEvent is keyed by the provider's event.
	byEvent map[string]*game
	unsaved []string
}

// of returns the game of a market's event, or nil.
func (gs *games) of(m *stream.Market) *game { return gs.byEvent[gs.set.Events.placeOf(m).event.key] }

// edit is like of, but creates the game if need be, and has it saved.
func (gs *games) edit(m *stream.Market) *game {
	key := gs.set.Events.placeOf(m).event.key
	if gs.byEvent[key] == nil {
		gs.byEvent[key] = &game{Event: gs.set.Events.matcher.Link(key).Event}
	}
	gs.byEvent[key].Start = m.Quote().Event.Start
	gs.unsaved = append(gs.unsaved, key)
	return gs.byEvent[key]
}

// JudgePlay works out which games are in play, and marks the sources whose prices are from before that.
func (set *Set) JudgePlay() {
	if set.State == nil {
		return
	}
	gs, table := &set.games, &set.feeds.Markets
	events := gs.followJoins()
	for _, m := range table.Touched {
		w := m.Load()
		if (w.Change.Whole || w.Change.Restated || w.Change.Material) && set.Events.placeOf(m).event != nil && gs.hear(m) {
			events = append(events, w.Quote.Event.ID)
		}
	}
	slices.Sort(events)
	for _, id := range slices.Compact(events) {
		gs.reviewEvent(id)
	}
	for _, m := range table.Touched {
		if w := m.Load(); w.Change.Whole || w.Change.Restated || w.Quote.BehindPlay || len(events) > 0 {
			w.SetBehindPlay(&w.Change, set.Events.CanonicalOf(m) != nil && !w.Closed() && gs.isBehind(w))
		}
	}
}

// followJoins returns the canonical events that a game has left or joined in this step.
func (gs *games) followJoins() (events []string) {
	ev := &gs.set.Events
	for _, key := range ev.relinked {
		if g, now := gs.byEvent[key], ev.matcher.Link(key).Event; g != nil && now != g.Event {
			events = append(events, g.Event, now)
			g.Event = now
			gs.unsaved = append(gs.unsaved, key)
		}
	}
	return events
}

// hear reports whether a market has begun or ended its event's claim that the game is in play.
func (gs *games) hear(m *stream.Market) (changed bool) {
	g, w := gs.of(m), m.Load()
	now := max(m.Stream.Feed().Time(), 1)
	if g == nil || g.Witness == "" {
		if g != nil && w.Closed() && !w.Change.Restated {
			return false // It has only got other IDs, as when its game was put off.
		}
		if w.SaysBegun() {
			g = gs.edit(m)
			g.Witness = m.ID()
			g.Since = now
		}
		return w.SaysBegun()
	}
	event := gs.set.Events.placeOf(m).event
	witness := gs.set.feeds.Markets.Get(g.Witness)
	if witness != nil && gs.set.Events.placeOf(witness).event == event && !witness.Closed() && (witness != m || w.SaysBegun()) {
		return false
	}
	mayRetract := witness == m || w.Quote.Event.Start > max(now, g.Start) // A game that is put off begins anew.
	if !mayRetract && (w.Closed() || !w.SaysBegun()) {
		return false
	}
	if other := event.marketInPlay(); other != nil {
		gs.edit(m).Witness = other.ID()
		return false
	}
	if !mayRetract || !w.SaysPreMatch() || w.SaysBegun() {
		return false
	}
	gs.edit(m).Witness = ""
	g.Since = 0
	return true
}

// marketInPlay returns the first by ID that is not closed and says that the game has begun, or nil.
func (event *providerEvent) marketInPlay() (first *stream.Market) {
	for _, m := range event.markets {
		if m.Head().InPlay && !m.Closed() && (first == nil || m.ID() < first.ID()) && m.Peek().SaysBegun() {
			first = m
		}
	}
	return first
}

// reviewEvent has every market of a canonical event looked at again.
func (gs *games) reviewEvent(id string) {
	for _, m := range stream.ByID(gs.set.Events.MarketsIn(id)) {
		m.Revisit()
		if c := gs.set.Events.CanonicalOf(m); c != nil {
			c.follower.PlayWaived = false // The operator decided on what was known before.
			c.Review()
			c.markUnsaved()
		}
	}
}

// isBehind reports whether any provider has said that a market's game is in play, and its own
// prices take no account of that.
func (gs *games) isBehind(w *stream.Working) bool {
	if len(gs.byEvent) == 0 || w.SaysBegun() {
		return false
	}
	began := int64(failover.Never)
	ev := &gs.set.Events
	keys := ev.matcher.Members(w.Quote.Event.ID)
	for _, guest := range ev.guestsIn(w.Quote.Event.ID) {
		keys = append(keys, ev.placeOf(guest).event.key)
	}
	for _, key := range keys {
		if g := gs.byEvent[key]; g != nil && g.Witness != "" {
			began = min(began, g.Since)
		}
	}
	return began != failover.Never && !w.PricesPlay(began) && !isLongRunning(&w.Quote.Description, began)
}

// isLongRunning reports whether a market is a future whose own start is not when play began. An
// exchange has a title in play all season, while other venues go on pricing it with no such flag.
func isLongRunning(d *market.Description, began int64) bool {
	if !shape.HasRunners(book.TypeOf(d)) || catalog.FindSport(d.Event.Sport).Race {
		return false
	}
	return max(began-d.Event.Start, d.Event.Start-began) > otherGameMS
}

// retire is for a provider's event that has lost its last market.
func (gs *games) retire(key string, dropAfterMS int64) {
	g := gs.byEvent[key]
	if g == nil {
		gs.set.Events.matcher.Forget(key)
		return
	}
	g.KeepMS = min(cmp.Or(keepFactor*dropAfterMS, orphanMS), orphanMS)
	g.KeepUntil = gs.set.step.Time + g.KeepMS
	gs.unsaved = append(gs.unsaved, key)
	gs.planForgetting(g.KeepMS)
}

// forgetIfReused is for a provider's event that is listed again after it lost its last market.
func (gs *games) forgetIfReused(key string, start int64) {
	if g := gs.byEvent[key]; g != nil && g.KeepUntil != 0 && g.Start != 0 && start != 0 && max(start-g.Start, g.Start-start) > otherGameMS {
		gs.forget(key)
	}
}

func (gs *games) forget(key string) {
	gs.set.Events.matcher.Forget(key)
	delete(gs.byEvent, key)
	gs.unsaved = append(gs.unsaved, key)
}

func (gs *games) planForgetting(withinMS int64) {
	state := gs.set.State
	if at := gs.set.step.Time + min(withinMS, forgetEveryMS); state.ForgetAt == 0 || at < state.ForgetAt {
		state.ForgetAt = at
		gs.set.StateUnsaved = true
	}
}

// forgetIfDue drops the events, games and latches that no provider lists and that can shut nothing more.
func (gs *games) forgetIfDue() {
	set, ev, state := gs.set, &gs.set.Events, gs.set.State
	due := func(at int64) bool { return at != 0 && set.step.Time >= at }
	if !due(state.OrphansAt) && !due(state.ForgetAt) {
		return
	}
	set.StateUnsaved = true
	state.ForgetAt = 0
	if due(state.OrphansAt) {
		state.OrphansAt = 0
		for _, key := range ev.matcher.Keys() {
			if ev.byKey[key] == nil && gs.byEvent[key] == nil {
				ev.matcher.Forget(key)
			}
		}
	}
	listed := func(key string) bool { return ev.byKey[key] != nil }
	for key, g := range gs.byEvent {
		inherited := g.KeepUntil == 0 && state.OrphansAt != 0
		switch {
		case listed(key):
		case inherited || set.step.Time < g.KeepUntil || slices.ContainsFunc(ev.matcher.Members(g.Event), listed):
			gs.planForgetting(cmp.Or(g.KeepMS, forgetEveryMS))
		default:
			gs.forget(key)
		}
	}
	for id := range set.control.latches {
		if set.Get(id) == nil && len(ev.matcher.Members(normalizer.EventOf(id))) == 0 {
			set.control.setLatch(id, &decisions{})
		}
	}
}
