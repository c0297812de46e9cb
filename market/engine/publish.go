package engine

import (
	"cmp"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/record"
)

// publish turns what the step touched into updates. The markets are compared
// first, because whether a snapshot opens a generation can depend on them, and
// stamped after their streams, whose generation they take. Canonical markets
// follow from all that.
func (e *Engine) publish() {
	e.changes = e.changes[:0]
	for _, m := range e.markets {
		e.compare(m)
	}
	relinked := e.normalize()
	if e.canon != nil {
		e.judgePlay(relinked)
	}
	e.applyHolds()
	for _, s := range e.streams {
		e.publishStream(s)
	}
	for _, m := range e.markets {
		e.publishMarket(m)
	}
	if e.canon != nil {
		e.follow()
	}
	for _, s := range e.streams {
		s.step.touched = false
	}
}

func (e *Engine) compare(m *entry) {
	s := m.stream
	e.touchStream(s)
	s.feed.schedule(m, m.Lapse(s.feed.Now))
	change := e.publisher.Publish(m.Market)
	if e.canon != nil {
		e.confirm(m, &change)
	}
	if m.Crossed() && !s.crossed.has(m) {
		m.crossedAt = e.in.Uptime
	}
	s.track(m)
	if change.Visible {
		s.step.changed, s.step.example = s.step.changed+1, m.Quote.Market
	}
	change.Whole = change.Whole || m.moved || m.Quote.Revision == 0
	m.change, e.changes = len(e.changes), append(e.changes, change)
}

// change returns what this step did to a market that it touched.
func (e *Engine) change(m *entry) *book.Change { return &e.changes[m.change] }

// stamp dates a change to a stream or its markets. Its sequence number is the
// last one applied, so a quote always equals the provider's state at its seq.
func (e *Engine) stamp(s *stream) market.Stamp {
	return market.Stamp{
		Revision: e.in.Position, Epoch: s.Detector.Position.Epoch, Seq: s.Detector.Position.Applied,
		EventTime: s.step.eventTime, IngestTime: cmp.Or(e.in.Time, s.step.eventTime),
	}
}

func (e *Engine) publishStream(s *stream) {
	shared := &s.Shared
	if s.removed {
		shared.Stamp, shared.Ended = e.stamp(s), true
		e.out.Updates = append(e.out.Updates, record.Update{Kind: record.StreamChanged, Stream: shared})
		return
	}
	var reasons market.Reasons
	if !s.Detector.InSync() {
		reasons |= market.ReasonGap
	}
	if s.Pulse.Stale() || s.Lagging || s.feed.Backlog.Active {
		reasons |= market.ReasonStale
	}
	if e.holds.Len() > 0 && (e.holds.Everything() || e.holds.Feed(s.feed.Settings.Name)) {
		reasons |= market.ReasonOperator
	}
	if s.step.restated && s.step.changed > 0 {
		e.notice(feed.NoticeDrift, fmt.Sprintf("the snapshot at seq %d differs from what we held there, as in %s; markets that differ: %d",
			s.Detector.Position.Applied, s.step.example, s.step.changed))
	}
	opens := s.step.snapshot == newGeneration || s.step.snapshot == newGenerationIfChanged && s.step.changed > 0
	begun := (reasons | s.Lost) &^ (shared.Reasons | shared.Lost)
	if opens || reasons != shared.Reasons || s.Lost != shared.Lost || s.LostAt != shared.LostAt {
		shared.Stamp, shared.Reasons, shared.Lost, shared.LostAt = e.stamp(s), reasons, s.Lost, s.LostAt
		if opens {
			s.TopGeneration++
			shared.Generation = s.TopGeneration
		}
		e.out.Updates = append(e.out.Updates, record.Update{Kind: record.StreamChanged, Stream: shared})
		s.step.revised = true
	}
	if e.canon != nil {
		e.noteHealth(s)
	}
	// Requests go to the input's feed, and a new match can touch another's markets.
	if s.feed.Settings.Name == e.in.Feed {
		e.askIfDue(s, begun.Has(market.ReasonGap))
	}
}

func (e *Engine) publishMarket(m *entry) {
	s, q, change := m.stream, &m.Quote, e.change(m)
	known, mended, moved := q.Revision != 0, m.mended, m.moved
	m.touched, m.mended, m.moved = false, false, false
	if mended && known && (moved || !m.Closed()) {
		if q.Generation++; !moved {
			q.Generation = max(q.Generation, s.Shared.Generation+1)
		}
		change.Visible, change.Material, change.Regenerated = true, true, true
	}
	if !change.Visible && !change.Whole {
		return
	}
	q.Generation = max(q.Generation, s.Shared.Generation, 1)
	s.TopGeneration = max(s.TopGeneration, q.Generation)
	m.Stamp(change, e.stamp(s))
	m.reshaped = m.reshaped || change.Whole
	update := m.Update(s.Shared.ID)
	if !change.Whole {
		update.Kind, update.Changed = record.QuoteChanged, change.Selections
	}
	e.out.Updates = append(e.out.Updates, update)
	if m.Closed() {
		s.feed.planSweep(e.in.Uptime)
	}
}
