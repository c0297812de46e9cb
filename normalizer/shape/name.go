package shape

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/internal/textfold"
)

// otherBetWords make a market another bet than its fields describe.
var otherBetWords = strings.Fields(`qualify qualifies advance advances lift trophy series toss odd exact correct chance margin
	highest race minute minutes mins half halves quarter period inning innings set map penalties shootout`)

// usualWords say nothing that a market's fields do not.
var usualWords = strings.Fields(`winner win to moneyline money line odds result 1x2 h2h way spread spreads handicap asian total totals
	over under o u alternate alt main v vs at the time`)

// decimal matches a line in a market's name.
var decimal = regexp.MustCompile(`\b\d+\.\d+\b`)

// checkName returns a doubt if the market's name says more than its fields.
func (b *builder) checkName() string {
	if b.listing.Name == "" {
		return ""
	}
	words, sides := b.ownWords()
	periods, words := catalog.Periods().Extract(words)
	stats, words := catalog.Stats().Extract(words)
	for _, word := range words {
		if !slices.Contains(usualWords, word) && strings.Trim(word, "0123456789") != "" {
			b.Unexplained++
		}
	}
	said := b.otherPeriod(periods)
	if said == "" {
		said = b.otherStat(stats)
	}
	if said == "" {
		said = b.otherBet(words, sides)
	}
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
	if b.Type == catalog.PlayerTotal && slices.ContainsFunc(named, b.overlapsStat) {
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

func (b *builder) overlapsStat(stat string) bool {
	own := strings.Split(b.Stat, "_")
	return slices.ContainsFunc(strings.Split(stat, "_"), func(word string) bool { return slices.Contains(own, word) })
}

// checkSelections returns a doubt if a total's selection says that it counts something else, as "Over 2.5 Cards" may.
func (b *builder) checkSelections() string {
	for i, selection := range b.listing.Selections {
		if b.Keys[i] != over && b.Keys[i] != under || !strings.Contains(selection.Name, " ") {
			continue
		}
		stats, _ := catalog.Stats().Extract(textfold.Words(selection.Name))
		if b.otherStat(stats) != "" {
			return fmt.Sprintf("the selection %q counts something else", selection.Name)
		}
	}
	return ""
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
	for _, line := range decimal.FindAllString(b.listing.Name, -1) {
		if b.Line != "" && normalLine(line, false) != strings.TrimPrefix(b.Line, "-") {
			return line
		}
	}
	if b.Type != catalog.Total && b.Type != catalog.StatTotal {
		return ""
	}
	if len(sides) == 1 && !slices.Contains(words, "v") && !slices.Contains(words, "vs") && !slices.Contains(words, "at") {
		return sides[0]
	}
	for _, word := range []string{"team", "player", catalog.Home, catalog.Away} {
		if slices.Contains(words, word) {
			return word
		}
	}
	return ""
}
