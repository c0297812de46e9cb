package kalshi

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/feed/internal/gametext"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/textfold"
)

// bet is a market in the catalog's terms. The zero bet is not known.
type bet struct{ kind, line, period, stat, participant string }

func playerBet(stat string) bet { return bet{kind: catalog.PlayerTotal, stat: stat} }

var (
	// betCodes is keyed by the end of a series' ticker. A zero bet leaves it to the event's title.
	betCodes = map[string]bet{
		"": {}, "MAP": {}, "CORNERS": {}, "TCORNERS": {},
		"GAME": {kind: catalog.TeamToWin}, "MATCH": {kind: catalog.TeamToWin}, "FIGHT": {kind: catalog.TeamToWin}, "WINNER": {kind: catalog.TeamToWin},
		"SPREAD": {kind: catalog.Spread}, "TOTAL": {kind: catalog.Total}, "TEAMTOTAL": {kind: catalog.TeamTotal}, "BTTS": {kind: catalog.BothToScore},
		"GTOTAL": {kind: catalog.Total, stat: "games"},
		"KS":     playerBet("strikeouts"), "TB": playerBet("total_bases"), "HIT": playerBet("hits"), "HR": playerBet("home_runs"),
		"HRR": playerBet("hits_runs_rbis"), "RBI": playerBet("rbis"), "SB": playerBet("stolen_bases"), "OUTS": playerBet("outs"),
		"PTS": playerBet("points"), "REB": playerBet("rebounds"), "AST": playerBet("assists"), "3PT": playerBet("threes"),
		"PASSYDS": playerBet("passing_yards"), "RSHYDS": playerBet("rushing_yards"), "RECYDS": playerBet("receiving_yards"),
		"REC": playerBet("receptions"), "TD": playerBet("touchdowns"), "PASSTDS": playerBet("passing_touchdowns"), "GOAL": playerBet("goals"),
	}
	// periodCodes has those that the catalog does not take.
	periodCodes = map[string]string{"F3": "first_3_innings", "F7": "first_7_innings"}
	// subjects is keyed by what is left of an event's subject without its period and statistic.
	subjects = map[string]string{
		"": catalog.TeamToWin, "winner": catalog.TeamToWin, "moneyline": catalog.TeamToWin,
		"spread": catalog.Spread, "spreads": catalog.Spread, "total": catalog.Total, "totals": catalog.Total,
		"team total": catalog.TeamTotal, "team totals": catalog.TeamTotal, "team": catalog.TeamTotal,
		"both teams to score": catalog.BothToScore, "btts": catalog.BothToScore, "player": catalog.PlayerTotal,
	}

	regularTime = regexp.MustCompile(`^(?:Goal Diff )?Reg(?:ulation)? Time: `)
	playerCount = regexp.MustCompile(`^([^:]+): (\d{1,6})\+$`)
	teamOver    = regexp.MustCompile(`^(.+?) (?:wins|over|scores?)\b`)
	overLine    = regexp.MustCompile(`(?i)\b(?:over|more than) (\d+\.5)\b`)
	tiePaysHalf = regexp.MustCompile(`(?i)\b(tie|draw)\b.{0,120}(50/50|\$0\.50|50¢)`)
)

func outcomeName(yesTitle string) string { return regularTime.ReplaceAllString(yesTitle, "") }

func isTie(outcome string) bool {
	return outcome == "Tie" || outcome == "Draw" || strings.HasPrefix(outcome, "Tie ")
}

// readSubject reads words such as "1st Half Team Total" or "Strikeouts".
func readSubject(subject string) bet {
	periods, words := catalog.Periods().Extract(textfold.Words(subject))
	stats, words := catalog.Stats().Extract(words)
	if len(periods) > 1 || len(stats) > 1 {
		return bet{}
	}
	b := bet{kind: subjects[strings.Join(words, " ")], period: strings.Join(periods, ""), stat: strings.Join(stats, "")}
	if len(words) == 0 && b.stat != "" {
		b.kind = catalog.PlayerTotal
	}
	if b.period == "full_time" {
		b.period = ""
	}
	return b
}

// eventBet returns what an event's markets have in common. A known league's ticker is enough.
// Any other must agree with the subject, all of whose words must be understood.
func (e *event) eventBet(code seriesCode) bet {
	coded := betCodes[code.bet]
	coded.period, _ = catalog.Periods().Find(cmp.Or(periodCodes[code.period], code.period))
	said := readSubject(e.Subject)
	said.period = cmp.Or(said.period, coded.period)
	switch {
	case coded.period != "" && said.period != coded.period:
		return bet{}
	case coded.kind != "" && findLeague(code.league).name != "":
		coded.period = said.period
		if coded.kind == said.kind {
			coded.stat = cmp.Or(coded.stat, said.stat)
		}
		return coded
	case coded.kind != "" && e.Subject == "" && coded.kind != catalog.Total && coded.kind != catalog.Spread:
		return coded
	case coded.kind != "" && coded.kind != said.kind, coded.kind == "" && said.kind == catalog.TeamToWin && said.period == "":
		return bet{}
	}
	return said
}

// classify returns the zero bet unless the series, the event and the market agree.
func (e *event) classify(code seriesCode, m *restMarket) bet {
	if e.Game == "" {
		if _, paired := gametext.ReadPairing(e.Title); e.Exclusive && !paired && e.Sport != "" && gametext.IsRunner(e.Title, m.YesTitle) {
			return bet{kind: catalog.RunnerToWin, participant: m.YesTitle}
		}
		return bet{}
	}
	b := e.eventBet(code)
	if b.period == "" && regularTime.MatchString(m.YesTitle) {
		b.period = "regular_time"
	}
	known := true
	if gametext.EndsGame(e.Sport, b.period) {
		b.period, known = gametext.ReadOvertime(m.Rules+" "+m.MoreRules).Period(e.Sport, b.period)
	}
	switch b.kind {
	case catalog.TeamToWin:
		known = known && e.readWinner(m, &b)
	case catalog.Total:
		known = known && e.readLine(m, &b)
	case catalog.Spread, catalog.TeamTotal:
		known = known && e.readLine(m, &b) && e.readTeam(m, &b)
	case catalog.PlayerTotal:
		known = known && e.readPlayer(m, &b)
	case catalog.BothToScore:
		known = known && b.stat == "" && !strings.ContainsAny(m.YesTitle, "+.")
	}
	if !known || b.kind == "" || e.Home == "" {
		return bet{}
	}
	return b
}

// readWinner takes the three outcomes of an event that has a market for the tie, and otherwise
// only two that cannot both lose.
func (e *event) readWinner(m *restMarket, b *bet) (known bool) {
	outcome := outcomeName(m.YesTitle)
	b.participant = e.sideOf(outcome, m.Ticker)
	if isTie(outcome) {
		b.participant = catalog.Draw
	}
	if e.HasTie {
		b.period, known = gametext.ReadOvertime(m.Rules+" "+m.MoreRules).DrawnPeriod(e.Sport, b.period)
	} else {
		known = e.Sport != soccer && (b.period == "" || gametext.HasWinner(b.period))
	}
	return known && outcome != "" && b.stat == ""
}

// readLine settles what a spread or a total counts, and above which line it pays.
func (e *event) readLine(m *restMarket, b *bet) (known bool) {
	line, isHalf := halfPoint(m)
	stated := overLine.FindStringSubmatch(m.YesTitle)
	b.line = line
	if stats, _ := catalog.Stats().Extract(textfold.Words(m.YesTitle)); len(stats) == 1 {
		b.stat = stats[0]
	}
	score := catalog.FindSport(e.Sport).Score
	// Kalshi may call any sport's score its points.
	if e.Sport != esports && score != "" && (b.stat == score || b.stat == "points" || b.stat == "") {
		b.stat = ""
	} else if b.stat == "" {
		return false
	}
	if stated == nil {
		return isHalf && m.StrikeType == "greater"
	}
	return isHalf && stated[1] == line
}

func (e *event) readTeam(m *restMarket, b *bet) (known bool) {
	var name string
	if match := teamOver.FindStringSubmatch(outcomeName(m.YesTitle)); match != nil {
		name = match[1]
	}
	b.participant = e.sideOf(name, m.Ticker)
	known = b.participant != ""
	if b.kind == catalog.Spread {
		if b.participant == catalog.Home {
			b.line = "-" + b.line
		}
		b.participant = ""
	}
	return known
}

// readPlayer reads "NAME: 2+", which is over 1.5.
func (e *event) readPlayer(m *restMarket, b *bet) (known bool) {
	match := playerCount.FindStringSubmatch(m.YesTitle)
	if match == nil {
		return false
	}
	least, _ := strconv.Atoi(match[2]) // The pattern allows only a few digits.
	b.participant = match[1]
	b.line = strconv.Itoa(least-1) + ".5"
	strike, isHalf := halfPoint(m)
	agrees := strike == b.line || !isHalf && (strike == "" || strike == match[2])
	return agrees && least > 0 && b.stat != "" && gametext.SideOf(b.participant, e.Home, e.Away) == ""
}

// halfPoint returns a market's strike, and whether no game can land on it. At a whole number a
// bookmaker would refund, and Kalshi does not.
func halfPoint(m *restMarket) (string, bool) {
	strike, err := odds.ParseAmount([]byte(m.FloorStrike))
	if err != nil {
		return "", false
	}
	return strike.String(), strike.Millionths()%dollar == dollar/2
}

// rules says how Kalshi settles a bet where bookmakers would void it.
func (e *event) rules(b *bet, m *restMarket) feed.Rules {
	switch {
	case b.kind == catalog.PlayerTotal:
		return feed.AbsentFairPrice
	case b.kind != catalog.TeamToWin || e.HasTie || b.period != "":
	case e.Sport == tennis:
		return feed.RetirementStands
	case e.League == "NFL" || tiePaysHalf.MatchString(m.Rules+" "+m.MoreRules):
		return feed.TieHalf
	}
	return 0
}
