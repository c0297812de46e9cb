package catalog

import (
	"slices"
	"testing"

	"github.com/oddspine/oddspine/internal/textfold"
)

func TestEveryTeamIsListedAndFoundByItsFullName(t *testing.T) {
	for id, least := range map[string]int{"nfl": 32, "nba": 30, "wnba": 15, "mlb": 30, "nhl": 32, "college": 360, "nations": 211, "soccer": 450} {
		teams := teamLists()[id]
		if len(teams.All) < least {
			t.Errorf("%s has %d teams, want at least %d", id, len(teams.All), least)
		}
		for _, team := range teams.All {
			if found := teams.Find(team.Name); found != team {
				t.Errorf("%s: %q finds %v", id, team.Name, found)
			}
		}
	}
}

func TestShortNamesOfTeams(t *testing.T) {
	for _, c := range []struct{ list, name, want string }{
		{"nfl", "Patriots", "New England Patriots"},
		{"nfl", "NY Jets", "New York Jets"},
		{"nfl", "KC Chiefs", "Kansas City Chiefs"},
		{"nfl", "Los Angeles", ""},
		{"mlb", "New York Y", "New York Yankees"},
		{"mlb", "Chicago WS", "Chicago White Sox"},
		{"mlb", "A's", "Sacramento Athletics"},
		{"mlb", "St.Louis Cardinals", "St. Louis Cardinals"},
		{"college", "Kansas St.", "Kansas State Wildcats"},
		{"college", "Miami (OH)", "Miami (OH) RedHawks"},
		{"college", "Tigers", ""},
		{"soccer", "Man Utd", "Manchester United"},
		{"soccer", "Manchester", ""},
		{"soccer", "AFC Liverpool", ""},
		{"soccer", "Türkiye", "Turkey"},
	} {
		got := ""
		if team := teamLists()[c.list].Find(c.name); team != nil {
			got = team.Name
		}
		if got != c.want {
			t.Errorf("%s: %q is %q, want %q", c.list, c.name, got, c.want)
		}
	}
}

func TestLeagues(t *testing.T) {
	for _, c := range []struct {
		sport, name, want string
		shared            bool
	}{
		{"soccer", "England - Premier League", "EPL", false},
		{"soccer", "Premier League 2026/27", "EPL", true},
		{"soccer", "Premier League 2", "Premier League 2", false},
		{"soccer", "La Liga - Spain", "La Liga", false},
		{"soccer", "Egypt - Premier League", "", false},
		{"basketball", "NCAA Men's Basketball", "NCAAB", false},
		{"basketball", "Pro Basketball (W)", "WNBA", false},
		{"esports", "CS2 - Harbour Masters", "Counter-Strike", false},
		{"esports", "League of Legends: Wild Rift", "Wild Rift", false},
	} {
		league, shared := FindLeague(c.sport, c.name)
		got := ""
		if league != nil {
			got = league.Name
		}
		if got != c.want || shared != c.shared {
			t.Errorf("%q is %q, shared %t; want %q, %t", c.name, got, shared, c.want, c.shared)
		}
	}
}

func TestEveryLeagueNamesASportAndAListThatExist(t *testing.T) {
	for _, row := range table("leagues", 7) {
		if _, known := sports()[row[0]]; !known || row[3] != "" && teamLists()[row[3]] == nil {
			t.Errorf("the league %q has the sport %q and the list %q", row[1], row[0], row[3])
		}
	}
}

func TestTermsAreExtractedByTheirLongestName(t *testing.T) {
	ids, rest := Stats().Extract(textfold.Words("Home Runs and Yellow Cards O/U"))
	if !slices.Equal(ids, []string{"home_runs", "yellow_cards"}) || !slices.Equal(rest, []string{"and", "o", "u"}) {
		t.Errorf("got %q and %q", ids, rest)
	}
	if id, known := Periods().Find("1st Half"); id != "first_half" || !known {
		t.Errorf("got %q, %t", id, known)
	}
}
