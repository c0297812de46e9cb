package shape

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/internal/textfold"
)

// keyWords has what selections are called besides a team's name.
var keyWords = map[string]string{
	"home": catalog.Home, "h": catalog.Home, "1": catalog.Home, "away": catalog.Away, "a": catalog.Away, "2": catalog.Away,
	"draw": catalog.Draw, "the draw": catalog.Draw, "tie": catalog.Draw, "x": catalog.Draw, "d": catalog.Draw,
	"over": over, "o": over, "under": under, "u": under, "yes": yes, "y": yes, "no": no, "n": no,
}

// assignKeys finds each selection's key, which no other may have. A source may lack a draw, or one side of a total.
func (b *builder) assignKeys(keys []string) (doubt string) {
	b.Keys = make([]string, len(b.listing.Selections))
	if b.Partial {
		return b.assignPart(keys)
	}
	for i, selection := range b.listing.Selections {
		key := b.keyOf(selection, keys)
		if !b.statesLine(selection.Name, key) {
			return fmt.Sprintf("the selection %q states another line", selection.Name)
		}
		key = b.turned(key)
		if !slices.Contains(keys, key) || slices.Contains(b.Keys, key) {
			return fmt.Sprintf("the selection %q is not understood", cmp.Or(selection.Name, selection.ID))
		}
		b.Keys[i] = key
	}
	for _, key := range keys {
		if !slices.Contains(b.Keys, key) && key != catalog.Draw && keys[0] != over {
			return "it lacks a selection"
		}
	}
	return ""
}

// yesOf returns the index of the selection that backs a part's outcome, or -1.
func yesOf(l *Listing) int {
	return slices.IndexFunc(l.Selections, func(s Entrant) bool { return s.ID == yes || strings.EqualFold(s.Name, yes) })
}

func (b *builder) assignPart(keys []string) (doubt string) {
	i := yesOf(b.listing)
	if i < 0 {
		return "it has no selection yes"
	}
	outcome := cmp.Or(b.listing.Participant, b.listing.Selections[i].Name)
	b.Keys[i] = b.turned(b.sideOf(outcome))
	if !slices.Contains(keys, b.Keys[i]) {
		return fmt.Sprintf("the outcome %q is not understood", outcome)
	}
	return ""
}

// turned takes a side from the provider's event to ours.
func (b *builder) turned(key string) string {
	switch {
	case b.Swapped && key == catalog.Home:
		return catalog.Away
	case b.Swapped && key == catalog.Away:
		return catalog.Home
	}
	return key
}

// sideOf returns the key for a team's name, or for a word such as "draw".
func (b *builder) sideOf(text string) string {
	switch text {
	case "":
		return ""
	case b.Source.Home:
		return catalog.Home
	case b.Source.Away:
		return catalog.Away
	}
	plain := withoutHandicap(text)
	if key := keyWords[textfold.Key(plain)]; key != "" {
		return key
	}
	return b.Source.SideNamed(plain)
}

// keyOf goes by a selection's name. Its ID counts only if it has none or the ID is a key:
// one such as 1 or a may mean anything.
func (b *builder) keyOf(selection Entrant, keys []string) string {
	text := cmp.Or(selection.Name, selection.ID)
	if keys[0] == catalog.Home {
		if key := b.sideOf(text); key != "" || !b.Source.HasSides() || !slices.Contains(keys, selection.ID) {
			return key
		}
		return selection.ID
	}
	words := textfold.Words(text)
	key := keyWords[strings.Join(words, " ")]
	if key == "" && len(words) > 0 && len(words[0]) > 2 {
		key = keyWords[words[0]] // Over 2.5 Goals
	}
	switch {
	case keys[0] == over && key == yes:
		return over
	case keys[0] == over && key == no:
		return under
	}
	return key
}

var (
	handicap = regexp.MustCompile(`\s*\(?[+-]\d+(\.\d+)?\)?$|\s*\(0\)$`)
	number   = regexp.MustCompile(`\d+(\.\d+)?`)
)

func withoutHandicap(name string) string {
	if !strings.ContainsAny(name, "0123456789") {
		return name
	}
	return handicap.ReplaceAllString(name, "")
}

// statesLine reports whether the number in a selection's name, if it has one, is what the line gives that selection.
func (b *builder) statesLine(name, key string) bool {
	if !strings.ContainsAny(name, "0123456789") {
		return true
	}
	stated := handicap.FindString(name)
	if key == over || key == under {
		stated = number.FindString(name)
	}
	named, err := strconv.ParseFloat(strings.Trim(stated, " ()"), 64)
	if err != nil {
		return true
	}
	if b.turned(key) == catalog.Away {
		named = -named
	}
	line, _ := strconv.ParseFloat(b.Line, 64) // A moneyline has none, and no handicap.
	return named == line
}
