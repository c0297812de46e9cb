package normalizer_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/normalizer"
)

// list has each feed say its next thing, in an order and in batches that rng picks.
func list(rng *rand.Rand, feeds [][][2]string) matcher {
	m := newMatcher()
	feeds = slices.DeleteFunc(slices.Clone(feeds), func(said [][2]string) bool { return len(said) == 0 })
	for len(feeds) > 0 {
		i := rng.IntN(len(feeds))
		m.Matcher.Observe(feeds[i][0][0], new(game(feeds[i][0][1])))
		feeds[i] = feeds[i][1:]
		if len(feeds[i]) == 0 {
			feeds = slices.Delete(feeds, i, i+1)
		}
		if rng.IntN(3) > 0 {
			m.settle()
		}
	}
	m.settle()
	return m
}

// joins describes the events by their sources, each with whether it is the other way round than the first.
func joins(m matcher) (events []string) {
	sources := m.Sources()
	for i, first := 0, 0; i < len(sources); i++ {
		if i == 0 || sources[i].Event != sources[i-1].Event {
			first = i
			events = append(events, "")
		}
		events[len(events)-1] += " " + sources[i].Key
		if sources[i].Swapped != sources[first].Swapped {
			events[len(events)-1] += "~"
		}
	}
	slices.Sort(events)
	return events
}

func TestTheBestFitWinsInAnyOrder(t *testing.T) {
	for name, c := range map[string]struct {
		// Each is a source and what is said of it.
		said []string
		want string
	}{
		"corners beside the match": {
			[]string{"a:1 soccer|Eastmoor|Harbour", "b:c soccer|Eastmoor (Corners)|Harbour (Corners)||Coast League Corners", "b:1 soccer|Eastmoor|Harbour"},
			"a:1 b:1 b:c",
		},
		"a double-header minutes apart": {
			[]string{"a:1 baseball|Yankees|Red Sox", "b:2 baseball|Yankees|Red Sox|5", "b:1 baseball|Yankees|Red Sox"}, "a:1 b:1; b:2",
		},
		"a double-header and a date": {
			[]string{"a:1 baseball|Yankees|Red Sox|2026-12-25", "b:1 baseball|Yankees|Red Sox", "b:2 baseball|Red Sox|Yankees|300"}, "a:1; b:1; b:2",
		},
		"a double-header across two feeds and a date": {
			[]string{"a:1 baseball|Yankees|Red Sox|2026-12-25", "b:1 baseball|Yankees|Red Sox", "c3:2 baseball|Yankees|Red Sox|300"}, "a:1; b:1; c3:2",
		},
		"the fixture the same way round": {
			[]string{"a:1 nhl|Toronto|Montreal", "a:2 nhl|Montreal|Toronto", "b:1 nhl|Montreal|Toronto"}, "a:1; a:2 b:1",
		},
		"a bare name between two feeds' clubs": {
			[]string{"a:1 soccer|Eastmoor Town|Harbour", "b:1 soccer|Eastmoor|Harbour", "c3:1 soccer|Eastmoor Rovers|Harbour"}, "a:1; b:1; c3:1",
		},
		"a delay": {
			[]string{"a:1 tennis|Ito|Roth", "a:1 tennis|Ito|Roth|95", "b:1 tennis|Roth|Ito|5"}, "a:1 b:1~",
		},
		"a start that moves by a week": {
			[]string{"a:1 soccer|Leeds|Hull", "a:1 soccer|Leeds|Hull|10080", "b:1 soccer|Leeds|Hull"}, "a:1; b:1",
		},
		"one feed's events for a game with only a date": {
			[]string{"a:game nfl|Patriots|Saints", "a:total nfl|Patriots|Saints|2026-12-25", "b:1 nfl|New England|New Orleans"}, "a:game a:total b:1",
		},
	} {
		rng := rand.New(rand.NewPCG(3, 3))
		for range 30 {
			bySource := map[string][][2]string{}
			for _, line := range c.said {
				key, text, _ := strings.Cut(line, " ")
				bySource[key] = append(bySource[key], [2]string{key, text})
			}
			var sources [][][2]string
			for _, key := range slices.Sorted(maps.Keys(bySource)) {
				sources = append(sources, bySource[key])
			}
			if got := strings.Join(joins(list(rng, sources)), ";")[1:]; got != c.want {
				t.Errorf("%s: got %q, want %q", name, got, c.want)
				break
			}
		}
	}
}

func TestOrderNeverChangesTheJoins(t *testing.T) {
	teams := []string{"Leeds", "Leeds United", "Eastmoor", "Eastmoor Town", "Eastmoor Rovers", "Manchester", "Man City", "Leeds (Corners)"}
	opponents := []string{"Hull", "Hull City", "Harbour"}
	starts := []string{"0", "0", "5", "14", "25", "200", "3000", "?", "2026-12-25"}
	leagues := []string{"", "", "EPL", "FA Cup", "Coast League"}
	joined := 0
	for seed := range uint64(400) {
		rng := rand.New(rand.NewPCG(seed, 4))
		pick := func(list []string) string { return list[rng.IntN(len(list))] }
		feeds := make([][][2]string, 4)
		for range 14 {
			feed, sides := rng.IntN(len(feeds)), []string{pick(teams), pick(opponents)}
			if rng.IntN(4) == 0 {
				slices.Reverse(sides)
			}
			said := fmt.Sprintf("soccer|%s|%s|%s|%s", sides[0], sides[1], pick(starts), pick(leagues))
			feeds[feed] = append(feeds[feed], [2]string{fmt.Sprintf("f%d:%d", feed, rng.IntN(3)), said})
		}
		first := list(rng, feeds)
		want := joins(first)
		joined += len(first.Sources()) - len(want)
		for range 4 {
			if got := joins(list(rng, feeds)); !slices.Equal(got, want) {
				t.Fatalf("seed %d: %q in one order, and %q in another, of %q", seed, want, got, feeds)
			}
		}
	}
	if joined < 100 {
		t.Errorf("only %d sources were joined, which tests too little", joined)
	}
}

func TestARememberedSpellingNeverReturnsToReviewUntilItIsUndone(t *testing.T) {
	m := pair("soccer|Watford|Hull", "soccer|The Hornets|Hull")
	if err := m.Decide([]normalizer.Decision{{Source: "b:1", Target: "a:1", Ruling: normalizer.Same, Remember: true}}); err != nil {
		t.Fatal(err)
	}
	m.Observe("a:2", game("soccer|Leeds|Watford|9000"))
	m.Observe("b:2", game("soccer|Leeds|The Hornets|9000"))
	if !m.joined("a:2", "b:2") || len(m.Suggestions()) > 0 {
		t.Fatalf("with the spelling remembered: %q", joins(m))
	}
	if err := m.Undo("b:1"); err != nil {
		t.Fatal(err)
	}
	m.settle()
	if len(joins(m)) != 4 || len(m.Suggestions()) != 2 || len(m.Spellings()) > 0 {
		t.Errorf("after the undo: %q, and the spellings %v", joins(m), m.Spellings())
	}
}

func TestWhatIsOneSideOnlyInOneGameIsNotRemembered(t *testing.T) {
	for _, games := range [][2]string{{"Leeds|Hull", "TBD|Hull"}, {"Leeds U21|Hull U21", "Leeds|Hull||Premier League 2"}} {
		m := pair("soccer|"+games[0], "soccer|"+games[1])
		if err := m.Decide([]normalizer.Decision{{Source: "b:1", Target: "a:1", Ruling: normalizer.Same, Remember: true}}); err != nil {
			t.Fatal(err)
		}
		if !m.joined("a:1", "b:1") || len(m.Spellings()) > 0 {
			t.Errorf("%q gives %q, and the spellings %v", games, joins(m), m.Spellings())
		}
	}
}

func TestStoredJoinsOfOlderRulesAreJudgedAgain(t *testing.T) {
	m := newMatcher()
	stored := func(league, home, away string) string {
		return fmt.Sprintf(`{"fixture":{"sport":"basketball","league":%q,"home":%q,"away":%q,"start":%d}`, league, home, away, kickOff)
	}
	for _, row := range [][2]string{
		{"da:3", `{"b:3":"same"}`}, {"db:3", `{"a:3":"same"}`},
		{"ec:main:right", stored("NBA", "Utah Jazz", "Denver Nuggets") + "}"},
		{"ec:main:ruled", stored("NBA", "Miami Heat", "Orlando Magic") + "}"},
		{"ec:main:wrong", stored("NBA", "Memphis Grizzlies", "Houston Rockets") + "}"},
		{"sa:1", stored("NBA", "Memphis Grizzlies", "Houston Rockets") + `,"event":"c:main:wrong"}`},
		{"sa:2", stored("NBA", "Utah Jazz", "Denver Nuggets") + `,"event":"c:main:right"}`},
		{"sa:3", stored("NBA", "Miami Heat", "Orlando Magic") + `,"event":"c:main:ruled"}`},
		{"sb:1", stored("NCAAB", "Memphis", "Houston") + `,"event":"c:main:wrong"}`},
		{"sb:2", stored("", "Nuggets", "Jazz") + `,"event":"c:main:right","swapped":true}`},
		{"sb:3", stored("", "Flames", "Wands") + `,"event":"c:main:ruled"}`},
	} {
		if err := m.Restore(row[0], []byte(row[1])); err != nil {
			t.Fatal(err)
		}
	}
	if changes := m.Settle(1); !slices.Equal(changes.Relinked, []string{"b:1"}) || m.Link("a:1").Event != "c:main:wrong" || m.joined("a:1", "b:1") {
		t.Errorf("relinked %q, which gives %+v", changes.Relinked, m.Sources())
	}
}
