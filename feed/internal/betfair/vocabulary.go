package betfair

import (
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
)

var sports = map[string]string{
	"1": "soccer", "2": "tennis", "3": "golf", "4": "cricket", "5": "rugby_union", "6": "boxing",
	"7": "horse_racing", "8": "motor_sport", "1477": "rugby_league", "3503": "darts",
	"4339": "greyhound_racing", "6422": "snooker", "6423": "american_football", "7511": "baseball",
	"7522": "basketball", "7524": "ice_hockey", "61420": "australian_rules", "2378961": "politics",
}

// sport names an event type. One that is not listed keeps its number.
func sport(eventTypeID []byte) string {
	if name, ok := sports[string(eventTypeID)]; ok {
		return name
	}
	return "betfair_" + string(eventTypeID)
}

// moneylineSports has the sports whose MATCH_ODDS is taken for the usual moneyline. In others,
// such as cricket and Australian rules, providers differ on how a tie is settled.
var moneylineSports = []string{
	"soccer", "tennis", "baseball", "basketball", "american_football", "ice_hockey", "rugby_union", "rugby_league", "darts", "snooker",
}

// translateType puts our name for a market's type in place of Betfair's, where it has a
// counterpart in the market's sport.
func translateType(d *feed.MarketDetails) {
	if d.Type.Value == "match_odds" && slices.Contains(moneylineSports, d.Sport.Value) {
		d.Type.Value = "moneyline"
	}
	// OVER_UNDER_25 is 2.5 goals, and OVER_UNDER_25_CARDS is another market. Outside soccer
	// the name says neither what is counted nor whether overtime is.
	goals, isTotal := strings.CutPrefix(d.Type.Value, "over_under_")
	if isTotal && d.Sport.Value == "soccer" && len(goals) == 2 && goals[0] >= '0' && goals[0] <= '9' && goals[1] == '5' {
		d.Type.Value = "total"
		d.Line.Value = goals[:1] + ".5"
	}
}

// nameEvent sets an event's name, and its sides if the name gives them.
func nameEvent(d *feed.MarketDetails, name string) {
	home, away, found := strings.Cut(name, " v ")
	if !found {
		if away, home, found = strings.Cut(name, " @ "); !found {
			away = ""
		}
	}
	d.EventName = feed.Some(name)
	d.Home = feed.Some(home)
	d.Away = feed.Some(away)
}
