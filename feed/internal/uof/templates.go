package uof

import (
	"cmp"
	"fmt"
	"strings"
)

// expand fills in a name's template. A placeholder that cannot be filled stays as it is.
func (n *marketNamer) expand(template string) string {
	var name strings.Builder
	for name.Len() < maxNameBytes {
		before, rest, _ := strings.Cut(template, "{")
		placeholder, after, found := strings.Cut(rest, "}")
		if !found {
			name.WriteString(template)
			break
		}
		name.WriteString(before + cmp.Or(n.fill(placeholder), "{"+placeholder+"}"))
		template = after
	}
	return clip(name.String())
}

func (n *marketNamer) fill(placeholder string) string {
	if placeholder == "" {
		return ""
	}
	switch operand := placeholder[1:]; placeholder[0] {
	case '$':
		return n.fromFixture(operand)
	case '%':
		return cmp.Or(n.person(n.specifiers[operand]), n.specifiers[operand])
	case '!':
		return ordinal(n.value(operand))
	case '+':
		return signed(n.value(operand), false)
	case '-':
		return signed(n.value(operand), true)
	}
	return n.value(placeholder)
}

func (n *marketNamer) fromFixture(what string) string {
	f := n.fixture
	if what == "event" {
		if f.Home != "" && f.Away != "" {
			return f.Home + " v " + f.Away
		}
		return cmp.Or(f.title(), n.urn)
	}
	place, ok := integer(strings.TrimPrefix(what, "competitor"))
	switch {
	case !ok || place < 1:
		return ""
	case place > int64(len(f.Competitors)):
		return fmt.Sprint("Competitor ", place)
	}
	return f.Competitors[place-1].Name
}

// value reads a specifier, or a sum such as (inningnr+1).
func (n *marketNamer) value(operand string) string {
	sum, isSum := strings.CutPrefix(operand, "(")
	i := strings.IndexAny(sum, "+-")
	if !isSum || i < 0 {
		return n.specifiers[operand]
	}
	base, baseOK := integer(n.specifiers[sum[:i]])
	step, stepOK := integer(strings.Trim(sum[i:], "+)"))
	if !baseOK || !stepOK {
		return ""
	}
	return fmt.Sprint(base + step)
}

func ordinal(text string) string {
	n, ok := integer(text)
	switch {
	case !ok || n < 0:
		return text
	case n%100/10 == 1 || n%10 == 0 || n%10 > 3:
		return text + "th"
	}
	return text + [...]string{1: "st", 2: "nd", 3: "rd"}[n%10]
}

func signed(text string, negate bool) string {
	plain := decimal(text)
	magnitude, negative := strings.CutPrefix(plain, "-")
	switch {
	case plain == "" || plain == "0":
		return plain
	case negative != negate:
		return "-" + magnitude
	}
	return "+" + magnitude
}

// decimal returns a number with no plus sign or trailing zeros, or "" if text is none.
func decimal(text string) string {
	units, fraction, _ := strings.Cut(strings.TrimPrefix(text, "+"), ".")
	n, ok := integer(units)
	switch fraction = strings.TrimRight(fraction, "0"); {
	case !ok || strings.Trim(fraction, "0123456789") != "":
		return ""
	case fraction == "":
		return fmt.Sprint(n)
	}
	return units + "." + fraction
}

// addScores returns the first as it is unless both are scores, such as 1:0.
func addScores(first, second string) string {
	var home, away int64
	for _, score := range []string{first, second} {
		left, right, _ := strings.Cut(score, ":")
		h, homeOK := integer(left)
		a, awayOK := integer(right)
		if !homeOK || !awayOK {
			return first
		}
		home += h
		away += a
	}
	return fmt.Sprintf("%d:%d", home, away)
}
