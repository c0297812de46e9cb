package engine

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
)

// The canon's control rows outlast the canon. While matching is off they lie dormant, in the store
// and in the log, so that operators' decisions, our IDs and known results are there when it returns.

// isCanonRow reports whether a key is that of one of those rows.
func isCanonRow(key string) bool {
	return key[0] == catalogRow || key[0] == latchRow || key[0] == gameRow
}

// controlRows writes all of the canon's.
func (k *canon) controlRows(put Rows) error {
	err := putUnder(put, string(catalogRow), k.catalog.Save, true)
	for id, row := range k.latches {
		err = errors.Join(err, put([]byte(string(latchRow)+id), row))
	}
	for key, g := range k.games {
		err = errors.Join(err, putJSON(put, string(gameRow)+key, g))
	}
	return err
}

// restoreCanonRow gives a row to the canon, or keeps it for a later one.
func (e *Engine) restoreCanonRow(key string, value []byte) error {
	k, name := e.canon, key[1:]
	switch {
	case k == nil:
		e.dormant[key] = bytes.Clone(value)
	case key[0] == catalogRow:
		return k.catalog.Restore(name, value)
	case key[0] == latchRow:
		k.latches[name] = bytes.Clone(value)
	default:
		k.games[name] = &game{}
		return json.Unmarshal(value, k.games[name])
	}
	return nil
}

// shelveCanon makes the canon's control rows dormant.
func (e *Engine) shelveCanon() {
	// Each row has been written before, so none can fail now.
	_ = e.canon.controlRows(func(key, value []byte) error {
		e.dormant[string(key)] = bytes.Clone(value)
		return nil
	})
	e.unsaved.drop(string(catalogRow), e.canon.catalog.Save)
	e.unsaved.canonRows = true
}

// takeDormant returns the dormant rows, and deletes them from the store.
func (e *Engine) takeDormant() map[string][]byte {
	rows := e.dormant
	e.dormant = map[string][]byte{}
	e.unsaved.dropped = slices.AppendSeq(e.unsaved.dropped, maps.Keys(rows))
	return rows
}

// wakeCanon gives the dormant rows to a canon that is new.
func (e *Engine) wakeCanon() error {
	rows := e.takeDormant()
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		if err := e.restoreCanonRow(key, rows[key]); err != nil {
			return fmt.Errorf("the control state's row %q: %w", key, err)
		}
	}
	e.unsaved.canonRows = true
	e.canon.OrphansAt = e.in.Time + orphanMS
	return nil
}

// putCanonRows writes all of the canon's control rows, dormant or not.
func (e *Engine) putCanonRows(put Rows) (err error) {
	if e.canon != nil {
		return e.canon.controlRows(put)
	}
	for key, value := range e.dormant {
		err = errors.Join(err, put([]byte(key), value))
	}
	return err
}

// saveCanonRows writes those that have changed.
func (e *Engine) saveCanonRows(put Rows) (err error) {
	u := &e.unsaved
	k := &canon{}
	if e.canon != nil {
		k = e.canon
		err = putUnder(put, string(catalogRow), k.catalog.Save, false)
	}
	for _, id := range u.latches {
		err = errors.Join(err, put([]byte(string(latchRow)+id), k.latches[id]))
	}
	slices.Sort(u.games)
	for _, key := range slices.Compact(u.games) {
		if g := k.games[key]; g != nil {
			err = errors.Join(err, putJSON(put, string(gameRow)+key, g))
		} else {
			err = errors.Join(err, put([]byte(string(gameRow)+key), nil))
		}
	}
	if u.canonRows {
		err = errors.Join(err, e.putCanonRows(put))
	}
	u.latches = nil
	u.games = nil
	u.canonRows = false
	return err
}
