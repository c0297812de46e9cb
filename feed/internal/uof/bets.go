package uof

import (
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
)

// vocabulary is raised when the tables here change, which has stored markets described again.
const vocabulary = 1

// These stand for a period in the table of bets. Any other text there is the catalog's ID.
const (
	// wholeGame is left to the sport's usual rules.
	wholeGame = ""
	// withShootout is a game with overtime and penalties.
	withShootout = "shootout"
	regularTime  = "regular_time"
	withOvertime = "including_overtime"
	// These are completed by a specifier: "quarter" by quarternr.
	nthQuarter, nthPeriod, nthSet, nthMap, nthInning = "#quarter", "#period", "#set", "#map", "#inning"
	nthQuarterWithOvertime                           = nthQuarter + "+"
)

// family has the numbers of the markets on one statistic in one period. One that does not exist is 0.
type family struct {
	period, stat                                     string
	threeWay, twoWay, drawNoBet, spread, bothToScore int
	total, homeTotal, awayTotal                      int
}

var families = []family{
	{period: regularTime, threeWay: 1, drawNoBet: 11, spread: 16, total: 18, homeTotal: 19, awayTotal: 20, bothToScore: 29},
	{period: "first_half", threeWay: 60, drawNoBet: 64, spread: 66, total: 68, homeTotal: 69, awayTotal: 70, bothToScore: 75},
	{period: "second_half", threeWay: 83, drawNoBet: 86, spread: 88, total: 90, homeTotal: 91, awayTotal: 92, bothToScore: 95},
	{period: "overtime", threeWay: 113, drawNoBet: 464, spread: 117, total: 116},
	{period: wholeGame, twoWay: 186},
	{period: wholeGame, twoWay: 340},
	{period: withOvertime, threeWay: 610, twoWay: 219, drawNoBet: 612, spread: 223, total: 225, homeTotal: 227, awayTotal: 228},
	{period: withOvertime, threeWay: 252, twoWay: 251, spread: 256, total: 258, homeTotal: 260, awayTotal: 261},
	{period: withShootout, twoWay: 406, spread: 410, total: 412, homeTotal: 414, awayTotal: 415},
	{period: "second_half_including_overtime", threeWay: 293, drawNoBet: 294, spread: 231, total: 232},
	{period: "first_5_innings", threeWay: 274, twoWay: 1124, spread: 275, total: 276, homeTotal: 277, awayTotal: 278},
	{period: nthQuarter, threeWay: 235, drawNoBet: 302, spread: 303, total: 236, homeTotal: 756, awayTotal: 757},
	{period: nthQuarterWithOvertime, threeWay: 611, drawNoBet: 613, spread: 614, total: 615},
	{period: nthPeriod, threeWay: 443, drawNoBet: 459, spread: 460, total: 446, homeTotal: 447, awayTotal: 448, bothToScore: 452},
	{period: nthInning, threeWay: 287, twoWay: 1123, spread: 746, total: 288, homeTotal: 747, awayTotal: 748, bothToScore: 751},
	{period: nthSet, twoWay: 202},
	{period: nthMap, twoWay: 330},
	{period: nthMap, twoWay: 395},

	{period: regularTime, stat: "corners", threeWay: 162, spread: 165, total: 166, homeTotal: 167, awayTotal: 168},
	{period: "first_half", stat: "corners", threeWay: 173, spread: 176, total: 177, homeTotal: 178, awayTotal: 179},
	{period: regularTime, stat: "cards", threeWay: 136, total: 139, homeTotal: 140, awayTotal: 141},
	{period: "first_half", stat: "cards", threeWay: 149, total: 152, homeTotal: 153, awayTotal: 154},
	{period: regularTime, stat: "booking_points", total: 138},
	{period: "first_half", stat: "booking_points", total: 151},
	{period: regularTime, stat: "tries", threeWay: 473, drawNoBet: 475, spread: 477, total: 478, homeTotal: 479, awayTotal: 480},
	{period: "first_half", stat: "tries", threeWay: 482, drawNoBet: 484, spread: 486, total: 487, homeTotal: 488, awayTotal: 489},
	{stat: "games", spread: 187, total: 189, homeTotal: 190, awayTotal: 191},
	{period: nthSet, stat: "games", spread: 203, total: 204},
	{stat: "sets", spread: 188, total: 314},
	{stat: "points", spread: 237, total: 238},
	{period: nthSet, stat: "points", spread: 309, total: 310},
	{stat: "legs", spread: 366, total: 367},
	{period: nthSet, stat: "legs", spread: 371, total: 372},
	{stat: "frames", spread: 493, total: 494},
	{stat: "maps", spread: 327, total: 328},
	{period: nthMap, stat: "rounds", spread: 331, total: 332},
	{period: nthMap, stat: "kills", drawNoBet: 554, spread: 555, total: 726},
	{period: withOvertime, stat: "touchdowns", total: 931},
	{period: "first_half", stat: "touchdowns", total: 936},
	{period: withOvertime, stat: "field_goals", total: 932},
	{period: withOvertime, stat: "sacks", total: 934},
	{period: withOvertime, stat: "hits", total: 1040, homeTotal: 1041, awayTotal: 1042},
	{period: nthInning, stat: "hits", total: 1043, homeTotal: 1044, awayTotal: 1045},
	{period: "first_5_innings", stat: "hits", total: 1046, homeTotal: 1047, awayTotal: 1048},
	{period: withOvertime, stat: "home_runs", total: 1120, homeTotal: 1121, awayTotal: 1122},
}

// playerTotals all include overtime.
var playerTotals = map[int]string{
	914: "passing_yards", 915: "passing_completions", 916: "passing_touchdowns", 917: "rushing_attempts", 918: "rushing_yards",
	919: "receiving_yards", 920: "receptions", 921: "points", 922: "assists", 923: "rebounds", 924: "threes", 925: "strikeouts",
	926: "total_bases", 927: "runs_rbis", 928: "earned_runs", 929: "saves", 1152: "rushing_touchdowns", 1183: "shots",
	1185: "shots_on_goal", 1187: "passes", 1189: "tackles",
}

// playerToScore is yes or no on one player's goal.
const playerToScore = 882

// outrights have one winner. Those of free text are named by their variant.
var outrights = []int{534, 535, 906, 907, 804, 1110, 1159}

// bet is what a market is in the catalog's words.
type bet struct {
	kind, period, stat, participant string
	// line is fixed, or else lineFrom names the specifier that has it.
	line, lineFrom string
}

// bets is keyed by Sportradar's number.
var bets = func() map[int]bet {
	all := map[int]bet{playerToScore: {kind: catalog.PlayerTotal, period: withOvertime, stat: "goals", line: "0.5"}}
	for _, f := range families {
		moneyline, spread, total := catalog.Moneyline, catalog.Spread, catalog.Total
		if f.stat != "" {
			moneyline, spread, total = catalog.StatMoneyline, catalog.StatSpread, catalog.StatTotal
		}
		add := func(number int, b bet) {
			b.period = f.period
			b.stat = f.stat
			all[number] = b
		}
		add(f.threeWay, bet{kind: moneyline})
		add(f.twoWay, bet{kind: moneyline})
		add(f.drawNoBet, bet{kind: spread, line: "0"})
		add(f.spread, bet{kind: spread, lineFrom: "hcp"})
		add(f.bothToScore, bet{kind: catalog.BothToScore})
		add(f.total, bet{kind: total, lineFrom: "total"})
		add(f.homeTotal, bet{kind: catalog.TeamTotal, lineFrom: "total", participant: catalog.Home})
		add(f.awayTotal, bet{kind: catalog.TeamTotal, lineFrom: "total", participant: catalog.Away})
	}
	delete(all, 0)
	for number, stat := range playerTotals {
		all[number] = bet{kind: catalog.PlayerTotal, period: withOvertime, stat: stat, lineFrom: "total"}
	}
	for _, number := range outrights {
		all[number] = bet{kind: catalog.Outright}
	}
	return all
}()

func isListedBet(number string) bool {
	id, _ := integer(number)
	return bets[int(id)].kind != ""
}

// classify returns the bet that a market is, but for a player's name. One with a specifier that the table does not explain is none.
func classify(sport catalog.Sport, urn, number string, specifiers map[string]string) (b bet, known bool) {
	id, _ := integer(number)
	b, known = bets[int(id)]
	if !known || b.kind == catalog.Outright {
		return b, known && !isMatch(urn)
	}
	explained := 0
	if b.lineFrom != "" {
		b.line = decimal(specifiers[b.lineFrom])
		known = b.line != ""
		explained++
	}
	if b.kind == catalog.PlayerTotal {
		known = known && specifiers["player"] != "" && (id != playerToScore || sport.Score == b.stat)
		explained++
	}
	if strings.HasPrefix(b.period, "#") {
		explained++
	}
	if sport.ID == "soccer" && b.stat == "shots_on_goal" {
		b.stat = "shots_on_target"
	}
	period, periodKnown := b.periodIn(sport, specifiers)
	b.period = period
	return b, known && periodKnown && len(specifiers) == explained
}

var ordinals = strings.Fields("first second third fourth fifth sixth seventh eighth ninth")

func (b *bet) periodIn(sport catalog.Sport, specifiers map[string]string) (period string, known bool) {
	isHockey := sport.ID == "ice_hockey"
	switch b.period {
	case regularTime:
		if !sport.Overtime {
			return wholeGame, true
		}
	case withShootout:
		return withOvertime, isHockey
	case withOvertime:
		// Elsewhere, hockey's overtime takes in the shootout. A player's figures never do.
		return withOvertime, !isHockey || b.kind == catalog.PlayerTotal
	}
	part, numbered := strings.CutPrefix(b.period, "#")
	if !numbered {
		return b.period, true
	}
	part, overtime := strings.CutSuffix(part, "+")
	n, _ := integer(specifiers[part+"nr"])
	switch {
	case n < 1 || n > int64(len(ordinals)):
		return "", false
	case overtime && n == 4:
		part += "_" + withOvertime
	}
	return ordinals[n-1] + "_" + part, true
}

// describeBet adds the fields by which a market is matched, and reports whether it is of a known kind.
func (n *marketNamer) describeBet(details *feed.MarketDetails, number string) (known bool) {
	if winners, ok := integer(n.specifiers["winners"]); ok && winners > 0 && winners <= maxOutcomes {
		details.Winners = feed.Some(int(winners))
	}
	b, known := classify(catalog.FindSport(details.Sport.Value), n.urn, number, n.specifiers)
	if !known {
		b = bet{line: details.Line.Value}
	}
	switch b.kind {
	case catalog.PlayerTotal:
		b.participant = givenNameFirst(n.person(n.specifiers["player"]))
		if b.participant == "" {
			return true // It waits for the profile.
		}
	case catalog.Outright:
		if n.specifiers["variant"] != "" && n.variant.Name == "" {
			return true // Only the variant says what is won.
		}
		details.Winners = feed.Some(1)
	case details.Type.Value:
		b.kind = ""
	}
	details.CanonicalType = feed.Some(b.kind)
	details.Period = feed.Some(b.period)
	details.Stat = feed.Some(b.stat)
	details.Participant = feed.Some(b.participant)
	details.Line = feed.Some(b.line)
	return known
}

// givenNameFirst turns "Vale, Ira" into "Ira Vale".
func givenNameFirst(name string) string {
	if last := strings.LastIndex(name, ", "); last >= 0 {
		return name[last+len(", "):] + " " + name[:last]
	}
	return name
}
