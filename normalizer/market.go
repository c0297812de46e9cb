package normalizer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/internal/textfold"
	"github.com/oddspine/oddspine/normalizer/internal/names"
)

// Listing is what a provider says of a market.
type Listing struct {
	// ID is ours: FEED:PROVIDER_ID.
	ID                       string
	Type, Period, Line, Name string
	Selections               []Entrant
}

// Entrant is a selection's ID and name.
type Entrant struct{ ID, Name string }

// Shape is a canonical market, as one source market sees it.
type Shape struct {
	// Market is the canonical market's ID, or empty if the type is not a known one.
	Market                   string
	Type, Period, Line, Name string
	// Selections are the canonical market's, in display order.
	Selections []Entrant
	// Keys has, for each of the listing's selections, the ID of one of those or "".
	Keys []string
	// Partial is set where the listing is one of several that make one source.
	Partial bool
}

// The types of market, and the IDs of their selections.
const (
	moneyline, spread, total, yesNo = "moneyline", "spread", "total", "yes_no"
	// teamToWin is a yes or no on one side of a moneyline.
	teamToWin = "team_to_win"

	home, draw, away, over, under, yes, no = "home", "draw", "away", "over", "under", "yes", "no"
)

var (
	// periodic matches providers' types that name a part of the game, such as totals_h1.
	periodic    = regexp.MustCompile(`^(h2h|h2h_3_way|spreads|totals)_([hqp][1-4])$`)
	typeNames   = map[string]string{"h2h": moneyline, "h2h_3_way": moneyline, "spreads": spread, "totals": total}
	ordinals    = map[byte]string{'1': "first", '2': "second", '3': "third", '4': "fourth"}
	periodNames = map[byte]string{'h': "half", 'q': "quarter", 'p': "period"}

	// withOvertime has the sports whose two-way markets include overtime as a rule.
	withOvertime = []string{"american_football", "baseball", "basketball", "ice_hockey"}

	// keyWords has what selections are called besides a team's name.
	keyWords = map[string]string{
		"home": home, "h": home, "1": home, "away": away, "a": away, "2": away,
		"draw": draw, "the draw": draw, "tie": draw, "x": draw, "d": draw,
		"over": over, "o": over, "under": under, "u": under, "yes": yes, "y": yes, "no": no, "n": no,
	}
)

// Shape says which canonical market a listing of a source belongs to. Its sides are as
// the listing's own market has them. A market of a known type whose selections or line
// cannot be told gets one that it shares with no other.
func (c *Catalog) Shape(key, homeName, awayName string, l Listing) Shape {
	s := c.sources[key]
	kind, period := typeOf(l.Type)
	if s == nil || kind == "" || len(l.Selections) == 0 {
		return Shape{}
	}
	own, agrees := c.seenBy(s, homeName, awayName)
	k := shaper{source: own, fixture: &c.events[s.Event].Fixture, listing: &l}
	shape := Shape{Type: kind, Period: cmp.Or(period, strings.ReplaceAll(slug(l.Period), "-", "_")), Line: l.Line}
	if agrees && k.fill(&shape) {
		return shape
	}
	if kind == teamToWin {
		return Shape{}
	}
	shape.Market, shape.Name, shape.Line = s.Event+":"+kind+"~"+digest(l.ID), l.Name, l.Line
	shape.Selections, shape.Keys = l.Selections, make([]string, len(l.Selections))
	for i, selection := range l.Selections {
		shape.Keys[i] = selection.ID
	}
	return shape
}

// seenBy returns a source with the sides as one of its markets has them, since a provider
// respells or turns them a market at a time. A market that names other teams than its
// event does not agree: it is about something else.
func (c *Catalog) seenBy(s *source, homeName, awayName string) (own *source, agrees bool) {
	if homeName == "" || homeName == s.Fixture.Home && awayName == s.Fixture.Away {
		return s, true
	}
	own = &source{Fixture: s.Fixture, Event: s.Event, catalog: c}
	own.Fixture.Home, own.Fixture.Away = homeName, awayName
	likeness, turned := compareSides(own, s)
	own.Swapped = s.Swapped != turned
	return own, likeness == names.Same
}

// Shaped reports whether markets of a type can have a canonical one.
func Shaped(marketType string) bool {
	kind, _ := typeOf(marketType)
	return kind != ""
}

// Moneyline reports whether a type is a moneyline, and the part of the game that it names, if any.
func Moneyline(marketType string) (isMoneyline bool, period string) {
	kind, period := typeOf(marketType)
	return kind == moneyline, period
}

func typeOf(name string) (kind, period string) {
	switch name {
	case moneyline, spread, total, yesNo, teamToWin:
		return name, ""
	case "half_time":
		return moneyline, "first_half"
	}
	if parts := periodic.FindStringSubmatch(name); parts != nil {
		return typeNames[parts[1]], ordinals[parts[2][1]] + "_" + periodNames[parts[2][0]]
	}
	return "", ""
}

type shaper struct {
	*source
	// fixture is that of our event.
	fixture *Fixture
	listing *Listing
}

// fill completes a shape, and reports whether the listing fits its type.
func (k *shaper) fill(shape *Shape) bool {
	order, id := []string{home, away}, shape.Type
	switch shape.Type {
	case moneyline, teamToWin:
		if shape.Partial = shape.Type == teamToWin; len(k.listing.Selections) == 3 || shape.Partial && k.fixture.Sport == "soccer" {
			order = []string{home, draw, away}
		}
		shape.Type, shape.Name, shape.Line, id = moneyline, "Moneyline", "", moneyline+strconv.Itoa(len(order))
	case spread:
		if k.Swapped {
			shape.Line = negate(shape.Line)
		}
		shape.Name, id = "Spread "+shape.Line, spread+"@"+shape.Line
	case total:
		order, shape.Name, id = []string{over, under}, "Total "+shape.Line, total+"@"+shape.Line
	case yesNo:
		// Only the wording shows which question it is, and it may speak of a home side.
		question := fmt.Sprint(textfold.Words(k.listing.Name), shape.Line, k.Swapped)
		order, shape.Name, id = []string{yes, no}, k.listing.Name, yesNo+"."+slug(k.listing.Name)+"~"+digest(question)
	}
	if shape.Period = k.period(shape.Period, len(order)); shape.Period != "" {
		id += ":" + shape.Period
	}
	shape.Market = k.Event + ":" + id
	for _, key := range order {
		shape.Selections = append(shape.Selections, Entrant{key, k.nameOf(key)})
	}
	lacking := (shape.Type == spread || shape.Type == total) && shape.Line == "" || shape.Type == yesNo && k.listing.Name == ""
	return !lacking && k.assignKeys(shape, order)
}

// period leaves out one that only restates the sport's usual rules.
func (k *shaper) period(name string, selections int) string {
	usuallyRegular := selections == 3 || k.fixture.Sport == "soccer"
	switch name {
	case "full_time", "game", "match":
		return ""
	case "regular_time", "regulation":
		if name = "regular_time"; usuallyRegular {
			return ""
		}
	case "including_overtime":
		if !usuallyRegular && slices.Contains(withOvertime, k.fixture.Sport) {
			return ""
		}
	}
	return name
}

func (k *shaper) nameOf(key string) string {
	switch {
	case key == home && k.fixture.Home != "":
		return k.fixture.Home
	case key == away && k.fixture.Away != "":
		return k.fixture.Away
	}
	return strings.ToUpper(key[:1]) + key[1:]
}

// assignKeys reports whether each key was found exactly once, or for a partial
// listing, one was.
func (k *shaper) assignKeys(shape *Shape, order []string) bool {
	shape.Keys = make([]string, len(k.listing.Selections))
	for i, selection := range k.listing.Selections {
		if shape.Partial && selection.ID != yes {
			continue
		}
		if shape.Partial {
			selection.ID = ""
		}
		key := k.keyOf(selection, order)
		if shape.Type == spread && !statesLine(selection.Name, key, k.listing.Line) {
			return false
		}
		if k.Swapped && (key == home || key == away) {
			key = map[string]string{home: away, away: home}[key]
		}
		if !slices.Contains(order, key) || slices.Contains(shape.Keys, key) {
			return false
		}
		shape.Keys[i] = key
	}
	if shape.Partial {
		return slices.ContainsFunc(shape.Keys, func(key string) bool { return key != "" })
	}
	return len(shape.Keys) == len(order)
}

// keyOf goes by a selection's name. Its ID counts only if it has none or the ID is a key:
// one such as 1 or a may mean anything.
func (k *shaper) keyOf(selection Entrant, order []string) string {
	f, text := &k.Fixture, cmp.Or(selection.Name, selection.ID)
	sided := order[0] == home
	switch {
	case sided && text == f.Home:
		return home
	case sided && text == f.Away:
		return away
	}
	words := textfold.Words(text)
	if key := keyWords[strings.Join(words, " ")]; key != "" {
		return key
	}
	if !sided && len(words) > 0 && len(words[0]) > 2 {
		return keyWords[words[0]] // Over 2.5 Goals
	}
	if !sided || !f.hasSides() {
		return ""
	}
	name := names.Parse(f.Sport, k.catalog.unalias(f.Sport, withoutHandicap(text)))
	atHome, atAway := names.Compare(name.WithSide(k.sides().home.Side), k.sides().home), names.Compare(name.WithSide(k.sides().away.Side), k.sides().away)
	switch {
	case atHome >= names.Fitting && atAway < names.Fitting:
		return home
	case atAway >= names.Fitting && atHome < names.Fitting:
		return away
	}
	if slices.Contains(order, selection.ID) {
		return selection.ID
	}
	return ""
}

var handicap = regexp.MustCompile(`\s*\(?[+-]\d+(\.\d+)?\)?$|\s*\(0\)$`)

func withoutHandicap(name string) string { return handicap.ReplaceAllString(name, "") }

// statesLine reports whether the handicap in a side's name, if it has one, is what the
// home side's line gives that side.
func statesLine(name, key, line string) bool {
	named, err := strconv.ParseFloat(strings.Trim(handicap.FindString(name), " ()"), 64)
	if err != nil {
		return true
	}
	if key == away {
		named = -named
	}
	given, err := strconv.ParseFloat(line, 64)
	return err == nil && named == given
}

func negate(line string) string {
	if positive, wasNegative := strings.CutPrefix(line, "-"); wasNegative || line == "0" || line == "" {
		return positive
	}
	return "-" + line
}
