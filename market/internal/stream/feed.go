package stream

import (
	"slices"
	"strings"

	"github.com/tidwall/btree"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/health"
	"github.com/oddspine/oddspine/market/internal/step"
	"github.com/oddspine/oddspine/market/record"
)

// Settings describe one feed.
type Settings struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
	// Recorded marks a feed that plays files. It has no timers, and the end of a
	// file suspends nothing.
	Recorded bool `json:"recorded,omitempty"`
	// TTLMS is how long a live stream may be silent, or how late it may run.
	TTLMS int64 `json:"ttl_ms,omitempty"`
	// ClockOffsetMS is how far the provider's clock is known to be ahead of ours. It is
	// negative for one that is behind.
	ClockOffsetMS int64 `json:"clock_offset_ms,omitempty"`
	// MaxWaitMS is how long a live feed's input may queue before its markets are
	// suspended.
	MaxWaitMS int64 `json:"max_wait_ms,omitempty"`
	// DropAfterMS is how long a live feed's closed markets are kept. 0 means for
	// good.
	DropAfterMS int64 `json:"drop_after_ms,omitempty"`
	// ProviderEpochs is set if the provider, not the decoder, numbers the epochs.
	// Only then can they be handed off.
	ProviderEpochs bool `json:"provider_epochs,omitempty"`
	// RequireHandoff makes a new epoch wait for an operator.
	RequireHandoff bool `json:"require_handoff,omitempty"`
	// Fee, unless it is zero, takes the place of the provider's.
	Fee odds.Fee `json:"fee,omitzero"`
}

// Feed is one configured provider. Its exported fields are saved.
type Feed struct {
	Settings Settings       `json:"settings"`
	Backlog  health.Backlog `json:"backlog"`
	// Cause is why a link last went down, until one comes up.
	Cause string `json:"cause,omitempty"`
	// SweepAt is the uptime at which to look for closed markets to drop.
	SweepAt int64 `json:"sweep_at"`
	// Now is the time that deadlines go by, in Unix milliseconds: that of the last
	// input, or a recording's event time. Offset takes it to uptime.
	Now    int64 `json:"now"`
	Offset int64 `json:"offset"`
	// FirstGeneration is the highest that an earlier writer had reached.
	FirstGeneration uint64 `json:"first_generation,omitempty"`

	set     *Feeds
	step    *step.Step
	decoder feed.Decoder
	// streams are in order of name, so that a restored engine walks them alike.
	streams     []*Stream
	latest      *Stream
	marketCount int
	// deadlines holds the markets that have one to come, soonest first.
	deadlines    *btree.BTreeG[deadline]
	unsaved      bool
	savedControl controlState
	reports      reports

	// payload and position are kept here so that an input allocates nothing.
	payload  feed.Payload
	position [1]uint64
}

// Time returns the time on the feed's clock, in Unix milliseconds.
func (f *Feed) Time() int64 {
	if f.Settings.Recorded && f.Now != 0 {
		return f.Now
	}
	return f.step.Time
}

// stream returns one of the feed's, which it creates on first sight.
func (f *Feed) stream(name string) *Stream {
	if f.latest != nil && f.latest.name == name {
		return f.latest
	}
	i, found := f.search(name)
	if !found {
		f.streams = slices.Insert(f.streams, i, &Stream{
			Shared: record.Stream{ID: f.Settings.Name + "/" + name, Recorded: f.Settings.Recorded},
			Health: failover.Starting(0), TopGeneration: f.FirstGeneration,
			Detector: gapdetect.Detector{RequireHandoff: f.Settings.RequireHandoff}, feed: f, step: f.step, name: name,
		})
	}
	f.latest = f.streams[i]
	return f.latest
}

func (f *Feed) search(name string) (int, bool) {
	return slices.BinarySearchFunc(f.streams, name, func(s *Stream, name string) int { return strings.Compare(s.name, name) })
}

// named returns the stream with a name, or all of them for the empty name.
func (f *Feed) named(name string) []*Stream {
	if name == "" {
		return f.streams
	}
	return []*Stream{f.stream(name)}
}

// Touch has all of the feed's streams published anew, as a hold on it needs.
func (f *Feed) Touch() {
	for _, s := range f.streams {
		s.touch()
	}
}

func (f *Feed) markUnsaved() {
	if !f.unsaved {
		f.unsaved = true
		f.set.unsavedFeeds = append(f.set.unsavedFeeds, f)
	}
}

// restart suspends all that the feed has until a snapshot.
func (f *Feed) restart(settings Settings) {
	now := f.step.Uptime
	f.Settings = settings
	f.Backlog = health.Backlog{}
	f.Cause = ""
	f.SweepAt = health.Never
	if f.marketCount > 0 {
		f.planSweep()
	}
	f.setClock()
	f.decoder.Disconnect("")
	f.markUnsaved()
	for _, s := range f.streams {
		s.touch()
		s.Shared.Recorded = settings.Recorded
		s.Linked = false
		s.Lagging = false
		s.Pulse = health.Pulse{LastLife: now, LinkedAt: now, Late: s.Pulse.Late}
		s.Asker = health.Asker{}
		s.HoleAt = now
		s.RetryAt = now
		s.Health = failover.Starting(now)
		s.Detector.RequireHandoff = settings.RequireHandoff
		s.Detector.Pending = gapdetect.Pending{}
		s.Detector.Position.AwaitsHandoff = s.Detector.Position.AwaitsHandoff && settings.RequireHandoff
		s.crossed.restart(now)
		for m := range s.crossed.since {
			m.markUnsaved()
		}
		s.lose(market.ReasonRestart)
		// Even if it was lost already, it takes a new revision: another writer may have served it since.
		s.LostAt = f.step.Position
	}
}
