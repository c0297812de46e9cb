package shape

import (
	"regexp"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/internal/textfold"
)

// Player is a name as one bookmaker spells it.
type Player struct {
	// Base is the name without what bookmakers add or leave out.
	Base string
	// suffix is Jr. or the like, and bracket a team or a year of birth.
	suffix, bracket string
	bookmaker       string
}

var (
	playerBracket = regexp.MustCompile(`\s*\(([^()]*)\)`)
	inWord        = strings.NewReplacer("'", "", ".", "")
	suffixes      = map[string]string{"jr": "jr", "jnr": "jr", "ii": "jr", "iii": "iii", "iv": "iv", "sr": "sr", "snr": "sr"}
)

// ReadPlayer takes a name apart.
func ReadPlayer(bookmaker, name string) Player {
	p := Player{bookmaker: bookmaker}
	if strings.Contains(name, "(") {
		if found := playerBracket.FindStringSubmatch(name); found != nil {
			p.bracket = textfold.Key(found[1])
			name = strings.Replace(name, found[0], "", 1)
		}
	}
	if surname, given, turned := strings.Cut(name, ","); turned && suffixes[textfold.Key(given)] == "" {
		name = given + " " + surname
	}
	words := textfold.Words(inWord.Replace(textfold.Fold(name)))
	if last := len(words) - 1; last > 0 && suffixes[words[last]] != "" {
		p.suffix = suffixes[words[last]]
		words = words[:last]
	}
	p.Base = strings.Join(words, " ")
	return p
}

func (p Player) marks() string { return strings.TrimSpace(p.suffix + " " + p.bracket) }

// Roster counts the markets of each spelling in one provider's event, by its Base.
type Roster map[string][]rosterEntry

type rosterEntry struct {
	Player
	markets int
}

// Count adds so many markets of a spelling, or takes them away. It reports whether that made the spelling come or go.
func (r Roster) Count(p Player, markets int) (changed bool) {
	entries := r[p.Base]
	i := slices.IndexFunc(entries, func(e rosterEntry) bool { return e.Player == p })
	if i < 0 {
		r[p.Base] = append(entries, rosterEntry{p, markets})
		return true
	}
	entries[i].markets += markets
	if entries[i].markets > 0 {
		return false
	}
	r[p.Base] = slices.Delete(entries, i, i+1)
	if len(entries) == 1 {
		delete(r, p.Base)
	}
	return true
}

// Namesakes returns the spellings that share a Base in the rosters of one game.
func Namesakes(base string, rosters []Roster) (players []Player) {
	for _, r := range rosters {
		for _, e := range r[base] {
			players = append(players, e.Player)
		}
	}
	return players
}

// Marked reports whether the name has more than its Base, and so may change what its namesakes' keys are.
func (p Player) Marked() bool { return p.marks() != "" }

// Key returns what the player is called at every bookmaker, or "" if the name could be that of two.
func (p Player) Key(namesakes []Player) string {
	switch {
	case !areSeveral(namesakes):
		return p.Base
	case p.Marked():
		return p.Base + " " + p.marks()
	// A bookmaker that marks the one means the other by the bare name.
	case slices.ContainsFunc(namesakes, func(other Player) bool { return other.Marked() && other.bookmaker == p.bookmaker }):
		return p.Base
	}
	return ""
}

// areSeveral reports whether anything shows that the spellings are those of more than one player.
func areSeveral(namesakes []Player) bool {
	differ := func(a, b string) bool { return a != b && a != "" && b != "" }
	for i, a := range namesakes {
		if strings.ContainsAny(a.bracket, "0123456789") || a.suffix == "sr" {
			return true // Nobody is given those but to tell him from another.
		}
		for _, b := range namesakes[:i] {
			if differ(a.suffix, b.suffix) || differ(a.bracket, b.bracket) || a.bookmaker == b.bookmaker {
				return true
			}
		}
	}
	return false
}
