package polymarket

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/feed/internal/gametext"
)

const (
	soccer           = "soccer"
	tennis           = "tennis"
	esports          = "esports"
	basketball       = "basketball"
	americanFootball = "american_football"
)

type league struct {
	name, sport string
	// american is set for a league that names the away side first, and lists a game at midnight
	// Eastern until its time is fixed.
	american bool
}

var (
	// leagues is keyed by tag, or by the code with which a game's slug starts.
	leagues = map[string]league{
		"nba": {"NBA", basketball, true}, "wnba": {"WNBA", basketball, true}, "ncaab": {"NCAAB", basketball, true},
		"nfl": {"NFL", americanFootball, true}, "cfb": {"NCAAF", americanFootball, true},
		"mlb": {"MLB", "baseball", true}, "nhl": {"NHL", "ice_hockey", true},
		"epl": {"EPL", soccer, false}, "mls": {"MLS", soccer, false}, "ucl": {"UEFA Champions League", soccer, false},
		"atp": {"ATP", tennis, false}, "wta": {"WTA", tennis, false}, "ufc": {"UFC", "mma", false},
		"cbb": {"NCAAB", basketball, true}, "cwbb": {"WNCAAB", basketball, true},
	}
	// leagueNames spells out, by sport, the codes that the catalog cannot.
	leagueNames = map[string]map[string]string{
		soccer: {
			"lal": "La Liga", "es2": "La Liga 2", "cdr": "Copa del Rey", "bun": "Germany Bundesliga", "bl2": "2. Bundesliga", "dfb": "DFB-Pokal",
			"sea": "Italy Serie A", "itc": "Coppa Italia", "fl1": "France Ligue 1", "cde": "Coupe de France", "ere": "Eredivisie",
			"por": "Primeira Liga", "elc": "EFL Championship", "efa": "FA Cup", "efl": "EFL Cup", "scop": "Scottish Premiership",
			"uel": "UEFA Europa League", "col": "UEFA Conference League", "mex": "Liga MX", "bra": "Brasileirão", "kor": "K League 1",
			"chi": "Chinese Super League", "aus": "A-League", "nor": "Eliteserien", "acn": "Africa Cup of Nations", "fifwc": "FIFA World Cup",
			"uwcl": "UEFA Women's Champions League",
		},
		esports: {
			"cs2": "Counter-Strike", "dota2": "Dota 2", "lol": "League of Legends", "val": "Valorant", "ow": "Overwatch",
			"codmw": "Call of Duty", "r6siege": "Rainbow Six", "rl": "Rocket League", "hok": "Honor of Kings",
		},
	}
	// sports is keyed by a tag's slug or ID. The tag "football" is used for two sports.
	sports = map[string]string{
		"soccer": soccer, "basketball": basketball, "baseball": "baseball", "hockey": "ice_hockey", "tennis": tennis,
		"cricket": "cricket", "golf": "golf", "boxing": "boxing", "mma": "mma", "esports": esports, "politics": "politics",
		"table-tennis": "table_tennis", "lacrosse": "lacrosse", "darts": "darts", "volleyball": "volleyball", "handball": "handball",
		"100350": soccer, "28": basketball, "678": "baseball", "100088": "ice_hockey", "864": tennis, "517": "cricket", "64": esports,
	}
	// firstIsHome has the sports whose titles name the home side first, or that have none.
	firstIsHome = map[string]bool{soccer: true, tennis: true, esports: true, "cricket": true, "mma": true, "boxing": true, "table_tennis": true}

	gameSlug = regexp.MustCompile(`^([a-z0-9]+)-.+-\d{4}-\d\d-\d\d`)
)

// code returns the league's code of a game, and is empty for any other event.
func (e *gammaEvent) code() string {
	if match := gameSlug.FindStringSubmatch(e.Slug); match != nil && e.Sport.Code == "" {
		return match[1]
	}
	return e.Sport.Code
}

func (e *gammaEvent) competition() league {
	code := e.code()
	if known, ok := leagues[code]; ok {
		return known
	}
	var found league
	for _, tag := range e.Tags {
		// A game of another league may carry a big league's tag.
		if known, ok := leagues[tag.Slug]; ok && e.Sport.Code == "" {
			return known
		}
		found.sport = cmp.Or(found.sport, sports[tag.Slug], leagues[tag.Slug].sport)
		if tag.Slug == esports {
			found.sport = esports // A video game of soccer has both tags.
		}
	}
	for id := range strings.SplitSeq(e.Sport.Tags, ",") {
		found.sport = cmp.Or(found.sport, sports[id])
	}
	for sport, names := range leagueNames {
		if name := names[code]; name != "" && (found.sport == sport || found.sport == "" && len(e.Tags) == 0) {
			return league{name: name, sport: sport}
		}
	}
	if known, shared := catalog.FindLeague(found.sport, code); known != nil && !shared {
		found.name = known.Name
	}
	found.name = cmp.Or(found.name, e.Sport.Name)
	if len(e.Teams) > 0 {
		found.name = cmp.Or(found.name, e.Teams[0].League)
	}
	found.name = cmp.Or(found.name, e.Sport.Code)
	if strings.HasSuffix(e.Title, " (W)") {
		found.name = strings.TrimSpace(found.name + " (W)")
	}
	return found
}

// sides goes by the event's teams, or else by a game's title and the order that its league uses.
func (e *gammaEvent) sides(in league) (home, away team) {
	if len(e.Teams) == 2 {
		for i, t := range e.Teams {
			if other := e.Teams[1-i]; t.Ordering == catalog.Home && other.Ordering == catalog.Away {
				return t, other
			}
		}
	}
	pairing, found := gametext.ReadPairing(e.Title)
	first := e.Sport.Ordering
	switch {
	case first != "":
	case in.american:
		first = catalog.Away
	case firstIsHome[in.sport]:
		first = catalog.Home
	}
	if !found || e.code() == "" || first != catalog.Home && first != catalog.Away {
		return team{}, team{}
	}
	homeName, awayName := pairing.Sides(first == catalog.Home)
	return e.teamNamed(homeName), e.teamNamed(awayName)
}

func (e *gammaEvent) teamNamed(name string) team {
	for _, t := range e.Teams {
		if t.is(name) {
			return t
		}
	}
	return team{Name: name}
}

func (t team) is(name string) bool { return name != "" && (name == t.Name || name == t.Alias) }

// game is what a market's event says of it.
type game struct {
	league
	home, away team
}

// side returns catalog.Home or catalog.Away for a name, or nothing.
func (g *game) side(name string) string {
	switch {
	case g.home.is(name):
		return catalog.Home
	case g.away.is(name):
		return catalog.Away
	}
	return gametext.SideOf(name, g.home.Name, g.away.Name)
}
