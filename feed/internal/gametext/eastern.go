package gametext

import "time"

// FromEastern returns the instant at which clocks in New York show what wall shows in UTC. The rule
// is written out so that a replay does not depend on a machine's zone files.
func FromEastern(wall time.Time) time.Time {
	sundayFrom := func(month time.Month, day int) time.Time {
		t := time.Date(wall.Year(), month, day, 2, 0, 0, 0, time.UTC)
		return t.AddDate(0, 0, int(7-t.Weekday())%7)
	}
	if !wall.Before(sundayFrom(time.March, 8)) && wall.Before(sundayFrom(time.November, 1)) {
		return wall.Add(4 * time.Hour)
	}
	return wall.Add(5 * time.Hour)
}

// IsEasternMidnight reports whether a day begins in New York at t. That day is also t's in UTC.
func IsEasternMidnight(t time.Time) bool {
	return FromEastern(t.UTC().Truncate(24 * time.Hour)).Equal(t)
}
