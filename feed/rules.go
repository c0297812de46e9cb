package feed

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// Rules is a set of ways in which a venue is known to settle a market unusually.
type Rules uint8

// The rules. Their values are stored, so new ones go last.
const (
	// TieHalf pays half to each side after a tie, where a bookmaker returns the stakes.
	TieHalf Rules = 1 << iota
	// AbsentFairPrice settles at a fair price if the player does not play, where a bookmaker voids.
	AbsentFairPrice
	// RetirementStands counts a retirement as a defeat, where a bookmaker voids.
	RetirementStands
)

var ruleNames = []string{"tie_half", "absent_fair_price", "retirement_stands"}

// ParseRule returns the set that has only the rule of that name.
func ParseRule(name string) (Rules, error) {
	i := slices.Index(ruleNames, name)
	if i < 0 {
		return 0, fmt.Errorf("unknown rule %.40q: use %s", name, strings.Join(ruleNames, ", "))
	}
	return 1 << i, nil
}

// Names returns the rules' names.
func (r Rules) Names() []string {
	names := []string{}
	for i, name := range ruleNames {
		if r&(1<<i) != 0 {
			names = append(names, name)
		}
	}
	return names
}

// String returns the rules' names, separated by commas.
func (r Rules) String() string { return strings.Join(r.Names(), ",") }

// MarshalJSON writes an array of names.
func (r Rules) MarshalJSON() ([]byte, error) { return json.Marshal(r.Names()) }

// UnmarshalJSON reads an array of names, and ignores those that a later version has added.
func (r *Rules) UnmarshalJSON(data []byte) error {
	var names []string
	err := json.Unmarshal(data, &names)
	*r = 0
	for _, name := range names {
		rule, _ := ParseRule(name)
		*r |= rule
	}
	return err
}
