package uof

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/oddspine/oddspine/feed/catalog"
)

var sports = map[int64]string{
	1: "soccer", 2: "basketball", 3: "baseball", 4: "ice_hockey", 5: "tennis", 6: "handball",
	9: "golf", 10: "boxing", 13: "australian_rules", 16: "american_football", 19: "snooker",
	20: "table_tennis", 21: "cricket", 22: "darts", 23: "volleyball",
	109: esports, 110: esports, 111: esports, 117: "mma", 194: esports,
}

const esports = "esports"

// sportName falls back on the fixture's name for a sport, and then on its number.
func sportName(id int64, given string) string {
	words := strings.FieldsFunc(strings.ToLower(given), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if name := cmp.Or(sports[id], strings.Join(words, "_")); name != "" || id == 0 {
		return clip(name)
	}
	return fmt.Sprint("uof_", id)
}

// esportTitle returns the game of a sport such as "ESport Dota", or "".
func esportTitle(sport named) string {
	title, cut := strings.CutPrefix(sport.Name, "ESport ")
	id, _ := integer(strings.TrimPrefix(sport.ID, "sr:sport:"))
	if cut || sports[id] == esports {
		return title
	}
	return ""
}

// sport tells the codes of rugby apart, and puts the esports together.
func (w *wireSeason) sport() string {
	t := &w.Tournament
	switch {
	case esportTitle(t.Sport) != "":
		return esports
	case t.Sport.Name == "Rugby" && strings.HasPrefix(t.Category.Name, "Rugby "):
		return t.Category.Name
	}
	return t.Sport.Name
}

// league adds to the tournament's name what tells its teams from others of the same names.
func (w *wireSeason) league() string {
	name := w.Tournament.Name
	if title := esportTitle(w.Tournament.Sport); title != "" {
		return strings.TrimSuffix(title+": "+name, ": ")
	}
	sport := catalog.FindSport(w.sport())
	if known, _ := catalog.FindLeague(sport.ID, name); name == "" || sport.Individual || known != nil && known.Side != "" {
		return name
	}
	var marks []string
	if w.allEntrants(func(c wireCompetitor) bool { return c.Gender == "female" }) {
		marks = append(marks, "Women")
	}
	if w.allEntrants(func(c wireCompetitor) bool {
		return c.AgeGroup == w.Entrants[0].AgeGroup && strings.HasPrefix(c.AgeGroup, "U")
	}) {
		marks = append(marks, w.Entrants[0].AgeGroup)
	}
	for _, mark := range marks {
		if !strings.Contains(name, mark) {
			name += ", " + mark
		}
	}
	return name
}

func (w *wireSeason) allEntrants(holds func(wireCompetitor) bool) bool {
	return len(w.Entrants) > 0 && !slices.ContainsFunc(w.Entrants, func(c wireCompetitor) bool { return !holds(c) })
}

// mainMarkets holds the numbers of the markets on the whole game under a sport's usual rules.
var mainMarkets = map[string]struct{ moneyline, spread, total string }{
	"soccer":            {"1", "16", "18"},
	"handball":          {"1", "16", "18"},
	"basketball":        {"219", "223", "225"},
	"american_football": {"219", "223", "225"},
	"baseball":          {"251", "256", "258"},
	"ice_hockey":        {"406", "410", "412"},
	"tennis":            {moneyline: "186"},
	"table_tennis":      {moneyline: "186"},
	"volleyball":        {moneyline: "186"},
	"cricket":           {moneyline: "340"},
}

// threeWay is the 1x2, which is on regular time in every sport.
const threeWay = "1"

// marketType returns our name for a main market, and the provider's number for any other.
func marketType(sport int64, number string, specifiers map[string]string) (kind, line string) {
	handicap := decimal(specifiers["hcp"])
	total := decimal(specifiers["total"])
	switch main := mainMarkets[sports[sport]]; {
	case (number == main.moneyline || number == threeWay) && len(specifiers) == 0:
		number = "moneyline"
	case number == main.spread && len(specifiers) == 1 && handicap != "":
		number = "spread"
	case number == main.total && len(specifiers) == 1 && total != "":
		number = "total"
	}
	return number, cmp.Or(handicap, total)
}
