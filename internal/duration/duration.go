// Package duration reads the one syntax that every setting and flag has for a length of time.
package duration

import (
	"fmt"
	"math"
	"regexp"
	"time"
)

const hoursPerDay = 24

// withDays splits a text into its sign, its days and the smaller units.
var withDays = regexp.MustCompile(`^([+-]?)([0-9.]+)d([0-9.][^+-]*[a-z])?$`)

// Parse is time.ParseDuration with one more unit: d is 24 hours, and comes first, as in 7d or 1d12h.
func Parse(text string) (time.Duration, error) {
	parsed, ok := parse(text)
	if !ok {
		return 0, fmt.Errorf("%.40q is not a length of time: write it with its unit, such as 500ms, 10s, 1h or 7d", text)
	}
	return parsed, nil
}

func parse(text string) (time.Duration, bool) {
	parts := withDays.FindStringSubmatch(text)
	if parts == nil {
		parsed, err := time.ParseDuration(text)
		return parsed, err == nil
	}
	daysAsHours, daysErr := time.ParseDuration(parts[2] + "h")
	rest, restErr := time.ParseDuration("0s" + parts[3])
	if daysErr != nil || restErr != nil || daysAsHours > (math.MaxInt64-rest)/hoursPerDay {
		return 0, false
	}
	total := daysAsHours*hoursPerDay + rest
	if parts[1] == "-" {
		total = -total
	}
	return total, true
}
