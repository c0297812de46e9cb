package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/internal/pack"
)

// The control state is the rows that no provider's snapshot could bring back: holds, mappings,
// fenced epochs, spent quotas, results, which games are in play, and what a source had shut. It outlives a writer.
//
// A resume point is not among them. It says where a provider may carry on from the prices that
// we hold, and so is true only beside those.

// ControlPrefixes holds the first bytes of the control rows' keys.
const ControlPrefixes = string(holdRow) + string(catalogRow) + string(legacyRow) + string(latchRow) + string(gameRow)

// orphanMS is how long an inherited event waits for its provider to list it again.
const orphanMS = 24 * 60 * 60 * 1000

// Inheritance is another writer's control state. A Start that has one begins with that
// alone: the markets that the engine held are older, and are removed.
type Inheritance struct {
	// Rows are packed by AppendRow. Of those with one key, the last counts.
	Rows []byte `json:"rows"`
}

// AppendRow packs a row, or with a nil value its deletion.
func AppendRow(dst, key, value []byte) []byte {
	return pack.Text(pack.Bool(pack.Text(dst, key), value != nil), value)
}

// Term returns the position of the last Start, or 0.
func (e *Engine) Term() uint64 { return e.term }

// legacy is what a live feed leaves to the next writer.
type legacy struct {
	Kind string `json:"kind"`
	// Fence has no sequence numbers.
	Fence      gapdetect.Position `json:"fence,omitzero"`
	Generation uint64             `json:"generation"`
	Spent      string             `json:"spent,omitempty"`
}

func (f *source) currentLegacy() legacy {
	l := legacy{Kind: f.Settings.Kind, Generation: f.FirstGeneration}
	for _, s := range f.streams {
		l.Generation = max(l.Generation, s.TopGeneration)
	}
	if f.Settings.ProviderEpochs && len(f.streams) > 0 {
		l.Fence = f.streams[0].Detector.Position
		l.Fence.Based, l.Fence.Doubt, l.Fence.Applied, l.Fence.Highest = false, false, 0, 0
	}
	if spender, ok := f.decoder.(feed.Spender); ok {
		l.Spent = spender.Spent()
	}
	return l
}

func (f *source) saveLegacy(put Rows, all bool) error {
	if f.Settings.Recorded {
		return nil
	}
	now := f.currentLegacy()
	if !all && now == f.savedLegacy {
		return nil
	}
	if !all {
		f.savedLegacy = now
	}
	return putJSON(put, string(legacyRow)+f.Settings.Name, now)
}

func (in *Inheritance) unpack() (map[string][]byte, error) {
	rows, r := map[string][]byte{}, pack.NewReader(in.Rows)
	for len(r.Rest()) > 0 && r.Err() == nil {
		key, present, value := r.Text(), r.Bool(), r.Bytes()
		if rows[key] = value; !present || key == "" {
			delete(rows, key)
		}
	}
	if r.Err() != nil {
		return nil, fmt.Errorf("the control state: %w", r.Err())
	}
	return rows, nil
}

// disown drops all that an inheritance replaces.
func (e *Engine) disown() {
	for _, name := range slices.Sorted(maps.Keys(e.feeds)) {
		e.removeFeed(e.feeds[name])
	}
	if e.feeds = map[string]*source{}; e.canon != nil {
		e.dropCanon()
	}
	e.takeDormant()
	for _, h := range e.holds.All() {
		e.holds.Remove(h.ID)
		e.unsaved.holds = append(e.unsaved.holds, h.ID)
	}
}

// inherit gives the rows to feeds that are new, and leaves out those of any other feed. The
// canon's become dormant.
func (e *Engine) inherit(rows map[string][]byte) error {
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		var err error
		switch name, value := key[1:], rows[key]; {
		case key[0] == holdRow:
			err, e.unsaved.holds = e.restoreHold(value), append(e.unsaved.holds, name)
		case key[0] == legacyRow && e.feeds[name] != nil:
			err = e.inheritFeed(e.feeds[name], value)
		case isCanonRow(key):
			e.dormant[key] = bytes.Clone(value)
			e.unsaved.canonRows = true
		}
		if err != nil {
			return fmt.Errorf("the control state's row %q: %w", key, err)
		}
	}
	return nil
}

func (e *Engine) inheritFeed(f *source, row []byte) error {
	var l legacy
	if err := json.Unmarshal(row, &l); err != nil || l.Kind != f.Settings.Kind || f.Settings.Recorded {
		return err
	}
	if f.FirstGeneration = l.Generation; f.Settings.ProviderEpochs && l.Fence.EpochKnown {
		f.stream("").Detector.Position = l.Fence
		e.restart(f, f.Settings)
	}
	if spender, ok := f.decoder.(feed.Spender); ok && l.Spent != "" {
		return spender.Inherit(l.Spent)
	}
	return nil
}
