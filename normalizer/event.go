package normalizer

import (
	"strings"
	"time"

	"github.com/oddspine/oddspine/internal/textfold"
)

// Fixture is what a provider says of an event.
type Fixture struct {
	Sport  string `json:"sport,omitempty"`
	League string `json:"league,omitempty"`
	Name   string `json:"name,omitempty"`
	Home   string `json:"home,omitempty"`
	Away   string `json:"away,omitempty"`
	// Start is in Unix milliseconds, or 0.
	Start int64 `json:"start,omitempty"`
}

func (f *Fixture) hasSides() bool { return f.Home != "" && f.Away != "" }

// Link ties a provider's event to ours.
type Link struct {
	// Event is our ID, and Fixture how we name it: as its first source did.
	Event   string
	Fixture Fixture
	// Swapped is set if the provider's home side is our away side.
	Swapped bool
}

// sportNames has other names for sports than ours. "football" is not among them: it
// means different games on either side of the Atlantic.
var sportNames = map[string]string{
	"association_football": "soccer", "icehockey": "ice_hockey", "americanfootball": "american_football",
	"nfl": "american_football", "nba": "basketball", "mlb": "baseball", "nhl": "ice_hockey",
}

// Sport returns our name for a sport.
func Sport(text string) string {
	sport := strings.Join(textfold.Words(text), "_")
	if usual, ok := sportNames[sport]; ok {
		return usual
	}
	return sport
}

// maxSlugBytes bounds each part of an ID.
const maxSlugBytes = 40

func slug(text string) string {
	s := strings.Join(textfold.Words(text), "-")
	return strings.ToValidUTF8(s[:min(len(s), maxSlugBytes)], "")
}

// newEventID names an event after what is first known of it, so that people can read
// it. Nothing else may be read into it: it stays when any of that changes.
func newEventID(shard string, s *source) string {
	parts := []string{slug(s.Fixture.Sport)}
	switch f := &s.Fixture; {
	case f.hasSides():
		parts = append(parts, slug(s.sides().home.Key()), slug(s.sides().away.Key()))
	case f.Name != "":
		parts = append(parts, slug(f.Name))
	default:
		parts = append(parts, slug(s.key))
	}
	if s.Fixture.Start != 0 {
		parts = append(parts, time.UnixMilli(s.Fixture.Start).UTC().Format("20060102T1504"))
	}
	return CanonicalPrefix + shard + ":" + strings.TrimPrefix(strings.Join(parts, "."), ".")
}
