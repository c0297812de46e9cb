package normalizer

import (
	"slices"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// maxRunners bounds the selections of a canonical outright.
const maxRunners = 2048

// Shape says which canonical market a listing of a settled source belongs to.
func (m *Matcher) Shape(key string, l *shape.Listing) shape.Shape {
	s := m.sources[key]
	e := m.events[s.Event]
	view := shape.Event{ID: s.Event, Fixture: e.Fixture, Source: m.profile(s), Swapped: s.Swapped}
	agrees := m.takeSides(&view, l)
	found := shape.Of(&view, l)
	switch {
	case found.Market == "" || found.Doubt != "":
	case !agrees:
		return found.Alone(s.Event, l, "it names other sides than its event has")
	case found.Type == catalog.Outright && !m.addRunners(s.Event, &found):
		return found.Alone(s.Event, l, "its event has too many runners")
	}
	return found
}

// takeSides gives a view the sides as one market has them, since a provider respells or turns them
// a market at a time. It reports whether they are its event's.
func (m *Matcher) takeSides(view *shape.Event, l *shape.Listing) (agrees bool) {
	event := view.Source
	if l.Home == "" || l.Home == event.Home && l.Away == event.Away {
		return true
	}
	own := *event.Fixture
	own.Home = l.Home
	own.Away = l.Away
	view.Source = fixture.Read(&own, m.aliases.resolve)
	same, turned := fixture.SameSides(view.Source, event)
	view.Swapped = view.Swapped != turned
	return same
}

// addRunners adds an outright's runners to those of its canonical market, and gives it all of those.
// It reports whether there was room.
func (m *Matcher) addRunners(eventID string, outright *shape.Shape) bool {
	e := m.events[eventID]
	id := outright.Market[len(eventID):]
	all := e.Runners[id]
	missing := slices.Clone(outright.Selections)
	if len(all) > 0 {
		wanted := make(map[string]bool, len(missing))
		for _, runner := range missing {
			wanted[runner.ID] = true
		}
		for _, runner := range all {
			delete(wanted, runner.ID)
		}
		missing = slices.DeleteFunc(missing, func(runner shape.Entrant) bool { return !wanted[runner.ID] })
	}
	if len(all)+len(missing) > maxRunners {
		return false
	}
	if len(missing) > 0 {
		if e.Runners == nil {
			e.Runners = map[string][]shape.Entrant{}
		}
		e.Runners[id] = append(all, missing...)
		m.unsaved[eventRow+eventID] = true
	}
	outright.Selections = e.Runners[id]
	return true
}
