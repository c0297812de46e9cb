package engine

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market/internal/rows"
)

// ControlPrefixes holds the first bytes of the keys of the control state. Those are the rows that
// no provider's snapshot could bring back: holds, mappings, fenced epochs, spent quotas, results,
// which games are in play, and what a source had shut. They outlive a writer.
const ControlPrefixes = rows.Hold + rows.Matcher + rows.FeedControl + rows.Latch + rows.Game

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

func (in *Inheritance) unpack() (map[string][]byte, error) {
	control := map[string][]byte{}
	r := pack.NewReader(in.Rows)
	for len(r.Rest()) > 0 && r.Err() == nil {
		key := r.Text()
		present := r.Bool()
		control[key] = r.Bytes()
		if !present || key == "" {
			delete(control, key)
		}
	}
	if r.Err() != nil {
		return nil, fmt.Errorf("the control state: %w", r.Err())
	}
	return control, nil
}

// start takes new settings, or with an error in them changes nothing.
func (e *Engine) start(settings *Settings, newTerm bool) error {
	if settings == nil {
		return errors.New("a start has no settings")
	}
	feeds, err := e.feeds.Plan(settings.Feeds, settings.Inherited != nil)
	if err == nil && settings.Matching != nil {
		err = settings.Matching.Check(feeds)
	}
	var inherited map[string][]byte
	if err == nil && settings.Inherited != nil {
		inherited, err = settings.Inherited.unpack()
	}
	if err != nil {
		return err
	}
	e.unsaved = true
	if newTerm {
		e.term = e.step.Position
	}
	e.feeds.Adopt(feeds, settings.Feeds, newTerm, settings.Renewed)
	e.feeds.Markets.SetDepth(settings.Depth)
	if inherited != nil {
		err = e.inherit(inherited)
	}
	e.holds.EnrolAll()
	return errors.Join(err, e.canonical.Configure(settings.Matching, settings.Feeds, newTerm))
}

// inherit replaces the control state. It leaves out the rows of feeds that the settings lack.
func (e *Engine) inherit(control map[string][]byte) error {
	e.canonical.ResetForTakeover()
	e.holds.ResetForTakeover()
	for _, key := range slices.Sorted(maps.Keys(control)) {
		var err error
		switch kind, name, value := key[:1], key[1:], control[key]; kind {
		case rows.Hold:
			err = e.holds.Inherit(name, value)
		case rows.FeedControl:
			if f := e.feeds.Get(name); f != nil {
				err = f.Inherit(value)
			}
		case rows.Matcher, rows.Latch, rows.Game:
			err = e.canonical.RestoreControl(kind, name, value)
		}
		if err != nil {
			return fmt.Errorf("the control state's row %q: %w", key, err)
		}
	}
	return nil
}
