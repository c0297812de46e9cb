package engine

import (
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/normalizer"
)

// maxMarkets bounds one feed. Markets beyond it are reported and ignored.
const maxMarkets = 4_000_000

// apply takes a message that the gap detector released to the books.
func (e *Engine) apply(s *stream, env *feed.Envelope, restates bool) {
	// Where the decoder does the counting, the same seq is not the same moment.
	s.step.restated = restates && s.feed.Settings.ProviderEpochs
	switch env.Kind {
	case feed.Snapshot:
		e.applySnapshot(s, env, restates)
	case feed.Begin:
		e.begin(s)
	case feed.Delta:
		if env.Resumes {
			s.regain()
		}
		if env.Rebuilt {
			s.step.snapshot = newGeneration
		}
		for i := range env.Markets {
			e.applyChange(s, env, &env.Markets[i])
		}
	}
	if env.Keyset.Set && !s.Lost.Has(market.ReasonMismatch) {
		e.verifyKeyset(s, env)
	}
}

// begin starts a stream on which each market comes into sync by itself. A loss
// that stands for all of them keeps its reason.
func (e *Engine) begin(s *stream) {
	if s.Shared.Generation == 0 {
		s.step.snapshot = newGeneration
	}
	if s.Lost == 0 || s.Mending {
		e.lose(s, market.ReasonGap)
	}
}

func (e *Engine) applyAside(f *source, env *feed.Envelope) {
	for i := range env.Markets {
		c := &env.Markets[i]
		if m := f.markets[string(c.ID)]; m != nil {
			e.applyChange(m.stream, env, c)
		} else if !env.KnownOnly {
			e.applyChange(f.stream(env.Stream), env, c)
		}
	}
}

func (e *Engine) applySnapshot(s *stream, env *feed.Envelope, restates bool) {
	if env.Part >= env.Parts {
		e.notice(feed.NoticeSnapshot, "")
	}
	s.Forgot = false
	for i := range env.Markets {
		e.applyChange(s, env, &env.Markets[i])
	}
	if env.Part < env.Parts {
		s.step.progressed = true
	} else {
		e.endSnapshot(s, env, restates)
	}
}

// endSnapshot reopens the stream, and closes the markets that the snapshot lacked.
func (e *Engine) endSnapshot(s *stream, env *feed.Envelope, restates bool) {
	faulty := s.Shared.Generation == 0 || s.Shared.Reasons.Has(faults) || s.Lost != 0 || s.Shared.Epoch != env.Epoch
	switch {
	case faulty || !env.Routine && !restates:
		s.step.snapshot = newGeneration
	case !env.Routine:
		s.step.snapshot = max(s.step.snapshot, newGenerationIfChanged)
	}
	s.regain()
	var (
		absent   []*entry
		closesAt int64
	)
	if env.AbsentGraceMS > 0 {
		closesAt = s.feed.Now + env.AbsentGraceMS
	}
	for _, m := range s.members {
		if m.listedIn != s.Snapshots && m.MarkAbsent(closesAt) {
			absent = append(absent, m)
		}
	}
	for _, m := range byID(absent) {
		e.touch(m)
	}
	s.keyset.Set = false
}

func (e *Engine) applyChange(s *stream, env *feed.Envelope, c *feed.MarketChange) {
	m, unknown := e.find(s, env, c)
	if m == nil {
		return
	}
	e.touch(m)
	inSnapshot := env.Kind == feed.Snapshot
	if (c.Image || c.Books) && !inSnapshot {
		e.mend(m)
	}
	if unknown || c.Image || inSnapshot && m.listedIn != s.Snapshots || env.Kind != feed.Aside && m.StartsAnew(c) {
		m.Clear(env)
		s.keyset.Set = false
	}
	if unknown && s.Forgot && env.OpenByDefault && !introduces(c) {
		c.Invalid = "it has no status or name, so it may be a closed market that was dropped"
	}
	if inSnapshot {
		m.listedIn = s.Snapshots
	}
	keysChanged, problem := m.Apply(c, env)
	if keysChanged {
		s.keyset.Set = false
	}
	if problem != "" {
		e.notice(feed.NoticeInvalid, fmt.Sprintf("market %q: %s", m.ProviderID(), problem))
	}
}

// introduces reports whether c reads as a market's first mention, rather than as
// a correction to one that the provider takes us to know.
func introduces(c *feed.MarketChange) bool {
	return c.Status.Set || c.Details != nil && c.Details.Name.Set
}

// find returns the market that a stream names, or nil to ignore it. It is
// unknown if nothing that is held for it can be built on.
func (e *Engine) find(s *stream, env *feed.Envelope, c *feed.MarketChange) (m *entry, unknown bool) {
	f, id := s.feed, c.ID
	if m = f.markets[string(id)]; m != nil && m.stream == s {
		return m, false
	}
	if m != nil {
		return e.adopt(s, m), !c.Books
	}
	if env.KnownOnly {
		return nil, false
	}
	err := normalizer.CheckID(id)
	if err == nil && len(f.markets) >= maxMarkets {
		err = fmt.Errorf("the feed already has %d", maxMarkets)
	}
	if err != nil {
		e.notice(feed.NoticeInvalid, "ignored a market: "+err.Error())
		return nil, false
	}
	m = &entry{Market: book.New(f.Settings.Name, string(id))}
	e.register(m, s)
	return m, true
}

// adopt moves a market to the stream that now speaks of it. Of two files that
// play the same market at once, the first keeps it.
func (e *Engine) adopt(s *stream, m *entry) *entry {
	if id := m.ProviderID(); s.Shadowed[id] || s.feed.Settings.Recorded && m.stream.Linked {
		if s.Shadowed == nil {
			s.Shadowed = map[string]bool{}
		}
		s.Shadowed[id] = true
		return nil
	}
	m.Quote.Generation = max(m.Quote.Generation, m.stream.Shared.Generation)
	m.stream.leave(m)
	s.join(m)
	m.Synced, m.listedIn, m.moved, m.mended = 0, 0, true, true
	return m
}

func (e *Engine) verifyKeyset(s *stream, env *feed.Envelope) {
	if !s.keyset.Set {
		s.keyset = feed.Some(book.Keyset(func(yield func(*book.Market) bool) {
			for _, m := range s.members {
				if !yield(m.Market) {
					return
				}
			}
		}))
	}
	if s.keyset != env.Keyset {
		e.notice(feed.NoticeMismatch, fmt.Sprintf("at seq %d the provider's keyset is %08x and ours %08x",
			env.Seq, env.Keyset.Value, s.keyset.Value))
		e.lose(s, market.ReasonMismatch)
	}
}
