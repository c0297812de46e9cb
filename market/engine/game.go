package engine

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/market/internal/book"
)

// otherGameMS is how far a provider's event must have moved to be another game under a used ID.
const otherGameMS = 12 * 60 * 60 * 1000

// A game is remembered after its last market for keepFactor times its feed's drop_after, up to
// orphanMS. It is forgotten within forgetEveryMS of that.
const (
	keepFactor    = 24
	forgetEveryMS = 60 * 60 * 1000
)

// game is what one provider's event has made known of its game. It outlasts the event's markets,
// and keeps the event in the catalog, so that a provider who lists the game late opens nothing.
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

// gameOf returns the game of a market's event, which it creates on first use.
func (e *Engine) gameOf(m *entry) *game {
	k, key := e.canon, m.event.key
	if k.games[key] == nil {
		k.games[key] = &game{Event: k.catalog.Link(key).Event}
	}
	k.games[key].Start = m.Quote.Event.Start
	e.unsaved.games = append(e.unsaved.games, key)
	return k.games[key]
}

// timeOf returns the time on a feed's clock, in Unix milliseconds.
func (e *Engine) timeOf(f *source) int64 {
	if f.Settings.Recorded && f.Now != 0 {
		return f.Now
	}
	return e.in.Time
}

// confirm notes whether a step has confirmed a market's prices. What a stream shows when it
// recovers has changed at some unknown time, and so confirms nothing.
func (e *Engine) confirm(m *entry, change *book.Change) {
	s := m.stream
	now := e.timeOf(s.feed)
	changedAt := min(s.step.eventTime, now)
	if s.Shared.Generation == 0 || s.Shared.Reasons.Has(faults) || m.mended || s.Shared.Lost != 0 && m.Synced < s.Shared.LostAt {
		changedAt = 0
	}
	before := m.ConfirmedAt
	if !m.Confirm(change, changedAt, now) || m.feeder == nil {
		return
	}
	c := m.feeder.canonical
	if after := c.follower.Withdrawal.ConfirmAfter; after != 0 && before <= after && m.ConfirmedAt > after {
		e.canon.touch(c).review = true
	}
}

// judgePlay works out which games are in play, and marks the sources whose prices are from before
// that. Relinked are the providers' events that this step has matched anew.
func (e *Engine) judgePlay(relinked []string) {
	k := e.canon
	events := e.followJoins(relinked)
	for _, m := range e.markets {
		if change := e.change(m); m.event != nil && (change.Whole || change.Restated) && e.hearPlay(m) {
			events = append(events, m.Quote.Event.ID)
		}
	}
	slices.Sort(events)
	for _, id := range slices.Compact(events) {
		e.reviewEvent(id)
	}
	for _, m := range e.markets {
		if change := e.change(m); change.Whole || change.Restated || m.Quote.BehindPlay || len(events) > 0 {
			m.SetBehindPlay(change, m.feeder != nil && !m.Closed() && k.behindPlay(m))
		}
	}
}

// followJoins returns the canonical events that a game has left or joined.
func (e *Engine) followJoins(relinked []string) (events []string) {
	for _, key := range relinked {
		g := e.canon.games[key]
		if now := e.canon.catalog.Link(key).Event; g != nil && now != g.Event {
			events = append(events, g.Event, now)
			g.Event = now
			e.unsaved.games = append(e.unsaved.games, key)
		}
	}
	return events
}

// hearPlay reports whether a market has begun or ended its event's claim that the game is in play.
func (e *Engine) hearPlay(m *entry) (changed bool) {
	g := e.canon.games[m.event.key]
	if g == nil || g.Witness == "" {
		if m.SaysInPlay() {
			g = e.gameOf(m)
			g.Witness = m.Quote.Market
			g.Since = max(e.timeOf(m.stream.feed), 1)
		}
		return m.SaysInPlay()
	}
	witness := e.findMarket(g.Witness)
	if witness != nil && witness.event == m.event && !witness.Closed() && (witness != m || m.SaysInPlay()) {
		return false
	}
	if witness != m && m.Quote.Revision != 0 && !m.SaysInPlay() {
		return false
	}
	if other := m.event.marketInPlay(); other != nil {
		e.gameOf(m).Witness = other.Quote.Market
		return false
	}
	if m.SaysPreMatch() {
		e.gameOf(m).Witness = ""
		g.Since = 0
	}
	return m.SaysPreMatch()
}

// marketInPlay returns the first by ID that is not closed and says that the game has begun, or nil.
func (event *sourceEvent) marketInPlay() (first *entry) {
	for _, m := range event.markets {
		if m.SaysInPlay() && !m.Closed() && (first == nil || m.Quote.Market < first.Quote.Market) {
			first = m
		}
	}
	return first
}

// reviewEvent has every market of a canonical event looked at again.
func (e *Engine) reviewEvent(id string) {
	k := e.canon
	for _, key := range k.catalog.Members(id) {
		if k.events[key] == nil {
			continue
		}
		for _, m := range byID(slices.Clone(k.events[key].markets)) {
			e.revisit(m)
			if m.feeder != nil {
				c := m.feeder.canonical
				c.follower.PlayWaived = false // The operator decided on what was known before.
				k.touch(c).review = true
				e.unsaved.addCanonical(c)
			}
		}
	}
}

// behindPlay reports whether any provider has said that a market's game is in play, and its own
// prices take no account of that.
func (k *canon) behindPlay(m *entry) bool {
	if len(k.games) == 0 || m.SaysInPlay() {
		return false
	}
	began := int64(Never)
	for _, key := range k.catalog.Members(m.Quote.Event.ID) {
		if g := k.games[key]; g != nil && g.Witness != "" {
			began = min(began, g.Since)
		}
	}
	return began != Never && !m.PricesPlay(began)
}

// retire is for a provider's event that has lost its last market.
func (e *Engine) retire(key string, dropAfterMS int64) {
	k := e.canon
	g := k.games[key]
	if g == nil {
		k.catalog.Forget(key)
		return
	}
	g.KeepMS = min(cmp.Or(keepFactor*dropAfterMS, orphanMS), orphanMS)
	g.KeepUntil = e.in.Time + g.KeepMS
	e.unsaved.games = append(e.unsaved.games, key)
	e.planForgetting(g.KeepMS)
}

// forgetIfReused is for a provider's event that is listed again after it lost its last market.
func (e *Engine) forgetIfReused(key string, start int64) {
	g := e.canon.games[key]
	if g != nil && g.KeepUntil != 0 && g.Start != 0 && start != 0 && max(start-g.Start, g.Start-start) > otherGameMS {
		e.forgetEvent(key)
	}
}

func (e *Engine) forgetEvent(key string) {
	e.canon.catalog.Forget(key)
	if e.canon.games[key] != nil {
		delete(e.canon.games, key)
		e.unsaved.games = append(e.unsaved.games, key)
	}
}

// stillBears reports whether what a provider's event made known may still keep a market shut.
func (k *canon) stillBears(key string, now int64) bool {
	g := k.games[key]
	listed := func(member string) bool { return k.events[member] != nil }
	return g != nil && (now < g.KeepUntil || slices.ContainsFunc(k.catalog.Members(g.Event), listed))
}
