package betfair

import (
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
)

var sports = map[string]string{
	"1": "soccer", "2": "tennis", "3": "golf", "4": "cricket", "5": "rugby_union", "6": "boxing",
	"7": "horse_racing", "8": "motor_sport", "1477": "rugby_league", "3503": "darts",
	"4339": "greyhound_racing", "6422": "snooker", "6423": "american_football", "7511": "baseball",
	"7522": "basketball", "7524": "ice_hockey", "61420": "australian_rules", "2378961": "politics",
	"26420387": "mma", "27454571": "esports", "468328": "handball", "998917": "volleyball",
}

const unknownSportPrefix = "betfair_"

// sport names an event type. One that is not listed keeps its number.
func sport(eventTypeID []byte) string {
	if name, ok := sports[string(eventTypeID)]; ok {
		return name
	}
	return unknownSportPrefix + string(eventTypeID)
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

// nameRace tells a race from the others of its meeting, which is Betfair's event, by its start.
func nameRace(d *feed.MarketDetails) {
	if isRacing(d.Sport.Value) && d.Start.Set {
		d.Race = feed.Some(time.UnixMilli(d.Start.Value).UTC().Format("20060102T1504"))
	}
}

func isRacing(sport string) bool { return sport == "horse_racing" || sport == "greyhound_racing" }
