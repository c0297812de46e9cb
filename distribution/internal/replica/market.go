package replica

import (
	"slices"
	"unique"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/merge"
)

// Market is a quote as a replica keeps it: in parts, each under the revision
// that last set it, and packed. It is valid until the next record or page,
// after which it can still be read but may no longer be the one served.
type Market struct {
	id     string
	head   merge.Newest[uint64, head]
	shape  merge.Newest[uint64, *shape]
	prices []merge.Newest[uint64, prices]
	stream *stream
	// slot and eventSlot are the market's indexes in its stream's and its event's lists.
	slot, eventSlot int32
}

// served is the part of a quote that a stream covers.
type served struct {
	market.Stamp
	market.State
}

// head is a market's own stamp and state.
type head struct {
	served
	synced uint64
}

func (h *head) under(s *record.Stream) served {
	stamp, state := s.Cover(h.Stamp, h.State, h.synced)
	return served{stamp, state}
}

// shape is what only a whole quote changes. What many markets have in common is
// held once.
type shape struct {
	kind              unique.Handle[kind]
	event             unique.Handle[market.Event]
	name, line        string
	source, canonical string
	roster            roster
	cancels           []feed.Cancel
	reclassified      uint64
}

type kind struct {
	feed, stream, marketType, period, sizeUnit string
	certainty                                  int
	// inPlay is as of the shape's revision. A change to it comes as a whole quote.
	inPlay     bool
	behindPlay bool
}

func newShape(u *record.Update) *shape {
	q := u.Quote
	return &shape{
		kind:  unique.Make(kind{q.Feed, u.StreamID, q.MarketType, q.Period, q.SizeUnit, q.Certainty, q.InPlay, q.BehindPlay}),
		event: unique.Make(q.Event), name: q.Name, line: q.Line, source: q.Source, canonical: q.Canonical,
		roster: newRoster(q.Selections), cancels: q.Cancels, reclassified: u.Reclassified,
	}
}

func (s *shape) description() market.Description {
	k := s.kind.Value()
	return market.Description{
		Feed: k.feed, Name: s.name, MarketType: k.marketType, Line: s.line, SizeUnit: k.sizeUnit,
		Source: s.source, Canonical: s.canonical, Period: k.period,
		Event: s.event.Value(), Certainty: k.certainty, Cancels: s.cancels, BehindPlay: k.behindPlay,
	}
}

// roster holds the selections' IDs, names and keys, in turn, in one string.
type roster struct {
	text   string
	bounds []uint32
}

func newRoster(selections []market.Selection) roster {
	var buffer [256]byte
	text, bounds := buffer[:0], make([]uint32, 1, 1+3*len(selections))
	for i := range selections {
		for _, word := range [...]string{selections[i].ID, selections[i].Name, selections[i].Key} {
			text = append(text, word...)
			bounds = append(bounds, uint32(len(text)))
		}
	}
	return roster{string(text), bounds}
}

func (r *roster) at(index int) (id, name, key string) {
	b := r.bounds[3*index:]
	return r.text[b[0]:b[1]], r.text[b[1]:b[2]], r.text[b[2]:b[3]]
}

func (r *roster) equal(other *roster) bool {
	return r.text == other.text && slices.Equal(r.bounds, other.bounds)
}

func (m *Market) served() served {
	own, stream := m.head.Value(), m.stream.state.Value()
	return own.under(&stream)
}

// ID returns the market's ID.
func (m *Market) ID() string { return m.id }

// Revision returns the revision served.
func (m *Market) Revision() uint64 { return m.served().Revision }

// Status returns the status served.
func (m *Market) Status() market.Status { return m.served().Status }

// Reclassified returns the revision at which the traits last changed, or 0.
func (m *Market) Reclassified() uint64 { return m.shape.Value().reclassified }

// Canonical returns the ID of the canonical market that this one is a source of, or "".
func (m *Market) Canonical() string { return m.shape.Value().canonical }

// Traits returns what filters look at.
func (m *Market) Traits() protocol.Traits {
	s := m.shape.Value()
	k, e := s.kind.Value(), s.event.Value()
	return protocol.Traits{
		Market: m.id, Feed: k.feed, MarketType: k.marketType, EventID: e.ID, ProviderEventID: e.ProviderID,
		Sport: e.Sport, League: e.League, InPlay: m.head.Value().InPlay,
	}
}
