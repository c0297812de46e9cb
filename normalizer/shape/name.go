package shape

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/internal/textfold"
)

// otherBetWords make a market another bet than its fields describe.
var otherBetWords = strings.Fields(`qualify qualifies advance advances lift trophy series toss odd exact correct chance margin
	highest race minute minutes mins half halves quarter period inning innings set map penalties shootout
	rest remaining nil aggregate longest header headed payout ko tko submission pistol`)

// otherBetPhrases do so too, unless the statistic has their first word. Some are a part of a statistic's name.
var otherBetPhrases = []string{
	"first team", "first to", "first goal", "first goalscorer", "first scorer", "first blood", "first touchdown", "score first",
	"last team", "last goal", "last goalscorer", "last scorer", "last touchdown", "score last", "own goal", "own goals", "2 up",
	"next goal", "next team", "next to", "next point", "next corner", "next game", "score next", "european handicap",
}

// mixedPhrases has, for a type, what makes it another or combines it with one.
var mixedPhrases = map[string][]string{
	catalog.Moneyline:   {"handicap", "spread", "most", "both teams", "btts", "over under"},
	catalog.Spread:      {"3 way", "three way"},
	catalog.Total:       {"3 way", "three way", "both teams to", "btts"},
	catalog.BothToScore: {"over", "under", "result", "win", "2 or more"},
}

// usualWords say nothing that a market's fields do not.
var usualWords = strings.Fields(`winner win to moneyline money line odds result 1x2 h2h way spread spreads handicap asian total totals
	over under o u alternate alt main v vs at the time`)

var (
	// decimal matches a line in a market's name, and atLeast a count such as 2+.
	decimal = regexp.MustCompile(`\b\d+\.\d+\b`)
	atLeast = regexp.MustCompile(`(?:^| )(\d+)\+(?:$|[ )?])`)
	// nthGame is a map of an esport, or a game of a set.
	nthGame = regexp.MustCompile(` game \d+ `)
)

// checkName returns a doubt if the market's name says more than its fields.
func (b *builder) checkName() string {
	if b.listing.Name == "" {
		return ""
	}
	words, sides := b.ownWords()
	text := " " + strings.Join(words, " ") + " "
	periods, words := catalog.Periods().Extract(words)
	stats, words := catalog.Stats().Extract(words)
	for i, stat := range stats {
		stats[i] = statIn(b.Source.Sport, stat)
	}
	for _, word := range words {
		if !slices.Contains(usualWords, word) && strings.Trim(word, "0123456789") != "" {
			b.Unexplained++
		}
	}
	said := cmp.Or(b.otherPeriod(periods), b.otherStat(stats), b.otherBet(words, sides), b.otherPhrase(text), b.otherLine(), b.otherUnit(text, words))
	if said == "" {
		return ""
	}
	return fmt.Sprintf("its name says %q, and its fields do not", strings.ReplaceAll(said, "_", " "))
}

// ownWords returns those of the name that are not a team's, the player's or the league's, and the sides that it names.
func (b *builder) ownWords() (words, sides []string) {
	name := " " + textfold.Key(b.listing.Name) + " "
	for _, side := range []string{b.Source.Home, b.Source.Away} {
		key := " " + textfold.Key(side) + " "
		if len(key) > 2 && strings.Contains(name, key) {
			name = strings.ReplaceAll(name, key, " ")
			sides = append(sides, side)
		}
	}
	for _, text := range []string{b.listing.Participant, b.Source.League} {
		if text != "" {
			name = strings.ReplaceAll(name, " "+textfold.Key(text)+" ", " ")
		}
	}
	return strings.Fields(name), sides
}

func (b *builder) otherPeriod(named []string) string {
	for _, period := range named {
		other := *b
		other.Period = period
		period = other.unusualPeriod(len(b.Selections))
		// A name may give only a part of the period: "2nd half" or "incl. overtime".
		restates := period == "" || strings.Contains(b.Period, period) || b.Period != "" && period == "regular_time"
		if !restates {
			return period
		}
	}
	return ""
}

// scoreWords stand for the game's own score in any sport.
var scoreWords = []string{"points", "goals"}

func (b *builder) otherStat(named []string) string {
	// A player's statistic has many spellings, so one that agrees is enough.
	if b.Type == catalog.PlayerTotal && slices.ContainsFunc(named, b.isPartOfStat) {
		return ""
	}
	for _, stat := range named {
		isScore := b.Stat == "" && (stat == b.Source.Traits.Score || slices.Contains(scoreWords, stat))
		if !isScore && !strings.Contains(b.Stat, stat) {
			return stat
		}
	}
	return ""
}

// isPartOfStat takes "shots" for shots on target, but not the other way round.
func (b *builder) isPartOfStat(stat string) bool {
	own := strings.Split(b.Stat, "_")
	return !slices.ContainsFunc(strings.Split(stat, "_"), func(word string) bool { return !slices.Contains(own, word) })
}

// checkSelections returns a doubt if a total's selection says that it counts something else, as "Over 2.5 Cards" may.
func (b *builder) checkSelections() string {
	for i, selection := range b.listing.Selections {
		if b.Keys[i] != over && b.Keys[i] != under {
			continue
		}
		if strings.EqualFold(selection.Name, yes) && !b.yesIsOver() {
			return "it does not show that yes means over its line"
		}
		if !strings.Contains(selection.Name, " ") {
			continue
		}
		stats, rest := catalog.Stats().Extract(textfold.Words(selection.Name))
		if b.otherStat(stats) != "" || slices.Contains(rest, yes) || slices.Contains(rest, no) {
			return fmt.Sprintf("the selection %q counts something else", selection.Name)
		}
	}
	return ""
}

// yesIsOver is false for a whole number, on which a total is refunded and a yes or no is not.
func (b *builder) yesIsOver() bool {
	words := textfold.Words(b.listing.Name)
	return strings.Contains(b.Line, ".") && (slices.Contains(words, over) || !slices.Contains(words, under))
}

// otherPhrase takes the name's own words, with a space at each end.
func (b *builder) otherPhrase(text string) string {
	for _, phrase := range otherBetPhrases {
		if first, _, _ := strings.Cut(phrase, " "); strings.Contains(text, " "+phrase+" ") && !strings.Contains(b.Stat, first) {
			return phrase
		}
	}
	for _, phrase := range mixedPhrases[b.Type] {
		if strings.Contains(text, " "+phrase+" ") {
			return phrase
		}
	}
	if sport := b.Source.Sport; sport == "tennis" || sport == "esports" && !strings.HasSuffix(b.Period, "_map") {
		return strings.TrimSpace(nthGame.FindString(text))
	}
	return ""
}

func (b *builder) otherLine() string {
	if !strings.ContainsAny(b.listing.Name, ".+") {
		return ""
	}
	for _, line := range decimal.FindAllString(b.listing.Name, -1) {
		if b.Line != "" && normalLine(line, false) != strings.TrimPrefix(b.Line, "-") {
			return line
		}
	}
	if found := atLeast.FindStringSubmatch(b.listing.Name); found != nil {
		if count, _ := strconv.Atoi(found[1]); strconv.Itoa(count-1)+".5" != strings.TrimPrefix(b.Line, "-") {
			return found[1] + "+"
		}
	}
	return ""
}

// otherUnit returns the last word of a name such as "Total sixes", if that is among those left unexplained.
func (b *builder) otherUnit(text string, left []string) string {
	if b.Type != catalog.Total && b.Type != catalog.TeamTotal || b.Stat != "" || len(left) == 0 || !strings.HasPrefix(text, " total ") {
		return ""
	}
	last := left[len(left)-1]
	isPlural := strings.HasSuffix(last, "s") && strings.HasSuffix(text, " "+last+" ")
	if !isPlural || slices.Contains(usualWords, last) || last == "lines" || b.Source.SideNamed(last) != "" {
		return ""
	}
	return last
}

func (b *builder) otherBet(words, sides []string) string {
	for _, word := range words {
		if slices.Contains(otherBetWords, word) && !strings.Contains(b.Period+b.Stat, word) {
			return word
		}
	}
	text := strings.Join(words, " ")
	if (strings.Contains(text, "no bet") || slices.Contains(words, "dnb")) && b.Line != "0" {
		return "no bet"
	}
	namesOneSide := len(sides) == 1 && !slices.Contains(words, "v") && !slices.Contains(words, "vs") && !slices.Contains(words, "at")
	if namesOneSide && b.Type == catalog.TeamTotal && b.turned(b.sideOf(sides[0])) != b.Participant {
		return sides[0]
	}
	if b.Type != catalog.Total && b.Type != catalog.StatTotal {
		return ""
	}
	if namesOneSide {
		return sides[0]
	}
	for _, word := range []string{"team", "player", catalog.Home, catalog.Away} {
		if slices.Contains(words, word) {
			return word
		}
	}
	return ""
}
