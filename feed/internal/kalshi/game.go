package kalshi

import (
	"cmp"
	"maps"

	"github.com/oddspine/oddspine/feed"
)

// game is what one game's events must agree on, to be matched as one.
type game struct {
	// Start is the time that its milestones give, or 0.
	Start int64 `json:"start,omitempty"`
	// NamedBy is the first of its events to be listed, whose names of the sides all use.
	NamedBy   string `json:"named_by,omitempty"`
	Sides     sides  `json:"sides,omitzero"`
	HomeFirst bool   `json:"home_first,omitempty"`
}

type sides struct {
	Home string `json:"home"`
	Away string `json:"away"`
}

// takeEvent gives an event its game's names, since one title may have "Seattle" and another "SEA Seahawks".
func (d *decoder) takeEvent(listed *restEvent) {
	e := d.events.Edit(word(listed.Ticker))
	*e = readEvent(listed, cmp.Or(d.series.Get(listed.series()), &restSeries{}))
	if e.Home == "" {
		return
	}
	g := d.games.Edit(e.Game)
	if g.NamedBy == "" || g.NamedBy == e.Ticker {
		g.NamedBy = e.Ticker
		g.Sides = e.Shown
		g.HomeFirst = e.HomeFirst
	}
	if g.HomeFirst == e.HomeFirst {
		e.Shown = g.Sides
	}
}

// takeStarts dates each game whose milestones agree, in all of its events.
func (d *decoder) takeStarts(e *feed.Envelope, milestones []milestone) {
	starts := map[string]int64{}
	for _, stone := range milestones {
		for _, event := range stone.Events {
			game := gameKey(event)
			start := millis(stone.Start)
			if other, seen := starts[game]; seen && other != start {
				start = 0
			}
			starts[game] = start
		}
	}
	maps.DeleteFunc(starts, func(game string, start int64) bool { return start == 0 || start == d.milestoneOf(game) })
	if len(starts) == 0 {
		return
	}
	for game, start := range starts {
		d.games.Edit(game).Start = start
	}
	for ticker := range d.markets.Keys() {
		if event := d.events.Get(d.markets.Get(ticker).Event); event != nil && event.Game != "" && starts[event.Game] != 0 {
			m := d.markets.Edit(ticker)
			c := d.change(e, ticker, m)
			c.Details = &feed.MarketDetails{}
			d.date(c, event, m)
		}
	}
}

func (d *decoder) milestoneOf(key string) int64 { return cmp.Or(d.games.Get(key), &game{}).Start }

// date adds the start of a market's game to the details in a change.
func (d *decoder) date(c *feed.MarketChange, event *event, m *market) {
	start, date := event.start(d.milestoneOf(event.Game))
	m.Start = start
	c.Details.Start = feed.Some(start)
	c.Details.Date = feed.Some(date)
	d.notePlay(c, m)
}
