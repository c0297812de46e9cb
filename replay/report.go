package replay

import (
	"maps"
	"slices"

	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

// The bounds of a Report.
const (
	maxNamed      = 10
	maxUnverified = 1000
	maxAffected   = 100_000
)

// Report says what was replayed, and how that compares with what was committed.
type Report struct {
	// From and To are the first and last input compared. Their times are Unix milliseconds.
	From     uint64 `json:"from"`
	FromTime int64  `json:"from_time"`
	To       uint64 `json:"to"`
	ToTime   int64  `json:"to_time"`
	// Inputs counts those from From to To. Updates counts what they made of the selection,
	// as far as the outbox could be compared, and Checks the verdicts that were judged again.
	Inputs  int64 `json:"inputs"`
	Updates int64 `json:"updates"`
	Checks  int64 `json:"checks"`
	// Checkpoints counts those that Verify compared, and State says whether it compared the
	// stored state.
	Checkpoints int  `json:"checkpoints"`
	State       bool `json:"state"`
	// Digest, from Verify, is the SHA-256 of the inputs as the journal holds them.
	Digest string `json:"digest,omitempty"`

	// Differences counts them all, and Named holds the first ten.
	Differences int64        `json:"differences"`
	Named       []Difference `json:"named,omitempty"`
	// Streams lists, as FEED/NAME, those in which something differs.
	Streams []string `json:"streams,omitempty"`
	// Unverified lists the first 1,000 ranges of which less could be said.
	Unverified []Unverified `json:"unverified,omitempty"`
	// Notes are sentences for whoever reads the answer.
	Notes []string `json:"notes,omitempty"`
}

// Unverified is a range of positions that could not be held to what was committed.
type Unverified struct {
	From uint64 `json:"from"`
	To   uint64 `json:"to"`
	Why  Reason `json:"why"`
	// Version is that of the engine that wrote the range.
	Version int   `json:"version"`
	Inputs  int64 `json:"inputs"`
	// Differences are counted here instead of in the Report. First is the first of them.
	Differences int64       `json:"differences"`
	First       *Difference `json:"first,omitempty"`
}

// Reason says why a range is Unverified.
type Reason string

// The reasons.
const (
	// OtherVersion means that another engine version wrote it, whose rules may differ. Its quotes
	// come from the checkpoint and the outbox, and the journal cannot confirm them.
	OtherVersion Reason = "other_version"
	// InheritedState means that it builds on another version's state, up to the next checkpoint.
	// Its quotes too come from what was stored.
	InheritedState Reason = "inherited_state"
	// OutboxTrimmed means that its quotes are rebuilt, or rest on rebuilt ones, and that no outbox confirms them.
	OutboxTrimmed Reason = "outbox_trimmed"
)

// cover adds an input to the report, and to the range that is unverified for a reason, if there is one.
func (r *Report) cover(in *engine.Input, why Reason, version int) {
	r.Inputs++
	if r.From == 0 {
		r.From, r.FromTime = in.Position, in.Time
	}
	previous := r.To
	r.To = in.Position
	r.ToTime = in.Time
	if why == "" {
		return
	}
	n := len(r.Unverified)
	if n == 0 || n < maxUnverified && !r.Unverified[n-1].continues(previous, why, version) {
		r.Unverified = append(r.Unverified, Unverified{From: in.Position, Why: why, Version: version})
		n++
	}
	r.Unverified[n-1].To = in.Position
	r.Unverified[n-1].Inputs++
}

func (u *Unverified) continues(previous uint64, why Reason, version int) bool {
	return u.To == previous && u.Why == why && u.Version == version
}

func (r *Report) add(d Difference, apart bool) {
	if n := len(r.Unverified); apart && n > 0 {
		u := &r.Unverified[n-1]
		u.Differences++
		if u.First == nil {
			u.First = &d
		}
	} else if r.Differences++; len(r.Named) < maxNamed {
		r.Named = append(r.Named, d)
	}
}

// affected gathers the streams that differ. Most updates name only their market.
type affected struct{ streams, markets map[string]bool }

func (s *affected) add(d *Difference, u *record.Update) {
	if s.streams == nil {
		s.streams = map[string]bool{}
		s.markets = map[string]bool{}
	}
	switch {
	case len(s.streams)+len(s.markets) >= maxAffected:
	case d.Stream != "":
		s.streams[d.Stream] = true
	case u != nil && u.StreamID != "":
		s.streams[u.StreamID] = true
	case d.Market != "":
		s.markets[d.Market] = true
	}
}

func (s *affected) list(e *engine.Engine) []string {
	if len(s.markets) > 0 {
		for u := range published(e) {
			if u.Kind == record.QuoteReplaced && s.markets[u.Quote.Market] {
				s.streams[u.StreamID] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(s.streams))
}
