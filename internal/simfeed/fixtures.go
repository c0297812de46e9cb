package simfeed

import (
	"strconv"
	"time"
)

const clubsPerLeague = 12

// Names are written into messages as they stand, so none may need escaping.
var leagues = []struct {
	name  string
	clubs [clubsPerLeague]string
}{
	{"Premier League", [...]string{
		"Arsenal", "Aston Villa", "Brentford", "Brighton", "Chelsea", "Crystal Palace",
		"Everton", "Fulham", "Liverpool", "Newcastle", "Nottingham Forest", "Tottenham",
	}},
	{"La Liga", [...]string{
		"Alavés", "Barcelona", "Celta Vigo", "Espanyol", "Getafe", "Girona",
		"Mallorca", "Osasuna", "Real Madrid", "Sevilla", "Valencia", "Villarreal",
	}},
	{"Serie A", [...]string{
		"Atalanta", "Bologna", "Cagliari", "Fiorentina", "Genoa", "Juventus",
		"Lazio", "Napoli", "Parma", "Roma", "Torino", "Udinese",
	}},
	{"Bundesliga", [...]string{
		"Augsburg", "Bayern München", "Dortmund", "Frankfurt", "Freiburg", "Hoffenheim",
		"Köln", "Leipzig", "Leverkusen", "Mainz", "Stuttgart", "Werder Bremen",
	}},
	{"Championship", [...]string{
		"Blackburn", "Coventry", "Derby", "Hull", "Ipswich", "Middlesbrough",
		"Millwall", "Norwich", "Preston", "Stoke", "Swansea", "Watford",
	}},
}

// event describes a match.
type event struct {
	id, league, home, away string
	startMs                int64
}

// scheduled returns match n, counted from 0, of an endless round robin with one
// round a day. It uses no seed, so that two providers list the same matches and
// can be mapped to each other.
func scheduled(n int, now time.Time) event {
	const games, rotating = clubsPerLeague / 2, clubsPerLeague - 1
	league := &leagues[n%len(leagues)]
	k := n / len(leagues)
	round := k / games
	game := k % games

	// The last club stands still while the others circle it.
	a := (round + game) % rotating
	b := (round + rotating - game) % rotating
	if game == 0 {
		b = rotating
	}
	if round%2 == 1 {
		a, b = b, a
	}
	start := now.Truncate(time.Hour).Add(time.Duration(2+game) * time.Hour)
	return event{
		id:      "e" + strconv.Itoa(n+1),
		league:  league.name,
		home:    league.clubs[a],
		away:    league.clubs[b],
		startMs: start.UnixMilli() + int64(round)*(24*time.Hour).Milliseconds(),
	}
}

// fixture is a match with its markets: match odds, then perhaps totals.
type fixture struct {
	markets []market
	event
	slot                 int // its place in World.fixtures
	homeGoals, awayGoals int
	nextGoalMs           int64
	resumeMs             int64
	// previous is the finished match that this one replaced. It stays in
	// snapshots, so that a client that lost the closing delta learns the result.
	previous *fixture
	// original is the match that a rival's is a copy of, with the sides perhaps swapped.
	original *fixture
	swapped  bool
}

func (f *fixture) selectionName(m *market, i int) string {
	if m.totals {
		return [...]string{"Over 2.5", "Under 2.5"}[i]
	}
	return [...]string{f.home, "Draw", f.away}[i]
}
