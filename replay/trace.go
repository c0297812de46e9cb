package replay

import (
	"maps"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/normalizer"
)

// maxMessages is twice the number of deltas that a gap detector keeps.
const maxMessages = 200_000

// tracer finds the inputs behind a revision. The decoders show it what each payload says, and the
// engine's output says when that took effect.
type tracer struct {
	*walk
	envelopes []feed.Envelope
	// messages has, by position, the payloads that are snapshots or name a chain's market.
	messages map[uint64]message
	// parts has, by feed and stream, those of a snapshot that have taken effect so far.
	parts  map[[2]string][]message
	chains []*chain
	// released is what took effect with the last input. partial is set if more did, from before the checkpoint.
	released []link
	partial  bool
	// blind is set if another version's checkpoint holds deltas back, since it does not say where they came from.
	blind bool
	// revisedAt is the last revision of the market selected.
	revisedAt uint64
}

// message is what matters of a payload.
type message struct {
	position uint64
	touches  []touch
	// part counts from 1, and is 0 unless the payload is a snapshot.
	part, parts int
	stream      string
}

// observedDecoder lets a tracer see a decoder's envelopes.
type observedDecoder struct {
	feed.Decoder
	seen *[]feed.Envelope
}

func (d observedDecoder) Decode(p *feed.Payload) (envelopes []feed.Envelope, err error) {
	*d.seen, err = d.Decoder.Decode(p)
	return *d.seen, err
}

func newTracer(w *walk, markets []string) *tracer {
	t := &tracer{walk: w, messages: map[uint64]message{}, parts: map[[2]string][]message{}}
	for _, id := range markets {
		c := &chain{market: id}
		c.feed, c.providerID = normalizer.SplitMarketID(id)
		t.chains = append(t.chains, c)
	}
	plain := w.decoders
	w.decoders = func(kind string, recorded bool) (feed.Decoder, error) {
		decoder, err := plain(kind, recorded)
		return observedDecoder{decoder, &t.envelopes}, err
	}
	w.onStart = t.begin
	w.afterStep = t.follow
	return t
}

func (t *tracer) begin() {
	inGap := func(s engine.StreamStatus) bool { return s.Reasons.Has(market.ReasonGap) }
	for _, f := range t.engine.Status() {
		t.blind = t.blind || t.foreign() && slices.ContainsFunc(f.Streams, inGap)
	}
	t.review()
}

func (t *tracer) follow(in *engine.Input, out *engine.Output) error {
	t.remember(in)
	t.released = t.released[:0]
	t.partial = false
	for i, position := range out.Released {
		if i == 0 || position != out.Released[i-1] {
			t.release(in, position)
		}
	}
	for _, c := range t.chains {
		c.whole = c.whole && (!t.partial || c.feed != in.Feed)
	}
	t.review()
	return nil
}

func (t *tracer) remember(in *engine.Input) {
	m := message{position: in.Position}
	for i := range t.envelopes {
		env := &t.envelopes[i]
		m.touches = t.appendTouches(m.touches, in.Feed, env)
		if env.Kind == feed.Snapshot {
			m.part, m.parts = max(env.Part, 1), env.Parts
			m.stream = env.Stream
		}
	}
	t.envelopes = nil
	if m.part > 0 || len(m.touches) > 0 {
		t.messages[m.position] = m
	}
	if len(t.messages) > 2*maxMessages {
		oldest := slices.Sorted(maps.Keys(t.messages))[maxMessages]
		maps.DeleteFunc(t.messages, func(position uint64, _ message) bool { return position < oldest })
	}
}

func (t *tracer) release(in *engine.Input, position uint64) {
	m := t.messages[position]
	m.position = position
	switch {
	case position <= t.start.Position:
		t.partial = true
	case m.part > 0:
		t.releasePart([2]string{in.Feed, m.stream}, m)
	case position == in.Position:
		t.apply(m, Change)
	default:
		t.apply(m, Kept)
	}
}

// releasePart gathers a snapshot, because a very large one is released a part at a time.
func (t *tracer) releasePart(stream [2]string, m message) {
	if m.part == 1 {
		delete(t.parts, stream)
	}
	if m.part < m.parts {
		t.parts[stream] = append(t.parts[stream], m)
		return
	}
	t.partial = t.partial || len(t.parts[stream]) < m.parts-1
	t.applySnapshot(t.parts[stream], m)
	delete(t.parts, stream)
}
