package stream

import (
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/health"
)

// reviewHighest ends a gap that only a wrong sequence number had opened.
func (s *Stream) reviewHighest(env *feed.Envelope, verdict gapdetect.Verdict) {
	now := s.step.Uptime
	if s.feed.Settings.Recorded {
		now = s.feed.Now
	}
	highest := s.Detector.Position.Highest
	if s.Detector.ReviewHighest(env, verdict, now) {
		s.noticeWildSeq(highest, env)
	}
}

// reviewApplied suspends a stream whose provider carries on below the applied position. A
// decoder that numbers its own messages sees to that itself.
func (s *Stream) reviewApplied(env *feed.Envelope, verdict gapdetect.Verdict) {
	if s.feed.Settings.Recorded || !s.feed.Settings.ProviderEpochs {
		return
	}
	applied := s.Detector.Position.Applied
	switch s.Detector.ReviewApplied(env, verdict, s.step.Uptime) {
	case gapdetect.WentBack:
		s.step.Notice(feed.NoticeRenumbered, describeRenumbering(s, env, applied))
		s.lose(market.ReasonGap)
	case gapdetect.WildSnapshot:
		s.noticeWildSeq(applied, env)
		s.Asker = health.Asker{}
	}
}

func (s *Stream) noticeWildSeq(wild uint64, env *feed.Envelope) {
	s.step.Notice(feed.NoticeWildSeq, fmt.Sprintf("gave up seq %d, as the provider keeps saying that it is at %d", wild, env.Seq))
}

func describeRenumbering(s *Stream, env *feed.Envelope, applied uint64) string {
	return fmt.Sprintf("seq went back from %d to %d: a provider that restarts its numbering must raise its epoch; to accept it as it is, run: %s",
		applied, env.Seq, handoffCommand(s, env))
}
