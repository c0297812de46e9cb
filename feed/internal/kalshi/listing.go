package kalshi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

// restLagMS is how far REST is allowed to trail the lifecycle channel.
const restLagMS = 5000

// takeReply reads markets, their names and their games' starts from REST.
func (d *decoder) takeReply(topic, only string, body []byte) error {
	r, err := readReply(body)
	if err != nil {
		return err
	}
	e := d.out.Add(feed.Aside, "")
	wanted := strings.Split(only, ",")
	for i := range r.Events {
		for j := range r.Events[i].Markets {
			rm := &r.Events[i].Markets[j]
			// An open event lists its settled markets, which must not come back once dropped.
			dropped := topic == topicListing && rm.Status == finalized && d.markets.Get(rm.Ticker) == nil
			if !dropped && (only == "" || slices.Contains(wanted, rm.Ticker)) {
				err = cmp.Or(err, d.takeListed(e, &r.Events[i], rm))
			}
		}
	}
	for i := range r.Markets {
		if rm := &r.Markets[i]; d.markets.Get(rm.Ticker) != nil {
			d.takeStanding(e, rm, d.markets.Edit(rm.Ticker), topic != topicResults)
		}
	}
	d.takeStarts(e, r.Milestones)
	return err
}

func (d *decoder) takeListed(e *feed.Envelope, event *restEvent, rm *restMarket) error {
	m, err := d.edit(rm.Ticker)
	if err != nil {
		return err
	}
	rm.Index = cmp.Or(rm.Index, event.Index)
	c := d.takeStanding(e, rm, m, true)
	kind := classify(event)
	details, names := describe(kind, event, rm)
	m.Event = word(event.Ticker)
	m.Game = kind.bet != ""
	if m.Dated {
		details.Start.Set = false
	}
	c.Details = details
	selection(c, yes).Name = feed.Some(names[yes])
	selection(c, no).Name = feed.Some(names[no])
	return nil
}

func (d *decoder) takeStanding(e *feed.Envelope, rm *restMarket, m *market, followed bool) *feed.MarketChange {
	to := lifecycleState{Status: word(rm.Status), CloseAt: millis(rm.CloseTime), Absent: m.Absent && !followed}
	// A result that is in dispute is not one to settle on.
	if statuses[to.Status] == feed.Closed && to.Status != disputed {
		value, err := readMoney(scalar([]byte(rm.Dollars)), scalar(rm.Cents))
		to.Result = word(rm.Result)
		to.Value = feed.Optional[uint64]{Value: value, Set: err == nil}
	}
	// A reply may be older than an event that overtook it. It may then stop a market,
	// but not reopen it or change its result. Only REST's word on a result undoes one.
	overtaken := m.HeardAt != 0 && d.stream.PolledAt < m.HeardAt+restLagMS
	if overtaken && m.CloseAt != 0 {
		to.CloseAt = min(m.CloseAt, cmp.Or(to.CloseAt, m.CloseAt))
	}
	if m.Result != "" && (overtaken || to.Result == "" && to.Status != disputed) || overtaken && to.Status == active {
		to.Status = m.Status
		to.Result = m.Result
		to.Value = m.Value
	}
	if followed {
		m.Listed = d.stream.Polls
	}
	if rm.Index != nil {
		m.Index = *rm.Index
	}
	return d.move(e, rm.Ticker, m, to)
}

func scalar(text []byte) wire.Value {
	if len(text) == 0 {
		return wire.Value{}
	}
	return wire.Value{Type: wire.String, Text: text}
}

// takeStarts dates each game whose milestones agree.
func (d *decoder) takeStarts(e *feed.Envelope, milestones []milestone) {
	starts := map[string]int64{}
	for _, stone := range milestones {
		for _, event := range stone.Events {
			start := millis(stone.Start)
			if other, seen := starts[event]; seen && other != start {
				start = 0
			}
			starts[event] = start
		}
	}
	if len(starts) == 0 {
		return
	}
	for ticker := range d.markets.Keys() {
		if m := d.markets.Get(ticker); m.Game && starts[m.Event] != 0 {
			d.markets.Edit(ticker).Dated = true
			d.change(e, ticker, m).Details = &feed.MarketDetails{Start: feed.Some(starts[m.Event])}
		}
	}
}

// endPoll closes the markets that the poll lacked, and asks how they ended. It also
// begins the stream, so that pings count while there is no market to subscribe to.
func (d *decoder) endPoll() {
	d.begin()
	var unsettled []string
	e := d.out.Add(feed.Aside, "")
	for ticker := range d.markets.Keys() {
		m := d.markets.Get(ticker)
		if m.Listed == d.stream.Polls || m.Status == finalized || !m.Shown {
			continue
		}
		unsettled = append(unsettled, ticker)
		if !m.Absent {
			d.markets.Edit(ticker).Absent = true
			d.state(d.change(e, ticker, m), m)
		}
	}
	if len(unsettled) > 0 {
		d.request(topicResults, unsettled)
	}
	if s := d.stream; s.Doubt != 0 && s.Doubt <= s.Polls {
		s.Doubt = 0
		d.restateAll()
	}
}
