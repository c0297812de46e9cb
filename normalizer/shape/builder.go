package shape

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/internal/textfold"
	"github.com/oddspine/oddspine/normalizer/internal/slug"
)

// builder is one run of Of. Its methods return a doubt, or "".
type builder struct {
	Shape
	*Event
	listing *Listing
}

func (b *builder) build() (doubt string) {
	switch b.Type {
	case catalog.Moneyline, catalog.StatMoneyline, catalog.TeamToWin:
		doubt = b.moneyline()
	case catalog.Spread, catalog.StatSpread:
		doubt = b.spread()
	case catalog.Outright, catalog.RunnerToWin:
		return b.outright()
	case catalog.YesNo:
		return b.question()
	case catalog.BothToScore:
		doubt = b.finish(b.Type, "Both to score", yes, no)
	default:
		doubt = b.total()
	}
	if doubt != "" {
		return doubt
	}
	return cmp.Or(b.checkUnit(), b.checkName(), b.checkSelections())
}

// narrow leaves out a statistic that is the game's own score, and picks the type by whether one is left.
func (b *builder) narrow(plain, withStat string) (doubt string) {
	needsStat := b.Type == withStat && b.Stat == ""
	if b.Stat == b.Source.Traits.Score {
		b.Stat = ""
	}
	b.Type = plain
	if b.Stat != "" || needsStat {
		b.Type = withStat
	}
	if needsStat {
		return "it does not say what is counted"
	}
	return ""
}

func (b *builder) moneyline() string {
	b.Partial = b.Type == catalog.TeamToWin
	if doubt := b.narrow(catalog.Moneyline, catalog.StatMoneyline); doubt != "" {
		return doubt
	}
	if b.listing.Participant != "" && !b.Partial {
		return "a moneyline has a participant"
	}
	if line := normalLine(b.listing.Line, false); line != "" && line != "0" {
		return "a moneyline has a line"
	}
	keys := []string{catalog.Home, catalog.Away}
	drawUnlisted := b.listing.LacksDraw || b.Partial && b.mayBeDrawn()
	if len(b.listing.Selections) == 3 || drawUnlisted {
		keys = []string{catalog.Home, catalog.Draw, catalog.Away}
	}
	return b.finish(b.Type+strconv.Itoa(len(keys)), "Moneyline", keys...)
}

// mayBeDrawn reports whether the period can end with neither side's yes a winner.
func (b *builder) mayBeDrawn() bool {
	switch {
	case b.Period == "", b.Period == "full_time":
		return b.Fixture.Sport == "soccer"
	case b.Period == "including_overtime", strings.HasSuffix(b.Period, "_set"), strings.HasSuffix(b.Period, "_map"):
		return false
	}
	return true
}

// A match has at most so many sets, so a line below that may count them or their games or points.
const mostSets = 5

// checkUnit returns a doubt if a spread or a total could count two things, and does not say which.
func (b *builder) checkUnit() string {
	if b.Line == "" || b.Stat != "" {
		return ""
	}
	line, _ := strconv.ParseFloat(strings.TrimPrefix(b.Line, "-"), 64) // It is a normal line.
	if b.Type == catalog.Spread {
		line *= 2
	}
	inSets := b.Source.Traits.Score == "" && b.Source.Traits.Drawless && b.Period == ""
	if inSets && line != 0 && line <= mostSets || line != 0 && strings.HasSuffix(b.Period, "_map") {
		return "it does not say what is counted"
	}
	return ""
}

func (b *builder) spread() string {
	line := b.listing.Line
	if b.listing.Type == drawNoBet {
		line = "0"
	}
	b.Line = normalLine(line, b.Swapped)
	switch doubt := b.narrow(catalog.Spread, catalog.StatSpread); {
	case doubt != "":
		return doubt
	case b.Line == "":
		return "it has no line"
	case b.listing.Participant != "":
		return "a spread has a participant"
	}
	return b.finish(b.Type+"@"+b.Line, "Spread "+b.Line, catalog.Home, catalog.Away)
}

func (b *builder) total() string {
	b.Line = normalLine(b.listing.Line, false)
	id, whose, doubt := b.narrowTotal()
	switch {
	case doubt != "":
		return doubt
	case b.Line == "":
		return "it has no line"
	}
	doubt = b.finish(b.Type+"@"+b.Line+id, "Total "+b.Line, over, under)
	if whose != "" {
		b.Name = whose + ": " + b.Name
	}
	return doubt
}

// narrowTotal picks the kind of total, and returns its participant as the ID and the name show it.
func (b *builder) narrowTotal() (id, name, doubt string) {
	participant := b.listing.Participant
	if participant == "" && (b.Type == catalog.Total || b.Type == catalog.StatTotal) {
		return "", "", b.narrow(catalog.Total, catalog.StatTotal)
	}
	if side := b.sideOf(participant); b.Type != catalog.PlayerTotal && (side == catalog.Home || side == catalog.Away) {
		b.Type = catalog.Total
		b.narrow(catalog.TeamTotal, catalog.TeamTotal)
		b.Participant = b.turned(side)
		return ":" + b.Participant, b.nameOf(b.Participant), ""
	}
	if b.Type == catalog.TeamTotal {
		return "", "", "its participant is neither side"
	}
	b.Type = catalog.PlayerTotal
	b.Participant = participant
	switch {
	case participant == "" || b.Stat == "":
		doubt = "it does not say whose total it is, or what is counted"
	case b.listing.Player == "":
		doubt = "several of the event's players have that name"
	}
	return ":" + slug.Unique(b.listing.Player), participant, doubt
}

// question is for a yes or no, where only the wording shows which it is. That may speak of a home side.
func (b *builder) question() string {
	l := b.listing
	if l.Name == "" {
		return "it has no question"
	}
	b.Line = l.Line
	b.Participant = l.Participant
	wording := fmt.Sprint(textfold.Words(l.Name), l.Line, b.Swapped) + l.Participant
	doubt := b.finish(b.Type+"."+slug.Of(l.Name)+"~"+slug.Digest(wording), "", yes, no)
	b.Name = l.Name
	return doubt
}

// finish adds the statistic and the period to an ID and a name, and gives the listing's selections their keys.
func (b *builder) finish(id, name string, keys ...string) string {
	b.Period = b.unusualPeriod(len(keys))
	b.Name = name
	if b.Stat != "" {
		id += ":" + strings.ReplaceAll(slug.Unique(b.Stat), "-", "_")
		b.Name += " " + strings.ReplaceAll(b.Stat, "_", " ")
	}
	if b.Period != "" {
		id += ":" + strings.ReplaceAll(slug.Unique(b.Period), "-", "_")
	}
	b.Market = b.ID + ":" + id
	b.Selections = make([]Entrant, len(keys))
	for i, key := range keys {
		b.Selections[i] = Entrant{key, b.nameOf(key)}
	}
	return b.assignKeys(keys)
}

// unusualPeriod leaves out one that only restates the sport's usual rules.
func (b *builder) unusualPeriod(selections int) string {
	usuallyRegular := selections == 3 || b.Source.Traits.Score == "goals" && !b.Source.Traits.Overtime
	switch {
	case b.Period == "full_time", b.Period == "regular_time" && usuallyRegular:
		return ""
	case b.Period == "including_overtime" && !usuallyRegular && b.Source.Traits.Overtime:
		return ""
	}
	return b.Period
}

func (b *builder) nameOf(key string) string {
	switch {
	case key == catalog.Home && b.Fixture.Home != "":
		return b.Fixture.Home
	case key == catalog.Away && b.Fixture.Away != "":
		return b.Fixture.Away
	}
	return strings.ToUpper(key[:1]) + key[1:]
}

// normalLine returns "" for what is no number.
func normalLine(line string, negate bool) string {
	value, err := strconv.ParseFloat(line, 64)
	if err != nil {
		return ""
	}
	if negate {
		value = -value
	}
	if value == 0 {
		return "0"
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
