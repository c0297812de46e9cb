package normalizer_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// listing reads TYPE@LINE|NAME|SELECTIONS, and then any of |period=, |stat=, |who= and |nodraw.
func listing(text string) *shape.Listing {
	parts := strings.Split(text, "|")
	l := &shape.Listing{ID: "b:m", Name: parts[1]}
	l.Type, l.Line, _ = strings.Cut(parts[0], "@")
	for i, name := range strings.Split(parts[2], ",") {
		l.Selections = append(l.Selections, shape.Entrant{ID: fmt.Sprint("s", i), Name: name})
	}
	for _, option := range parts[3:] {
		switch name, value, _ := strings.Cut(option, "="); name {
		case "period":
			l.Period = value
		case "stat":
			l.Stat = value
		case "who":
			l.Participant = value
			l.Player = shape.ReadPlayer("b", value).Key(nil)
		case "nodraw":
			l.LacksDraw = true
		}
	}
	return l
}

func identity(m matcher, key string, l *shape.Listing) string {
	found := m.Shape(key, l)
	if found.Doubt != "" {
		return "alone"
	}
	return strings.TrimPrefix(found.Market, m.Link(key).Event+":") + " " + strings.Join(found.Keys, ",")
}

func TestAMarketsIdentity(t *testing.T) {
	// Feed b has the sides the other way round.
	m := pair("soccer|Leeds United|Hull City", "soccer|Hull|Leeds")
	for text, want := range map[string]string{
		"total@2.50|Over/Under 2.5 Goals|Over 2.5 Goals,Under 2.5 Goals":                      "total@2.5 over,under",
		"total@2.5|Hull vs. Leeds: O/U 2.5|Over,Under":                                        "total@2.5 over,under",
		"total@0.5|1st Half Goals|Over,Under|period=1st half":                                 "total@0.5:first_half over,under",
		"total@2.5|Goals|Over,Under|stat=goals|period=regulation":                             "total@2.5 over,under",
		"total@9.5|Corners|Over,Under|stat=Corners":                                           "stat_total@9.5:corners over,under",
		"stat_spread@-1.5|Corners handicap|Hull,Leeds|stat=corners":                           "stat_spread@1.5:corners away,home",
		"team_total@1.5|Hull goals|Over,Under|who=home":                                       "team_total@1.5:away over,under",
		"total@4.5|Team corners|Over,Under|who=Leeds Utd|stat=corners":                        "team_total@4.5:home:corners over,under",
		"player_total@0.5|Anytime scorer|Yes|who=Tomás O'Rell Jr.|stat=goals":                 "player_total@0.5:tomas-orell:goals over",
		"player_total@0.5|Goals|Over,Under|who=Orell, Tomas|stat=goal":                        "player_total@0.5:tomas-orell:goals over,under",
		"draw_no_bet|Draw No Bet|Hull,Leeds":                                                  "spread@0 away,home",
		"both_to_score|Both teams to score?|Yes,No":                                           "both_to_score yes,no",
		"moneyline|Winner|Hull,Leeds|nodraw":                                                  "moneyline3 away,home",
		"moneyline|Winner|Hull,Leeds":                                                         "moneyline2 away,home",
		"team_to_win|Will Hull win on 2026-12-25?|Yes,No|who=home":                            "moneyline3 away,",
		"team_to_win|Will Hull vs. Leeds end in a draw?|Yes,No|who=draw":                      "moneyline3 draw,",
		"moneyline|Winner incl. overtime|Hull,Leeds|period=including_overtime":                "moneyline2:including_overtime away,home",
		"moneyline|Draw no bet|Hull,Leeds":                                                    "alone",
		"moneyline|To qualify|Hull,Leeds":                                                     "alone",
		"moneyline|Half time|Hull,Draw,Leeds":                                                 "alone",
		"moneyline|Winner|Hull (Corners),Draw,Leeds (Corners)":                                "alone",
		"moneyline|Winner|Hull -1,Draw,Leeds +1":                                              "alone",
		"total@2.5|Total cards|Over,Under":                                                    "alone",
		"total@2.5|1st half total|Over,Under":                                                 "alone",
		"total@2.5|2nd half total|Over,Under|period=first_half":                               "alone",
		"total@2.5|Hull total goals|Over,Under":                                               "alone",
		"total@2.5|Leeds United total goals|Over,Under":                                       "alone",
		"total@2.5|Home team total|Over,Under":                                                "alone",
		"total@2.5|Over/Under 3.5|Over,Under":                                                 "alone",
		"total@2.5|Total|Over 3.5,Under 3.5":                                                  "alone",
		"total@2.5|Total|Over 2.5 Cards,Under 2.5 Cards":                                      "alone",
		"stat_total@2.5|Total|Over,Under":                                                     "alone",
		"team_total@2.5|Total|Over,Under|who=York":                                            "alone",
		"player_total@0.5|Goals|Over,Under|who=Tomas Orell":                                   "alone",
		"player_total@0.5|Assists|Over,Under|who=Tomas Orell|stat=goals":                      "alone",
		"player_total@0.5|1st half shots|Over,Under|who=Tomas Orell|stat=shots":               "alone",
		"player_total@0.5|Tomas Orell: shots|Over,Under|who=Tomas Orell|stat=shots_on_target": "player_total@0.5:tomas-orell:shots_on_target over,under",
	} {
		if got := identity(m, "b:1", listing(text)); got != want {
			t.Errorf("%s is %q, want %q (%s)", text, got, want, m.Shape("b:1", listing(text)).Doubt)
		}
	}
}

func TestOvertimeIsAPartOfThePeriod(t *testing.T) {
	m := pair("nhl|Toronto|Montreal", "nhl|Toronto|Montreal")
	for text, want := range map[string]string{
		"total@5.5|Total incl. overtime|Over,Under|period=including_overtime": "total@5.5 over,under",
		"total@5.5|Total|Over,Under|period=regular_time":                      "total@5.5:regular_time over,under",
		"total@5.5|Total, regular time|Over,Under":                            "alone",
		"moneyline|60 minutes|Toronto,Tie,Montreal":                           "moneyline3 home,draw,away",
	} {
		if got := identity(m, "b:1", listing(text)); got != want {
			t.Errorf("%s is %q, want %q", text, got, want)
		}
	}
}

func TestANameOrALineThatMeansAnotherBet(t *testing.T) {
	for sport, listings := range map[string][]string{
		"soccer": {
			"moneyline|Next goal|Ash,Draw,Elm", "moneyline|First team to score|Ash,Elm", "moneyline|Win to nil|Ash,Elm",
			"moneyline|Winner, rest of match|Ash,Draw,Elm", "moneyline|Result and both teams to score|Ash,Draw,Elm",
			"moneyline@-1|Result|Ash,Draw,Elm", "moneyline|Handicap 0:1|Ash,Draw,Elm", "moneyline|Match|Ash or Draw,Elm",
			"spread@-1|3-way handicap|Ash,Elm", "total@2|Total|Yes,No", "total@2.5|Under 2.5 goals?|Yes,No",
			"total@2.5|Total|Over 2.5 & Yes,Under 2.5 & Yes", "total@0.5|Own goals|Over,Under", "total@1.5|Total VAR reviews|Over,Under",
			"both_to_score|Both teams to score 2+|Yes,No", "team_total@1.5|Elm total|Over,Under|who=home",
			"player_total@0.5|First goalscorer|Yes|who=Al Roth|stat=goals", "player_total@0.5|Shots on target|Over,Under|who=Al Roth|stat=shots",
		},
		"basketball": {
			"player_total@20.5|Points + Rebounds|Over,Under|who=Al Roth|stat=points", "player_total@19.5|25+ points|Yes|who=Al Roth|stat=points",
		},
		"american_football": {"player_total@20.5|Rushing yards|Over,Under|who=Al Roth|stat=receiving_yards"},
		"tennis":            {"spread@-1.5|Handicap|Ash,Elm", "moneyline|Set 1 Game 3 winner|Ash,Elm|period=first_set"},
		"esports":           {"moneyline|Game 2 winner|Ash,Elm", "total@21.5|Map 1 total|Over,Under|period=first_map"},
		"cricket":           {"moneyline|Most sixes|Ash,Elm"},
	} {
		m := pair(sport+"|Ash|Elm", sport+"|Ash|Elm")
		for _, text := range listings {
			if got := identity(m, "a:1", listing(text)); got != "alone" {
				t.Errorf("%s in %s is %q", text, sport, got)
			}
		}
	}
}

func TestYesOrNoOnAPeriodThatCanBeDrawnIsThreeWay(t *testing.T) {
	m := pair("nfl|Bills|Jets", "nfl|Bills|Jets")
	for period, want := range map[string]string{
		"": "moneyline2 home,", "regular_time": "moneyline3 home,", "first_half": "moneyline3:first_half home,", "first_set": "moneyline2:first_set home,",
	} {
		if got := identity(m, "b:1", listing("team_to_win||Yes,No|who=home|period="+period)); got != want {
			t.Errorf("%q gives %q, want %q", period, got, want)
		}
	}
}

func TestNamesakesNeverShareAMarket(t *testing.T) {
	for _, c := range []struct {
		// Each is a bookmaker and its spelling.
		listed []string
		want   string
	}{
		{[]string{"a Luis Peña Jr.", "b Luis Pena", "c LUIS PENA II"}, "luis pena|luis pena|luis pena"},
		{[]string{"a A.J. Roth", "b AJ Roth", "c Roth, A.J."}, "aj roth|aj roth|aj roth"},
		{[]string{"a Jalen Roth", "b Jaylin Roth", "c J. Roth"}, "jalen roth|jaylin roth|j roth"},
		{[]string{"a Max Roth (2002)", "b Max Roth"}, "max roth 2002|"},
		{[]string{"a Max Roth (2002)", "a Max Roth", "b Max Roth"}, "max roth 2002|max roth|"},
		{[]string{"a Max Roth Jr.", "a Max Roth", "b Max Roth Jr"}, "max roth jr|max roth|max roth jr"},
		{[]string{"a Max Roth (NYY)", "b Max Roth (BOS)", "c Max Roth"}, "max roth nyy|max roth bos|"},
	} {
		roster := shape.Roster{}
		var players []shape.Player
		for _, text := range c.listed {
			players = append(players, shape.ReadPlayer(text[:1], text[2:]))
			roster.Count(players[len(players)-1], 1)
		}
		var keys []string
		for _, p := range players {
			keys = append(keys, p.Key(shape.Namesakes(p.Base, []shape.Roster{roster})))
		}
		if got := strings.Join(keys, "|"); got != c.want {
			t.Errorf("%q are %q, want %q", c.listed, got, c.want)
		}
	}
}

// contest reads SPORT|LEAGUE|NAME|MINUTES|RUNNERS.
func contest(text string) fixture.Fixture {
	parts := strings.Split(text, "|")
	f := game(parts[0] + "|||" + parts[3] + "|" + parts[1])
	f.Name = parts[2]
	f.Runners = strings.Split(parts[4], ",")
	return f
}

func TestRacesAndFutures(t *testing.T) {
	const (
		race  = "horse_racing||15:00 Ashcombe|0|Jack's Dream (IRE),Blue Heron,Mr. Tam (FR)"
		title = "basketball|NBA|NBA Championship Winner|?|Boston Celtics,Denver Nuggets,Utah Jazz"
	)
	for _, c := range [][3]string{
		{race, "horse_racing||Ashcombe 25th Dec|1|3. Mr Tam,1. Jacks Dream,2. Blue Heron,4. Late Entry", "same"},
		{race, "horse_racing||Ashcombe 25th Dec|35|Red Kite,Moss Side,Blue Heron", "apart"},
		{race, "horse_racing||Northgate|0|Jacks Dream,Blue Heron,Mr Tam", "review"},
		{race, "horse_racing||Ashcombe|1440|Jacks Dream,Blue Heron,Mr Tam", "apart"},
		{"greyhounds||Ashcombe|0|Trap 1,Trap 2,Trap 3", "greyhounds||Ashcombe|0|Trap 1,Trap 2,Trap 3", "apart"},
		{title, "basketball|Pro Basketball|2027 Pro Basketball Champion|?|Boston,Denver,Utah", "same"},
		{title, "basketball||2027 NBA Champion|?|Celtics,Nuggets,Jazz,Other", "same"},
		{title, "basketball|NBA|NBA Western Conference Champion|?|Denver,Utah", "apart"},
		{"nfl|NFL|Super Bowl Winner|?|Bills,Lions", "nfl|NFL|Super Bowl LXI Champion|?|Buffalo,Detroit", "same"},
		{"tennis|ATP|Harbour Open Winner|?|Al Roth,Bo Ito", "tennis||2027 Men's Harbour Open|?|Al Roth,Bo Ito", "same"},
		{"golf|PGA Tour|PGA Championship|?|Al Roth,Bo Ito", "golf|PGA Tour|Tour Championship|?|Al Roth,Bo Ito", "review"},
		{"esports|LoL|LCK Winner|?|Vortex,Nimbus", "esports|LoL|LoL Champion|?|Vortex,Nimbus", "review"},
		{"darts||Round 1 Group 2|?|Al Roth,Bo Ito", "darts||Round 2 Group 1|?|Al Roth,Bo Ito", "apart"},
		{title, "basketball|NBA|NBA Cup Winner|?|Boston,Denver,Utah", "apart"},
		{"soccer|EPL|Winner 2026/27|?|Leeds,Hull", "soccer|EPL|Winner 2027/28|?|Leeds,Hull", "apart"},
		{"soccer|EPL|Winner 2026/27|?|Leeds,Hull", "soccer|EPL|Relegation 2026/27|?|Leeds,Hull", "apart"},
		{"politics||Harbour Mayor Election 2028|?|Ann Roth,Bo Ito", "politics||Who will win the 2028 Harbour mayor election?|?|Bo Ito,Ann Roth", "same"},
		{"politics||Harbour Mayor Election 2028|?|Ann Roth,Bo Ito", "politics||Harbour mayor nominee 2028|?|Bo Ito,Ann Roth", "review"},
	} {
		if there, back := outcome(contest(c[0]), contest(c[1])), outcome(contest(c[1]), contest(c[0])); there != c[2] || back != c[2] {
			t.Errorf("%s and %s: %s, and the other way round %s, want %s", c[0], c[1], there, back, c[2])
		}
	}
}
