package stream

import (
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/health"
)

// maxSweepMS is the most by which a closed market outstays its time. A sweep
// walks the whole feed, so it is not done for each one.
const maxSweepMS = 60_000

// Due returns the uptime from which a Tick would do something.
func (f *Feed) Due() int64 {
	if f.Settings.Recorded {
		return health.Never
	}
	due := min(f.SweepAt, f.Backlog.Due(), f.nextDeadline())
	for _, s := range f.streams {
		due = min(due, s.Pulse.Due(f.Settings.TTLMS), s.Asker.Due(s.need()))
	}
	return due
}

// ValidUntil returns the uptime at which a feed's open quotes run out, unless it
// shows another sign of life.
func (f *Feed) ValidUntil() int64 {
	if f.Settings.Recorded {
		return health.Never
	}
	// A stream that is suspended as a whole has no open quotes to limit.
	oldestOpen, newest := int64(health.Never), -f.Settings.TTLMS
	for _, s := range f.streams {
		newest = max(newest, s.Pulse.LastLife)
		if s.Shared.Reasons == 0 && (s.Lost == 0 || s.Recovering) {
			oldestOpen = min(oldestOpen, s.Pulse.LastLife)
		}
	}
	return min(oldestOpen, newest) + f.Settings.TTLMS
}

// BeginInput comes before each of the feed's inputs, with how long that waited for the writer.
func (f *Feed) BeginInput(waitedMS int64) {
	f.markUnsaved()
	if !f.Settings.Recorded && f.Backlog.Note(f.step.Uptime, waitedMS, f.Settings.MaxWaitMS) {
		if f.Backlog.Active {
			f.step.Notice(feed.NoticeBacklog, fmt.Sprintf("input waited %d ms for the writer", waitedMS))
		}
		f.Touch()
	}
	f.setClock()
}

// Tick lets the feed's timers run.
func (f *Feed) Tick() {
	if f.Settings.Recorded {
		return
	}
	now := f.step.Uptime
	for _, s := range f.streams {
		s.touch()
		if s.Pulse.Tick(now, f.Settings.TTLMS) && s.Linked {
			f.step.Notice(feed.NoticeSilent, fmt.Sprintf("no sign of life for %d ms", now-s.Pulse.LastLife))
		}
	}
	if now >= f.SweepAt {
		f.sweep()
	}
}

func (f *Feed) planSweep() {
	if after := f.Settings.DropAfterMS; after > 0 && f.SweepAt == health.Never {
		f.SweepAt = f.step.Uptime + min(after, maxSweepMS)
	}
}

// sweep removes the markets that have been closed and unchanged for long enough, and
// the streams that have ended and have none left.
func (f *Feed) sweep() {
	f.SweepAt = health.Never
	var expired []*Market
	for _, s := range f.streams {
		for _, m := range s.members {
			switch head := m.Head(); {
			case head.Status != market.Closed:
			case f.step.Time-head.IngestTime >= f.Settings.DropAfterMS:
				expired = append(expired, m)
			default:
				f.planSweep()
			}
		}
	}
	for _, m := range ByID(expired) {
		m.Stream.DroppedClosed = m.Stream.DroppedClosed || m.Head().Reasons.Has(market.ReasonProvider)
		f.set.Markets.remove(m)
	}
	if f.Settings.ProviderEpochs {
		return // Its stream holds the fence.
	}
	f.latest = nil
	f.streams = slices.DeleteFunc(f.streams, func(s *Stream) bool {
		s.removed = !s.Linked && len(s.members) == 0
		return s.removed
	})
}
