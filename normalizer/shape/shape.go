// Package shape says which of an event's canonical markets a provider's market is. A market's
// identity is its type, statistic, period, participant and line.
//
// It is public only so that other folders of this module can import it, and may change.
package shape

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/internal/slug"
)

// Listing is what a provider says of a market.
type Listing struct {
	// ID is ours: FEED:PROVIDER_ID.
	ID string
	// Type is its canonical type, or else the provider's.
	Type, Period, Line, Stat, Participant string
	// Name is without the bookmaker's.
	Name string
	// Home and Away are the sides as this market has them.
	Home, Away string
	// Player is what Roster.Key makes of the Participant.
	Player string
	// Winners is 0 if the provider does not say.
	Winners int
	// LacksDraw is set if the prices of a moneyline's two selections leave room for a draw.
	LacksDraw  bool
	Selections []Entrant
}

// Entrant is a selection's ID and name.
type Entrant struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// Shape is a canonical market, as one source market sees it. The zero Shape is none.
type Shape struct {
	// Market is the canonical market's ID.
	Market                                      string
	Type, Period, Line, Stat, Participant, Name string
	// Selections are the canonical market's, in display order.
	Selections []Entrant
	// Keys has, for each of the listing's selections, the ID of one of those or "".
	Keys []string
	// Partial is set where the listing is one of several that make one source.
	Partial bool
	// Doubt says why a listing of a known type is shared with no other.
	Doubt string
	// Unexplained counts the words of the listing's name that its fields do not account for.
	Unexplained int
}

// Event is the canonical event of a listing.
type Event struct {
	ID      string
	Fixture *fixture.Fixture
	// Source is the provider's event, which is Swapped if its home side is our away side.
	Source  *fixture.Profile
	Swapped bool
}

// The IDs of selections that are no side.
const over, under, yes, no = "over", "under", "yes", "no"

var (
	// periodic matches providers' types that name a part of the game, such as totals_h1.
	periodic  = regexp.MustCompile(`^(h2h|h2h_3_way|spreads|totals)_([hqp][1-4])$`)
	typeNames = map[string]string{"h2h": catalog.Moneyline, "h2h_3_way": catalog.Moneyline, "spreads": catalog.Spread, "totals": catalog.Total}
)

const drawNoBet, raceWin = "draw_no_bet", "win"

// TypeOf returns our type for a provider's, or "", and the part of the game that it names.
func TypeOf(name string) (kind, period string) {
	switch name {
	case catalog.Moneyline, catalog.Spread, catalog.Total, catalog.TeamTotal, catalog.PlayerTotal, catalog.StatTotal, catalog.StatSpread,
		catalog.StatMoneyline, catalog.BothToScore, catalog.Outright, catalog.YesNo, catalog.TeamToWin, catalog.RunnerToWin:
		return name, ""
	case drawNoBet:
		return catalog.Spread, ""
	case raceWin:
		return catalog.Outright, ""
	case "half_time":
		return catalog.Moneyline, "first_half"
	}
	if len(name) < len("h2h_h1") || name[len(name)-3] != '_' {
		return "", ""
	}
	if parts := periodic.FindStringSubmatch(name); parts != nil {
		period, _ = catalog.Periods().Find(parts[2])
		return typeNames[parts[1]], period
	}
	return "", ""
}

// Known reports whether markets of a type can have a canonical one.
func Known(marketType string) bool {
	kind, _ := TypeOf(marketType)
	return kind != ""
}

// Of returns a listing's shape. One of a known type whose identity is in doubt gets a canonical
// market that it shares with no other. An outright's Selections are only the listing's own runners.
func Of(e *Event, l *Listing) Shape {
	kind, period := TypeOf(l.Type)
	if kind == "" || len(l.Selections) == 0 || l.Winners > 1 || l.Type == raceWin && !e.Source.Traits.Race {
		return Shape{}
	}
	b := builder{Event: e, listing: l}
	b.Type = kind
	b.Period, _ = catalog.Periods().Find(cmp.Or(period, l.Period))
	b.Stat, _ = catalog.Stats().Find(cmp.Or(l.Stat, e.Source.Stat))
	b.Stat = statIn(e.Source.Sport, b.Stat)
	switch doubt := b.build(); {
	case doubt == "":
		return b.Shape
	case doubt == unnamedRunners && l.Type == raceWin:
		return Shape{} // Betfair's stream names none, so this is usual and no doubt.
	default:
		return b.Alone(e.ID, l, doubt)
	}
}

// statIn gives one ID to what a sport has two names for.
func statIn(sport, stat string) string {
	if sport == "soccer" && stat == "shots_on_goal" {
		return "shots_on_target"
	}
	return stat
}

// Alone returns the shape of a listing that joins no other, with the provider's own selections. A
// part of a source has no market then, but only the Doubt.
func (s *Shape) Alone(eventID string, l *Listing, doubt string) Shape {
	if s.Partial {
		return Shape{Doubt: doubt}
	}
	alone := Shape{
		Market: eventID + ":" + s.Type + "~" + slug.Digest(l.ID), Type: s.Type, Period: s.Period, Line: l.Line,
		Stat: s.Stat, Participant: s.Participant, Name: l.Name, Selections: l.Selections, Doubt: doubt,
	}
	for _, selection := range l.Selections {
		alone.Keys = append(alone.Keys, selection.ID)
	}
	return alone
}

// IsAlone reports whether a canonical ID is that of a market which joins no other.
func IsAlone(canonicalID string) bool {
	last := canonicalID[strings.LastIndexByte(canonicalID, ':')+1:]
	kind, _, found := strings.Cut(last, "~")
	return found && Known(kind)
}

// Family returns what the IDs of one spread's or total's lines have in common.
func Family(canonicalID, line string) string { return strings.Replace(canonicalID, "@"+line, "", 1) }
