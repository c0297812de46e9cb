package polymarket

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/feed/internal/gametext"
	"github.com/oddspine/oddspine/internal/textfold"
)

// bet is a market in the catalog's terms. The zero bet is not known.
type bet struct{ kind, line, period, stat, participant string }

// periodInQuestion stands for a set or a map whose number only the question gives.
const periodInQuestion = "?"

var (
	// irregularTypes has those whose words do not say what they are.
	irregularTypes = map[string]bet{
		"baseball_team_first_five_total":  {kind: catalog.Total, period: "first_5_innings"},
		"baseball_team_first_five_spread": {kind: catalog.Spread, period: "first_5_innings"},
		"baseball_team_first_five_winner": {kind: catalog.Moneyline, period: "first_5_innings"},
		"tennis_match_totals":             {kind: catalog.Total, stat: "games"},
		"tennis_set_totals":               {kind: catalog.Total, stat: "sets"},
		"tennis_first_set_totals":         {kind: catalog.Total, stat: "games", period: "first_set"},
		"tennis_set_games_totals":         {kind: catalog.Total, stat: "games", period: periodInQuestion},
		"tennis_set_winner":               {kind: catalog.Moneyline, period: periodInQuestion},
		"tennis_set_handicap":             {kind: catalog.Spread, stat: "sets"},
		"tennis_game_handicap":            {kind: catalog.Spread, stat: "games"},
		"child_moneyline":                 {kind: catalog.Moneyline, period: periodInQuestion},
		"map_handicap":                    {kind: catalog.Spread, stat: "maps"},
		"kill_over_under_game":            {kind: catalog.Total, stat: "kills", period: periodInQuestion},
		"anytime_touchdowns":              {kind: catalog.PlayerTotal, stat: "touchdowns", line: "0.5"},
		"first_touchdowns":                {kind: catalog.PlayerTotal, stat: "first_touchdowns", line: "0.5"},
		"two_plus_touchdowns":             {kind: catalog.PlayerTotal, stat: "touchdowns", line: "1.5"},
		"soccer_anytime_goalscorer":       {kind: catalog.PlayerTotal, stat: "goals", line: "0.5"},
	}
	// kinds is keyed by what is left of a type without its sport, period and statistic.
	kinds = map[string]string{
		"moneyline": catalog.Moneyline, "result": catalog.Moneyline, "winner": catalog.Moneyline,
		"spreads": catalog.Spread, "spread": catalog.Spread, "handicap": catalog.Spread,
		"totals": catalog.Total, "total": catalog.Total, "team totals": catalog.TeamTotal, "team total": catalog.TeamTotal,
		"both teams to score": catalog.BothToScore, "": catalog.PlayerTotal, "player": catalog.PlayerTotal, "pitcher": catalog.PlayerTotal,
	}
	// scoredSports have spreads and totals in the game's own points, not in sets or maps.
	scoredSports = []string{soccer, basketball, "baseball", "ice_hockey", americanFootball}

	numberedPart = regexp.MustCompile(`\b(Set|Map|Game) ([1-5])\b`)
	totalLine    = regexp.MustCompile(`(?:O/U|Over|Over/Under) (\d+(?:\.\d+)?)`)
	atLeast      = regexp.MustCompile(`: (\d+)\+`)
	handicap     = regexp.MustCompile(`: ([^:]+?) \(([-+]?\d+(?:\.\d+)?)\)`)
	teamOfTotal  = regexp.MustCompile(`^(?:.*: )??([^:]+?)(?: (?:1H|2H|[1-4]Q|1st Half|2nd Half))?(?: Team Total:?)? O/U `)
	teamToWin    = regexp.MustCompile(`^Will (.+) win\b`)
	drawn        = regexp.MustCompile(`(?i)^draw\b|\bin a draw\b`)
	playerFirst  = regexp.MustCompile(`^([^:]+?)(?: Total [^:]*)?: `)
)

// readType reads sportsMarketType, such as soccer_first_half_team_totals.
func readType(text string) bet {
	if known, ok := irregularTypes[text]; ok {
		return known
	}
	words := textfold.Words(text)
	if len(words) > 1 && sports[words[0]] != "" {
		words = words[1:]
	}
	periods, words := catalog.Periods().Extract(words)
	stats, words := catalog.Stats().Extract(words)
	if len(periods) > 1 || len(stats) > 1 {
		return bet{}
	}
	b := bet{kind: kinds[strings.Join(words, " ")], period: strings.Join(periods, ""), stat: strings.Join(stats, "")}
	if b.period == "full_time" {
		return bet{} // "Game" may as well mean one map, or a game of tennis.
	}
	return b
}

// classify returns the zero bet unless the type, the question and the outcomes agree.
func (l *listing) classify(g *game) bet {
	if l.Type == "" {
		if l.NegRisk && l.isYesNo() && !l.NegRiskOther && gametext.IsRunner(l.Event.Title, l.Item) {
			return bet{kind: catalog.RunnerToWin, participant: l.Item}
		}
		return bet{}
	}
	b := readType(strings.ToLower(l.Type))
	known := l.readPeriod(g, &b)
	switch b.kind {
	case catalog.Moneyline:
		known = known && l.readWinner(g, &b)
	case catalog.Spread:
		known = known && l.readUnit(g, &b) && l.readSpread(g, &b)
	case catalog.Total:
		known = known && l.readUnit(g, &b) && l.readTotal(&b)
	case catalog.TeamTotal:
		b.participant = g.side(submatch(teamOfTotal, l.Question))
		known = known && b.participant != "" && l.readUnit(g, &b) && l.readTotal(&b)
	case catalog.PlayerTotal:
		b.participant = l.player(g)
		known = known && b.participant != "" && b.stat != "" && l.readTotal(&b)
	case catalog.BothToScore:
		known = known && l.isYesNo() && b.stat == ""
	}
	if !known || b.kind == "" {
		return bet{}
	}
	return b
}

func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

func (l *listing) isYesNo() bool { return l.Outcomes[0] == "Yes" && l.Outcomes[1] == "No" }

func (l *listing) readPeriod(g *game, b *bet) (known bool) {
	if b.period == periodInQuestion {
		match := numberedPart.FindStringSubmatch(l.Question)
		part := map[string]string{tennis: "set ", esports: "map "}[g.sport]
		if match == nil || part == "" {
			return false
		}
		b.period, _ = catalog.Periods().Find(part + match[2])
	}
	b.period, known = l.Overtime.Period(g.sport, b.period)
	return known
}

// readUnit settles what a spread or a total counts.
func (l *listing) readUnit(g *game, b *bet) (known bool) {
	scored := slices.Contains(scoredSports, g.sport)
	switch {
	case scored && b.stat == catalog.FindSport(g.sport).Score:
		b.stat = ""
	case g.sport == esports && b.stat == "" && strings.HasPrefix(l.Question, "Games Total"):
		b.stat = "maps"
	}
	return scored || b.stat != ""
}

func (l *listing) readWinner(g *game, b *bet) (known bool) {
	if !l.isYesNo() {
		// Two sides alone in soccer may mean to qualify.
		return g.sport != soccer && b.stat == ""
	}
	b.kind = catalog.TeamToWin
	b.participant = cmp.Or(g.side(submatch(teamToWin, l.Question)), g.side(l.Item))
	if drawn.MatchString(l.Question) || drawn.MatchString(l.Item) {
		b.participant = catalog.Draw
	}
	known = true
	if !gametext.HasWinner(b.period) && (b.period != "" || !catalog.FindSport(g.sport).Drawless) {
		b.period, known = l.Overtime.DrawnPeriod(g.sport, b.period)
	}
	return known && b.participant != "" && b.stat == ""
}

// readSpread takes the first outcome's line, which the question may state too.
func (l *listing) readSpread(g *game, b *bet) (known bool) {
	first := g.side(l.Outcomes[0])
	line := readLine(string(l.Line))
	if match := handicap.FindStringSubmatch(l.Question); match != nil && g.side(match[1]) != "" {
		stated := readLine(strings.TrimPrefix(match[2], "+"))
		if g.side(match[1]) != first {
			stated = negated(stated)
		}
		line = cmp.Or(line, stated)
		if line != stated {
			return false
		}
	}
	b.line = line
	if first == catalog.Away {
		b.line = negated(line)
	}
	return first != "" && isHalfPoint(line)
}

func (l *listing) readTotal(b *bet) (known bool) {
	stated := readLine(submatch(totalLine, l.Question))
	if least := submatch(atLeast, l.Question); least != "" {
		stated = halfBelow(least)
	}
	b.line = cmp.Or(b.line, readLine(string(l.Line)), stated)
	overUnder := strings.HasPrefix(l.Outcomes[0], "Over") && strings.HasPrefix(l.Outcomes[1], "Under")
	yesIsOver := l.isYesNo() && !strings.Contains(l.Question, " Under ")
	return (overUnder || yesIsOver) && isHalfPoint(b.line) && (stated == "" || stated == b.line)
}

// player reads "NAME: Points Over 9.5" or "First Touchdown: NAME".
func (l *listing) player(g *game) string {
	player, found := strings.CutPrefix(l.Question, "First Touchdown: ")
	if !found {
		player = submatch(playerFirst, l.Question)
	}
	if _, isGame := gametext.ReadPairing(player); isGame || g.home.is(player) || g.away.is(player) || strings.HasPrefix(player, "No ") {
		return ""
	}
	return player
}

// rules says how Polymarket settles a bet where bookmakers would void it.
func (b *bet) rules(g *game) feed.Rules {
	switch {
	case b.kind != catalog.Moneyline || g.sport == esports:
	case g.sport == tennis && b.period == "":
		return feed.RetirementStands
	case g.sport != tennis && b.period != "", g.name == "NFL":
		return feed.TieHalf
	}
	return 0
}
