package names

import (
	"slices"
	"strings"
)

// Likeness is how alike two names are. Higher is more alike.
type Likeness uint8

const (
	// Apart names are different teams of a club, such as its men and its women.
	Apart Likeness = iota
	// Unlike names show nothing in common, though one may be a nickname.
	Unlike
	// Alike names have a word in common, as two clubs of one town have.
	Alike
	// Fitting names differ only by what one of them leaves out, but that may matter.
	Fitting
	// Same names are taken to be one team.
	Same
)

// Compare judges two names of one sport.
func Compare(a, b Name) Likeness {
	if a.Side != b.Side {
		return Apart
	}
	if a.Undecided() || b.Undecided() {
		return Unlike
	}
	if len(a.words) > len(b.words) {
		a, b = b, a
	}
	f := align(a.words, b.words)
	if turned := align(b.words, a.words); f.unmatched > 0 && turned.unmatched == 0 {
		a, b, f = b, a, turned
	}
	switch {
	case f.unmatched == 0 && f.anchors > 0:
	case joined(a.words) == joined(b.words):
		f = fit{anchors: 1}
	case f.anchors > 0 || isAcronym(a.words, b.words):
		return Alike
	default:
		return Unlike
	}
	if differ(a.forms, b.forms, strings.Contains) || differ(a.numbers, b.numbers, sameNumber) {
		return Alike
	}
	if !f.sure(&a, &b) {
		return Fitting
	}
	return Same
}

// fit is how the words of a name are found in another that has at least as many.
type fit struct {
	// anchors counts the telling words that both have.
	anchors, unmatched int
	// clipped is set if a word was found only as the start of another.
	clipped bool
	// extra holds the other name's further words.
	extra []word
}

func align(short, long []word) (f fit) {
	f.extra = slices.Clone(long)
	var rest []word
	for _, w := range short {
		if i := slices.IndexFunc(f.extra, w.equals); i < 0 {
			rest = append(rest, w)
		} else if f.extra = slices.Delete(f.extra, i, i+1); len(w.text) > 2 && !common[w.text] {
			f.anchors++
		}
	}
	for _, w := range rest {
		if i := slices.IndexFunc(f.extra, func(other word) bool { return w.abbreviates(other) || other.abbreviates(w) }); i >= 0 {
			if min(len(w.text+w.ending), len(f.extra[i].text+f.extra[i].ending)) >= longAbbreviation && !common[f.extra[i].text] {
				f.anchors++
			}
			f.extra, f.clipped = slices.Delete(f.extra, i, i+1), true
		} else if i := w.initialsIn(f.extra); i >= 0 && len(short) > 1 {
			f.extra, f.clipped = slices.Delete(f.extra, i, i+len(w.text)), true
		} else {
			f.unmatched++
		}
	}
	// Two words that both agree, one of them shortened, tell as much as an anchor.
	if f.anchors == 0 && f.unmatched == 0 && len(f.extra) == 0 && len(rest) < len(short) && len(short) > 1 {
		f.anchors = 1
	}
	return f
}

// longAbbreviation is the length from which one tells as much as a whole word.
const longAbbreviation = 5

// sure reports whether what the fit leaves open cannot be another team.
func (f *fit) sure(short, long *Name) bool {
	bare := crowded[joined(short.words)]
	marks, longMarks := slices.Concat(telling(short.forms), short.numbers), slices.Concat(telling(long.forms), long.numbers)
	// AFC in front, or a late year, is how a club that was founded anew tells itself from the old.
	inFull := bare || len(long.words) > 1 || len(short.forms) > 0 && len(long.forms) > 0
	if inFull && short.refounded != long.refounded || hasLateYear(short) != hasLateYear(long) {
		return false
	}
	if len(f.extra) == 0 {
		// In a town of several clubs, the form or the year may be all that differs.
		return !bare || slices.Equal(marks, longMarks) || len(marks) > 0 && len(longMarks) > 0
	}
	if bare || f.anchors == 0 || slices.ContainsFunc(f.extra, func(w word) bool { return distinguishing[w.text] }) {
		return false
	}
	if short.team && slices.ContainsFunc(f.extra, func(w word) bool { return w.text == "a" }) && long.words[len(long.words)-1].text == "a" {
		return false // A country's second side.
	}
	if short.esports {
		return !slices.ContainsFunc(f.extra, func(w word) bool { return !clanWords[w.text] })
	}
	if !short.soccer {
		return true // A town, a nickname or a first name has been left out.
	}
	usual := !slices.ContainsFunc(f.extra, func(w word) bool { return !common[w.text] })
	switch oneWord := withoutArticles(short.words) <= 1; {
	case !oneWord:
		return usual || !f.clipped || f.anchors > 1
	case len(short.forms) > 0:
		// A town with a form is a name in full, unless the form is a telling one that both have.
		return len(marks) > 0 && len(longMarks) > 0
	}
	// What follows a word is mostly its town or a byname. What stands before a town is
	// mostly what tells its clubs apart.
	return usual || len(short.numbers) > 0 && len(long.numbers) > 0 || short.words[0].equals(long.words[0]) && !short.words[0].short
}

func hasLateYear(n *Name) bool {
	return slices.ContainsFunc(n.numbers, func(year string) bool {
		return len(year) == 4 && year > "1925" || len(year) == 2 && year > "25" && year < "80"
	})
}

// withoutArticles counts the words that are more than an article.
func withoutArticles(words []word) (n int) {
	for _, w := range words {
		if !articles[w.text] {
			n++
		}
	}
	return n
}

func (w word) equals(other word) bool {
	return w.ending == other.ending && (w.text == other.text || plain(w.text) == plain(other.text) ||
		isAdjective(w.text, other.text) || isAdjective(other.text, w.text))
}

// isAdjective takes Hamburger for Hamburg, Karlsruher for Karlsruhe, and Halmstads for Halmstad.
func isAdjective(text, town string) bool {
	ending, ok := strings.CutPrefix(text, town)
	return ok && len(town) > 6 && (ending == "er" || ending == "r" || ending == "s" && len(town) > 7)
}

// initialsIn returns where the words start whose initials w is, or -1.
func (w word) initialsIn(words []word) int {
	for i := 0; len(w.text) == 2 && i+2 <= len(words); i++ {
		if isAcronym([]word{w}, words[i:i+2]) {
			return i
		}
	}
	return -1
}

var digraphs = strings.NewReplacer("aa", "a", "ae", "a", "oe", "o", "ue", "u")

// plain makes one spelling of Koeln and Köln, and of Vaalerenga and Vålerenga.
func plain(text string) string {
	if len(text) < 4 || !strings.Contains(text, "aa") && !strings.Contains(text, "ae") && !strings.Contains(text, "oe") && !strings.Contains(text, "ue") {
		return text
	}
	return digraphs.Replace(text)
}

// abbreviates takes a word for the start of another only if it is marked as short,
// is an initial, or is a usual clipping. Otherwise Chester would be Chesterfield.
func (w word) abbreviates(full word) bool {
	if full.ending != "" || !strings.HasPrefix(full.text, w.text) {
		return false
	}
	if w.ending != "" {
		return strings.HasSuffix(full.text[len(w.text):], w.ending)
	}
	return w.short || len(w.text) == 1 || clippings[w.text]
}

func joined(words []word) string {
	if len(words) == 1 {
		return words[0].text + words[0].ending
	}
	var text strings.Builder
	for _, w := range words {
		text.WriteString(w.text + w.ending)
	}
	return text.String()
}

func isAcronym(short, long []word) bool {
	if len(short) != 1 || len(long) < 2 {
		return false
	}
	var initials []byte
	for _, w := range long {
		initials = append(initials, w.text[0])
	}
	return short[0].text == string(initials)
}

// differ reports whether both names have such marks, and none in common.
func differ(a, b []string, same func(a, b string) bool) bool {
	for _, x := range a {
		if slices.ContainsFunc(b, func(y string) bool { return same(x, y) || same(y, x) }) {
			return false
		}
	}
	return len(a) > 0 && len(b) > 0
}

// sameNumber takes 04 for 1904.
func sameNumber(long, short string) bool {
	return long == short || len(long) == 4 && (long[:2] == "18" || long[:2] == "19") && long[2:] == short
}

// telling leaves out the form that nearly every club has.
func telling(forms []string) []string {
	return slices.DeleteFunc(slices.Clone(forms), func(form string) bool { return form == "fc" })
}
