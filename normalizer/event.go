package normalizer

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/internal/slug"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// event is ours. The exported fields are saved.
type event struct {
	Fixture *fixture.Fixture `json:"fixture"`
	// Born is the position at which it was founded. Of two that become one, the older stays.
	Born uint64 `json:"born,omitempty"`
	// Runners has those of each outright, by its ID. They keep their places, since results refer to those.
	Runners map[string][]shape.Entrant `json:"runners,omitempty"`
	// sources are in order of key.
	sources []*source
}

func compareKeys(a, b *source) int { return strings.Compare(a.key, b.key) }

func (e *event) add(s *source) {
	i, _ := slices.BinarySearchFunc(e.sources, s, compareKeys)
	e.sources = slices.Insert(e.sources, i, s)
}

// mates returns the sources of a source's event, itself included.
func (m *Matcher) mates(s *source) []*source {
	if s.Event == "" {
		return nil
	}
	return m.events[s.Event].sources
}

// join moves a source to an event.
func (m *Matcher) join(s *source, id string, swapped bool) {
	if s.Event == id && s.Swapped == swapped {
		return
	}
	if s.Event != id {
		left := m.events[s.Event]
		m.leave(s)
		m.regroup(left)
		m.regroup(m.events[id])
		m.events[id].add(s)
	}
	s.Event = id
	s.Swapped = swapped
	m.unsaved[sourceRow+s.key] = true
	m.changes.Relinked = append(m.changes.Relinked, s.key)
}

// found moves a source to a new event of its own.
func (m *Matcher) found(s *source, position uint64) {
	profile := m.profile(s)
	base := newEventID(m.shard, s.key, profile)
	id := base
	if m.events[id] != nil {
		id = base + "~" + slug.Digest(s.key)
	}
	for n := 2; m.events[id] != nil; n++ {
		id = base + "~" + slug.Digest(s.key+strconv.Itoa(n))
	}
	m.events[id] = &event{Fixture: profile.Plain(), Born: position}
	m.unsaved[eventRow+id] = true
	m.join(s, id, false)
}

func (m *Matcher) leave(s *source) {
	e := m.events[s.Event]
	if e == nil {
		return
	}
	e.sources = slices.DeleteFunc(e.sources, func(other *source) bool { return other == s })
	if len(e.sources) == 0 {
		delete(m.events, s.Event)
		m.unsaved[eventRow+s.Event] = true
	}
	s.Event = ""
}

func (m *Matcher) regroup(e *event) {
	if e == nil {
		return
	}
	for _, s := range e.sources {
		m.changes.Regrouped = append(m.changes.Regrouped, s.key)
	}
}

// newEventID names an event after what is first known of it, so that people can read
// it. Nothing else may be read into it: it stays when any of that changes.
func newEventID(shard, key string, p *fixture.Profile) string {
	parts := []string{slug.Of(p.Sport)}
	switch {
	case p.HasSides():
		home, away := p.SideKeys()
		parts = append(parts, slug.Of(home), slug.Of(away))
	case p.Name != "":
		parts = append(parts, slug.Of(p.Name))
	default:
		parts = append(parts, slug.Of(key))
	}
	if p.Start != 0 {
		parts = append(parts, time.UnixMilli(p.Start).UTC().Format("20060102T1504"))
	} else if p.Date != "" {
		parts = append(parts, strings.ReplaceAll(slug.Of(p.Date), "-", ""))
	}
	return CanonicalPrefix + shard + ":" + strings.TrimPrefix(strings.Join(parts, "."), ".")
}
