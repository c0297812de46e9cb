package catalog

import (
	"slices"
	"strings"
	"sync"
)

// Terms is a list of IDs, each with its other names.
type Terms struct{ byName map[string]string }

// Stats and Periods return the statistics and the parts of a game.
var (
	Stats   = sync.OnceValue(func() Terms { return readTerms("stats") })
	Periods = sync.OnceValue(func() Terms { return readTerms("periods") })
)

// longestTerm is the most words in a name.
const longestTerm = 4

func readTerms(file string) Terms {
	t := Terms{map[string]string{}}
	for _, row := range table(file, 2) {
		for _, name := range append(list(row[1]), row[0]) {
			t.byName[identifier(name)] = row[0]
		}
	}
	return t
}

// Find returns the ID for a name. One that is not known is returned as an ID would be written.
func (t Terms) Find(name string) (id string, known bool) {
	if id, known = t.byName[name]; known || name == "" {
		return id, known
	}
	name = identifier(name)
	if id, known = t.byName[name]; known {
		return id, true
	}
	return name, false
}

// Extract returns the IDs that some folded words name, and the words that are left. The longest name counts.
func (t Terms) Extract(words []string) (ids, rest []string) {
	for len(words) > 0 {
		n := min(longestTerm, len(words))
		for n > 0 && t.byName[strings.Join(words[:n], "_")] == "" {
			n--
		}
		if n == 0 {
			rest = append(rest, words[0])
		} else if id := t.byName[strings.Join(words[:n], "_")]; !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
		words = words[max(n, 1):]
	}
	return ids, rest
}
