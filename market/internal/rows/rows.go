// Package rows names the rows in which the engine's stages save their state.
package rows

import "encoding/json"

// A key's first byte says what the row holds, and sorts it behind the rows that it refers to.
const (
	Hold        = "H"
	Engine      = "a"
	Feed        = "b"
	Stream      = "c"
	Description = "d"
	Prices      = "e"
	Decoder     = "f"
	Matcher     = "g"
	Canonical   = "h"
	FeedControl = "k"
	Latch       = "l"
	Game        = "m"
)

// Put takes one row, or with a nil value deletes it. Both slices are valid only during the call.
type Put func(key, value []byte) error

// Writer keeps the first error of a Put, and writes nothing after it.
type Writer struct {
	Put Put
	Err error

	key []byte
}

// Row writes a row of a kind, or with a nil value deletes it.
func (w *Writer) Row(kind, name string, value []byte) {
	if w.Err == nil {
		w.key = append(append(w.key[:0], kind...), name...)
		w.Err = w.Put(w.key, value)
	}
}

// RowAt is Row for a name in bytes.
func (w *Writer) RowAt(kind string, name, value []byte) {
	if w.Err == nil {
		w.key = append(append(w.key[:0], kind...), name...)
		w.Err = w.Put(w.key, value)
	}
}

// JSON writes a value as a row, or deletes the row if the value is nil.
func JSON[T any](w *Writer, kind, name string, value *T) {
	var row []byte
	if value != nil && w.Err == nil {
		row, w.Err = json.Marshal(value)
	}
	w.Row(kind, name, row)
}

// Saver is a part of the state that has rows of its own. It writes all of them, or those that have changed.
type Saver func(put func(key string, value []byte) error, all bool) error

// Under writes a Saver's rows behind a prefix.
func (w *Writer) Under(prefix string, save Saver, all bool) {
	err := save(func(key string, value []byte) error {
		w.Row(prefix, key, value)
		return w.Err
	}, all)
	if w.Err == nil {
		w.Err = err
	}
}

// Delete deletes rows by their whole keys.
func (w *Writer) Delete(keys []string) {
	for _, key := range keys {
		w.Row(key, "", nil)
	}
}

// Keys returns the whole keys of all that a Saver has or had, for deleting them.
func Keys(prefix string, save Saver) (keys []string) {
	list := func(key string, _ []byte) error {
		keys = append(keys, prefix+key)
		return nil
	}
	// A row that cannot be written now was not written before.
	_ = save(list, false)
	_ = save(list, true)
	return keys
}
