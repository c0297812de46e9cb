package oddsapi

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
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

// offer is one bookmaker's outcomes under one key.
type offer struct {
	event *event
	book  *bookmaker
	*market
	// plainKey is without _lay.
	plainKey []byte
	isLay    bool
	meaning
	// details are those that all of the bookmaker's markets in the event share.
	details *feed.MarketDetails
}

// meaning is what a key without _lay stands for in one sport.
type meaning struct {
	spelling, marketType string
	// words are those of the market type, for a name.
	words string
	bet   bet
}

// meanings keeps those of a sport's first few keys, since each event and each bookmaker repeats them.
type meanings struct {
	sport catalog.Sport
	known []meaning
}

func (m *meanings) setSport(name string) {
	if sport := catalog.FindSport(name); sport.ID != m.sport.ID {
		m.sport = sport
		m.known = m.known[:0]
	}
}

func (m *meanings) of(plainKey []byte) meaning {
	const maxKnown = 32
	for i := range m.known {
		if m.known[i].spelling == string(plainKey) {
			return m.known[i]
		}
	}
	found := meaning{spelling: string(plainKey)}
	key := strings.ToLower(found.spelling)
	found.marketType = cmp.Or(marketTypes[key], key)
	found.words = strings.ReplaceAll(found.marketType, "_", " ")
	found.bet = classify(key, m.sport)
	if len(m.known) < maxKnown {
		m.known = append(m.known, found)
	}
	return found
}

// describe fills in the details of the market for one player or team and one line, with a name such
// as "Pinnacle: spread -1.5". It is not classified if they do not say which bet it is.
func (o *offer) describe(d *feed.MarketDetails, player, line []byte) (classified bool) {
	*d = *o.details
	d.Type = feed.Some(o.marketType)
	d.Link = feed.Some(string(o.link))
	name := append(append(make([]byte, 0, 96), o.book.title...), ':')
	for _, part := range [...][]byte{player, []byte(o.words), line} {
		if len(part) > 0 {
			name = append(append(name, ' '), part...)
		}
	}
	d.Name = feed.Some(string(name))
	d.Line = feed.Some(string(line))
	participant, fits := o.participant(player)
	if !fits || o.bet.kind == "" || o.bet.hasOwnLine() && len(line) == 0 {
		return false
	}
	if o.bet.kind != d.Type.Value {
		d.CanonicalType = feed.Some(o.bet.kind)
	}
	d.Line.Value = cmp.Or(d.Line.Value, o.bet.line)
	d.Stat = feed.Some(o.bet.stat)
	d.Period = feed.Some(o.bet.period)
	d.Participant = feed.Some(participant)
	return true
}

// participant reads an outcome's description, and reports whether it fits the bet.
func (o *offer) participant(description []byte) (participant string, fits bool) {
	switch {
	case len(description) == 0:
		return "", o.bet.kind != catalog.PlayerTotal && o.bet.kind != catalog.TeamTotal
	case o.bet.kind != catalog.TeamTotal:
		return string(description), o.bet.kind == catalog.PlayerTotal
	case bytes.Equal(description, o.event.home):
		return catalog.Home, true
	}
	return catalog.Away, bytes.Equal(description, o.event.away)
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
