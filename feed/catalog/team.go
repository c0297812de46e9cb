package catalog

import (
	"slices"
	"strings"
	"sync"

	"github.com/oddspine/oddspine/internal/textfold"
)

// Team is a club, a school or a nation. Its women's, youth and reserve sides are the same Team.
type Team struct {
	// Name is the one in full.
	Name string
	List *Teams
}

// Teams is a list of those that play each other.
type Teams struct {
	ID string
	// Side is that of all of them, as for a League.
	Side string
	All  []*Team
	// byName has nil for a name that several have.
	byName map[string]*Team
	// asWritten has the names from which FC cannot be left out, and inLeague those that need a known league.
	asWritten, inLeague map[string]*Team
	// byNickname is keyed by the place's initial and the nickname, for a name such as "CHI White Sox".
	byNickname map[string]*Team
}

var teamLists = sync.OnceValue(func() map[string]*Teams {
	lists := map[string]*Teams{}
	read := func(id string, namesOf func(place, nickname string, others []string) []string, files ...string) {
		lists[id] = &Teams{ID: id, byName: map[string]*Team{}, asWritten: map[string]*Team{}, inLeague: map[string]*Team{}}
		for _, file := range files {
			for _, row := range table("teams/"+file, 3) {
				lists[id].add(strings.TrimSpace(row[0]+" "+row[1]), namesOf(row[0], row[1], list(row[2])))
			}
		}
	}
	for _, id := range []string{"nfl", "nba", "wnba", "mlb", "nhl"} {
		read(id, franchiseNames, id)
		lists[id].byNickname = map[string]*Team{}
		for i, row := range table("teams/"+id, 3) {
			lists[id].byNickname[teamKey(row[0][:1]+" "+row[1])] = lists[id].All[i]
		}
	}
	read("college", schoolNames, "college", "college_others")
	read("nations", schoolNames, "nations")
	read("soccer", schoolNames, "clubs", "nations")
	lists["wnba"].Side = "women"
	return lists
})

// listsBySport has those that a sport has besides the nations.
var listsBySport = map[string][]string{
	"american_football": {"nfl", "college"}, "basketball": {"nba", "wnba", "college"},
	"baseball": {"mlb", "college"}, "ice_hockey": {"nhl", "college"},
}

// TeamLists returns the lists in which a sport's teams may be.
func TeamLists(sport Sport) (lists []*Teams) {
	switch {
	case sport.ID == "soccer":
		return []*Teams{teamLists()["soccer"]}
	case sport.Individual || sport.Race || sport.ID == "esports":
		return nil
	}
	for _, id := range listsBySport[sport.ID] {
		lists = append(lists, teamLists()[id])
	}
	return append(lists, teamLists()["nations"])
}

// franchiseNames include the place with the nickname's initials, as in "Chicago WS".
func franchiseNames(place, nickname string, others []string) []string {
	initials := ""
	for _, word := range strings.Fields(nickname) {
		initials += word[:1]
	}
	return append(others, place, nickname, place+" "+nickname, place+" "+initials)
}

// schoolNames never include the nickname alone, which many schools share.
func schoolNames(school, nickname string, others []string) (names []string) {
	for _, name := range append(others, school) {
		names = append(names, name, name+" "+nickname)
	}
	return names
}

func (t *Teams) add(fullName string, names []string) {
	team := &Team{Name: strings.TrimPrefix(fullName, "="), List: t}
	t.All = append(t.All, team)
	for _, name := range names {
		key, index := teamKey(name), t.byName
		switch name[0] {
		case '=':
			key = textfold.Key(name)
			index = t.asWritten
		case '?':
			index = t.inLeague
		}
		if other, taken := index[key]; taken && other != team {
			index[key] = nil
		} else {
			index[key] = team
		}
	}
}

// Find returns the one team of the list that goes by a name, or nil.
func (t *Teams) Find(name string) *Team {
	key := teamKey(name)
	if team, listed := t.byName[key]; listed {
		return team
	}
	if team := t.asWritten[textfold.Key(name)]; team != nil {
		return team
	}
	if code, nickname, _ := strings.Cut(key, " "); len(code) == 2 || len(code) == 3 {
		return t.byNickname[code[:1]+" "+nickname]
	}
	return nil
}

// FindInLeague is for a game of a known league, in which a town's name alone may mean its biggest club.
func (t *Teams) FindInLeague(name string) *Team {
	if team := t.Find(name); team != nil {
		return team
	}
	return t.inLeague[teamKey(name)]
}

// usualWords has the spelling that a key uses. An empty one leaves the word out.
var usualWords = map[string]string{
	"saint": "st", "state": "st", "utd": "united", "ny": "new york", "la": "los angeles",
	"fc": "", "cf": "", "the": "", "and": "",
}

func teamKey(name string) string {
	words := textfold.Words(name)
	for i, word := range words {
		if usual, ok := usualWords[word]; ok {
			words[i] = usual
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(word string) bool { return word == "" }), " ")
}
