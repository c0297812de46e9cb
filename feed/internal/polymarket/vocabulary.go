package polymarket

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
)

// maxNameBytes keeps a long name from making its market invalid.
const maxNameBytes = 512

// leagues and sports are keyed by tag. The tag "football" is used for two sports.
var (
	leagues = map[string]struct{ name, sport string }{
		"nba": {"NBA", "basketball"}, "wnba": {"WNBA", "basketball"}, "ncaab": {"NCAAB", "basketball"},
		"nfl": {"NFL", "american_football"}, "cfb": {"NCAAF", "american_football"},
		"mlb": {"MLB", "baseball"}, "nhl": {"NHL", "ice_hockey"},
		"epl": {"EPL", "soccer"}, "mls": {"MLS", "soccer"}, "ucl": {"UEFA Champions League", "soccer"},
		"atp": {"ATP", "tennis"}, "wta": {"WTA", "tennis"}, "ufc": {"UFC", "mma"},
	}
	sports = map[string]string{
		"soccer": "soccer", "basketball": "basketball", "baseball": "baseball", "hockey": "ice_hockey",
		"tennis": "tennis", "cricket": "cricket", "golf": "golf", "boxing": "boxing", "mma": "mma",
		"esports": "esports", "politics": "politics",
	}
	// scoredSports have spreads and totals in the game's own points, not in sets or maps.
	scoredSports = []string{"soccer", "basketball", "baseball", "ice_hockey", "american_football"}
)

func (l *listing) details() *feed.MarketDetails {
	sport, league := l.Event.competition()
	home, away := l.Event.sides()
	kind, line := l.marketType(sport, home, away)
	// One game can be several of Gamma's events.
	eventID := string(l.Event.ID)
	if l.Event.GameID != "" && l.Event.GameID != "0" {
		eventID = "game-" + string(l.Event.GameID)
	}
	return &feed.MarketDetails{
		Name: name(l.Question), Type: name(kind), Line: name(line), SizeUnit: name(sizeUnit),
		EventID: name(eventID), EventName: name(l.Event.Title), Sport: name(sport), League: name(league),
		Home: name(home.Name), Away: name(away.Name),
		Start: feed.Some(cmp.Or(readStart(l.GameStart), readStart(l.EventStart), readStart(l.Event.Start))),
	}
}

func name(text string) feed.Optional[string] {
	return feed.Some(strings.ToValidUTF8(text[:min(len(text), maxNameBytes)], ""))
}

func (e *gammaEvent) competition() (sport, league string) {
	for _, tag := range e.Tags {
		if known, ok := leagues[tag.Slug]; ok {
			return known.sport, known.name
		}
		sport = cmp.Or(sport, sports[tag.Slug])
	}
	if len(e.Teams) > 0 {
		league = e.Teams[0].League
	}
	return sport, league
}

// sides does not go by the title, which has the home side first in some leagues and
// last in others.
func (e *gammaEvent) sides() (home, away team) {
	if len(e.Teams) == 2 {
		for i, t := range e.Teams {
			if other := e.Teams[1-i]; t.Ordering == "home" && other.Ordering == "away" {
				return t, other
			}
		}
	}
	return team{}, team{}
}

func (t team) is(outcome string) bool {
	return outcome != "" && (outcome == t.Name || outcome == t.Alias)
}

// marketType returns our name for the market's type, or else Gamma's, and its line.
func (l *listing) marketType(sport string, home, away team) (kind, line string) {
	kind = cmp.Or(strings.ToLower(l.Type), "binary")
	line = readLine(string(l.Line))
	first := l.Outcomes[0]
	scored := line != "" && slices.Contains(scoredSports, sport)
	switch {
	case kind == "moneyline" && first == "Yes":
		return "yes_no", "" // One of a three-way market's outcomes.
	case kind == "moneyline" && sport == "soccer":
		return "moneyline_two_way", ""
	case kind == "moneyline":
		return kind, ""
	case kind == "totals" && scored:
		return "total", line
	case kind == "spreads" && scored && home.is(first):
		return "spread", line
	case kind == "spreads" && scored && away.is(first):
		return "spread", readLine(strings.TrimPrefix("-"+line, "--"))
	}
	return kind, line
}

func readLine(text string) string {
	line, _ := wire.Value{Text: []byte(text)}.AppendSigned(nil) // What is not a number is not a line.
	return string(line)
}

func readStart(text string) int64 {
	for _, layout := range []string{time.RFC3339, "2006-01-02 15:04:05Z07", "2006-01-02 15:04:05Z07:00"} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UnixMilli()
		}
	}
	return 0
}
