package normalizer

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A row's key starts with one of these, which sort events before their sources.
const (
	decisionRow = "d"
	eventRow    = "e"
	sourceRow   = "s"
)

// Save writes the catalog's rows: all of them, or those that have changed since it
// last wrote those. A nil value deletes a row.
func (c *Catalog) Save(put func(key string, value []byte) error, all bool) error {
	c.forgetParsed()
	var keys []string
	if all {
		keys = slices.Concat(prefixed(decisionRow, c.decisions), prefixed(eventRow, c.events), prefixed(sourceRow, c.sources))
	} else if len(c.unsaved) > 0 {
		keys, c.unsaved = slices.Collect(maps.Keys(c.unsaved)), map[string]bool{}
	}
	for _, key := range keys {
		value, err := c.row(key[:1], key[1:])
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

func (c *Catalog) row(kind, name string) ([]byte, error) {
	switch {
	case kind == decisionRow && c.decisions[name] != nil:
		return json.Marshal(c.decisions[name])
	case kind == eventRow && c.events[name] != nil:
		return json.Marshal(c.events[name])
	case kind == sourceRow && c.sources[name] != nil:
		return json.Marshal(c.sources[name])
	}
	return nil, nil
}

// Restore takes back one row. Rows must come in the order of their keys. Of those that were
// written under another name for the shard, it takes only the decisions.
func (c *Catalog) Restore(key string, value []byte) error {
	switch name := key[min(1, len(key)):]; key[:min(1, len(key))] {
	case decisionRow:
		c.decisions[name] = map[string]Ruling{}
		return json.Unmarshal(value, new(c.decisions[name]))
	case eventRow:
		if !c.owns(name) {
			return nil
		}
		c.events[name] = &event{}
		return json.Unmarshal(value, c.events[name])
	case sourceRow:
		s := &source{key: name, catalog: c}
		if err := json.Unmarshal(value, s); err != nil {
			return err
		}
		if !c.owns(s.Event) {
			return nil
		}
		if c.events[s.Event] == nil {
			return fmt.Errorf("the event %q is missing", s.Event)
		}
		c.sources[name] = s
		c.events[s.Event].add(s)
		c.index.add(s)
		c.forgetParsed()
		return nil
	}
	return fmt.Errorf("unknown row %q", key)
}

func (c *Catalog) owns(eventID string) bool {
	return strings.HasPrefix(eventID, CanonicalPrefix+c.shard+":")
}
