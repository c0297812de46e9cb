package catalog

import (
	"slices"
	"strings"
	"sync"

	"github.com/oddspine/oddspine/internal/textfold"
)

// Sport is what the catalog knows of one. For any other, all but the ID is zero.
type Sport struct {
	ID string
	// Score is the statistic that the game's own score counts, or empty if that could be several.
	Score string
	// Overtime is set if a two-way market includes overtime as a rule, and Drawless if a whole game has no draw.
	Overtime, Drawless bool
	// Individual is set if it is played by one or by a pair.
	Individual bool
	// Repeats is set if the same sides may meet twice in a day.
	Repeats bool
	// InTurn is set if a game starts when the one before has ended, and its sides meet only once in a day.
	InTurn bool
	// Field is set if all compete together, so that a bet on two of them may be on any part of the event.
	Field bool
	// Race is set if an event is a venue, a time and its runners.
	Race bool
}

// sports is keyed by ID and by folded name.
var sports = sync.OnceValue(func() map[string]Sport {
	byName := map[string]Sport{}
	for _, row := range table("sports", 4) {
		has := func(trait string) bool { return slices.Contains(strings.Fields(row[3]), trait) }
		sport := Sport{
			ID: row[0], Score: row[2], Overtime: has("overtime"), Drawless: has("drawless"),
			Individual: has("individual"), Repeats: has("repeats"), InTurn: has("in_turn"), Field: has("field"), Race: has("race"),
		}
		for _, name := range append(list(row[1]), sport.ID) {
			byName[identifier(name)] = sport
		}
	}
	return byName
})

// FindSport returns the sport of any name.
func FindSport(name string) Sport {
	if sport, ok := sports()[name]; ok {
		return sport
	}
	id := identifier(name)
	if sport, ok := sports()[id]; ok {
		return sport
	}
	return Sport{ID: id}
}

func identifier(name string) string { return strings.Join(textfold.Words(name), "_") }
