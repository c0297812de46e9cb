package engine

import (
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/health"
)

// Never is what Due returns when no timer runs.
const Never = health.Never

// maxSweepMS is the most by which a closed market outstays its time. A sweep
// walks the whole feed, so it is not done for each one.
const maxSweepMS = 60_000

// Due returns the uptime from which a Tick would do something for a feed.
func (e *Engine) Due(feedName string) int64 {
	f, due := e.feeds[feedName], int64(Never)
	if f != nil && e.canon != nil {
		due = e.canon.ReviewAt // Any feed's tick will do, so a busy one holds no failover up.
	}
	if f == nil || f.Settings.Recorded {
		return due
	}
	due = min(due, f.SweepAt, f.Backlog.Due(), f.nextDeadline())
	for _, s := range f.streams {
		due = min(due, s.Pulse.Due(f.Settings.TTLMS), s.Asker.Due(s.need()))
	}
	return due
}

// ValidUntil returns the uptime at which a feed's open quotes run out, unless it
// shows another sign of life.
func (e *Engine) ValidUntil(feedName string) int64 {
	f := e.feeds[feedName]
	if f == nil || f.Settings.Recorded {
		return Never
	}
	// A stream that is suspended as a whole has no open quotes to limit.
	oldestOpen, newest := int64(Never), -f.Settings.TTLMS
	for _, s := range f.streams {
		newest = max(newest, s.Pulse.LastLife)
		if s.Shared.Reasons == 0 && (s.Lost == 0 || s.Mending) {
			oldestOpen = min(oldestOpen, s.Pulse.LastLife)
		}
	}
	return min(oldestOpen, newest) + f.Settings.TTLMS
}

func (e *Engine) noteWait(f *source) {
	if f.Settings.Recorded || !f.Backlog.Note(e.in.Uptime, e.in.Waited, f.Settings.MaxWaitMS) {
		return
	}
	if f.Backlog.Active {
		e.notice(feed.NoticeBacklog, fmt.Sprintf("input waited %d ms for the writer", e.in.Waited))
	}
	for _, s := range f.streams {
		e.touchStream(s)
	}
}

func (e *Engine) tick(f *source) {
	if f.Settings.Recorded {
		return
	}
	now := e.in.Uptime
	for _, s := range f.streams {
		e.touchStream(s)
		if s.Pulse.Tick(now, f.Settings.TTLMS) && s.Linked {
			e.notice(feed.NoticeSilent, fmt.Sprintf("no sign of life for %d ms", now-s.Pulse.LastLife))
		}
	}
	if now >= f.SweepAt {
		e.sweep(f)
	}
}

func (f *source) planSweep(now int64) {
	if after := f.Settings.DropAfterMS; after > 0 && f.SweepAt == Never {
		f.SweepAt = now + min(after, maxSweepMS)
	}
}

// sweep removes the markets that have been closed and unchanged for long enough, and
// the streams that have ended and have none left.
func (e *Engine) sweep(f *source) {
	f.SweepAt = Never
	var expired []*entry
	for _, m := range f.markets {
		switch {
		case !m.Closed():
		case e.in.Time-m.Quote.IngestTime >= f.Settings.DropAfterMS:
			expired = append(expired, m)
		default:
			f.planSweep(e.in.Uptime)
		}
	}
	for _, m := range byID(expired) {
		m.stream.Forgot = m.stream.Forgot || m.Quote.Reasons.Has(market.ReasonProvider)
		e.remove(m)
	}
	if f.Settings.ProviderEpochs {
		return // Its stream holds the fence.
	}
	f.latest = nil
	f.streams = slices.DeleteFunc(f.streams, func(s *stream) bool {
		s.removed = !s.Linked && len(s.members) == 0
		return s.removed
	})
}
