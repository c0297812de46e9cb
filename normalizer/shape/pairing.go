package shape

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/internal/textfold"
	"github.com/oddspine/oddspine/normalizer/internal/slug"
)

// PairSelections returns, for the IDs of one listing's selections, those of another's that have
// the same names. Swapped crosses them over, for a question that one asks the other way round.
func PairSelections(source, target *Listing, swapped bool) (map[string]string, error) {
	if kind, _ := TypeOf(source.Type); kind == catalog.TeamToWin || kind == catalog.RunnerToWin {
		return nil, fmt.Errorf("%s is one part of a source: make it the target, or join the two events", source.ID)
	}
	if swapped && len(target.Selections) != 2 || len(source.Selections) == 0 {
		return nil, errors.New("only a market with two selections can be swapped, and one with none cannot be joined")
	}
	pairs, taken := map[string]string{}, map[int]bool{}
	for _, s := range source.Selections {
		i := slices.IndexFunc(target.Selections, func(other Entrant) bool { return outcomeOf(other) == outcomeOf(s) })
		if i < 0 || taken[i] {
			return nil, fmt.Errorf("%s has no selection of its own like %q", target.ID, cmp.Or(s.Name, s.ID))
		}
		taken[i] = true
		if swapped {
			i = 1 - i
		}
		pairs[s.ID] = target.Selections[i].ID
	}
	return pairs, nil
}

// outcomeOf returns a name in a form that the same outcome has elsewhere. An over is the yes of its question.
func outcomeOf(s Entrant) string {
	name := textfold.Key(cmp.Or(s.Name, s.ID))
	switch first, _, _ := strings.Cut(name, " "); first {
	case over:
		return yes
	case under:
		return no
	}
	return cmp.Or(keyWords[name], name)
}

// Wording returns a digest of all that says which bets some listings are.
func Wording(listings ...*Listing) string {
	var text strings.Builder
	for _, l := range listings {
		fmt.Fprintf(&text, "%q %q\n", []string{l.Type, l.Period, l.Line, l.Stat, l.Participant, l.Name, l.Home, l.Away}, l.Selections)
	}
	return slug.Digest(text.String())
}

// OfQuestion returns a shape for a listing that has none, so that an operator can join another to it.
func OfQuestion(eventID string, l *Listing) Shape {
	own := Shape{Type: l.Type, Period: l.Period, Stat: l.Stat, Participant: l.Participant}
	own = own.Alone(eventID, l, "")
	own.Market = eventID + ":question." + slug.Of(l.Name) + "~" + slug.Digest(l.ID)
	return own
}
