package record

import "github.com/oddspine/oddspine/market"

// ValidityMS is the longest that a quote may be used after the last moment at which its writer knew it
// to be right.
const ValidityMS = 3000

// Stream is the state that all the markets of one stream share. It is stored
// and logged once, so a gap on a million markets is one write.
type Stream struct {
	// ID is unique within a shard.
	ID string
	market.Stamp
	Generation uint64
	// Reasons suspend every market of the stream.
	Reasons market.Reasons
	// Lost suspends the markets that have had no image of their own since the
	// position LostAt.
	Lost   market.Reasons
	LostAt uint64
	// Ended is set in the last update of a stream that has no markets left.
	Ended bool `json:",omitempty"`
	// Recorded is set if its feed plays a recording.
	Recorded bool `json:",omitempty"`
}

// Cover returns the stamp and state with which a market of the stream is
// served, given its own and the position at which it was last in sync by
// itself. Faults do not touch a closed market.
func (s *Stream) Cover(stamp market.Stamp, state market.State, synced uint64) (market.Stamp, market.State) {
	if state.Status == market.Closed {
		return stamp, state
	}
	if s.Revision > stamp.Revision {
		stamp = s.Stamp
	}
	state.Generation = max(state.Generation, s.Generation)
	state.Reasons |= s.Reasons
	if synced < s.LostAt {
		state.Reasons |= s.Lost
	}
	if state.Reasons != 0 {
		state.Status = market.Suspended
	}
	return stamp, state
}

// Kind says what an Update carries. The values are stored.
type Kind uint8

const (
	// StreamChanged carries Stream.
	StreamChanged Kind = iota + 1
	// QuoteReplaced carries all of Quote, and StreamID, Synced and Reclassified.
	// It is used when a market appears and when its description, its stream or its
	// selections' IDs, names, keys or order change.
	QuoteReplaced
	// QuoteChanged carries Quote's Market, Stamp and State, Synced, and the
	// selections listed in Changed, without their IDs, names and keys.
	QuoteChanged
	// QuoteRemoved carries Quote's Market, Revision and Feed.
	QuoteRemoved
	// Marked carries Marker, and neither a quote nor a stream.
	Marked
)

// Marker is the writer's word to the replicas about a reconciliation. It takes effect
// after the other updates of its input, and changes no quote.
type Marker struct {
	// Position is that of the input.
	Position uint64 `json:"-"`
	// KeepMS, unless 0, makes the position a cut: its state is kept for so long.
	KeepMS int64 `json:"keep_ms,omitempty"`
	// Release is the position of a cut that is no longer needed, or 0.
	Release uint64 `json:"release,omitempty"`
	// Reload lists the instance IDs of the replicas that must load afresh.
	Reload []string `json:"reload,omitempty"`
}

// Update is one entry of a shard's log: the changed parts of a quote or a
// stream, each whole, under the revision that changed them. The updates of one
// input follow each other and share its position as their revision.
type Update struct {
	Kind   Kind
	Stream *Stream
	Marker *Marker
	// Quote is the market's own, before its stream covers it.
	Quote *market.Quote
	// Changed holds indexes into the market's selections, rising.
	Changed []int
	// StreamID names the market's stream.
	StreamID string
	// Synced is the argument of that name to Stream.Cover.
	Synced uint64
	// Reclassified is the revision at which anything that subscriptions select by
	// last changed, or 0. A change to it comes as QuoteReplaced.
	Reclassified uint64
	// Resettled is set if the update gives, alters or takes back a result, and Opened if it makes
	// another bet of a market that is open with no result. Neither is packed.
	Resettled, Opened bool
}

// Revision returns the position of the input that made the update.
func (u *Update) Revision() uint64 {
	switch u.Kind {
	case StreamChanged:
		return u.Stream.Revision
	case Marked:
		return u.Marker.Position
	}
	return u.Quote.Revision
}
