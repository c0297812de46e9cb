package catalog

import (
	"strconv"
	"strings"
	"sync"

	"github.com/oddspine/oddspine/internal/textfold"
)

// League is a competition, or an esport's game.
type League struct {
	Sport, Name string
	// Teams is nil if the catalog does not list them.
	Teams *Teams
	// Side is empty for men's first teams. Otherwise it is women, reserves, an age such as u19, or sim for a video game.
	Side string
	// Words are all that stand in its names and in those of its title, folded.
	Words map[string]bool
}

// leagueName is one way to write a league.
type leagueName struct {
	league *League
	// shared is set if leagues elsewhere have the same name.
	shared bool
}

// sportLeagues holds one sport's, by folded name.
type sportLeagues struct {
	whole map[string]leagueName
	// parts count wherever they stand in a longer name.
	parts map[string]*League
}

var leagues = sync.OnceValue(func() map[string]*sportLeagues {
	bySport := map[string]*sportLeagues{}
	for _, row := range table("leagues", 7) {
		league := &League{Sport: row[0], Name: strings.TrimPrefix(row[1], "?"), Teams: teamLists()[row[3]], Side: row[4], Words: map[string]bool{}}
		if bySport[league.Sport] == nil {
			bySport[league.Sport] = &sportLeagues{map[string]leagueName{}, map[string]*League{}}
		}
		for _, name := range append(list(row[5]), row[1]) {
			bySport[league.Sport].add(league, name, list(row[2]))
		}
		for _, word := range textfold.Words(strings.Join([]string{row[1], row[2], row[5], row[6]}, " ")) {
			league.Words[word] = true
		}
	}
	return bySport
})

func (s *sportLeagues) add(league *League, name string, countries []string) {
	key := textfold.Key(name)
	s.whole[key] = leagueName{league, name[0] == '?'}
	if name[0] == '*' {
		s.parts[key] = league
	}
	for _, country := range countries {
		s.whole[textfold.Key(country)+" "+key] = leagueName{league: league}
		s.whole[key+" "+textfold.Key(country)] = leagueName{league: league}
	}
}

// FindLeague returns the league that a name stands for in a sport, whatever the season, or nil.
// If shared is set, leagues elsewhere have that name too.
func FindLeague(sportID, name string) (league *League, shared bool) {
	known := leagues()[sportID]
	if known == nil || name == "" {
		return nil, false
	}
	_, words := CutSeason(textfold.Words(name))
	if found, ok := known.whole[strings.Join(words, " ")]; ok {
		return found.league, found.shared
	}
	// The last part counts, so that "League of Legends: Wild Rift" is the second game.
	for end := len(words); end > 0; end-- {
		for start := max(end-longestTerm, 0); start < end; start++ {
			if league = known.parts[strings.Join(words[start:end], " ")]; league != nil {
				return league, false
			}
		}
	}
	return nil, false
}

// LeagueIn returns the league whose name is the longest run of some folded words, or nil.
func LeagueIn(sportID string, words []string) *League {
	known := leagues()[sportID]
	for n := min(longestTerm, len(words)); n > 0 && known != nil; n-- {
		for start := 0; start+n <= len(words); start++ {
			if found, ok := known.whole[strings.Join(words[start:start+n], " ")]; ok && !found.shared {
				return found.league
			}
		}
	}
	return nil
}

// CutSeason takes the years out of some folded words. Both "2026 27" and "26 27" give 2026 and 2027.
func CutSeason(words []string) (years []int, rest []string) {
	for i, word := range words {
		year := number(word)
		follows := len(years) > 0 && year == years[len(years)-1]%100+1
		precedes := i+1 < len(words) && year >= 20 && number(words[i+1]) == year+1
		switch {
		case year >= 2000 && year < 2100:
			years = append(years, year)
		case len(word) == 2 && (follows || precedes):
			years = append(years, 2000+year)
		default:
			rest = append(rest, word)
		}
	}
	return years, rest
}

// number returns 0 for a word that is not one.
func number(word string) int {
	n, _ := strconv.Atoi(word)
	return n
}
