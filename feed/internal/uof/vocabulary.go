package uof

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"
)

var sports = map[int64]string{
	1: "soccer", 2: "basketball", 3: "baseball", 4: "ice_hockey", 5: "tennis", 6: "handball",
	9: "golf", 10: "boxing", 13: "australian_rules", 16: "american_football", 19: "snooker",
	20: "table_tennis", 21: "cricket", 22: "darts", 23: "volleyball",
}

// sportName falls back on the fixture's name for a sport, and then on its number.
func sportName(id int64, given string) string {
	words := strings.FieldsFunc(strings.ToLower(given), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if name := cmp.Or(sports[id], strings.Join(words, "_")); name != "" || id == 0 {
		return clip(name)
	}
	return fmt.Sprint("uof_", id)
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
