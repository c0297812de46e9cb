package stream

import (
	"cmp"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/health"
)

// Receive takes a payload through the decoder and the gap detector.
func (f *Feed) Receive(p *feed.Payload) {
	if p.Topic == feed.ReportTopic {
		f.reports.addPayload(p.Data, f.step)
		return
	}
	f.payload = *p
	if !f.Settings.Recorded {
		f.payload.Time = f.step.Time
	}
	envelopes, err := f.decoder.Decode(&f.payload)
	f.payload.Data = nil
	if err != nil {
		f.step.Notice(feed.NoticeUnreadable, err.Error())
	}
	for i := range envelopes {
		env := &envelopes[i]
		f.position[0] = f.step.Position
		env.Inputs = f.position[:]
		if f.Settings.Recorded && env.Time != 0 {
			f.Now = env.Time
		}
		if env.Kind == feed.Aside {
			f.step.Released = append(f.step.Released, f.step.Position)
			f.applyAside(env)
		} else {
			f.stream(env.Stream).sequence(env)
		}
		if env.Remark != "" || env.HasUnknownKeys || len(env.Requests) > 0 || !env.Report.IsZero() {
			f.passOn(env)
		}
	}
}

// passOn takes what a decoder has to say to the operator and to the connection.
func (f *Feed) passOn(env *feed.Envelope) {
	if env.Remark != "" {
		f.step.Notice(feed.NoticeRemark, env.Remark)
	}
	f.reports.add(&env.Report, f.step)
	if env.HasUnknownKeys {
		f.step.Notice(feed.NoticeUnknownKey, "")
	}
	for _, r := range env.Requests {
		f.request(r)
	}
}

func (f *Feed) request(r feed.Request) {
	if !f.Settings.Recorded {
		r.Resume = f.decoder.ResumePoint(r.Stream)
		f.step.Requests = append(f.step.Requests, r)
	}
}

func (s *Stream) sequence(env *feed.Envelope) {
	s.touch()
	s.Linked = true
	wasInSync := s.Detector.InSync()
	switch env.Kind {
	case feed.Unreadable:
		s.Detector.Unreadable()
	case feed.Loss:
		s.step.Losses++
		s.lose(market.ReasonGap)
	default:
		s.observe(env)
	}
	if wasInSync && !s.Detector.InSync() {
		s.HoleAt = s.step.Uptime
	}
}

func (s *Stream) observe(env *feed.Envelope) {
	before := s.Detector.Position
	result := s.Detector.Observe(env)
	if result.NewEpoch {
		s.enterEpoch(env.Epoch, before.Epoch)
	}
	s.reviewHighest(env, result.Verdict)
	s.reviewApplied(env, result.Verdict)
	if env.Time != 0 && result.Verdict <= gapdetect.Early {
		s.change.eventTime = env.Time
	}
	if result.Verdict != gapdetect.Accepted {
		s.report(env, result.Verdict, &before)
		return
	}
	if env.Kind == feed.Delta && !result.NewEpoch && before.Based && env.Seq < before.Highest {
		s.step.Reorders++
	}
	s.Lagging = env.Lagging
	s.change.progressed = len(result.Released) == 0
	if !s.feed.Settings.Recorded {
		s.takePulse(env, result.Released)
	}
	for i, released := range result.Released {
		s.change.eventTime = cmp.Or(released.Time, s.change.eventTime)
		if released.Kind == feed.Snapshot && !result.Continues {
			s.Snapshots++
		}
		s.step.Released = append(s.step.Released, released.Inputs...)
		s.apply(released, i == 0 && result.Restates)
	}
}

func (s *Stream) enterEpoch(epoch, fenced uint64) {
	s.step.Notice(feed.NoticeNewEpoch, fmt.Sprintf("epoch %d fences epoch %d", epoch, fenced))
	s.Asker = health.Asker{}
	s.Pulse.Relink(s.step.Uptime)
}

func (s *Stream) takePulse(env *feed.Envelope, released []*feed.Envelope) {
	now := s.step.Uptime
	settings := &s.feed.Settings
	if env.Time == 0 {
		s.Pulse.Undated(now, settings.TTLMS)
		return
	}
	newest := env.Time
	if n := len(released); n > 1 {
		newest = max(newest, released[n-1].Time) // However late, it filled a hole.
	}
	age := s.step.Time + settings.ClockOffsetMS - newest
	if env.Kind == feed.Snapshot || env.Backdated {
		s.Pulse.Backdated(now, age, settings.TTLMS)
		return
	}
	wasLate := s.Pulse.Late
	s.Pulse.Live(now, age, settings.TTLMS)
	s.step.EventTime = env.Time - settings.ClockOffsetMS
	if s.Pulse.Late && !wasLate {
		s.step.Notice(feed.NoticeLate, fmt.Sprintf("messages are %v old when they arrive; if the provider's clock is wrong instead, set clock_offset",
			time.Duration(age)*time.Millisecond))
	}
}

// report tells operators of a message that was not accepted.
func (s *Stream) report(env *feed.Envelope, verdict gapdetect.Verdict, before *gapdetect.Position) {
	switch verdict {
	case gapdetect.Early:
		s.step.Notice(feed.NoticeEarly, "")
		if s.Detector.Position.Based && before.Highest <= before.Applied {
			s.step.Notice(feed.NoticeGap, fmt.Sprintf("seq %d came after %d", env.Seq, before.Applied))
		}
	case gapdetect.Repeat:
		s.step.Notice(feed.NoticeRepeat, "")
		// On a new link, no reordering explains it.
		if env.Kind == feed.Snapshot && env.Part <= 1 && env.Seq < before.Applied && s.Lost.Has(linkReasons) {
			s.step.Notice(feed.NoticeRenumbered, describeRenumbering(s, env, before.Applied))
		}
	case gapdetect.Fenced:
		s.step.Notice(feed.NoticeFenced, fmt.Sprintf("dropped a message of epoch %d, as epoch %d has begun; to go back, run: %s",
			env.Epoch, before.Epoch, handoffCommand(s, env)))
	case gapdetect.Foreign:
		s.step.Notice(feed.NoticeForeign, fmt.Sprintf("dropped a message of provider %q, as the feed follows %q; to change, run: %s",
			env.Provider, before.Provider, handoffCommand(s, env)))
	case gapdetect.Held:
		s.step.Notice(feed.NoticeHeld, fmt.Sprintf("epoch %d waits for: %s", env.Epoch, handoffCommand(s, env)))
	case gapdetect.Misfit:
		s.step.Notice(feed.NoticeGap, fmt.Sprintf("dropped a snapshot at its part %d of %d, which is out of order or too much", env.Part, env.Parts))
	}
}

func handoffCommand(s *Stream, env *feed.Envelope) string {
	return fmt.Sprintf("oddspine handoff --feed %s --epoch %d", s.feed.Settings.Name, env.Epoch)
}
