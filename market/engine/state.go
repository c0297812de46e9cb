package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/internal/pack"
)

// The state is a set of rows. A key's first byte says what the row holds, and
// sorts it behind the rows that it refers to.
const (
	holdRow      = 'H'
	engineRow    = 'a'
	feedRow      = 'b'
	streamRow    = 'c'
	shapeRow     = 'd'
	marketRow    = 'e'
	decoderRow   = 'f'
	catalogRow   = 'g'
	canonicalRow = 'h'
	legacyRow    = 'k'
	latchRow     = 'l'
	gameRow      = 'm'
)

// StreamKey returns the key of the row that the state has for as long as a stream exists.
func StreamKey(streamID string) string { return string(streamRow) + streamID }

// Rows takes one row of the engine's state, or with a nil value deletes it. Both
// slices are valid only during the call.
type Rows func(key, value []byte) error

type engineState struct {
	Term  uint64 `json:"term"`
	Depth int    `json:"depth"`
	Canon *canon `json:"canon,omitempty"`
}

// unsaved lists what has changed since the last Save.
type unsaved struct {
	engine bool
	// canonRows is set if all of the canon's control rows are.
	canonRows      bool
	latches, games []string
	dropped        []string
	holds          []string
	feeds          []*source
	streams        []*stream
	markets        []*entry
	canonicals     []*canonical

	key, value []byte
}

func (u *unsaved) addFeed(f *source) {
	if !f.unsaved {
		f.unsaved, u.feeds = true, append(u.feeds, f)
	}
}

func (u *unsaved) addStream(s *stream) {
	if !s.unsaved {
		s.unsaved, u.streams = true, append(u.streams, s)
	}
}

func (u *unsaved) addMarket(m *entry) {
	if !m.unsaved {
		m.unsaved, u.markets = true, append(u.markets, m)
	}
}

func (u *unsaved) addCanonical(c *canonical) {
	if !c.unsaved {
		c.unsaved, u.canonicals = true, append(u.canonicals, c)
	}
}

// saver is a part of the state that keeps rows of its own.
type saver func(put func(key string, value []byte) error, all bool) error

// drop deletes all of a saver's rows.
func (u *unsaved) drop(prefix string, save saver) {
	drop := func(key string, _ []byte) error {
		u.dropped = append(u.dropped, prefix+key)
		return nil
	}
	// A row that cannot be written now was not written before.
	_, _ = save(drop, false), save(drop, true)
}

func putUnder(put Rows, prefix string, save saver, all bool) error {
	return save(func(key string, value []byte) error { return put([]byte(prefix+key), value) }, all)
}

func (u *unsaved) dropFeed(f *source) {
	u.dropped = append(u.dropped, string(feedRow)+f.Settings.Name, string(legacyRow)+f.Settings.Name)
	u.feeds = slices.DeleteFunc(u.feeds, func(other *source) bool { return other == f })
	u.streams = slices.DeleteFunc(u.streams, func(s *stream) bool { return s.feed == f })
	for _, s := range f.streams {
		u.dropped = append(u.dropped, StreamKey(s.Shared.ID))
	}
	u.drop(f.decoderPrefix(), f.decoder.Save)
}

// Save writes the rows that have changed since it was last called, in the order
// in which they must take effect. It leaves out the messages that gap detectors
// hold back, so what it saves must be followed by a Start, which discards those.
func (e *Engine) Save(put Rows) error {
	u := &e.unsaved
	err := u.saveHolds(put, &e.holds)
	for _, key := range u.dropped {
		err = errors.Join(err, put([]byte(key), nil))
	}
	if u.engine {
		err = errors.Join(err, putJSON(put, string(engineRow), engineState{e.term, e.publisher.Depth, e.canon}))
	}
	for _, f := range u.feeds {
		f.unsaved, err = false, errors.Join(err, f.save(put, false))
	}
	for _, s := range u.streams {
		saved := *s
		saved.Detector.Pending = gapdetect.Pending{}
		s.unsaved, err = false, errors.Join(err, saved.save(put))
	}
	slices.SortFunc(u.markets, rowOrder)
	for _, m := range u.markets {
		if err == nil {
			err = u.saveMarket(put, m, m.reshaped)
		}
		m.unsaved, m.reshaped = false, false
	}
	for _, c := range u.canonicals {
		if c.unsaved = false; err == nil {
			err = u.saveCanonical(put, c)
		}
	}
	err = errors.Join(err, e.saveCanonRows(put))
	clear(u.markets)
	u.canonicals = nil
	u.engine, u.dropped, u.feeds, u.streams, u.markets = false, nil, u.feeds[:0], u.streams[:0], u.markets[:0]
	return err
}

// rowOrder is by ID, since a store takes rows much faster in order. A removal stays ahead of the market's return.
func rowOrder(a, b *entry) int {
	if order := strings.Compare(a.Quote.Market, b.Quote.Market); order != 0 || a.removed == b.removed {
		return order
	}
	if a.removed {
		return -1
	}
	return 1
}

// Supplement writes the rows in which Save leaves something out. Laid over all that Save has
// written, right after it, they make a Checkpoint at a small part of the cost.
func (e *Engine) Supplement(put Rows) error {
	err := putJSON(put, string(engineRow), engineState{e.term, e.publisher.Depth, e.canon})
	for _, name := range slices.Sorted(maps.Keys(e.feeds)) {
		err = errors.Join(err, putJSON(put, string(feedRow)+name, e.feeds[name]))
		for _, s := range e.feeds[name].streams {
			err = errors.Join(err, s.save(put))
		}
	}
	return err
}

// Checkpoint writes every row, with nothing left out: an engine restored from
// them goes on exactly as this one would.
func (e *Engine) Checkpoint(put Rows) error {
	err := putJSON(put, string(engineRow), engineState{e.term, e.publisher.Depth, e.canon})
	for _, name := range slices.Sorted(maps.Keys(e.feeds)) {
		err = errors.Join(err, e.feeds[name].save(put, true))
		for _, s := range e.feeds[name].streams {
			err = errors.Join(err, s.save(put))
		}
	}
	for _, h := range e.holds.All() {
		err = errors.Join(err, putJSON(put, string(holdRow)+h.ID, e.holds.Get(h.ID)))
	}
	for m := range e.slots.all() {
		if err == nil {
			err = e.unsaved.saveMarket(put, m, true)
		}
		if c := m.leads(); c != nil && err == nil {
			err = e.unsaved.saveCanonical(put, c)
		}
	}
	return errors.Join(err, e.putCanonRows(put))
}

func (f *source) save(put Rows, all bool) error {
	if err := putUnder(put, f.decoderPrefix(), f.decoder.Save, all); err != nil {
		return fmt.Errorf("save the decoder of feed %s: %w", f.Settings.Name, err)
	}
	return errors.Join(f.saveLegacy(put, all), putJSON(put, string(feedRow)+f.Settings.Name, f))
}

func (f *source) decoderPrefix() string { return string(decoderRow) + f.Settings.Name + "/" }

func (s *stream) save(put Rows) error {
	key := StreamKey(s.Shared.ID)
	if s.removed {
		return put([]byte(key), nil)
	}
	return putJSON(put, key, s)
}

func (u *unsaved) saveMarket(put Rows, m *entry, withShape bool) (err error) {
	u.key = append(append(u.key[:0], shapeRow), m.Quote.Market...)
	if m.removed {
		err = put(u.key, nil)
	} else if withShape {
		update := m.Update(m.stream.Shared.ID)
		u.value = update.Pack(u.value[:0])
		err = put(u.key, u.value)
	}
	if u.key[0] = marketRow; err != nil || m.removed {
		return errors.Join(err, put(u.key, nil))
	}
	u.value = m.PackState(pack.Uint(pack.Int(u.value[:0], m.crossedAt), m.listedIn))
	return put(u.key, u.value)
}

func putJSON[T any](put Rows, key string, state T) error {
	value, err := json.Marshal(state)
	if err != nil {
		return err
	}
	return put([]byte(key), value)
}

// Restore gives a new engine one row of a saved state. Rows must come in the
// order of their keys.
func (e *Engine) Restore(key, value []byte) error {
	err := pack.ErrDamaged
	switch name := string(key[min(1, len(key)):]); {
	case len(key) == 0:
	case key[0] == holdRow:
		err = e.restoreHold(value)
	case key[0] == engineRow:
		var state engineState
		err = json.Unmarshal(value, &state)
		if e.term, e.publisher.Depth, e.canon = state.Term, state.Depth, state.Canon; e.canon != nil {
			e.canon.equip()
		}
	case key[0] == feedRow:
		err = e.restoreFeed(name, value)
	case key[0] == streamRow:
		err = e.restoreStream(name, value)
	case key[0] == shapeRow:
		err = e.restoreShape(value)
	case key[0] == marketRow:
		err = e.restoreMarket(e.findMarket(name), value)
	case isCanonRow(string(key)):
		err = e.restoreCanonRow(string(key), value)
	case key[0] == canonicalRow && e.canon != nil:
		err = e.restoreCanonical(value)
	case key[0] == legacyRow && e.feeds[name] != nil:
		err = json.Unmarshal(value, &e.feeds[name].savedLegacy)
	case key[0] == decoderRow:
		if feedName, key, _ := strings.Cut(name, "/"); e.feeds[feedName] != nil {
			err = e.feeds[feedName].decoder.Restore(key, value)
		}
	}
	if err != nil {
		return fmt.Errorf("state row %q: %w", key, err)
	}
	return nil
}

func (e *Engine) restoreFeed(name string, value []byte) error {
	f := &source{}
	if err := json.Unmarshal(value, f); err != nil {
		return err
	}
	e.feeds[name] = f
	return e.equip(f)
}

func (e *Engine) streamByID(id string) (*stream, error) {
	feedName, name, _ := strings.Cut(id, "/")
	if e.feeds[feedName] == nil {
		return nil, fmt.Errorf("%w: %q", ErrUnknownFeed, feedName)
	}
	return e.feeds[feedName].stream(name), nil
}

func (e *Engine) restoreStream(id string, value []byte) error {
	s, err := e.streamByID(id)
	if err != nil {
		return err
	}
	err = json.Unmarshal(value, s)
	s.Shared.ID = id // JSON cannot hold a file name that is not UTF-8.
	return err
}

func (e *Engine) restoreShape(value []byte) error {
	restored, streamID, err := e.publisher.Unpack(value)
	if err != nil {
		return err
	}
	s, err := e.streamByID(streamID)
	if err != nil {
		return err
	}
	m := &entry{Market: restored}
	e.register(m, s)
	if key := eventKey(m); e.canon != nil && key != "" {
		e.canon.list(m, key)
	}
	return nil
}

func (e *Engine) restoreMarket(m *entry, value []byte) error {
	if m == nil {
		return errors.New("the market's description is missing")
	}
	r := pack.NewReader(value)
	m.crossedAt, m.listedIn, m.Held = r.Int(), r.Uint(), e.heldOf(&m.Quote)
	if err := e.publisher.RestoreState(m.Market, r.Rest()); err != nil {
		return err
	}
	m.stream.track(m)
	m.stream.feed.schedule(m, m.Lapse(math.MinInt64))
	return nil
}
