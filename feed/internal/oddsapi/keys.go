package oddsapi

import (
	"cmp"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
)

// bet is what a market key stands for. Its kind is a canonical type, or empty if the key is not known.
type bet struct {
	kind, stat, period string
	// line is set where the key implies one, as "anytime scorer" does.
	line      string
	alternate bool
}

// gameBets has the keys without their period, their statistic and "alternate".
var gameBets = map[string]bet{
	"h2h":         {kind: catalog.Moneyline},
	"h2h_3_way":   {kind: catalog.Moneyline, period: "regular_time"},
	"corners_1x2": {kind: catalog.Moneyline, stat: "corners"},
	"draw_no_bet": {kind: catalog.Spread, line: "0"},
	"spreads":     {kind: catalog.Spread},
	"totals":      {kind: catalog.Total},
	"team_totals": {kind: catalog.TeamTotal},
	"btts":        {kind: catalog.BothToScore},
	outrights:     {kind: catalog.Outright},
}

var gameStats = []string{"corners", "cards"}

// periods has the ends of keys. None is the end of another.
var periods = map[string]string{
	"_h1": "first_half", "_h2": "second_half",
	"_q1": "first_quarter", "_q2": "second_quarter", "_q3": "third_quarter", "_q4": "fourth_quarter",
	"_p1": "first_period", "_p2": "second_period", "_p3": "third_period",
	"_s1": "first_set", "_s2": "second_set", "_s3": "third_set",
	"_1st_1_innings": "first_inning", "_1st_3_innings": "first_3_innings",
	"_1st_5_innings": "first_5_innings", "_1st_7_innings": "first_7_innings",
}

// playerStats has the keys whose last words are not the catalog's name for what they count.
var playerStats = map[string]string{
	"batter_doubles": "doubles_hit", "batter_strikeouts": "batter_strikeouts", "pitcher_walks": "walks_allowed",
	"player_pass_interceptions": "interceptions", "player_total_saves": "saves",
	"player_goals_scored": "goals", "player_try_scorer": "tries",
	"player_rush_tds": "rushing_touchdowns", "player_reception_tds": "receiving_touchdowns",
	"player_rush_reception_yds": "rushing_receiving_yards", "player_rush_reception_tds": "rushing_receiving_touchdowns",
	"player_pass_rush_yds": "passing_rushing_yards", "player_pass_rush_reception_yds": "passing_rushing_receiving_yards",
	"player_pass_rush_reception_tds": "passing_rushing_receiving_touchdowns",
}

// playerFeats has the keys that ask whether a player does something at least once.
var playerFeats = map[string]string{
	"player_anytime_td": "touchdowns", "player_1st_td": "first_touchdowns", "player_last_td": "last_touchdowns",
	"player_goal_scorer_anytime": "goals", "player_goal_scorer_first": "first_goals", "player_goal_scorer_last": "last_goals",
	"player_first_goal_scorer": "first_goals", "player_last_goal_scorer": "last_goals",
	"player_try_scorer_anytime": "tries", "player_try_scorer_first": "first_tries", "player_try_scorer_last": "last_tries",
	"player_to_receive_card": "cards", "player_to_receive_red_card": "red_cards",
	"player_double_double": "double_doubles", "player_triple_double": "triple_doubles", "player_first_basket": "first_baskets",
	"batter_first_home_run": "first_home_runs", "pitcher_record_a_win": "wins",
}

// classify takes a key without _lay.
func classify(key string, sport catalog.Sport) bet {
	base := strings.TrimSuffix(strings.TrimPrefix(key, "alternate_"), "_alternate")
	alternate := base != key
	base, period := cutPeriod(base)
	b := cmp.Or(gameBet(base), playerBet(base))
	if b.kind == "" {
		return b
	}
	// A second half takes in overtime wherever the whole game does.
	if period == "second_half" && sport.Overtime && b.period == "" {
		period = "second_half_including_overtime"
	}
	b.period = cmp.Or(period, b.period)
	b.alternate = alternate
	if sport.ID == "tennis" && b.hasOwnLine() {
		b.stat = cmp.Or(b.stat, "games")
	}
	return b
}

func cutPeriod(key string) (rest, period string) {
	for i := range len(key) {
		if key[i] == '_' && periods[key[i:]] != "" {
			return key[:i], periods[key[i:]]
		}
	}
	return key, ""
}

func gameBet(key string) bet {
	for _, stat := range gameStats {
		if rest, found := strings.CutSuffix(key, "_"+stat); found && gameBets[rest].kind != "" {
			b := gameBets[rest]
			b.stat = stat
			return b
		}
	}
	return gameBets[key]
}

func playerBet(key string) bet {
	if stat := playerFeats[key]; stat != "" {
		return bet{kind: catalog.PlayerTotal, stat: stat, line: "0.5"}
	}
	key = strings.TrimSuffix(key, "_over")
	role, counted, _ := strings.Cut(key, "_")
	if role != "player" && role != "batter" && role != "pitcher" {
		return bet{}
	}
	stat, _ := catalog.Stats().Find(counted)
	return bet{kind: catalog.PlayerTotal, stat: cmp.Or(playerStats[key], stat)}
}

// hasOwnLine reports whether the bookmaker chooses a line for the bet.
func (b bet) hasOwnLine() bool {
	isLined := b.kind == catalog.Spread || b.kind == catalog.Total || b.kind == catalog.TeamTotal || b.kind == catalog.PlayerTotal
	return isLined && b.line == ""
}
