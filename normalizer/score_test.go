package normalizer_test

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// scored lists two feeds' fixtures, each with the game that it really is, and counts the outcome.
type scored struct {
	matcher
	truth map[string]string
}

func newScored() scored { return scored{newMatcher(), map[string]string{}} }

func (s scored) add(key, game string, f *fixture.Fixture) {
	s.truth[key] = game
	s.Matcher.Observe(key, f)
}

// wrongJoins fails for each source that shares its event with another game.
func (s scored) wrongJoins(t *testing.T) (wrong int) {
	s.settle()
	sources := s.Sources()
	for i := 1; i < len(sources); i++ {
		if a, b := &sources[i-1], &sources[i]; a.Event == b.Event && s.truth[a.Key] != s.truth[b.Key] {
			wrong++
			t.Errorf("wrongly joined: %s %+v and %s %+v", a.Key, a.Fixture, b.Key, b.Fixture)
		}
	}
	return wrong
}

func milliseconds(t *testing.T, text string) int64 {
	parsed, err := time.Parse(time.DateTime, strings.Replace(strings.TrimSuffix(text, "Z"), "T", " ", 1))
	if err != nil {
		t.Fatal(err)
	}
	return parsed.UnixMilli()
}

func TestScoreOnFootballGames(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testenv.Recordings(t, "matching"), "polymarket_x_oddsapi.tsv"))
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSpace(string(text)), "\n")[1:]
	for _, withLeagues := range []bool{true, false} {
		s := newScored()
		for i, row := range rows {
			cells := strings.Split(strings.TrimSpace(row), "\t")
			for feed, at := range map[string]int{"a": 1, "b": 4} {
				f := fixture.Fixture{Sport: "american_football", Away: cells[at], Home: cells[at+1], Start: milliseconds(t, cells[at+2])}
				if withLeagues {
					f.League = cells[0]
				}
				s.add(fmt.Sprint(feed, ":", i), strings.Join(cells[4:], " "), &f)
			}
		}
		wrong, joined := s.wrongJoins(t), 0
		for i, row := range rows {
			if s.joined(fmt.Sprint("a:", i), fmt.Sprint("b:", i)) {
				joined++
			} else {
				explanation, _ := s.Explain(fmt.Sprint("a:", i), fmt.Sprint("b:", i))
				t.Logf("%s: %s: %s", explanation.Reasons[0].Outcome, explanation.Reasons[0].Against, row)
			}
		}
		t.Logf("SCORE with leagues %t: %d of %d games joined (%.1f%%), %d wrongly", withLeagues, joined, len(rows), 100*float64(joined)/float64(len(rows)), wrong)
		if withLeagues && 100*joined < 99*len(rows) {
			t.Error("want at least 99%")
		}
	}
}

type pinnacleEvent struct {
	ID, ParentID       int64
	Starts, Home, Away string
	ResultingUnit      string
	league             string
}

func readPinnacle(t *testing.T) (events []pinnacleEvent) {
	file, err := os.Open(filepath.Join(testenv.Recordings(t, "matching"), "pinnacle_fixtures_2025-03-31.json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	var reply struct {
		League []struct {
			Name   string
			Events []pinnacleEvent
		}
	}
	unzipped, err := gzip.NewReader(file)
	if err == nil {
		err = json.NewDecoder(unzipped).Decode(&reply)
	}
	if err != nil {
		t.Fatal(err)
	}
	for _, league := range reply.League {
		for _, e := range league.Events {
			e.league = league.Name
			events = append(events, e)
		}
	}
	return events
}

// pinnacleGames says which game each ID is. Pinnacle lists some twice, even under two names for their cup.
func pinnacleGames(events []pinnacleEvent) map[int64]string {
	games := map[int64]string{}
	plain := strings.NewReplacer(" (Corners)", "", " (Bookings)", "")
	side := regexp.MustCompile(`Women|U\d\d|Reserve`)
	for _, e := range events {
		if id := cmp.Or(e.ParentID, e.ID); games[id] == "" || id == e.ID {
			games[id] = plain.Replace(fmt.Sprint(side.FindString(e.league), "|", e.Home, "|", e.Away, "|", e.Starts))
		}
	}
	return games
}

// One feed lists the matches. The other lists everything, or only the corners and bookings.
func TestScoreOnCornersAndBookings(t *testing.T) {
	events := readPinnacle(t)
	games := pinnacleGames(events)
	total := &shape.Listing{Type: "total", Line: "4.5", Selections: []shape.Entrant{{ID: "over"}, {ID: "under"}}}
	for _, onlyStats := range []bool{false, true} {
		s := newScored()
		for _, e := range events {
			f := fixture.Fixture{Sport: "soccer", League: e.league, Home: e.Home, Away: e.Away, Start: milliseconds(t, e.Starts)}
			isMatch, game := e.ResultingUnit == "Regular", games[cmp.Or(e.ParentID, e.ID)]
			if !isMatch || !onlyStats {
				s.add(fmt.Sprint("b:", e.ID), game, &f)
			}
			if isMatch && e.ParentID == 0 {
				s.add(fmt.Sprint("a:", e.ID), game, new(f))
			}
		}
		wrong := s.wrongJoins(t)
		var matches, joined, stats, asStats, mixed int
		for _, e := range events {
			ours, theirs := fmt.Sprint("a:", cmp.Or(e.ParentID, e.ID)), fmt.Sprint("b:", e.ID)
			if s.truth[ours] == "" || s.truth[theirs] == "" {
				continue
			}
			same := 0
			if s.joined(ours, theirs) {
				same = 1
			}
			if e.ResultingUnit == "Regular" {
				matches++
				joined += same
				continue
			}
			stats++
			asStats += same
			if s.Shape(theirs, total).Type != "stat_total" || s.Shape(theirs, total).Market == s.Shape(ours, total).Market {
				mixed++
				t.Errorf("the total of %+v is taken for goals", e)
			}
		}
		t.Logf("SCORE with only those listed %t: %d of %d matches joined; %d of %d corners and bookings events joined to their match, %d in its own market; %d wrongly",
			onlyStats, joined, matches, asStats, stats, mixed, wrong)
		if stats < 300 {
			t.Errorf("only %d such events were read", stats)
		}
	}
}
