package kalshi

import "github.com/oddspine/oddspine/feed"

// endPoll asks for what the poll left open. It also begins the stream, so that pings count while
// there is no market to subscribe to.
func (d *decoder) endPoll(partial bool) {
	d.begin()
	var unsettled []string
	waiting := false
	e := d.out.Add(feed.Aside, "")
	for ticker := range d.markets.Keys() {
		switch m := d.markets.Get(ticker); {
		case m.Status == finalized || !m.Shown:
		case m.Listed == d.stream.Polls:
			waiting = waiting || m.Status == active && (m.Unconfirmed || m.Outdated)
		default:
			unsettled = append(unsettled, ticker)
			d.unfollow(e, ticker, partial)
		}
	}
	late := d.awaited.Due(d.now, func(ticker string) { e.Report.Omit("no_result", ticker) })
	if len(unsettled) > 0 {
		d.request(topicResults, unsettled)
	}
	if len(late) > 0 {
		d.request(topicLateResults, late)
	}
	if waiting {
		d.request(topicPollSoon, nil)
	}
	if s := d.stream; s.Doubt != 0 && s.Doubt <= s.Polls {
		s.Doubt = 0
		d.restateAll()
	}
	d.forgetEvents()
}

// unfollow closes a market that a poll lacked. If a part of the poll failed, the market may still be
// there, so it only loses its book.
func (d *decoder) unfollow(e *feed.Envelope, ticker string, partial bool) {
	switch m := d.markets.Get(ticker); {
	case m.Absent:
	case !partial:
		d.markets.Edit(ticker).Absent = true
		d.state(d.change(e, ticker, m), m)
	case m.Booked == d.stream.Losses:
		d.markets.Edit(ticker).Booked = 0
		d.change(e, ticker, m).Lost = true
	}
}

// forgetEvents drops the events and games that have no market left.
func (d *decoder) forgetEvents() {
	events := map[string]bool{}
	for ticker := range d.markets.Keys() {
		events[d.markets.Get(ticker).Event] = true
	}
	games := map[string]bool{}
	for ticker := range d.events.Keys() {
		if events[ticker] {
			games[d.events.Get(ticker).Game] = true
		} else {
			d.events.Delete(ticker)
		}
	}
	for game := range d.games.Keys() {
		if !games[game] {
			d.games.Delete(game)
		}
	}
}
