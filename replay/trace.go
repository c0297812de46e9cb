package replay

import (
	"maps"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/normalizer"
)

// maxWaiting is twice the number of deltas that a gap detector keeps.
const maxWaiting = 200_000

// tracer works out which inputs took effect when. The engine keeps no such record, so it
// watches what the decoders hand over, and what the engine's notices say became of that.
type tracer struct {
	*walk
	envelopes []feed.Envelope
	// streams are keyed as a record.Stream is.
	streams map[string]*waiting
	chains  []*chain
	// released is what took effect with the last input. partial is set if more may have,
	// from before the checkpoint.
	released []link
	partial  bool
	// revisedAt is the last revision of the market selected.
	revisedAt uint64
}

// waiting is what a stream's gap detector holds back.
type waiting struct {
	epoch  uint64
	deltas map[uint64]message
	parts  []message
	// blind is set while a hole lasts that was there at the checkpoint.
	blind bool
}

// message is what matters of an envelope.
type message struct {
	position, seq uint64
	touches       []touch
}

// watched lets a tracer see a decoder's envelopes.
type watched struct {
	feed.Decoder
	seen *[]feed.Envelope
}

func (d watched) Decode(p *feed.Payload) (envelopes []feed.Envelope, err error) {
	*d.seen, err = d.Decoder.Decode(p)
	return *d.seen, err
}

func newTracer(w *walk, markets []string) *tracer {
	t, plain := &tracer{walk: w, streams: map[string]*waiting{}}, w.decoders
	for _, id := range markets {
		c := &chain{market: id}
		c.feed, c.providerID = normalizer.SplitMarketID(id)
		t.chains = append(t.chains, c)
	}
	w.decoders = func(kind string, recorded bool) (feed.Decoder, error) {
		decoder, err := plain(kind, recorded)
		return watched{decoder, &t.envelopes}, err
	}
	w.began, w.stepped = t.begin, t.follow
	return t
}

func (t *tracer) begin() {
	for _, f := range t.engine.Status() {
		for _, s := range f.Streams {
			t.streams[f.Name+"/"+s.Name] = &waiting{epoch: s.Epoch, blind: s.Reasons.Has(market.ReasonGap)}
		}
	}
	t.review()
}

func (t *tracer) follow(in *engine.Input, out *engine.Output) error {
	t.released, t.partial = t.released[:0], false
	if in.Kind == engine.Start || in.Command != nil && in.Command.Handoff != nil && out.Refusal == nil {
		maps.DeleteFunc(t.streams, func(id string, _ *waiting) bool { return in.Feed == "" || strings.HasPrefix(id, in.Feed+"/") })
	}
	for i := range t.envelopes {
		t.observe(in, &t.envelopes[i], out.Notices)
	}
	t.envelopes = nil
	for _, c := range t.chains {
		c.whole = c.whole && (!t.partial || c.feed != in.Feed)
	}
	for i := range out.Updates {
		switch s := out.Updates[i].Stream; {
		case s == nil || t.streams[s.ID] == nil:
		case in.Kind == engine.Reload:
			delete(t.streams, s.ID)
		case !s.Reasons.Has(market.ReasonGap):
			t.streams[s.ID].blind = false
		}
	}
	t.review()
	return nil
}

func (t *tracer) observe(in *engine.Input, env *feed.Envelope, notices []feed.Notice) {
	noticed := func(kinds ...feed.NoticeKind) bool {
		return slices.ContainsFunc(notices, func(n feed.Notice) bool { return slices.Contains(kinds, n.Kind) })
	}
	m := t.messageOf(in, env)
	if env.Kind == feed.Aside {
		t.apply(m, Change)
		return
	}
	// A notice does not say which of several envelopes it is about. They then all count.
	dropped := len(t.envelopes) == 1 && noticed(feed.NoticeRepeat, feed.NoticeFenced, feed.NoticeForeign, feed.NoticeHeld)
	if dropped || env.Kind == feed.Unreadable || env.Kind == feed.Loss {
		return
	}
	id := in.Feed + "/" + env.Stream
	s := t.streams[id]
	if s == nil || s.epoch != env.Epoch || env.Kind == feed.Begin {
		s = &waiting{epoch: env.Epoch}
		t.streams[id] = s
	}
	switch early := noticed(feed.NoticeEarly); {
	case early && env.Kind == feed.Delta:
		s.keep(m)
	case env.Kind == feed.Snapshot && !noticed(feed.NoticeSnapshot):
		if env.Part != len(s.parts)+1 {
			s.parts = nil
		}
		if env.Part == len(s.parts)+1 {
			s.parts = append(s.parts, m)
		}
	case !early:
		t.release(s, env, m)
	}
}

func (s *waiting) keep(m message) {
	if s.deltas == nil {
		s.deltas = map[uint64]message{}
	}
	if _, known := s.deltas[m.seq]; !known {
		s.deltas[m.seq] = m
	}
	if len(s.deltas) > maxWaiting {
		middle := slices.Sorted(maps.Keys(s.deltas))[maxWaiting/2]
		maps.DeleteFunc(s.deltas, func(seq uint64, _ message) bool { return seq < middle })
	}
}

// release does as gapdetect does with a message that it accepts.
func (t *tracer) release(s *waiting, env *feed.Envelope, m message) {
	t.partial = t.partial || s.blind
	if env.Kind == feed.Snapshot {
		if env.Parts <= 1 {
			s.parts = nil
		}
		t.partial = t.partial || len(s.parts) < env.Parts-1
		t.applySnapshot(s.parts, m)
		s.parts = nil
	} else if t.apply(m, Change); env.Kind == feed.Delta && len(s.parts) > 0 {
		s.keep(m)
	}
	applied := m.seq
	for next, kept := s.deltas[applied+1]; kept; next, kept = s.deltas[applied+1] {
		t.apply(next, Kept)
		applied++
	}
	if len(s.parts) == 0 {
		maps.DeleteFunc(s.deltas, func(seq uint64, _ message) bool { return seq <= applied })
	}
}
