package engine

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
func (e *Engine) lose(s *stream, reason market.Reasons) {
	if s.Mending && len(s.behind) == 0 {
		s.Lost = 0 // The earlier loss has been made good, market by market.
	}
	if s.Lost == 0 || s.Mending {
		s.LostAt = e.in.Position
	}
	s.Lost, s.Mending, s.behind = s.Lost|reason, false, nil
	for _, m := range e.markets {
		if m.stream == s && m.Synced == e.in.Position {
			m.Synced = 0 // Its image came before the loss, in this same payload.
		}
	}
}

// regain ends a loss for the whole stream.
func (s *stream) regain() { s.Lost, s.LostAt, s.Mending, s.behind = 0, 0, false, nil }

// mend notes that a market is about to get an image of its own.
func (e *Engine) mend(m *entry) {
	s := m.stream
	m.mended = m.mended || m.Faulty()
	if m.Synced >= s.LostAt {
		return
	}
	m.Synced, m.mended = e.in.Position, true
	if !s.Mending {
		s.Mending = true
		for _, member := range s.members {
			s.behind.put(member, s.isBehind(member))
		}
	}
}

func (s *stream) isBehind(m *entry) bool { return s.Mending && m.Synced < s.LostAt && !m.Closed() }

// track files a published market under what it needs a snapshot for.
func (s *stream) track(m *entry) {
	s.behind.put(m, s.isBehind(m))
	s.faulty.put(m, m.Faulty())
	s.crossed.put(m, m.Crossed())
}

// need returns the uptime from which the stream needs a snapshot.
func (s *stream) need() int64 {
	position := &s.Detector.Position
	if !s.Linked || s.feed.Settings.Recorded || position.AwaitsHandoff {
		return health.Never
	}
	if !position.Based || len(s.behind) > 0 || !s.Mending && s.Lost&^market.ReasonMismatch != 0 {
		return 0
	}
	from := int64(health.Never)
	if len(s.faulty) > 0 || !s.Mending && s.Lost != 0 {
		from = s.CalmAt
	}
	if !s.Detector.InSync() {
		from = min(from, s.HoleAt+health.HoleGraceMS)
	}
	for m := range s.crossed {
		from = min(from, m.crossedAt+health.CrossedGraceMS)
	}
	return from
}

// askIfDue requests a snapshot when one is needed and the last request has had
// its time. A fault that has just begun does not wait for an older one's turn.
func (e *Engine) askIfDue(s *stream, newFault bool) {
	now, need := e.in.Uptime, s.need()
	if newFault || need == health.Never {
		s.Asker = health.Asker{}
	}
	s.hastenConfirmation(now)
	if s.step.progressed {
		s.Asker.Progress(now)
	}
	if now < s.Asker.Due(need) {
		return
	}
	s.Asker.Asked(now)
	s.hastenConfirmation(now)
	if len(s.faulty) > 0 || s.Lost.Has(market.ReasonMismatch) {
		s.CalmAt = now + health.FirstRepeatMS
	}
	interrupted := s.Detector.InSync() && s.Lost != 0 && s.Lost&^linkReasons == 0
	e.request(s.feed, feed.Request{Stream: s.name, IDs: s.wanting(now), Interrupted: interrupted})
}

// hastenConfirmation has a snapshot asked for as soon as one can settle a disputed number.
func (s *stream) hastenConfirmation(now int64) {
	if at, disputed := s.Detector.ConfirmsAt(); disputed && now < at && !s.step.progressed {
		s.Asker.Hasten(at)
	}
}

// wanting lists the markets that need a snapshot, or nothing if all do.
func (s *stream) wanting(now int64) []string {
	if !s.Detector.InSync() || s.Lost != 0 && !s.Mending || len(s.behind)+len(s.faulty)+len(s.crossed) > maxListed {
		return nil
	}
	var ids []string
	for _, set := range []entrySet{s.behind, s.faulty} {
		for m := range set {
			ids = append(ids, m.ProviderID())
		}
	}
	for m := range s.crossed {
		if now >= m.crossedAt+health.CrossedGraceMS {
			ids = append(ids, m.ProviderID())
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}
