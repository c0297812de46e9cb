package kalshi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

const (
	// restLagMS is how far REST is allowed to trail the lifecycle channel.
	restLagMS = 5000
	maxSeries = 10_000
)

// origin says what a reply answers, and how long it lay in a cache.
type origin struct {
	topic string
	ageMS int64
}

// takeReply reads markets, their events and series, and their games' starts from REST.
func (d *decoder) takeReply(from origin, only string, body []byte) error {
	r, err := readReply(body)
	if err != nil {
		return err
	}
	if s := r.Series; s != nil && validTicker(s.Ticker) && (d.series.Len() < maxSeries || d.series.Get(s.Ticker) != nil) {
		*d.series.Edit(s.Ticker) = *s
	}
	e := d.out.Add(feed.Aside, "")
	d.takeStarts(e, r.Milestones)
	wanted := strings.Split(only, ",")
	for i := range r.Events {
		event := &r.Events[i]
		d.takeEvent(event)
		for j := range event.Markets {
			rm := &event.Markets[j]
			// An open event lists its settled markets, which must not come back once dropped with a result.
			dropped := from.topic == topicListing && rm.Status == finalized && d.markets.Get(rm.Ticker) == nil && !d.awaited.Has(rm.Ticker)
			if !dropped && (only == "" || slices.Contains(wanted, rm.Ticker)) {
				err = cmp.Or(err, d.takeListed(e, event, rm, from))
			}
		}
	}
	for i := range r.Markets {
		if rm := &r.Markets[i]; d.markets.Get(rm.Ticker) != nil {
			d.takeMarket(e, rm, d.markets.Edit(rm.Ticker), from)
		}
	}
	return err
}

func (d *decoder) takeListed(e *feed.Envelope, event *restEvent, rm *restMarket, from origin) error {
	m, err := d.edit(rm.Ticker)
	if err != nil {
		return err
	}
	rm.Index = cmp.Or(rm.Index, event.Index)
	m.Event = word(event.Ticker)
	d.takeMarket(e, rm, m, from)
	return nil
}

// takeMarket dates a reply by its poll's start, less its age.
func (d *decoder) takeMarket(e *feed.Envelope, rm *restMarket, m *market, from origin) {
	asOf := d.stream.PolledAt - from.ageMS
	isNew := !m.Shown
	newest := asOf >= m.AsOf || from.ageMS == 0
	describes := newest && asOf >= m.RevisedAt+restLagMS
	m.AsOf = max(m.AsOf, asOf)
	m.Unconfirmed = from.ageMS > 0 && m.AsOf < max(d.stream.HeardSince, m.WatchedSince)
	m.Outdated = m.Outdated && !describes
	followed := from.topic != topicResults
	if followed {
		m.Listed = d.stream.Polls
	}
	if rm.Index != nil {
		m.Index = *rm.Index
	}
	overtaken := !newest || m.HeardAt != 0 && asOf < m.HeardAt+restLagMS
	to := m.stateAfter(rm, overtaken)
	to.Absent = m.Absent && !followed
	c := d.move(e, rm.Ticker, m, to)
	if newest {
		takeTrading(c, rm, m)
	}
	if event := d.events.Get(m.Event); event != nil && (describes || isNew) {
		report := &e.Report
		if !isNew {
			report = &feed.Report{} // It has been counted.
		}
		details, names := event.describe(rm, report)
		c.Details = details
		selection(c, yes).Name = feed.Some(names[yes])
		selection(c, no).Name = feed.Some(names[no])
		d.date(c, event, m)
	}
}

// stateAfter applies a reply. One that newer word has overtaken may stop a market, but not reopen it
// or change its result. Only REST's word on a result undoes one.
func (s *lifecycleState) stateAfter(rm *restMarket, overtaken bool) lifecycleState {
	to := lifecycleState{Status: word(rm.Status), CloseAt: millis(rm.CloseTime)}
	if rm.hasResult() {
		value, err := readMoney(scalar([]byte(rm.Dollars)), scalar(rm.Cents))
		to.Result = word(rm.Result)
		to.Value = feed.Optional[uint64]{Value: value, Set: err == nil}
	}
	if overtaken && s.CloseAt != 0 {
		to.CloseAt = min(s.CloseAt, cmp.Or(to.CloseAt, s.CloseAt))
	}
	if s.Result != "" && (overtaken || to.Result == "" && to.Status != disputed) || overtaken && to.Status == active {
		to.Status = s.Status
		to.Result = s.Result
		to.Value = s.Value
	}
	return to
}

func scalar(text []byte) wire.Value {
	if len(text) == 0 {
		return wire.Value{}
	}
	return wire.Value{Type: wire.String, Text: text}
}
