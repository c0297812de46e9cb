package stream

import (
	"fmt"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/step"
	"github.com/oddspine/oddspine/normalizer"
)

// maxMarkets bounds one feed. Markets beyond it are reported and ignored.
const maxMarkets = 8_000_000

// apply takes a message that the gap detector released to the books.
func (s *Stream) apply(env *feed.Envelope, restates bool) {
	// Where the decoder does the counting, the same seq is not the same moment.
	s.change.restated = restates && s.feed.Settings.ProviderEpochs
	switch env.Kind {
	case feed.Snapshot:
		s.applySnapshot(env, restates)
	case feed.Begin:
		s.begin()
	case feed.Delta:
		if env.Resumes {
			s.regain()
		}
		if env.Rebuilt {
			s.change.snapshot = newGeneration
		}
		for i := range env.Markets {
			s.applyChange(env, &env.Markets[i])
		}
	}
	if s.feed.set.NotesTrading {
		s.feed.noteReportedTrades(env)
	}
	if env.Keyset.Set && !s.Lost.Has(market.ReasonMismatch) {
		s.verifyKeyset(env)
	}
}

// begin starts a stream on which each market comes into sync by itself. A loss
// that stands for all of them keeps its reason.
func (s *Stream) begin() {
	if s.Shared.Generation == 0 {
		s.change.snapshot = newGeneration
	}
	if s.Lost == 0 || s.Recovering {
		s.lose(market.ReasonGap)
	}
}

func (f *Feed) applyAside(env *feed.Envelope) {
	for i := range env.Markets {
		c := &env.Markets[i]
		if m := f.set.Markets.find(f, c.ID); m != nil {
			m.Stream.applyChange(env, c)
		} else if !env.KnownOnly {
			f.stream(env.Stream).applyChange(env, c)
		}
	}
	if f.set.NotesTrading {
		f.noteReportedTrades(env)
	}
}

func (s *Stream) applySnapshot(env *feed.Envelope, restates bool) {
	if env.Part >= env.Parts {
		s.step.Notice(feed.NoticeSnapshot, "")
	}
	s.DroppedClosed = false
	for i := range env.Markets {
		s.applyChange(env, &env.Markets[i])
	}
	if env.Part < env.Parts {
		s.change.progressed = true
	} else {
		s.endSnapshot(env, restates)
	}
}

// endSnapshot reopens the stream, and closes the markets that the snapshot lacked.
func (s *Stream) endSnapshot(env *feed.Envelope, restates bool) {
	faulty := s.Shared.Generation == 0 || s.Shared.Reasons.Has(Faults) || s.Lost != 0 || s.Shared.Epoch != env.Epoch
	switch {
	case faulty || !env.Routine && !restates:
		s.change.snapshot = newGeneration
	case !env.Routine:
		s.change.snapshot = max(s.change.snapshot, newGenerationIfChanged)
	}
	s.regain()
	var closesAt int64
	if env.AbsentGraceMS > 0 {
		closesAt = s.feed.Now + env.AbsentGraceMS
	}
	var absent []*Market
	for _, m := range s.members {
		if m.listedIn != s.Snapshots && !m.absent() {
			absent = append(absent, m)
		}
	}
	for _, m := range ByID(absent) {
		m.Touch().MarkAbsent(closesAt)
		s.rekey(m)
	}
}

func (s *Stream) applyChange(env *feed.Envelope, c *feed.MarketChange) {
	m, unknown := s.find(env, c)
	if m == nil {
		return
	}
	w := m.Touch()
	var traded []step.Trading
	if s.feed.set.NotesTrading {
		traded = tradedLadders(&w.Market, env, c)
	}
	inSnapshot := env.Kind == feed.Snapshot
	if (c.Image || c.Books) && !inSnapshot {
		s.recover(w)
	}
	if unknown || c.Image || inSnapshot && m.listedIn != s.Snapshots || env.Kind != feed.Aside && w.StartsAnew(c) {
		w.Clear(env)
		s.rekey(m)
	}
	recalled := unknown && !inSnapshot && s.recall(w, c)
	if unknown && !recalled && s.DroppedClosed && env.OpenByDefault && !introduces(c) {
		c.Invalid = "it has no status or name, so it may be a closed market that was dropped"
	}
	if inSnapshot {
		m.listedIn = s.Snapshots
	}
	keysChanged, problem := w.Apply(c, env, m.table().Publisher.Depth)
	if traded != nil {
		s.noteTradedLadders(&w.Market, traded, unknown)
	}
	if keysChanged {
		s.rekey(m)
	}
	if problem != "" {
		s.step.Notice(feed.NoticeInvalid, fmt.Sprintf("market %q: %s", m.ProviderID(), problem))
	}
}

// recall builds a late correction on the market's last result, and reports whether there was one.
func (s *Stream) recall(w *Working, c *feed.MarketChange) bool {
	if c.Image || c.Status == feed.Some(feed.Open) || w.Quote.Revision != 0 {
		return false
	}
	result := s.step.Recall(w.Quote.Market)
	if result != nil {
		w.Recall(result)
	}
	return result != nil
}

// introduces reports whether c reads as a market's first mention, rather than as
// a correction to one that the provider takes us to know.
func introduces(c *feed.MarketChange) bool {
	return c.Status.Set || c.Details != nil && c.Details.Name.Set
}

// find returns the market that a stream names, or nil to ignore it. It is
// unknown if nothing that is held for it can be built on.
func (s *Stream) find(env *feed.Envelope, c *feed.MarketChange) (m *Market, unknown bool) {
	f, id := s.feed, c.ID
	if m = s.latest; m != nil && m.Stream == s && !m.removed && m.ProviderID() == string(id) {
		return m, false
	}
	m = f.set.Markets.find(f, id)
	if m != nil && m.Stream == s {
		s.latest = m
		return m, false
	}
	if m != nil {
		return s.adopt(m), !c.Books
	}
	if env.KnownOnly {
		return nil, false
	}
	err := normalizer.CheckID(id)
	if err == nil && f.marketCount >= maxMarkets {
		err = fmt.Errorf("the feed already has %d", maxMarkets)
	}
	if err != nil {
		s.step.Notice(feed.NoticeInvalid, "ignored a market: "+err.Error())
		return nil, false
	}
	return f.set.Markets.create(s, string(id)), true
}

// adopt moves a market to the stream that now speaks of it. Of two files that
// play the same market at once, the first keeps it.
func (s *Stream) adopt(m *Market) *Market {
	if id := m.ProviderID(); s.Shadowed[id] || s.feed.Settings.Recorded && m.Stream.Linked {
		if s.Shadowed == nil {
			s.Shadowed = map[string]bool{}
		}
		s.Shadowed[strings.Clone(id)] = true
		return nil
	}
	w := m.Load()
	w.Quote.Generation = max(w.Quote.Generation, m.Stream.Shared.Generation)
	m.Stream.leave(m)
	s.join(m)
	m.listedIn = 0
	w.Synced = 0
	w.moved = true
	w.recovered = true
	return m
}
