package gametext

import (
	"regexp"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
)

// Overtime is what a market's rules say of it. The values are journaled.
type Overtime string

// The zero Overtime is not stated.
const (
	Included Overtime = "included"
	Excluded Overtime = "excluded"
)

var (
	excludes = regexp.MustCompile(`(?i)overtime[^.]*\b(not|excluded)\b|\b(exclud\w+|not (?:includes?|including)|not count\w*|without)\b[^.]*overtime`)
	includes = regexp.MustCompile(`(?i)overtime[^.]*\b(included|counts?)\b|\b(?:includes?|including)[^.]*overtime`)
)

// ReadOvertime reads a market's rules.
func ReadOvertime(rules string) Overtime {
	switch {
	case excludes.MatchString(rules):
		return Excluded
	case includes.MatchString(rules):
		return Included
	}
	return ""
}

// EndsGame reports whether overtime may follow a period, so that venues differ on what it covers.
func EndsGame(sport, period string) bool {
	return (period == "second_half" || period == "fourth_quarter") && catalog.FindSport(sport).Overtime
}

// Period returns the catalog's ID for a period under these rules. It is not known if they leave that open.
func (o Overtime) Period(sport, period string) (_ string, known bool) {
	switch {
	case !EndsGame(sport, period):
		return period, true
	case o == Included:
		return period + "_including_overtime", true
	}
	return period, o == Excluded
}

// HasWinner reports whether a period is a set or a map, which cannot be drawn.
func HasWinner(period string) bool {
	return strings.HasSuffix(period, "_set") || strings.HasSuffix(period, "_map")
}

// DrawnPeriod returns the period by which yes or no on a side shows that the draw is a third outcome.
// It is not known for a whole game whose draw may come before overtime or after.
func (o Overtime) DrawnPeriod(sport, period string) (_ string, known bool) {
	if period != "" || sport == "soccer" {
		return period, !HasWinner(period)
	}
	return "regular_time", o == Excluded || !catalog.FindSport(sport).Overtime
}
