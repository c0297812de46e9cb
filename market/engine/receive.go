package engine

import (
	"cmp"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/gapdetect"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/health"
)

// receive takes a payload through the decoder and the gap detector.
func (e *Engine) receive(f *source) {
	if e.payload = e.in.Payload; !f.Settings.Recorded {
		e.payload.Time = e.in.Time
	}
	envelopes, err := f.decoder.Decode(&e.payload)
	if e.payload.Data = nil; err != nil {
		e.notice(feed.NoticeUnreadable, err.Error())
	}
	for i := range envelopes {
		env := &envelopes[i]
		e.position[0] = e.in.Position
		env.Inputs = e.position[:]
		if f.Settings.Recorded && env.Time != 0 {
			f.Now = env.Time
		}
		if env.Kind == feed.Aside {
			e.out.Released = append(e.out.Released, e.in.Position)
			e.applyAside(f, env)
		} else {
			e.sequence(f.stream(env.Stream), env)
		}
		if env.Remark != "" {
			e.notice(feed.NoticeRemark, env.Remark)
		}
		if env.HasUnknownKeys {
			e.notice(feed.NoticeUnknownKey, "")
		}
		for _, r := range env.Requests {
			e.request(f, r)
		}
	}
}

func (e *Engine) request(f *source, r feed.Request) {
	if !f.Settings.Recorded {
		r.Resume = f.decoder.ResumePoint(r.Stream)
		e.out.Requests = append(e.out.Requests, r)
	}
}

func (e *Engine) sequence(s *stream, env *feed.Envelope) {
	e.touchStream(s)
	s.Linked = true
	wasInSync := s.Detector.InSync()
	switch env.Kind {
	case feed.Unreadable:
		s.Detector.Unreadable()
	case feed.Loss:
		e.out.Losses++
		e.lose(s, market.ReasonGap)
	default:
		e.observe(s, env)
	}
	if wasInSync && !s.Detector.InSync() {
		s.HoleAt = e.in.Uptime
	}
}

func (e *Engine) observe(s *stream, env *feed.Envelope) {
	before := s.Detector.Position
	result := s.Detector.Observe(env)
	if result.NewEpoch {
		e.notice(feed.NoticeNewEpoch, fmt.Sprintf("epoch %d fences epoch %d", env.Epoch, before.Epoch))
		s.Asker = health.Asker{}
		s.Pulse.Relink(e.in.Uptime)
	}
	e.reviewHighest(s, env, result.Verdict)
	e.reviewApplied(s, env, result.Verdict)
	if env.Time != 0 && result.Verdict <= gapdetect.Early {
		s.step.eventTime = env.Time
	}
	if result.Verdict != gapdetect.Accepted {
		e.report(s, env, result.Verdict, &before)
		return
	}
	if env.Kind == feed.Delta && !result.NewEpoch && before.Based && env.Seq < before.Highest {
		e.out.Reorders++
	}
	s.Lagging, s.step.progressed = env.Lagging, len(result.Released) == 0
	if !s.feed.Settings.Recorded {
		e.takePulse(s, env, result.Released)
	}
	for i, released := range result.Released {
		if s.step.eventTime = cmp.Or(released.Time, s.step.eventTime); released.Kind == feed.Snapshot && !result.Continues {
			s.Snapshots++
		}
		e.out.Released = append(e.out.Released, released.Inputs...)
		e.apply(s, released, i == 0 && result.Restates)
	}
}

func (e *Engine) takePulse(s *stream, env *feed.Envelope, released []*feed.Envelope) {
	now := e.in.Uptime
	settings := &s.feed.Settings
	if env.Time == 0 {
		s.Pulse.Undated(now, settings.TTLMS)
		return
	}
	newest := env.Time
	if n := len(released); n > 1 {
		newest = max(newest, released[n-1].Time) // However late, it filled a hole.
	}
	age := e.in.Time + settings.ClockOffsetMS - newest
	if env.Kind == feed.Snapshot || env.Backdated {
		s.Pulse.Backdated(now, age, settings.TTLMS)
		return
	}
	wasLate := s.Pulse.Late
	s.Pulse.Live(now, age, settings.TTLMS)
	e.out.EventTime = env.Time - settings.ClockOffsetMS
	if s.Pulse.Late && !wasLate {
		e.notice(feed.NoticeLate, fmt.Sprintf("messages are %v old when they arrive; if the provider's clock is wrong instead, set clock_offset",
			time.Duration(age)*time.Millisecond))
	}
}

// report tells operators of a message that was not accepted.
func (e *Engine) report(s *stream, env *feed.Envelope, verdict gapdetect.Verdict, before *gapdetect.Position) {
	switch verdict {
	case gapdetect.Early:
		e.notice(feed.NoticeEarly, "")
		if s.Detector.Position.Based && before.Highest <= before.Applied {
			e.notice(feed.NoticeGap, fmt.Sprintf("seq %d came after %d", env.Seq, before.Applied))
		}
	case gapdetect.Repeat:
		e.notice(feed.NoticeRepeat, "")
		// On a new link, no reordering explains it.
		if env.Kind == feed.Snapshot && env.Part <= 1 && env.Seq < before.Applied && s.Lost.Has(linkReasons) {
			e.notice(feed.NoticeRenumbered, describeRenumbering(s, env, before.Applied))
		}
	case gapdetect.Fenced:
		e.notice(feed.NoticeFenced, fmt.Sprintf("dropped a message of epoch %d, as epoch %d has begun; to go back, run: %s",
			env.Epoch, before.Epoch, handoffCommand(s, env)))
	case gapdetect.Foreign:
		e.notice(feed.NoticeForeign, fmt.Sprintf("dropped a message of provider %q, as the feed follows %q; to change, run: %s",
			env.Provider, before.Provider, handoffCommand(s, env)))
	case gapdetect.Held:
		e.notice(feed.NoticeHeld, fmt.Sprintf("epoch %d waits for: %s", env.Epoch, handoffCommand(s, env)))
	case gapdetect.Misfit:
		e.notice(feed.NoticeGap, fmt.Sprintf("dropped a snapshot at its part %d of %d, which is out of order or too much", env.Part, env.Parts))
	}
}

func handoffCommand(s *stream, env *feed.Envelope) string {
	return fmt.Sprintf("oddspine handoff --feed %s --epoch %d", s.feed.Settings.Name, env.Epoch)
}
