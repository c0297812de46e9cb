package stream

import (
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/health"
)

// maxListed is the most markets that a request names. Past it, it asks for all.
const maxListed = 1000

// linkReasons are those of a stream that has had no snapshot on its present link.
const linkReasons = market.ReasonDisconnected | market.ReasonRestart

// lose suspends every market of a stream until a snapshot or its own image.
func (s *Stream) lose(reason market.Reasons) {
	if s.Recovering && len(s.behind) == 0 {
		s.Lost = 0 // The earlier loss has been made good, market by market.
	}
	if s.Lost == 0 || s.Recovering {
		s.LostAt = s.step.Position
	}
	s.Lost |= reason
	s.Recovering = false
	s.behind = nil
	for _, m := range s.feed.set.Markets.Touched {
		if m.Stream == s && m.working.Synced == s.step.Position {
			m.working.Synced = 0 // Its image came before the loss, in this same payload.
		}
	}
}

// regain ends a loss for the whole stream.
func (s *Stream) regain() {
	s.Lost = 0
	s.LostAt = 0
	s.Recovering = false
	s.behind = nil
}

// recover notes that a market is about to get an image of its own.
func (s *Stream) recover(w *Working) {
	w.recovered = w.recovered || w.Faulty()
	if w.Synced >= s.LostAt {
		return
	}
	w.Synced = s.step.Position
	w.recovered = true
	if !s.Recovering {
		s.Recovering = true
		for _, member := range s.members {
			s.trackBehind(member)
		}
	}
}

func (s *Stream) trackBehind(m *Market) {
	setMember(&s.behind, m, s.Recovering && m.Head().Synced < s.LostAt && !m.Closed(), struct{}{})
}

// track notes what a market that has been compared needs a snapshot for.
func (s *Stream) track(m *Market, w *Working, now int64) {
	if s.Recovering || len(s.behind) > 0 {
		s.trackBehind(m)
	}
	setMember(&s.faulty, m, w.Faulty(), struct{}{})
	if w.Crossed() || len(s.crossed.since) > 0 {
		s.crossed.note(m, w.Crossed(), now)
	}
}

// setMember adds or removes a key. One that is already there keeps its value.
func setMember[K comparable, V any](set *map[K]V, m K, member bool, value V) {
	if !member && len(*set) == 0 {
		return
	}
	_, was := (*set)[m]
	switch {
	case was && !member:
		delete(*set, m)
	case member && *set == nil:
		*set = map[K]V{m: value}
	case member && !was:
		(*set)[m] = value
	}
}

// need returns the uptime from which the stream needs a snapshot.
func (s *Stream) need() int64 {
	position := &s.Detector.Position
	if !s.Linked || s.feed.Settings.Recorded || position.AwaitsHandoff {
		return health.Never
	}
	if !position.Based || len(s.behind) > 0 || !s.Recovering && s.Lost&^market.ReasonMismatch != 0 {
		return 0
	}
	from := int64(health.Never)
	if len(s.faulty) > 0 || !s.Recovering && s.Lost != 0 {
		from = s.RetryAt
	}
	if !s.Detector.InSync() {
		from = min(from, s.HoleAt+health.HoleGraceMS)
	}
	if crossedAt, found := s.crossed.oldest(); found {
		from = min(from, crossedAt+health.CrossedGraceMS)
	}
	return from
}

// askIfDue requests a snapshot when one is needed and the last request has had
// its time. A fault that has just begun does not wait for an older one's turn.
func (s *Stream) askIfDue(newFault bool) {
	now, need := s.step.Uptime, s.need()
	if newFault || need == health.Never {
		s.Asker = health.Asker{}
	}
	s.hastenConfirmation(now)
	if s.change.progressed {
		s.Asker.Progress(now)
	}
	if now < s.Asker.Due(need) {
		return
	}
	s.Asker.Asked(now)
	s.hastenConfirmation(now)
	if len(s.faulty) > 0 || s.Lost.Has(market.ReasonMismatch) {
		s.RetryAt = now + health.FirstRepeatMS
	}
	interrupted := s.Detector.InSync() && s.Lost != 0 && s.Lost&^linkReasons == 0
	s.feed.request(feed.Request{Stream: s.name, IDs: s.wanted(now), Interrupted: interrupted})
}

// hastenConfirmation has a snapshot asked for as soon as one can settle a disputed number.
func (s *Stream) hastenConfirmation(now int64) {
	if at, disputed := s.Detector.ConfirmsAt(); disputed && now < at && !s.change.progressed {
		s.Asker.Hasten(at)
	}
}

// wanted lists the markets that need a snapshot, or nothing if all do.
func (s *Stream) wanted(now int64) []string {
	if !s.Detector.InSync() || s.Lost != 0 && !s.Recovering || len(s.behind)+len(s.faulty)+len(s.crossed.since) > maxListed {
		return nil
	}
	var ids []string
	for _, set := range []map[*Market]struct{}{s.behind, s.faulty} {
		for m := range set {
			ids = append(ids, m.ProviderID())
		}
	}
	for m, crossedAt := range s.crossed.since {
		if now >= crossedAt+health.CrossedGraceMS {
			ids = append(ids, m.ProviderID())
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
