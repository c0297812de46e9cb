// Package gametext reads what prediction markets say of a game only in words: its sides, its
// day in US Eastern time, and whether overtime counts.
package gametext

import (
	"regexp"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/internal/textfold"
)

// Pairing is a title such as "Cup: A vs B: Spread".
type Pairing struct {
	First, Second string
	// At is set for "A at B", which is played at B's ground in any league.
	At bool
	// Subject is what follows the sides behind a colon.
	Subject string
}

var (
	versus = regexp.MustCompile(` (vs\.?|at) `)
	// afterSides leaves a bracket that is a part of a name, as in Miami (OH).
	afterSides = regexp.MustCompile(`( \((BO\d+|W|[^()]*,[^()]*)\))?( - .*| Winner\?)?$`)
)

// ReadPairing finds the two sides in a title. "vs" counts before "at", which may be a part of a name.
func ReadPairing(title string) (_ Pairing, found bool) {
	parts := strings.Split(title, ":")
	for _, at := range []bool{false, true} {
		for i, part := range parts {
			for _, span := range versus.FindAllStringIndex(part, -1) {
				if (part[span[0]:span[1]] == " at ") != at {
					continue
				}
				p := Pairing{
					First: strings.TrimSpace(part[:span[0]]), Second: afterSides.ReplaceAllString(strings.TrimSpace(part[span[1]:]), ""),
					At: at, Subject: strings.TrimSpace(strings.Join(parts[i+1:], ":")),
				}
				return p, p.First != "" && p.Second != ""
			}
		}
	}
	return Pairing{}, false
}

// Sides takes whether the league names the home side first.
func (p Pairing) Sides(homeFirst bool) (home, away string) {
	if homeFirst && !p.At {
		return p.First, p.Second
	}
	return p.Second, p.First
}

// SideOf returns catalog.Home or catalog.Away for a name that is one side's, or a part of one side's alone.
func SideOf(name, home, away string) string {
	words := textfold.Words(name)
	if len(words) == 0 {
		return ""
	}
	homeWords := textfold.Words(home)
	awayWords := textfold.Words(away)
	for _, fits := range []func(side, name []string) bool{slices.Equal[[]string], containsAll} {
		switch isHome, isAway := fits(homeWords, words), fits(awayWords, words); {
		case isHome && !isAway:
			return catalog.Home
		case isAway && !isHome:
			return catalog.Away
		}
	}
	return ""
}

func containsAll(side, name []string) bool {
	return !slices.ContainsFunc(name, func(word string) bool { return !slices.Contains(side, word) })
}

var (
	contest = regexp.MustCompile(`(?i)\b(winners?|wins?|champions?|championship|mvp|nominee|election|award|of the year|trophy)\b`)
	measure = regexp.MustCompile(`(?i)\b(margin|how many|how much|turnout|exact|matchup|when)\b`)
	// field is the rest of the runners, which differs between venues, or a place kept for a later one.
	field = regexp.MustCompile(`(?i)^(other|others|any other.*|another .*|field|the field|none|tie|(person|player|team|candidate|party|club|driver) [a-z]{1,2})$`)
)

// IsRunner reports whether one of some outcomes that exclude each other is a named runner in a contest.
func IsRunner(eventTitle, outcome string) bool {
	return outcome != "" && contest.MatchString(eventTitle) && !measure.MatchString(eventTitle) && !field.MatchString(outcome)
}
