package stream

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/rows"
	"github.com/oddspine/oddspine/market/record"
)

// A market is saved in two rows, since most changes leave the larger alone. One has its last
// whole update. The other starts with one of these bytes, and ends with the body of its Record.
// They are odd, and the first byte of a format 1 row is even.
const (
	plainRow = 1
	// watchedRow is for a market that waits for a deadline or a snapshot. The uptime at which its book crossed follows.
	watchedRow = 3
)

// Save writes the rows that have changed. It leaves out the messages that gap detectors hold back.
func (set *Feeds) Save(w *rows.Writer) {
	w.Delete(set.deletedRows)
	set.deletedRows = nil
	for _, f := range set.unsavedFeeds {
		f.unsaved = false
		f.save(w, false)
	}
	set.unsavedFeeds = set.unsavedFeeds[:0]
	for _, s := range set.unsavedStreams {
		s.unsaved = false
		saved := *s
		saved.Detector.Pending = gapdetect.Pending{}
		saved.save(w)
	}
	set.unsavedStreams = set.unsavedStreams[:0]
	set.Markets.save(w)
}

// Supplement writes the rows in which Save leaves something out.
func (set *Feeds) Supplement(w *rows.Writer) {
	for _, f := range set.All() {
		rows.JSON(w, rows.Feed, f.Settings.Name, f)
		for _, s := range f.streams {
			s.save(w)
		}
	}
}

// Checkpoint writes every row.
func (set *Feeds) Checkpoint(w *rows.Writer) {
	for _, f := range set.All() {
		f.save(w, true)
		for _, s := range f.streams {
			s.save(w)
		}
	}
	for m := range set.Markets.All() {
		set.Markets.saveMarket(w, m, true)
	}
}

func (f *Feed) save(w *rows.Writer, all bool) {
	w.Under(f.decoderPrefix(), f.decoder.Save, all)
	f.saveControl(w, all)
	rows.JSON(w, rows.Feed, f.Settings.Name, f)
}

func (f *Feed) decoderPrefix() string { return rows.Decoder + f.Settings.Name + "/" }

func (s *Stream) save(w *rows.Writer) {
	if s.removed {
		w.Row(rows.Stream, s.Shared.ID, nil)
	} else {
		rows.JSON(w, rows.Stream, s.Shared.ID, s)
	}
}

func (t *Table) save(w *rows.Writer) {
	t.stage(t.Touched)
	t.staged.drain(func(id, row []byte) { w.RowAt(rows.Prices, id, row) })
	slices.SortFunc(t.unsaved, rowOrder)
	for _, m := range t.unsaved {
		t.saveMarket(w, m, m.descriptionUnsaved)
		m.row = saved
		m.descriptionUnsaved = false
	}
	clear(t.unsaved)
	t.unsaved = t.unsaved[:0]
}

// rowOrder is by ID, since a store takes rows much faster in order. A removal stays ahead of the market's return.
func rowOrder(a, b *Market) int {
	if order := strings.Compare(a.ID(), b.ID()); order != 0 || a.removed == b.removed {
		return order
	}
	if a.removed {
		return -1
	}
	return 1
}

func (t *Table) saveMarket(w *rows.Writer, m *Market, withDescription bool) {
	id := m.ID()
	if m.removed {
		w.Row(rows.Description, id, nil)
		w.Row(rows.Prices, id, nil)
		return
	}
	if withDescription {
		t.row = m.AppendEntry(t.row[:0])
		w.Row(rows.Description, id, t.row)
	}
	t.row = t.appendPricesRow(t.row[:0], m)
	w.Row(rows.Prices, id, t.row)
}

func (t *Table) appendPricesRow(dst []byte, m *Market) []byte {
	crossedAt, crossed := m.Stream.crossed.since[m]
	if _, faulty := m.Stream.faulty[m]; crossed || faulty || m.scheduled {
		dst = pack.Int(append(dst, watchedRow), crossedAt)
	} else {
		dst = append(dst, plainRow)
	}
	dst = pack.Uint(dst, uint64(m.listedIn))
	if m.working == nil {
		return append(dst, m.Stored().Body()...)
	}
	t.scratch = m.working.AppendNote(t.scratch[:0])
	update := m.working.Update()
	return update.AppendBody(dst, t.scratch)
}

// Restore takes back a row of a feed, a stream or a decoder.
func (set *Feeds) Restore(kind, name string, value []byte) error {
	if kind == rows.Feed {
		f := &Feed{}
		if err := json.Unmarshal(value, f); err != nil {
			return err
		}
		set.byName[name] = f
		set.latest = nil
		return set.equip(f)
	}
	feedName, rest, _ := strings.Cut(name, "/")
	f := set.byName[feedName]
	switch {
	case f == nil:
		return fmt.Errorf("%w: %q", ErrUnknownFeed, feedName)
	case kind == rows.FeedControl:
		return json.Unmarshal(value, &f.savedControl)
	case kind == rows.Decoder:
		return f.decoder.Restore(rest, value)
	}
	s := f.stream(rest)
	err := json.Unmarshal(value, s)
	s.Shared.ID = name // JSON cannot hold a file name that is not UTF-8.
	return err
}

// RestoreDescription takes back a market's first row, and returns the market with its description.
func (set *Feeds) RestoreDescription(value []byte) (*Market, *market.Description, error) {
	r, err := record.Parse(value)
	if err != nil {
		return nil, nil, err
	}
	described := record.Update{Quote: &set.described}
	r.Describe(&described)
	feedName, name, _ := strings.Cut(described.StreamID, "/")
	f := set.byName[feedName]
	if f == nil {
		return nil, nil, fmt.Errorf("%w: %q", ErrUnknownFeed, feedName)
	}
	m := &Market{Cell: book.NewCell(r)}
	set.Markets.insert(m, f.stream(name))
	return m, &set.described.Description, nil
}

// RestorePrices takes back a market's second row. Only one of format 1 needs to ask what is held.
func (t *Table) RestorePrices(id string, value []byte, held func(*market.Quote) *book.Held) error {
	m := t.Get(id)
	if m == nil {
		return errors.New("the market's description is missing")
	}
	if len(value) > 0 && value[0]%2 == 0 {
		return t.restoreFormat1(m, value, held)
	}
	r := pack.NewReader(value)
	watched := r.Byte() == watchedRow
	var crossedAt int64
	if watched {
		crossedAt = r.Int()
	}
	m.listedIn = uint32(r.Uint())
	restored, err := m.Stored().WithBody(r.Rest())
	if err != nil {
		return err
	}
	m.Cell = book.NewCell(restored)
	m.Stream.trackBehind(m)
	if !watched {
		return nil
	}
	w := &Working{}
	note := m.unpack(w)
	m.watch(w, crossedAt)
	return note.Err()
}

// watch is for a restored market that may wait for a deadline or a snapshot.
func (m *Market) watch(w *Working, crossedAt int64) {
	m.Stream.track(m, w, crossedAt)
	w.deadline = 0
	m.Stream.feed.schedule(m, w, w.Deadline())
}
