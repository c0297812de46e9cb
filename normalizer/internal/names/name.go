// Package names judges whether two spellings name the same team or player.
//
// A wrong match is far worse than none, so it is sure only where the difference is
// of a kind that does not tell teams apart.
package names

import (
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/internal/textfold"
)

// maxWords bounds the work of a comparison. Further words are run together.
const maxWords = 12

// Name is a spelling taken apart.
type Name struct {
	// Side tells a club's teams apart. It is empty for the men's first team.
	Side string
	// words are those that identify it, forms its legal forms, such as FC, and
	// numbers its years and the like.
	words           []word
	forms           []string
	numbers         []string
	soccer, esports bool
	// team is set if it is not a player's, in which a letter is an initial.
	team bool
	// refounded is set by AFC in front.
	refounded bool
}

type word struct {
	text string
	// short is set where a full stop or an apostrophe shows an abbreviation, whose
	// text then holds what stands before, and ending what stands after.
	short  bool
	ending string
}

// Parse takes a name apart. A last letter, such as B or W, is a side in a team's name and an
// initial in a player's.
func Parse(sport, text string) Name {
	n := nameIn(sport)
	words := wordsOf(text)
	var sides []string
	for i, w := range words {
		if n.team && !n.soccer && i > 0 && w.text == "saint" && words[i-1].text != "mount" {
			w.text = "state" // Kansas St
		}
		if given := givenNames[w.text]; !n.team && given != "" {
			w.text = given
		}
		switch side := n.sideOf(w.text, i > 0 && i == len(words)-1); {
		case side == simulated && n.esports: // Vortex Esports
		case side != "" && len(words) > 1:
			sides = append(sides, side)
		case isNumber(w.text):
			n.numbers = append(n.numbers, w.text)
		case fillers[w.text] && (n.team || len(w.text) > 1), sport == "basketball" && basketballForms[w.text]:
		case n.soccer && forms[w.text] != "":
			n.forms = append(n.forms, forms[w.text])
		default:
			n.words = append(n.words, w)
		}
	}
	if len(n.words) == 0 {
		n.words, n.forms, n.numbers, sides = words, nil, nil, nil
	}
	n.numbers = slices.DeleteFunc(n.numbers, func(number string) bool { return n.soccer && number == "1" })
	n.refounded = n.soccer && len(words) > 1 && words[0].text == "afc"
	if !n.team && (strings.ContainsAny(text, "/&+") || slices.Contains(textfold.Words(text), "and")) {
		sides = append(sides, "doubles")
	}
	n.Side, n.forms, n.numbers = joinSides(sides), set(n.forms), set(n.numbers)
	return n
}

func nameIn(sport string) Name {
	return Name{soccer: sport == "soccer", esports: sport == "esports", team: !catalog.FindSport(sport).Individual}
}

// joinSides leaves out youth and reserves beside an age, which says more.
func joinSides(sides []string) string {
	if slices.ContainsFunc(sides, isAge) {
		sides = slices.DeleteFunc(sides, func(side string) bool { return side == youth || side == reserves })
	}
	return strings.Join(set(sides), "+")
}

func isAge(side string) bool { return len(side) == len("u19") && side[0] == 'u' && isNumber(side[1:]) }

// MayBeOneSide reports whether two Sides that differ could be one, as a club's reserves and its under-21s are.
func MayBeOneSide(a, b string) bool {
	isVague := func(side string) bool { return side == youth || side == reserves }
	return isVague(a) && (isVague(b) || isAge(b)) || isVague(b) && isAge(a)
}

func wordsOf(text string) []word {
	return contract(split(strings.Replace(textfold.Fold(text), "(w)", " women", 1)))
}

// SideOfLeague returns the Side that a league's name implies for its teams.
func SideOfLeague(league string) string {
	var sides []string
	words := wordsOf(league)
	for i, w := range words {
		if side := sideAnywhere(w.text); side != "" && w.text != "ii" && w.text != "iii" { // Those number divisions too.
			sides = append(sides, side)
		} else if side := leagueWords[w.text]; side != "" {
			sides = append(sides, side)
		} else if w.text == "w" && i == len(words)-1 {
			sides = append(sides, women)
		}
	}
	return joinSides(sides)
}

// WithSide returns the name with further sides, as SideOfLeague gives them.
func (n Name) WithSide(sides string) Name {
	if sides != "" {
		n.Side = joinSides(strings.FieldsFunc(n.Side+"+"+sides, func(r rune) bool { return r == '+' }))
	}
	return n
}

func (n *Name) sideOf(text string, last bool) string {
	if side := sideAnywhere(text); side != "" || !last {
		return side
	}
	if n.soccer && soccerEndings[text] != "" {
		return soccerEndings[text]
	}
	if n.team {
		return teamEndings[text]
	}
	return ""
}

// sideAnywhere returns the side that a word names wherever it stands.
func sideAnywhere(text string) string {
	// The Dutch write O19, and the Swedes P19 or J20.
	if age := strings.TrimSuffix(text, "s"); len(age) == len("u19") && isNumber(age[1:]) && strings.ContainsAny(age[:1], "uopj") {
		return "u" + age[1:]
	}
	return sideWords[text]
}

// Terms returns words of which a name that may be the same is likely to have one.
func (n Name) Terms() (terms []string) {
	for _, w := range n.words {
		if text := plain(w.text); len(text) > 2 && !common[w.text] && w.ending == "" {
			terms = append(terms, stem(text))
		}
	}
	return append(terms, n.numbers...)
}

// stem is equal for a town and its adjective, as for Hamburg and Hamburger.
func stem(text string) string {
	if len(text) <= 6 {
		return text
	}
	return strings.TrimRight(text, "ers")
}

// WithoutSide returns a spelling without the words that tell a club's teams apart.
func WithoutSide(sport, text string) string {
	n := nameIn(sport)
	words := wordsOf(text)
	var kept []string
	for i, w := range words {
		if n.sideOf(w.text, i > 0 && i == len(words)-1) == "" {
			kept = append(kept, w.text+w.ending)
		}
	}
	return strings.Join(kept, " ")
}

// IsSide reports whether text does nothing but tell a club's teams apart, as "W" and "Under 21" do.
func IsSide(sport, text string) bool { return WithoutSide(sport, "club ("+text+")") == "club" }

// AddsTo reports whether the name has a word that another lacks.
func (n Name) AddsTo(other Name) bool {
	return joined(n.words) != joined(other.words) && align(n.words, other.words).unmatched > 0
}

// Suffix returns the name's last word, if another name lacks it and few clubs have it.
func (n Name) Suffix(other Name) string {
	if len(n.words) == 0 {
		return ""
	}
	last := n.words[len(n.words)-1:]
	if common[last[0].text] || align(last, other.words).unmatched == 0 {
		return ""
	}
	return last[0].text
}

// Undecided reports whether the name only holds the place of one that is not known yet.
func (n *Name) Undecided() bool {
	return !slices.ContainsFunc(n.words, func(w word) bool { return !w.holdsPlace() })
}

func (w word) holdsPlace() bool {
	return placeholders[w.text] || len(w.text) <= len("qf100") && w.ending == "" && slot.MatchString(w.text)
}

// InFull reports whether a player's name has more than a surname.
func (n Name) InFull() bool { return len(n.words) > 1 }

// Bare reports whether the name is one word and nothing else, as a town's is.
func (n Name) Bare() bool { return len(n.words) == 1 && len(n.forms)+len(n.numbers) == 0 }

// Key is equal for names that differ only in case, accents and legal form.
func (n Name) Key() string {
	parts := make([]string, 0, len(n.words)+len(n.numbers)+1)
	for _, w := range n.words {
		parts = append(parts, w.text+w.ending)
	}
	if parts = append(parts, n.numbers...); n.Side != "" {
		parts = append(parts, n.Side)
	}
	return strings.Join(parts, "-")
}

func split(text string) (words []word) {
	for _, field := range strings.FieldsFunc(text, func(r rune) bool { return !textfold.IsLetter(r) && r != '.' && r != '\'' }) {
		// F.C. is one word, and St.Pauli two.
		if letters := strings.ReplaceAll(field, ".", ""); len(field) > 2 && field[1] == '.' && len(field) >= 2*len(letters)-1 && field[0] > '9' {
			field = letters
		}
		for piece := range strings.SplitAfterSeq(field, ".") {
			if w := newWord(piece); w.text != "" && len(words) < maxWords {
				words = append(words, w)
			} else if w.text != "" {
				words[maxWords-1].text += w.text
			}
		}
	}
	return words
}

func newWord(piece string) word {
	text, dotted := strings.CutSuffix(piece, ".")
	start, ending, _ := strings.Cut(strings.Trim(text, "'"), "'")
	if ending = strings.ReplaceAll(ending, "'", ""); len(ending) < 3 {
		start, ending = start+ending, "" // A possessive, not a contraction.
	}
	if full, ok := spellings[start]; ok && ending == "" {
		return word{text: full}
	}
	return word{text: start, ending: ending, short: dotted || ending != ""}
}

// contract replaces each phrase that has a usual short form with that.
func contract(words []word) []word {
	for i := 0; i < len(words)-1; i++ {
		for _, p := range phrases[words[i].text] {
			end := i + 1 + len(p.rest)
			if end <= len(words) && slices.EqualFunc(words[i+1:end], p.rest, func(w word, text string) bool { return w.text == text }) {
				words = slices.Replace(words, i, end, word{text: p.short})
				break
			}
		}
		if i < len(words)-1 && agePrefixes[words[i].text] && len(words[i+1].text) == 2 && isNumber(words[i+1].text) {
			words = slices.Replace(words, i, i+2, word{text: "u" + words[i+1].text})
		}
	}
	return words
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func set(list []string) []string {
	slices.Sort(list)
	return slices.Compact(list)
}
