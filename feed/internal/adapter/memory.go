package adapter

import (
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
)

// Memory is what a decoder remembers between payloads. Embedding it gives the
// decoder Save and Restore, and a Forget, Disconnect and ResumePoint that do nothing.
type Memory struct {
	tables map[string]table
}

type table interface {
	save(put func(key string, value []byte) error, all bool) error
	restore(key string, value []byte) error
}

// Disconnect implements feed.Decoder.
func (*Memory) Disconnect(string) {}

// Forget implements feed.Decoder.
func (*Memory) Forget(string) {}

// ResumePoint implements feed.Decoder.
func (*Memory) ResumePoint(string) []byte { return nil }

// Save implements feed.Decoder.
func (m *Memory) Save(put func(key string, value []byte) error, all bool) error {
	for name, t := range m.tables {
		if err := t.save(func(key string, value []byte) error { return put(name+"/"+key, value) }, all); err != nil {
			return err
		}
	}
	return nil
}

// Restore implements feed.Decoder.
func (m *Memory) Restore(key string, value []byte) error {
	name, key, _ := strings.Cut(key, "/")
	if m.tables[name] == nil {
		return fmt.Errorf("the decoder has no table %q", name)
	}
	return m.tables[name].restore(key, value)
}

// Table is a map whose rows are saved as JSON, each when it has changed.
type Table[T any] struct {
	rows    map[string]*row[T]
	changed []*row[T]
	// latest is the row that was edited last, or nil.
	latest *row[T]
	// Restored, if set, is told of each row that Restore brings, so that an index
	// can be rebuilt.
	Restored func(key string, value *T)
}

type row[T any] struct {
	key              string
	value            T
	changed, deleted bool
}

// NewTable adds a table to m. Its name is stored, and has no slash.
func NewTable[T any](m *Memory, name string) *Table[T] {
	t := &Table[T]{rows: map[string]*row[T]{}}
	if m.tables == nil {
		m.tables = map[string]table{}
	}
	m.tables[name] = t
	return t
}

// Len returns the number of rows.
func (t *Table[T]) Len() int { return len(t.rows) }

// Get returns a row to read, or nil.
func (t *Table[T]) Get(key string) *T { return t.rows[key].get() }

// GetBytes is Get with no allocation for the key.
func (t *Table[T]) GetBytes(key []byte) *T { return t.rows[string(key)].get() }

func (r *row[T]) get() *T {
	if r == nil {
		return nil
	}
	return &r.value
}

// Edit returns a row to change, which it creates if there is none. The pointer is
// the same for as long as the row lives, but each payload must call Edit anew.
func (t *Table[T]) Edit(key string) *T {
	r := t.latest
	if r == nil || r.deleted || r.key != key {
		r = t.rows[key]
	}
	if r == nil {
		r = &row[T]{key: key}
		t.rows[key] = r
	}
	t.latest = r
	t.mark(r)
	return &r.value
}

// Delete removes a row, if there is one.
func (t *Table[T]) Delete(key string) {
	if r := t.rows[key]; r != nil {
		delete(t.rows, key)
		*r = row[T]{key: key, changed: r.changed, deleted: true}
		t.mark(r)
	}
}

// Keys yields the keys in order. Rows may be changed or deleted meanwhile.
func (t *Table[T]) Keys() iter.Seq[string] { return slices.Values(slices.Sorted(maps.Keys(t.rows))) }

func (t *Table[T]) mark(r *row[T]) {
	if !r.changed {
		r.changed = true
		t.changed = append(t.changed, r)
	}
}

func (t *Table[T]) save(put func(key string, value []byte) error, all bool) (err error) {
	rows := t.changed
	if all {
		rows = slices.Collect(maps.Values(t.rows))
	} else {
		t.changed = nil
	}
	for _, r := range rows {
		var value []byte
		r.changed = r.changed && all
		if !r.deleted && err == nil {
			value, err = json.Marshal(&r.value)
		}
		if err == nil {
			err = put(r.key, value)
		}
	}
	return err
}

func (t *Table[T]) restore(key string, value []byte) error {
	r := &row[T]{key: key}
	t.rows[key] = r
	t.latest = nil
	err := json.Unmarshal(value, &r.value)
	if err == nil && t.Restored != nil {
		t.Restored(key, &r.value)
	}
	return err
}
