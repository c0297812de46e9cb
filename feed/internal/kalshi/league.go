package kalshi

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
)

const (
	baseball         = "baseball"
	basketball       = "basketball"
	americanFootball = "american_football"
	iceHockey        = "ice_hockey"
	soccer           = "soccer"
	tennis           = "tennis"
	esports          = "esports"
)

type league struct{ sport, name string }

var (
	// majorLeagues is keyed by what stands between KX and the bet in a series' ticker. Their whole
	// games' spreads and totals have our types as their own.
	majorLeagues = map[string]league{
		"MLB": {baseball, "MLB"}, "NHL": {iceHockey, "NHL"}, "NFL": {americanFootball, "NFL"}, "NCAAF": {americanFootball, "NCAAF"},
		"NBA": {basketball, "NBA"}, "WNBA": {basketball, "WNBA"}, "NCAAMB": {basketball, "NCAAB"}, "NCAAWB": {basketball, "WNCAAB"},
		"EPL": {soccer, "EPL"}, "MLS": {soccer, "MLS"}, "UCL": {soccer, "UEFA Champions League"}, "LALIGA": {soccer, "La Liga"},
		"SERIEA": {soccer, "Serie A"}, "BUNDESLIGA": {soccer, "Bundesliga"}, "LIGUE1": {soccer, "Ligue 1"},
		"ATP": {tennis, "ATP"}, "WTA": {tennis, "WTA"},
	}
	// otherLeagues gives the names that other providers use. Any further league is named by its events' metadata.
	otherLeagues = map[string]league{
		"ALLSVENSKAN": {soccer, "Allsvenskan"}, "BRASILEIRO": {soccer, "Brasileirão"}, "BRASILEIROB": {soccer, "Brasileirão Série B"},
		"BRASILEIROC": {soccer, "Brasileirão Série C"}, "CHNSL": {soccer, "Chinese Super League"}, "ECULP": {soccer, "Ecuador LigaPro"},
		"ELITESERIEN": {soccer, "Eliteserien"}, "EREDIVISIE": {soccer, "Eredivisie"}, "KLEAGUE": {soccer, "K League 1"},
		"LIGAMX": {soccer, "Liga MX"}, "NWSL": {soccer, "NWSL"}, "UEL": {soccer, "UEFA Europa League"},
		"UECL": {soccer, "UEFA Conference League"}, "UCLW": {soccer, "UEFA Women's Champions League"},
		"URYPD": {soccer, "Uruguay Primera División"}, "USL": {soccer, "USL Championship"}, "USLCUP": {soccer, "USL Cup"},
		"WC": {soccer, "FIFA World Cup"}, "EFLCHAMPIONSHIP": {soccer, "EFL Championship"}, "LIGAPORTUGAL": {soccer, "Primeira Liga"},
		"MLBAS": {baseball, "MLB All-Star Game"}, "MLBFT": {baseball, "MLB Futures Game"},
		"KBO": {baseball, "KBO"}, "NPB": {baseball, "NPB"}, "LMB": {baseball, "LMB"},
		"NBASUMMER": {basketball, "NBA Summer League"}, "BIG3": {basketball, "BIG3"}, "BIL": {basketball, "BIL"},
		"BSN": {basketball, "BSN"}, "NZNBL": {basketball, "NZNBL"}, "VBA": {basketball, "VBA"},
		"CFL": {americanFootball, "CFL"}, "AFL": {"australian_rules", "AFL"}, "PLL": {"lacrosse", "PLL"}, "UFC": {"mma", "UFC"},
		"COD": {esports, "Call of Duty"}, "CS2": {esports, "Counter-Strike"}, "DOTA2": {esports, "Dota 2"},
		"LOL": {esports, "League of Legends"}, "OW": {esports, "Overwatch"}, "R6": {esports, "Rainbow Six"}, "VALORANT": {esports, "Valorant"},
	}
	// sportNames has those of Kalshi's that the catalog does not take.
	sportNames = map[string]string{"football": americanFootball, "hockey": iceHockey, "cricket": "cricket"}
	// awayFirst has the sports in which "A vs B" is played at B's ground.
	awayFirst = map[string]bool{baseball: true, basketball: true, americanFootball: true, iceHockey: true, "lacrosse": true}
)

// seriesCode is what a series' ticker says, as KXNFL1HTOTAL gives NFL, 1H and TOTAL.
type seriesCode struct{ league, period, bet string }

const periodCode = `([12]H|[1-4]Q|[1-3]P|F[357])?`

var (
	afterLeague = regexp.MustCompile(`^` + periodCode + `(.*)$`)
	anyLeague   = regexp.MustCompile(`^(.+?)` + periodCode + `(GAME|MATCH|WINNER|SPREAD|TEAMTOTAL|TOTAL|BTTS|MAP)?$`)
)

func findLeague(code string) league { return cmp.Or(majorLeagues[code], otherLeagues[code]) }

// leaguePrefix returns the longest code of a league with which a longer one starts, or nothing.
func leaguePrefix(code string) string {
	for n := len(code) - 1; n > 0; n-- {
		if findLeague(code[:n]).name != "" {
			return code[:n]
		}
	}
	return ""
}

// readSeriesCode takes a league that we know only if all that follows it makes sense, since KXMLSNEXTGAME is not MLS.
func readSeriesCode(series string) seriesCode {
	name := strings.TrimPrefix(series, "KX")
	for n := len(name); n > 0; n-- {
		if findLeague(name[:n]) == (league{}) {
			continue
		}
		if rest := afterLeague.FindStringSubmatch(name[n:]); rest != nil {
			if _, known := betCodes[rest[2]]; known {
				return seriesCode{name[:n], rest[1], rest[2]}
			}
		}
	}
	if parts := anyLeague.FindStringSubmatch(name); parts != nil {
		return seriesCode{parts[1], parts[2], parts[3]}
	}
	return seriesCode{}
}

// leagueOf goes by the series' ticker, and otherwise by the metadata of the event and its series.
func leagueOf(code seriesCode, e *restEvent, series *restSeries) league {
	if known := findLeague(code.league); known.name != "" {
		return known
	}
	if e.Category == "Politics" || e.Category == "Elections" {
		return league{sport: "politics"}
	}
	if e.Category != sportsCategory {
		return league{}
	}
	found := league{sportOf(e, series), e.Metadata.Competition}
	similar := findLeague(leaguePrefix(code.league))
	if found.name == "" && code.bet == "" && (found.sport == "" || found.sport == similar.sport) {
		return cmp.Or(similar, found)
	}
	// A league must be spelt alike in all of a game's series.
	named, _ := catalog.FindLeague(similar.sport, found.name)
	if same, _ := catalog.FindLeague(similar.sport, similar.name); named != nil && named == same && cmp.Or(found.sport, similar.sport) == similar.sport {
		return similar
	}
	return found
}

// sportOf reads the series' tags, or else a key of a market's strike, such as hockey_team.
func sportOf(e *restEvent, series *restSeries) (sport string) {
	for _, name := range series.Tags {
		// A video game of soccer has both tags.
		if found := readSport(name); sport == "" || found == esports {
			sport = found
		}
	}
	for i := range e.Markets {
		for _, key := range slices.Sorted(maps.Keys(e.Markets[i].Strike)) {
			sport = cmp.Or(sport, readSport(key[:max(strings.LastIndexByte(key, '_'), 0)]))
		}
	}
	return sport
}

func readSport(name string) string {
	if sport := catalog.FindSport(name); sport != (catalog.Sport{ID: sport.ID}) {
		return sport.ID
	}
	return sportNames[strings.ToLower(name)]
}
