// Package stream holds the providers' side of the engine: feeds, their streams, and the markets on
// those. It decides whether a stream is in sync and alive, when it opens a generation, and when to
// ask for a snapshot. What one market shows is decided in package book.
package stream

import (
	"cmp"

	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/health"
	"github.com/oddspine/oddspine/market/internal/step"
	"github.com/oddspine/oddspine/market/record"
)

// Faults are the reasons that come from a feed going wrong, and not from its provider or an operator.
const Faults = market.ReasonGap | market.ReasonStale | market.ReasonDisconnected | market.ReasonRestart |
	market.ReasonMismatch | market.ReasonInvalid

// Stream is what one sequence counts. Its exported fields are saved.
type Stream struct {
	// Shared is as last published.
	Shared   record.Stream      `json:"shared"`
	Detector gapdetect.Detector `json:"detector"`
	Pulse    health.Pulse       `json:"pulse"`
	Asker    health.Asker       `json:"asker"`
	// Health is kept by the canonical markets.
	Health failover.Health `json:"health"`
	// Linked is set while the link is up or the file is being read.
	Linked bool `json:"linked"`
	// Lagging is set while the provider itself says that its data is late.
	Lagging bool `json:"lagging,omitempty"`
	// Lost and LostAt are those of Shared, ahead of publishing. Recovering is set once
	// a market has recovered from that loss by itself.
	Lost       market.Reasons `json:"lost"`
	LostAt     uint64         `json:"lost_at,omitempty"`
	Recovering bool           `json:"mending,omitempty"`
	// HoleAt is the uptime at which the detector went out of sync.
	HoleAt int64 `json:"hole_at,omitempty"`
	// RetryAt is the uptime before which bad content asks for no snapshot. Without
	// it, a provider that keeps sending some would be asked without pause.
	RetryAt int64 `json:"calm_at,omitempty"`
	// TopGeneration is the highest generation of the stream or of a market in it.
	TopGeneration uint64 `json:"top_generation"`
	// Snapshots counts those that have begun to be applied.
	Snapshots uint32 `json:"snapshots"`
	// DroppedClosed is set from dropping a market that the provider may still hold as
	// closed, until a snapshot.
	DroppedClosed bool `json:"forgot,omitempty"`
	// Shadowed holds the markets that another file was playing when this one
	// first named them.
	Shadowed map[string]bool `json:"shadowed,omitempty"`

	feed    *Feed
	step    *step.Step
	name    string
	members []*Market
	// latest is the member that was found last. Most messages are about the same one as the message before.
	latest *Market
	// These members need a snapshot. behind is kept only while Recovering.
	behind, faulty map[*Market]struct{}
	crossed        crossedBooks
	// keys is nil until the provider sends a keyset.
	keys             *keys
	unsaved, removed bool
	change           streamChange
}

// streamChange is what the current input has done to a stream.
type streamChange struct {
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

// Feed returns the one that the stream belongs to.
func (s *Stream) Feed() *Feed { return s.feed }

// Members returns its markets, in no order.
func (s *Stream) Members() []*Market { return s.members }

// Revised reports whether this step has published the stream anew. It is for a touched one.
func (s *Stream) Revised() bool { return s.change.revised }

// Faulty reports whether all of its markets are unusable for a reason that another feed's may not
// share. A hold on its feed is one. A hold on everything is not.
func (s *Stream) Faulty() bool {
	held := s.Shared.Reasons.Has(market.ReasonOperator) && s.feed.set.holds.Feed(s.feed.Settings.Name)
	return s.Shared.Reasons.Has(Faults) || s.Lost != 0 && !s.Recovering || held
}

// touch has the stream published and saved after this step.
func (s *Stream) touch() {
	if s.change.touched {
		return
	}
	set := s.feed.set
	s.change = streamChange{touched: true, eventTime: cmp.Or(s.step.Time, s.feed.Now)}
	set.touched = append(set.touched, s)
	if !s.unsaved {
		s.unsaved = true
		set.unsavedStreams = append(set.unsavedStreams, s)
	}
}

func (s *Stream) join(m *Market) {
	m.Stream = s
	m.member = uint32(len(s.members))
	s.members = append(s.members, m)
	s.rekey(m)
}

func (s *Stream) leave(m *Market) {
	last := len(s.members) - 1
	s.members[m.member] = s.members[last]
	s.members[m.member].member = m.member
	s.members[last] = nil
	s.members = s.members[:last]
	s.rekey(m)
	delete(s.behind, m)
	delete(s.faulty, m)
	s.crossed.note(m, false, 0)
}
