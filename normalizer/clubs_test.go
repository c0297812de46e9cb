package normalizer_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/normalizer/fixture"
)

// club is a team in openfootball's lists: its name, then its aliases.
type club struct {
	names []string
	city  string
}

var (
	remark   = regexp.MustCompile(`\s*(#.*|\[\w+\]|\([^)]*\))`)
	notACity = regexp.MustCompile(`^(\d+|@.*|)$`)
)

func readClubs(t *testing.T, path string) (clubs []*club) {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(remark.ReplaceAllString(line, ""))
		switch {
		case line == "" || line[0] == '=' || strings.Contains(line, "//"): // A heading or an address.
		case line[0] == '|':
			for alias := range strings.SplitSeq(line[1:], "|") {
				if alias = strings.TrimSpace(alias); alias != "" {
					clubs[len(clubs)-1].names = append(clubs[len(clubs)-1].names, alias)
				}
			}
		default:
			name, reserves := strings.CutPrefix(line, "ii)")
			fields := strings.Split(name, ",")
			c := &club{names: []string{strings.TrimSpace(fields[0])}}
			for _, field := range fields[1:] {
				if city, _, _ := strings.Cut(field, "›"); c.city == "" && !notACity.MatchString(strings.TrimSpace(city)) {
					c.city = strings.TrimSpace(city)
				}
			}
			if reserves {
				c.city = clubs[len(clubs)-1].city
			}
			clubs = append(clubs, c)
		}
	}
	return clubs
}

// clubGame is against the same opponent at the same time as every other, so that nothing
// but the one name can tell them apart.
func clubGame(home string) fixture.Fixture {
	return fixture.Fixture{Sport: "soccer", Home: home, Away: "Zzyzx Wombats", Start: kickOff}
}

// chosen lists the clubs in one feed, and returns which of them another feed's spelling
// is matched with, or nil.
func chosen(spelling string, listed ...*club) *club {
	c := newMatcher()
	for i, team := range listed {
		c.Observe(fmt.Sprint("a:", i), clubGame(team.names[0]))
	}
	c.Observe("b:1", clubGame(spelling))
	for i, team := range listed {
		if c.Link(fmt.Sprint("a:", i)).Event == c.Link("b:1").Event {
			return team
		}
	}
	return nil
}

// rivalsOf returns a team's neighbours, its own reserves included. An entry with a
// spelling in common, or that differs only by FC, is the same club listed twice
// or cannot be told from it at all.
func rivalsOf(c *club, clubs []*club) (rivals []*club) {
	for _, other := range clubs {
		shared := slices.ContainsFunc(other.names, func(name string) bool { return slices.Contains(c.names, name) })
		shared = shared || strings.TrimPrefix(other.names[0], "FC ") == strings.TrimPrefix(c.names[0], "FC ")
		if other.city == c.city && c.city != "" && !shared {
			rivals = append(rivals, other)
		}
	}
	return rivals
}

// isPartOf reports whether a spelling is one word of a name, such as its town, and so is right for that club too.
func isPartOf(spelling, name string) bool {
	return !strings.Contains(spelling, " ") && strings.Contains(name, spelling)
}

// One feed lists a club and all its rivals under their full names, and the other the club
// under an alias. Then the first feed lists only the rival, from which the club must stay apart.
func TestScoreOnClubNames(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Recordings(t, "names"), "*.clubs.txt"))
	var pairs, matched, shared, decoys, mistaken int
	for _, path := range paths {
		clubs := readClubs(t, path)
		for _, c := range clubs {
			rivals := rivalsOf(c, clubs)
			for _, alias := range c.names[1:] {
				pairs++
				if got := chosen(alias, append(slices.Clone(rivals), c)...); got == c {
					matched++
				} else if got != nil {
					t.Errorf("%s, which is %s, is taken for %s", alias, c.names[0], got.names[0])
				}
			}
			for _, rival := range rivals {
				for _, spelling := range c.names {
					if isPartOf(spelling, rival.names[0]) {
						shared++
						continue
					}
					decoys++
					if chosen(spelling, rival) != nil {
						mistaken++
						t.Errorf("with %s not listed, %s is taken for %s", c.names[0], spelling, rival.names[0])
					}
				}
			}
		}
	}
	t.Logf("SCORE: %d of %d aliases match (%.1f%%); with only a rival listed, %d of %d spellings are taken for it, leaving out %d that are a word of its name too",
		matched, pairs, 100*float64(matched)/float64(pairs), mistaken, decoys, shared)
	if pairs < 1000 || matched*100 < pairs*80 {
		t.Error("want at least 80% to match")
	}
}
