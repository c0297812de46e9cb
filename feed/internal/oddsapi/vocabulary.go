package oddsapi

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/oddspine/oddspine/feed"
)

// sports has the first words of sport keys that are not already our names.
var sports = map[string]string{
	"americanfootball": "american_football", "icehockey": "ice_hockey", "aussierules": "australian_rules",
	"rugbyleague": "rugby_league", "rugbyunion": "rugby_union",
}

// marketTypes has the whole game's main markets. Any other keeps its key.
var marketTypes = map[string]string{"h2h": "moneyline", "spreads": "spread", "totals": "total"}

func describeEvent(e *event) feed.MarketDetails {
	sport, _, _ := strings.Cut(string(e.sport), "_")
	d := feed.MarketDetails{
		EventID: feed.Some(string(e.id)), Sport: feed.Some(cmp.Or(sports[sport], sport)), League: feed.Some(string(e.league)),
		Home: feed.Some(string(e.home)), Away: feed.Some(string(e.away)), Start: feed.Some(e.startMS),
	}
	if len(e.home) == 0 || len(e.away) == 0 {
		d.EventName = d.League // An outright has no sides.
	}
	return d
}

// describeMarket adds to an event's details a name such as "Pinnacle: spread -1.5".
func describeMarket(d feed.MarketDetails, bookmaker, key, player, line []byte) *feed.MarketDetails {
	kind, main := marketTypes[string(key)]
	if !main {
		kind = strings.ToLower(string(key))
	}
	name := append(append(make([]byte, 0, 96), bookmaker...), ':')
	for _, part := range [...][]byte{player, []byte(strings.ReplaceAll(kind, "_", " ")), line} {
		if len(part) > 0 {
			name = append(append(name, ' '), part...)
		}
	}
	d.Name = feed.Some(string(name))
	d.Type = feed.Some(kind)
	d.Line = feed.Some(string(line))
	return &d
}

// rank puts an outcome in display order: home, draw, away; over, under; yes, no.
func rank(e *event, name []byte) int {
	switch {
	case bytes.Equal(name, e.home) || string(name) == "Over" || string(name) == "Yes":
		return 0
	case bytes.Equal(name, e.away):
		return 2
	}
	return 1
}
