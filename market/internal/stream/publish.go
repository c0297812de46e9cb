package stream

import (
	"cmp"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// compare comes before the stream is published, because whether a snapshot opens a generation
// can depend on what it changed.
func (m *Market) compare() {
	s, w := m.Stream, m.working
	s.touch()
	s.feed.schedule(m, w, w.Lapse(s.feed.Now))
	w.OverrideFee(s.feed.Settings.Fee)
	m.table().Publisher.Compare(&w.Market, &w.Change)
	s.confirm(w)
	s.track(m, w, s.step.Uptime)
	if w.Change.Visible {
		s.change.changed++
		s.change.example = w.Quote.Market
	}
	w.Change.Whole = w.Change.Whole || w.moved || w.Quote.Revision == 0
}

// confirm notes whether the step has confirmed a market's prices. What a stream shows when it
// recovers has changed at some unknown time, and so confirms nothing.
func (s *Stream) confirm(w *Working) {
	now := s.feed.Time()
	changedAt := min(s.change.eventTime, now)
	was := &s.Shared
	if was.Generation == 0 || was.Reasons.Has(Faults) || w.recovered || was.Lost != 0 && w.Synced < was.LostAt {
		changedAt = 0
	}
	w.ConfirmedBefore = w.ConfirmedAt
	w.Confirm(&w.Change, changedAt, now)
}

// Stamp dates a change to a stream or its markets. Its sequence number is the
// last one applied, so a quote always equals the provider's state at its seq.
func (s *Stream) Stamp() market.Stamp {
	return market.Stamp{
		Revision: s.step.Position, Epoch: s.Detector.Position.Epoch, Seq: s.Detector.Position.Applied,
		EventTime: s.change.eventTime, IngestTime: cmp.Or(s.step.Time, s.change.eventTime),
	}
}

// Talking reports whether the stream's prices are of now, as far as its link shows. A recording's always are.
func (s *Stream) Talking() bool { return s.feed.Settings.Recorded || s.Linked && !s.Pulse.Stale() }

// reasons returns those that suspend every market of the stream.
func (s *Stream) reasons() (reasons market.Reasons) {
	if !s.Detector.InSync() {
		reasons |= market.ReasonGap
	}
	if s.Pulse.Stale() || s.Lagging || s.feed.Backlog.Active {
		reasons |= market.ReasonStale
	}
	if holds := s.feed.set.holds; holds.Everything() || holds.Feed(s.feed.Settings.Name) {
		reasons |= market.ReasonOperator
	}
	return reasons
}

func (s *Stream) publish() {
	shared := &s.Shared
	if s.removed {
		shared.Ended = true
		s.announce()
		return
	}
	if s.change.restated && s.change.changed > 0 {
		s.step.Notice(feed.NoticeDrift, fmt.Sprintf("the snapshot at seq %d differs from what we held there, as in %s; markets that differ: %d",
			s.Detector.Position.Applied, s.change.example, s.change.changed))
	}
	reasons := s.reasons()
	begun := (reasons | s.Lost) &^ (shared.Reasons | shared.Lost)
	opens := s.change.snapshot == newGeneration || s.change.snapshot == newGenerationIfChanged && s.change.changed > 0
	if opens {
		s.TopGeneration++
		shared.Generation = s.TopGeneration
	}
	if opens || reasons != shared.Reasons || s.Lost != shared.Lost || s.LostAt != shared.LostAt {
		shared.Reasons = reasons
		shared.Lost = s.Lost
		shared.LostAt = s.LostAt
		s.announce()
		s.change.revised = true
	}
	// A recording has nobody to ask. Requests go to the input's feed, and a new match can touch another's markets.
	if !s.feed.Settings.Recorded && s.feed.Settings.Name == s.step.Feed {
		s.askIfDue(begun.Has(market.ReasonGap))
	}
}

func (s *Stream) announce() {
	s.Shared.Stamp = s.Stamp()
	s.step.Updates = append(s.step.Updates, record.Update{Kind: record.StreamChanged, Stream: &s.Shared})
}

func (m *Market) publish() {
	s, w := m.Stream, m.working
	q, change := &w.Quote, &w.Change
	if w.recovered && q.Revision != 0 && (w.moved || !w.Closed()) {
		q.Generation++
		if !w.moved {
			q.Generation = max(q.Generation, s.Shared.Generation+1)
		}
		change.Visible = true
		change.Material = true
		change.Regenerated = true
	}
	w.touched = false
	w.recovered = false
	w.moved = false
	if !change.Visible && !change.Whole {
		return
	}
	q.Generation = max(q.Generation, s.Shared.Generation, 1)
	s.TopGeneration = max(s.TopGeneration, q.Generation)
	m.descriptionUnsaved = m.descriptionUnsaved || change.Whole
	s.step.Updates = w.Publish(s.step.Updates, change, s.Stamp(), s.Shared.ID)
	if w.Closed() {
		s.feed.planSweep()
	}
}
