package engine

import (
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/health"
)

// reviewHighest ends a gap that only a wrong sequence number had opened.
func (e *Engine) reviewHighest(s *stream, env *feed.Envelope, verdict gapdetect.Verdict) {
	now := e.in.Uptime
	if s.feed.Settings.Recorded {
		now = s.feed.Now
	}
	highest := s.Detector.Position.Highest
	if s.Detector.ReviewHighest(env, verdict, now) {
		e.noticeWildSeq(highest, env)
	}
}

// reviewApplied suspends a stream whose provider carries on below the applied position. A
// decoder that numbers its own messages sees to that itself.
func (e *Engine) reviewApplied(s *stream, env *feed.Envelope, verdict gapdetect.Verdict) {
	if s.feed.Settings.Recorded || !s.feed.Settings.ProviderEpochs {
		return
	}
	applied := s.Detector.Position.Applied
	switch s.Detector.ReviewApplied(env, verdict, e.in.Uptime) {
	case gapdetect.WentBack:
		e.notice(feed.NoticeRenumbered, describeRenumbering(s, env, applied))
		e.lose(s, market.ReasonGap)
	case gapdetect.WildSnapshot:
		e.noticeWildSeq(applied, env)
		s.Asker = health.Asker{}
	}
}

func (e *Engine) noticeWildSeq(wild uint64, env *feed.Envelope) {
	e.notice(feed.NoticeWildSeq, fmt.Sprintf("gave up seq %d, as the provider keeps saying that it is at %d", wild, env.Seq))
}

func describeRenumbering(s *stream, env *feed.Envelope, applied uint64) string {
	return fmt.Sprintf("seq went back from %d to %d: a provider that restarts its numbering must raise its epoch; to accept it as it is, run: %s",
		applied, env.Seq, handoffCommand(s, env))
}
