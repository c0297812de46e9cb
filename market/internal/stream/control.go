package stream

import (
	"encoding/json"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/market/internal/rows"
)

// controlState is what a live feed leaves to the next writer.
//
// A resume point is no part of it. That says where a provider may carry on from the prices that
// we hold, and so is true only beside those.
type controlState struct {
	Kind string `json:"kind"`
	// Fence has no sequence numbers.
	Fence      gapdetect.Position `json:"fence,omitzero"`
	Generation uint64             `json:"generation"`
	Spent      string             `json:"spent,omitempty"`
}

func (f *Feed) controlState() controlState {
	c := controlState{Kind: f.Settings.Kind, Generation: f.FirstGeneration}
	for _, s := range f.streams {
		c.Generation = max(c.Generation, s.TopGeneration)
	}
	if f.Settings.ProviderEpochs && len(f.streams) > 0 {
		p := &f.streams[0].Detector.Position
		c.Fence = gapdetect.Position{
			Provider: p.Provider, ProviderKnown: p.ProviderKnown, Epoch: p.Epoch, EpochKnown: p.EpochKnown, AwaitsHandoff: p.AwaitsHandoff,
		}
	}
	if spender, ok := f.decoder.(feed.Spender); ok {
		c.Spent = spender.Spent()
	}
	return c
}

func (f *Feed) saveControl(w *rows.Writer, all bool) {
	if f.Settings.Recorded {
		return
	}
	now := f.controlState()
	if all || now != f.savedControl {
		rows.JSON(w, rows.FeedControl, f.Settings.Name, new(now))
	}
	if !all {
		f.savedControl = now
	}
}

// Inherit gives a new feed the control row that another writer left for it.
func (f *Feed) Inherit(row []byte) error {
	var c controlState
	if err := json.Unmarshal(row, &c); err != nil || c.Kind != f.Settings.Kind || f.Settings.Recorded {
		return err
	}
	f.FirstGeneration = c.Generation
	if f.Settings.ProviderEpochs && c.Fence.EpochKnown {
		f.stream("").Detector.Position = c.Fence
		f.restart(f.Settings)
	}
	if spender, ok := f.decoder.(feed.Spender); ok && c.Spent != "" {
		return spender.Inherit(c.Spent)
	}
	return nil
}
