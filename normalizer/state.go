package normalizer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A row's key starts with one of these, which sort spellings and events before the sources.
const (
	spellingRow = "a"
	decisionRow = "d"
	eventRow    = "e"
	marketRow   = "m"
	sourceRow   = "s"
)

// Save writes the matcher's rows: all of them, or those that have changed since it
// last wrote those. A nil value deletes a row.
func (m *Matcher) Save(put func(key string, value []byte) error, all bool) error {
	m.forgetProfiles()
	var keys []string
	if all {
		keys = slices.Concat(prefixed(decisionRow, m.decisions), prefixed(eventRow, m.events),
			prefixed(marketRow, m.markets.bySource), prefixed(sourceRow, m.sources))
		for key := range m.aliases.learned {
			keys = append(keys, key.row())
		}
	} else if len(m.unsaved) > 0 {
		keys = slices.Collect(maps.Keys(m.unsaved))
		m.unsaved = map[string]bool{}
	}
	for _, key := range keys {
		value, err := m.row(key[:1], key[1:])
		if err == nil {
			err = put(key, value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func prefixed[T any](prefix string, rows map[string]T) (keys []string) {
	for key := range rows {
		keys = append(keys, prefix+key)
	}
	return keys
}

func (m *Matcher) row(kind, name string) ([]byte, error) {
	switch {
	case kind == decisionRow && m.decisions[name] != nil:
		return json.Marshal(m.decisions[name])
	case kind == eventRow && m.events[name] != nil:
		return json.Marshal(m.events[name])
	case kind == marketRow && m.markets.bySource[name] != nil:
		return json.Marshal(m.markets.bySource[name])
	case kind == sourceRow && m.sources[name] != nil:
		return json.Marshal(m.sources[name])
	case kind == spellingRow:
		sport, folded, _ := strings.Cut(name, "/")
		if spelling, learned := m.aliases.learned[aliasKey{sport, folded}]; learned {
			return json.Marshal(spelling)
		}
	}
	return nil, nil
}

// Restore takes back one row. Rows must come in the order of their keys. Of those that were
// written under another name for the shard, it takes only what operators have decided.
func (m *Matcher) Restore(key string, value []byte) error {
	switch name := key[min(1, len(key)):]; key[:min(1, len(key))] {
	case spellingRow:
		var spelling Spelling
		err := json.Unmarshal(value, &spelling)
		m.aliases.learned[spelling.key()] = spelling
		return err
	case decisionRow:
		m.decisions[name] = map[string]Ruling{}
		return json.Unmarshal(value, new(m.decisions[name]))
	case eventRow:
		if !m.owns(name) {
			return nil
		}
		m.events[name] = &event{}
		return json.Unmarshal(value, m.events[name])
	case marketRow:
		ruling := &MarketRuling{}
		err := json.Unmarshal(value, ruling)
		m.markets.add(ruling)
		return err
	case sourceRow:
		return m.restoreSource(name, value)
	}
	return fmt.Errorf("unknown row %q", key)
}

func (m *Matcher) restoreSource(key string, value []byte) error {
	s := &source{key: key}
	if err := json.Unmarshal(value, s); err != nil || !m.owns(s.Event) {
		return err
	}
	e := m.events[s.Event]
	if e == nil || e.Fixture == nil || s.Fixture == nil {
		return fmt.Errorf("the event %q is missing", s.Event)
	}
	if s.Fixture.Equal(e.Fixture) {
		s.Fixture = e.Fixture
	}
	m.sources[key] = s
	e.add(s)
	m.index.add(s, m.profile(s))
	m.forgetProfiles()
	if s.Judged != RulesVersion {
		m.unsettled[s] = struct{}{}
	}
	return nil
}

func (m *Matcher) owns(eventID string) bool {
	return strings.HasPrefix(eventID, CanonicalPrefix+m.shard+":")
}
