package kalshi

import (
	"cmp"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
)

type league struct {
	sport, name string
	// homeFirst is set where "A vs B" is played at A's ground.
	homeFirst bool
}

// leagues is keyed by what stands between KX and the bet in a series' ticker.
var leagues = map[string]league{
	"MLB": {"baseball", "MLB", false}, "NHL": {"ice_hockey", "NHL", false},
	"NFL": {"american_football", "NFL", false}, "NCAAF": {"american_football", "NCAAF", false},
	"NBA": {"basketball", "NBA", false}, "WNBA": {"basketball", "WNBA", false},
	"NCAAMB": {"basketball", "NCAAB", false}, "NCAAWB": {"basketball", "WNCAAB", false},
	"EPL": {"soccer", "EPL", true}, "MLS": {"soccer", "MLS", true}, "UCL": {"soccer", "UEFA Champions League", true},
	"LALIGA": {"soccer", "La Liga", true}, "SERIEA": {"soccer", "Serie A", true},
	"BUNDESLIGA": {"soccer", "Bundesliga", true}, "LIGUE1": {"soccer", "Ligue 1", true},
	"ATP": {"tennis", "ATP", true}, "WTA": {"tennis", "WTA", true},
}

// seriesKind is what a series' ticker says of its events.
type seriesKind struct {
	league
	series string
	// bet is GAME, MATCH, SPREAD or TOTAL for a market on a whole game, or else empty.
	bet string
}

func classify(e *restEvent) seriesKind {
	prefix, _, _ := strings.Cut(e.Ticker, "-")
	k := seriesKind{series: cmp.Or(e.Series, prefix)}
	name := strings.TrimPrefix(k.series, "KX")
	longest := ""
	for key := range leagues {
		if strings.HasPrefix(name, key) && len(key) > len(longest) {
			longest = key
		}
	}
	switch bet := name[len(longest):]; {
	case longest != "" && (bet == "GAME" || bet == "MATCH" || bet == "SPREAD" || bet == "TOTAL"):
		k.league = leagues[longest]
		k.bet = bet
	case e.Category != "Sports":
	case strings.HasSuffix(name, "GAME") || strings.HasSuffix(name, "MATCH"):
		// Another league's, though its ticker may start like one that we know.
		if _, _, versus := k.sides(e.Title); versus {
			k.bet = "GAME"
		}
	default:
		k.league = leagues[longest]
	}
	return k
}

// sides reads "A vs B" or "A at B", which may stand beside a colon.
func (l league) sides(title string) (home, away string, found bool) {
	for part := range strings.SplitSeq(title, ":") {
		part = strings.TrimSuffix(strings.TrimSpace(part), " Winner?")
		for _, between := range []string{" vs ", " vs. ", " at "} {
			if away, home, found = strings.Cut(part, between); found {
				if l.homeFirst && between != " at " {
					home, away = away, home
				}
				return home, away, true
			}
		}
	}
	return "", "", false
}

// describe returns a market's details, and the names of yes and no.
func describe(k seriesKind, e *restEvent, m *restMarket) (*feed.MarketDetails, [2]string) {
	var home, away string
	if k.bet != "" && k.name != "" {
		home, away, _ = k.sides(e.Title)
	}
	name := cmp.Or(m.Title, e.Title, m.Ticker)
	names := [2]string{"Yes", "No"}
	if !strings.Contains(name, m.YesTitle) || k.bet == "GAME" && m.YesTitle != "" {
		name += " (" + m.YesTitle + ")"
	}
	kind := strings.ToLower(k.series)
	line := ""
	strike, isLine := halfPoint(m)
	switch isHome, known := k.namesHome(e.Ticker, m.Ticker); {
	case (k.bet == "GAME" || k.bet == "MATCH") && m.YesTitle != "":
		kind = "team_to_win"
		names = [2]string{m.YesTitle, "Not " + m.YesTitle}
	case k.bet == "TOTAL" && isLine:
		kind = "total"
		line = strike
		names = [2]string{"Over", "Under"}
	case k.bet == "SPREAD" && isLine && known && home != "" && isHome:
		kind = "spread"
		line = "-" + strike
		names = [2]string{home, away}
	case k.bet == "SPREAD" && isLine && known && home != "":
		kind = "spread"
		line = strike
		names = [2]string{away, home}
	case k.bet == "" && e.Category != "Sports":
		kind = "yes_no"
	}
	d := &feed.MarketDetails{
		Name: feed.Some(name), Type: feed.Some(kind), Line: feed.Some(line), SizeUnit: feed.Some("contracts"),
		EventID: feed.Some(e.Ticker), EventName: feed.Some(e.Title), Sport: feed.Some(k.sport), League: feed.Some(k.name),
		Home: feed.Some(home), Away: feed.Some(away),
	}
	if k.bet != "" && k.name == "MLB" {
		d.Start = feed.Some(tickerStart(e.Ticker))
	}
	return d, names
}

// halfPoint returns the strike of a market that pays above a line on which no game
// can land. At a whole number a bookmaker would refund, and Kalshi does not.
func halfPoint(m *restMarket) (string, bool) {
	strike, err := odds.ParseAmount([]byte(m.FloorStrike))
	return strike.String(), err == nil && m.StrikeType == "greater" && strike.Millionths()%dollar == dollar/2
}

// namesHome reports whether a spread's ticker, such as …-26AUG07LADAZ-AZ4, names
// the home side. The event's ticker ends in both sides' codes, in the title's order.
func (l league) namesHome(event, market string) (isHome, known bool) {
	const digits, dateBytes = "0123456789", len("26AUG07")
	_, game, _ := strings.Cut(event, "-")
	code, ok := strings.CutPrefix(market, event+"-")
	if code = strings.TrimRight(code, digits); !ok || code == "" || len(game) <= dateBytes {
		return false, false
	}
	codes := strings.TrimLeft(game[dateBytes:], digits)
	first := strings.HasPrefix(codes, code)
	second := strings.HasSuffix(codes, code)
	return first == l.homeFirst, first != second
}

// tickerStart reads the Eastern time in a ticker such as KXMLBGAME-26AUG072140LADAZ,
// or gives 0.
func tickerStart(event string) int64 {
	const layout = "06Jan021504"
	_, game, _ := strings.Cut(event, "-")
	local, err := time.Parse(layout, game[:min(len(game), len(layout))])
	if err != nil {
		return 0
	}
	// The rule is written out so that a replay does not depend on a machine's zone files.
	sundayFrom := func(month time.Month, day int) time.Time {
		t := time.Date(local.Year(), month, day, 2, 0, 0, 0, time.UTC)
		return t.AddDate(0, 0, int(7-t.Weekday())%7)
	}
	behind := 5 * time.Hour
	if !local.Before(sundayFrom(time.March, 8)) && local.Before(sundayFrom(time.November, 1)) {
		behind = 4 * time.Hour
	}
	return local.Add(behind).UnixMilli()
}
