package export

import (
	"slices"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
)

// resultsTable makes the rows of Results. They wait for the end, as a result can be corrected.
type resultsTable struct {
	format  odds.Format
	emit    func(row []cell) error
	markets byMarket[result]
	row     cells
}

type result struct {
	coverage
	// settled is the latest quote if that has a result, and since is when that first showed.
	settled *market.Quote
	since   int64
	prePlay *market.Quote
}

func isSettled(s market.Selection) bool {
	return s.Status == market.SelectionWon || s.Status == market.SelectionPlaced || s.Status == market.SelectionLost || s.Status == market.SelectionVoid
}

func (t *resultsTable) add(q *market.Quote, at replay.Origin) {
	r := t.markets.of(q)
	if r.isRepeat(at.File, q.IngestTime) || r.isSuperseded(q.IngestTime) {
		return
	}
	if !slices.ContainsFunc(q.Selections, isSettled) {
		r.settled = nil
		return
	}
	if r.settled == nil || !slices.EqualFunc(r.settled.Selections, q.Selections, func(a, b market.Selection) bool { return a.Status == b.Status }) {
		r.since = q.IngestTime
	}
	r.settled = q.Clone()
}

// takeSample is given each market's last open quote before the off.
func (t *resultsTable) takeSample(s *sample) error {
	if s.label == lastPrePlayLabel {
		t.markets.of(s.quote).prePlay = s.quote.Clone()
	}
	return nil
}

func (t *resultsTable) columns() []cell {
	return t.setRow(&result{settled: &market.Quote{}}, &market.Selection{})
}

func (t *resultsTable) setRow(r *result, s *market.Selection) []cell {
	c := t.row.reset()
	q := r.settled
	c.integer("time", timeCell, r.since)
	c.text("market", q.Market)
	c.text("selection", s.ID)
	c.text("selection_name", s.Name)
	c.text("result", s.Status.String())
	c.amount("adjustment_factor", s.AdjustmentFactor)
	c.amount("void_factor", s.VoidFactor)
	c.amount("dead_heat_factor", s.DeadHeatFactor)
	c.price("sp", s.SP, t.format)
	c.amount("volume", s.Volume)
	t.setPrePlay(r.prePlay, s.ID)
	c.text("status", q.Status.String())
	c.text("feed", q.Feed)
	c.text("source", q.Source)
	c.text("market_name", q.Name)
	c.text("market_type", q.MarketType)
	c.number("line", q.Line)
	c.text("period", q.Period)
	c.text("event_id", q.Event.ID)
	c.text("provider_event_id", q.Event.ProviderID)
	c.text("event_name", q.Event.Name)
	c.text("sport", q.Event.Sport)
	c.text("league", q.Event.League)
	c.integer("start", timeCell, q.Event.Start)
	c.text("size_unit", q.SizeUnit)
	c.text("key", s.Key)
	c.details(q)
	return c.all
}

func (t *resultsTable) setPrePlay(q *market.Quote, id string) {
	var time int64
	s := &market.Selection{}
	// A runner that was removed by then had no price.
	if q != nil && q.Selection(id) != nil && q.Selection(id).Status == market.SelectionActive {
		time = q.IngestTime
		s = q.Selection(id)
	}
	t.row.integer("pre_play_time", timeCell, time)
	t.row.price("pre_play_last", s.Last, t.format)
	t.row.price("pre_play_back", levelAt(s.Back, 0).Price, t.format)
	t.row.price("pre_play_lay", levelAt(s.Lay, 0).Price, t.format)
	t.row.amount("pre_play_volume", s.Volume)
}

func (t *resultsTable) close() error {
	for _, id := range t.markets.ids {
		r := t.markets.values[id]
		if r.settled == nil {
			continue
		}
		for i := range r.settled.Selections {
			if err := t.emit(t.setRow(r, &r.settled.Selections[i])); err != nil {
				return err
			}
		}
	}
	return nil
}
