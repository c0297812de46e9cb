package simfeed

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"time"
)

// The bookmakers, players and horses are made up.
var (
	bookmakers = []string{"Harbour", "Northline", "Redwood", "Summit"}
	runners    = []outcome{
		{"Copper Kettle", 3200}, {"Night Ferry", 2400}, {"Salt Marsh", 1700}, {"Paper Lantern", 1200}, {"Quiet Orchard", 900}, {"Tin Whistle", 600},
	}
)

const homeTeam, awayTeam = "Boston Celtics", "Denver Nuggets"

type outcome struct {
	name   string
	chance int
}

// bet is a market that every bookmaker offers. Its exported fields are as on the wire.
type bet struct {
	Name        string `json:"name"`
	Type        string `json:"market_type"`
	Line        string `json:"line,omitempty"`
	Period      string `json:"period,omitempty"`
	Stat        string `json:"stat,omitempty"`
	Participant string `json:"participant,omitempty"`
	Main        bool   `json:"main,omitempty"`
	Event       card   `json:"event"`
	outcomes    []outcome
}

// card describes a game or a race.
type card struct {
	ID      string `json:"id"`
	Sport   string `json:"sport"`
	League  string `json:"league,omitempty"`
	Name    string `json:"name"`
	Home    string `json:"home,omitempty"`
	Away    string `json:"away,omitempty"`
	Venue   string `json:"venue,omitempty"`
	Country string `json:"country,omitempty"`
	StartMs int64  `json:"start"`
}

func bets(now time.Time) []bet {
	tomorrow := now.Truncate(time.Hour).Add(25 * time.Hour)
	game := card{
		ID: "nba1", Sport: "basketball", League: "NBA", Name: homeTeam + " v " + awayTeam, Home: homeTeam, Away: awayTeam, StartMs: tomorrow.UnixMilli(),
	}
	race := card{
		ID: "race1", Sport: "horse_racing", Name: "York, Minster Stakes", Venue: "York", Country: "GB", StartMs: tomorrow.Add(time.Hour).UnixMilli(),
	}
	sides := func(home int) []outcome { return []outcome{{homeTeam, home}, {awayTeam, certain - home}} }
	totals := func(over int) []outcome { return []outcome{{"Over", over}, {"Under", certain - over}} }
	prop := func(player, stat, line string, over int) bet {
		return bet{Name: player + " " + stat, Type: "player_total", Participant: player, Stat: stat, Line: line, Event: game, outcomes: totals(over)}
	}
	return []bet{
		{Name: "Winner", Type: "moneyline", Event: game, outcomes: sides(6300)},
		{Name: "Spread", Type: "spread", Line: "-4.5", Main: true, Event: game, outcomes: sides(5000)},
		{Name: "Spread", Type: "spread", Line: "-2.5", Event: game, outcomes: sides(5700)},
		{Name: "Spread", Type: "spread", Line: "-7.5", Event: game, outcomes: sides(4000)},
		{Name: "Total", Type: "total", Line: "224.5", Main: true, Event: game, outcomes: totals(5000)},
		{Name: "Total", Type: "total", Line: "219.5", Event: game, outcomes: totals(6100)},
		{Name: "Total", Type: "total", Line: "229.5", Event: game, outcomes: totals(3900)},
		{Name: "Total", Type: "total", Line: "112.5", Period: "first_half", Main: true, Event: game, outcomes: totals(4900)},
		{Name: homeTeam + " total", Type: "team_total", Line: "114.5", Participant: "home", Event: game, outcomes: totals(5100)},
		prop("Marcus Ellery", "points", "26.5", 5100),
		prop("Tomas Varga", "rebounds", "11.5", 5400),
		prop("Devin Okoro", "assists", "6.5", 4500),
		{Name: "Win", Type: "outright", Event: race, outcomes: runners},
	}
}

// listing is one bookmaker's market.
type listing struct {
	ID string `json:"id"`
	*bet
	Bookmaker     string  `json:"bookmaker"`
	BookmakerName string  `json:"bookmaker_name"`
	Selections    []price `json:"selections"`
}

type price struct {
	ID    string `json:"id"`
	Name  string `json:"name,omitempty"`
	Price string `json:"price"`
	// bestTick is the longest odds that the margin allows.
	bestTick int
	// generousTick is above the fair odds.
	generousTick int
}

// One move in generousEvery is to about generousPct above the fair odds. That is a value bet, and often an arbitrage.
const generousEvery, generousPct = 30, 9

// move takes another of the few prices at or below the best, or now and then the generous one.
func (p *price) move(rng *rand.Rand) {
	for before := p.Price; p.Price == before; {
		tick := p.bestTick - rng.IntN(maxShade)
		if rng.IntN(generousEvery) == 0 {
			tick = p.generousTick
		}
		p.Price = ladderText[tick]
	}
}

// sportsbooks is the world of an aggregator: several bookmakers' prices on a game and a race, which never start.
type sportsbooks []listing

func newSportsbooks(now time.Time, rng *rand.Rand) (all sportsbooks) {
	for i, b := range bets(now) {
		for _, name := range bookmakers {
			key := strings.ToLower(name)
			l := listing{ID: fmt.Sprintf("%s-%d", key, i+1), bet: &b, Bookmaker: key, BookmakerName: name}
			for j, o := range b.outcomes {
				fair := 100 * certain / o.chance
				p := price{
					ID: strconv.Itoa(j + 1), Name: o.name,
					bestTick: tickBelow(fair * 100 / (100 + marginPct)), generousTick: tickBelow(fair * (100 + generousPct) / 100),
				}
				p.move(rng)
				l.Selections = append(l.Selections, p)
			}
			all = append(all, l)
		}
	}
	return all
}

// appendChange moves one price, and appends the change to a list.
func (s sportsbooks) appendChange(dst []byte, rng *rand.Rand) []byte {
	l := &s[rng.IntN(len(s))]
	p := &l.Selections[rng.IntN(len(l.Selections))]
	p.move(rng)
	dst = append(openObject(dst, l.ID), `,"selections":[`...)
	return append(appendText(openObject(dst, p.ID), "price", p.Price), "}]}"...)
}

// appendMarkets appends them all as a message's field.
func (s sportsbooks) appendMarkets(dst []byte) []byte {
	list, _ := json.Marshal(s) // It holds only plain values.
	return append(appendKey(dst, "markets"), list...)
}

func (s sportsbooks) keysetLines() (lines []string) {
	for _, l := range s {
		for _, p := range l.Selections {
			lines = append(lines, l.ID+"\t"+p.ID+"\n")
		}
	}
	return lines
}
