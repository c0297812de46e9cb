package view

import (
	"slices"
	"strings"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Event is all that is listed under an event ID.
type Event struct {
	ID      string
	Tallies []replica.Tally
}

// Events returns the first events, by ID, that come after the given one and that
// keep accepts, as they look in a scope.
func (v *View) Events(scope *protocol.Scope, after string, limit int, keep func([]replica.Tally) bool) []Event {
	var found []Event
	for _, s := range v.Shards() {
		full := len(found) + limit
		walk := eventWalk{after: after, size: min(limit, v.cfg.BatchSize)}
		for ; len(found) < full && s.copyEvents(&walk); walk.size = v.cfg.BatchSize {
			for _, e := range walk.events {
				tallies := s.visible(e.Tallies, scope)
				if len(found) < full && len(tallies) > 0 && keep(tallies) {
					found = append(found, Event{e.ID, slices.Clone(tallies)})
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Event) int { return strings.Compare(a.ID, b.ID) })
	found = slices.CompactFunc(found, func(a, b Event) bool { return a.ID == b.ID })
	return found[:min(len(found), limit)]
}

// visible deletes the tallies that are outside a scope, or of a feed that the shard hides.
func (s *Shard) visible(tallies []replica.Tally, scope *protocol.Scope) []replica.Tally {
	return slices.DeleteFunc(tallies, func(t replica.Tally) bool { return !scope.Has(t.Feed, t.Sport) || s.Hides(t.Feed) })
}

// eventWalk holds the events, with about size tallies, that were copied in one turn at the replica's lock.
type eventWalk struct {
	after   string
	size    int
	events  []Event
	tallies []replica.Tally
}

func (s *Shard) copyEvents(w *eventWalk) (copied bool) {
	s.replica.RLock()
	defer s.replica.RUnlock()
	w.events = w.events[:0]
	w.tallies = w.tallies[:0]
	for id, tallies := range s.replica.Events(w.after) {
		w.after = id
		w.tallies = append(w.tallies, tallies...)
		w.events = append(w.events, Event{id, w.tallies[len(w.tallies)-len(tallies):]})
		if len(w.tallies) >= w.size {
			break
		}
	}
	return len(w.events) > 0
}

// Contents is an event with the IDs of its markets.
type Contents struct {
	Event
	// Sources has an entry for each canonical market, with the markets that name it.
	Sources map[string][]string
	// Others holds the rest.
	Others []string
	shard  *Shard
	scope  *protocol.Scope
}

// Contents returns an event's contents in a scope, or nil.
func (v *View) Contents(scope *protocol.Scope, id string) *Contents {
	c, markets := v.findEvent(scope, id)
	if c == nil {
		return nil
	}
	named := map[string][]string{}
	for _, m := range markets {
		switch d := m.Description(); {
		case !scope.Has(d.Feed, d.Event.Sport) || c.shard.Hides(d.Feed):
		case market.IsCanonical(m.ID()):
			c.Sources[m.ID()] = nil
		default:
			named[d.Canonical] = append(named[d.Canonical], m.ID())
		}
	}
	for canonical, ids := range named {
		if _, served := c.Sources[canonical]; served {
			c.Sources[canonical] = ids
		} else {
			c.Others = append(c.Others, ids...)
		}
	}
	return c
}

func (v *View) findEvent(scope *protocol.Scope, id string) (*Contents, []replica.Market) {
	for _, s := range v.Shards() {
		s.replica.RLock()
		tallies, markets := s.replica.Event(id)
		s.replica.RUnlock()
		tallies = s.visible(tallies, scope)
		if len(tallies) > 0 {
			return &Contents{Event: Event{id, tallies}, Sources: map[string][]string{}, shard: s, scope: scope}, markets
		}
	}
	return nil, nil
}

// Rivals returns one of an event's canonical markets and its sources, all as of one
// position, or nil if it has gone since the contents were read.
func (c *Contents) Rivals(id string) (canonical *market.Quote, sources []*market.Quote) {
	c.shard.read(func(_ *replica.Replica, status *Status) {
		m := c.shard.served(id)
		if m.IsZero() || !m.Within(c.scope) {
			return
		}
		canonical = m.Quote(new(record.Buffer), status.Expires)
		for _, sourceID := range c.Sources[id] {
			source := c.shard.served(sourceID)
			if !source.IsZero() && source.Canonical() == id && source.Within(c.scope) {
				sources = append(sources, source.Quote(new(record.Buffer), status.Expires))
			}
		}
	})
	return canonical, sources
}
