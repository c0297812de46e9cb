package betfair

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
)

// bet is what a market type stands for. Its kind is a canonical type, or empty if there is none.
type bet struct {
	kind, line, stat, period, participant string
	// renamed makes the kind the quote's own market_type too.
	renamed bool
	rules   feed.Rules
}

// matchOdds has the sports whose MATCH_ODDS is the usual moneyline. In others, such as cricket and
// Australian rules, providers differ on how a tie is settled.
var matchOdds = map[string]bet{
	"soccer": renamedMoneyline, "baseball": renamedMoneyline, "basketball": renamedMoneyline, "american_football": renamedMoneyline,
	"ice_hockey": renamedMoneyline, "rugby_union": renamedMoneyline, "rugby_league": renamedMoneyline,
	"darts": renamedMoneyline, "snooker": renamedMoneyline,
	"tennis": {kind: catalog.Moneyline, renamed: true, rules: feed.RetirementStands},
	"mma":    moneyline, "boxing": moneyline, "esports": moneyline, "handball": moneyline, "volleyball": moneyline,
}

var (
	moneyline        = bet{kind: catalog.Moneyline}
	renamedMoneyline = bet{kind: catalog.Moneyline, renamed: true}
)

// plainTypes has those that mean the same in every sport.
var plainTypes = map[string]bet{
	"money_line":          {kind: catalog.Moneyline, period: "including_overtime"},
	"rt_match_odds":       {kind: catalog.Moneyline, period: "regular_time"},
	"half_time":           {kind: catalog.Moneyline, period: "first_half"},
	"draw_no_bet":         {kind: catalog.Spread, line: "0"},
	"both_teams_to_score": {kind: catalog.BothToScore},
	"winner":              {kind: catalog.Outright},
	"outright_winner":     {kind: catalog.Outright},
	"tournament_winner":   {kind: catalog.Outright},
}

// soccerTotals has the types that hold a line in tenths, such as OVER_UNDER_105_CORNR. Outside soccer
// such a name says neither what is counted nor whether overtime is.
var soccerTotals = []struct {
	prefix, suffix string
	bet
}{
	{"over_under_", "", bet{kind: catalog.Total, renamed: true}},
	{"over_under_", "_cornr", bet{kind: catalog.StatTotal, stat: "corners"}},
	{"over_under_", "_cards", bet{kind: catalog.StatTotal, stat: "cards"}},
	{"first_half_goals_", "", bet{kind: catalog.Total, period: "first_half"}},
	{"second_half_goals_", "", bet{kind: catalog.Total, period: "second_half"}},
	{"team_a_over_under_", "", bet{kind: catalog.TeamTotal, participant: catalog.Home}},
	{"team_b_over_under_", "", bet{kind: catalog.TeamTotal, participant: catalog.Away}},
}

// typesWithLines have a pair of runners for each line, all in one market.
var typesWithLines = []string{"asian_handicap", "handicap", "alt_total_goals", "combined_total"}

// classify says which bet a market is, from Betfair's type in lower case, and reports whether it could.
func classify(d *feed.MarketDetails, runners []feed.SelectionChange) bool {
	if !d.Type.Set {
		return true
	}
	b := findBet(d.Type.Value, d.Sport.Value, runners)
	d.CanonicalType = feed.Some(b.kind)
	if b.renamed {
		d.Type.Value = b.kind
		d.CanonicalType.Value = ""
	}
	d.Line = feed.Some(b.line)
	d.Stat = feed.Some(b.stat)
	d.Period = feed.Some(b.period)
	d.Participant = feed.Some(b.participant)
	d.Rules = feed.Some(b.rules)
	return b.kind != ""
}

func findBet(marketType, sport string, runners []feed.SelectionChange) bet {
	switch {
	case marketType == "match_odds":
		return matchOdds[sport]
	case marketType == "win" && isRacing(sport):
		return bet{kind: catalog.Outright}
	case sport != "soccer":
		return plainTypes[marketType]
	case marketType == "asian_handicap":
		return singleHandicap(runners)
	}
	return cmp.Or(plainTypes[marketType], soccerTotal(marketType))
}

func soccerTotal(marketType string) bet {
	for _, t := range soccerTotals {
		rest, begins := strings.CutPrefix(marketType, t.prefix)
		if !begins {
			continue
		}
		whole, ends := strings.CutSuffix(rest, "5"+t.suffix)
		if ends && whole != "" && strings.Trim(whole, "0123456789") == "" {
			b := t.bet
			b.line = whole + ".5"
			b.renamed = b.renamed && len(whole) == 1
			return b
		}
	}
	return bet{}
}

// singleHandicap is a spread if the market has only one line. Soccer's first runner is the home side.
func singleHandicap(runners []feed.SelectionChange) bet {
	if len(runners) != 2 {
		return bet{}
	}
	_, home, _ := bytes.Cut(runners[0].ID, []byte("@"))
	_, away, _ := bytes.Cut(runners[1].ID, []byte("@"))
	line := string(home)
	if len(home)+len(away) > 0 && line != "-"+string(away) && "-"+line != string(away) {
		return bet{}
	}
	return bet{kind: catalog.Spread, line: cmp.Or(line, "0")}
}
