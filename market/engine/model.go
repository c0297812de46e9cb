package engine

import (
	"github.com/tidwall/btree"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/health"
	"github.com/oddspine/oddspine/market/record"
)

// source is one feed. In it and in stream, the exported fields are those saved.
type source struct {
	Settings FeedSettings   `json:"settings"`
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

	decoder feed.Decoder
	// streams are in order of name, so that a restored engine walks them alike.
	streams []*stream
	latest  *stream
	// markets are keyed by the provider's ID.
	markets map[string]*entry
	// deadlines holds the markets that have one to come, soonest first.
	deadlines   *btree.BTreeG[*entry]
	unsaved     bool
	savedLegacy legacy
}

// stream is what one sequence counts.
type stream struct {
	// Shared is as last published.
	Shared   record.Stream      `json:"shared"`
	Detector gapdetect.Detector `json:"detector"`
	Pulse    health.Pulse       `json:"pulse"`
	Asker    health.Asker       `json:"asker"`
	Health   failover.Health    `json:"health"`
	// Linked is set while the link is up or the file is being read.
	Linked bool `json:"linked"`
	// Lagging is the provider's own word that its data is late.
	Lagging bool `json:"lagging,omitempty"`
	// Lost and LostAt are those of Shared, ahead of publishing. Mending is set once
	// a market has recovered from that loss by itself.
	Lost    market.Reasons `json:"lost"`
	LostAt  uint64         `json:"lost_at,omitempty"`
	Mending bool           `json:"mending,omitempty"`
	// HoleAt is the uptime at which the detector went out of sync.
	HoleAt int64 `json:"hole_at,omitempty"`
	// CalmAt is the uptime before which bad content asks for no snapshot. Without
	// it, a provider that keeps sending some would be asked without pause.
	CalmAt int64 `json:"calm_at,omitempty"`
	// TopGeneration is the highest generation of the stream or of a market in it.
	TopGeneration uint64 `json:"top_generation"`
	// Snapshots counts those that have begun to be applied.
	Snapshots uint64 `json:"snapshots"`
	// Forgot is set from dropping a market that the provider may still hold as
	// closed, until a snapshot.
	Forgot bool `json:"forgot,omitempty"`
	// Shadowed holds the markets that another file was playing when this one
	// first named them.
	Shadowed map[string]bool `json:"shadowed,omitempty"`

	feed    *source
	name    string
	members []*entry
	// watchers are the canonical markets to review when the stream changes.
	watchers map[*canonical]struct{}
	// These members need a snapshot. behind is kept only while Mending.
	behind, faulty, crossed entrySet
	keyset                  feed.Optional[uint32]
	unsaved, removed        bool
	step                    streamStep
}

// streamStep is what the current input has done to a stream.
type streamStep struct {
	touched   bool
	eventTime int64
	// snapshot says when the snapshot applied opens a generation.
	snapshot generationRule
	// progressed is set by a part of a snapshot. restated is set if all that was applied is
	// a snapshot of the position that we held, so that any change is drift.
	progressed, restated bool
	// changed counts the members with a visible change, of which example is one.
	changed int
	example string
	// revised is set once it has been published anew.
	revised bool
}

type generationRule uint8

const (
	sameGeneration generationRule = iota
	newGenerationIfChanged
	newGeneration
)

// entry is one market and its place in the engine.
type entry struct {
	*book.Market
	stream *stream
	// crossedAt is the uptime at which the book crossed.
	crossedAt int64
	// deadline is its key in the feed's deadlines, or 0.
	deadline int64
	// listedIn is the number of its stream's last snapshot that had it, or 0.
	listedIn uint64
	// event and feeder are nil where it has none.
	event  *sourceEvent
	feeder *feeder
	// These are its indexes in the engine's slots, its stream, its event and, while it
	// is touched, the step's changes.
	slot, member, listing, change int

	touched, unsaved, removed bool
	// reshaped is set from a whole update until that has been saved.
	reshaped bool
	// Of the current step: moved from another stream, and brought back in sync by an
	// image of its own.
	moved, mended bool
	// refile is set while it waits for our IDs.
	refile bool
}

type entrySet map[*entry]struct{}

// put adds or removes m.
func (s *entrySet) put(m *entry, in bool) {
	switch {
	case in && *s == nil:
		*s = entrySet{m: {}}
	case in:
		(*s)[m] = struct{}{}
	case len(*s) > 0:
		delete(*s, m)
	}
}

func (s entrySet) has(m *entry) bool {
	_, ok := s[m]
	return ok
}
