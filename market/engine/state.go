package engine

import (
	"encoding/json"
	"fmt"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market/internal/canonical"
	"github.com/oddspine/oddspine/market/internal/rows"
)

// StreamKey returns the key of the row that the state has for as long as a stream exists.
func StreamKey(streamID string) string { return rows.Stream + streamID }

type engineRow struct {
	Term      uint64           `json:"term"`
	Depth     int              `json:"depth"`
	Canonical *canonical.State `json:"canon,omitempty"`
}

func (e *Engine) writeTo(put Rows) *rows.Writer {
	e.writer.Put = put
	e.writer.Err = nil
	return &e.writer
}

func (e *Engine) saveOwnRow(w *rows.Writer) {
	rows.JSON(w, rows.Engine, "", &engineRow{e.term, e.feeds.Markets.Publisher.Depth, e.canonical.State})
}

// Save writes the rows that have changed since it was last called, in the order
// in which they must take effect. It leaves out the messages that gap detectors
// hold back, so what it saves must be followed by a Start, which discards those.
func (e *Engine) Save(put Rows) error {
	w := e.writeTo(put)
	e.holds.Save(w)
	if e.unsaved || e.canonical.StateUnsaved {
		e.saveOwnRow(w)
	}
	e.unsaved = false
	e.canonical.StateUnsaved = false
	e.feeds.Save(w)
	e.canonical.Save(w)
	return w.Err
}

// Supplement writes the rows in which Save leaves something out. Laid over all that Save has
// written, right after it, they make a Checkpoint at a small part of the cost.
func (e *Engine) Supplement(put Rows) error {
	w := e.writeTo(put)
	e.saveOwnRow(w)
	e.feeds.Supplement(w)
	return w.Err
}

// Checkpoint writes every row, with nothing left out: an engine restored from
// them goes on exactly as this one would.
func (e *Engine) Checkpoint(put Rows) error {
	w := e.writeTo(put)
	e.saveOwnRow(w)
	e.holds.Checkpoint(w)
	e.feeds.Checkpoint(w)
	e.canonical.Checkpoint(w)
	return w.Err
}

// Restore gives a new engine one row of a saved state. Rows must come in the
// order of their keys.
func (e *Engine) Restore(key, value []byte) error {
	err := pack.ErrDamaged
	if len(key) > 0 {
		err = e.restore(string(key[:1]), string(key[1:]), value)
	}
	if err != nil {
		return fmt.Errorf("state row %q: %w", key, err)
	}
	return nil
}

func (e *Engine) restore(kind, name string, value []byte) error {
	switch kind {
	case rows.Hold:
		return e.holds.Restore(value)
	case rows.Engine:
		return e.restoreOwnRow(value)
	case rows.Feed, rows.Stream, rows.Decoder, rows.FeedControl:
		return e.feeds.Restore(kind, name, value)
	case rows.Description:
		m, description, err := e.feeds.RestoreDescription(value)
		if err == nil {
			e.canonical.Events.Restore(m, description)
		}
		return err
	case rows.Prices:
		return e.feeds.Markets.RestorePrices(name, value, e.holds.Held)
	case rows.Matcher, rows.Latch, rows.Game:
		return e.canonical.RestoreControl(kind, name, value)
	case rows.Canonical:
		e.begin() // Each row unpacks its sources.
		return e.canonical.Restore(value)
	}
	return pack.ErrDamaged
}

func (e *Engine) restoreOwnRow(value []byte) error {
	var row engineRow
	if err := json.Unmarshal(value, &row); err != nil {
		return err
	}
	e.term = row.Term
	e.feeds.Markets.Publisher.Depth = row.Depth
	if row.Canonical != nil {
		e.canonical.TurnOn(row.Canonical)
	}
	return nil
}

// Unmigrated counts the rows of format 1 that Restore has read and Migrate has not written again.
func (e *Engine) Unmigrated() int { return e.feeds.Markets.Unmigrated() }

// Migrate writes at most so many of those rows in the present format. It is for use before the first Step.
func (e *Engine) Migrate(put Rows, most int) error {
	w := e.writeTo(put)
	e.feeds.Markets.Migrate(w, most)
	return w.Err
}
