package polymarket

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// shapeOf judges a market as the normalizer would, if it were the only one.
func shapeOf(l *listing) shape.Shape {
	d := l.details(&feed.Report{})
	game := &fixture.Fixture{
		Sport: d.Sport.Value, League: d.League.Value, Name: d.EventName.Value,
		Home: d.Home.Value, Away: d.Away.Value, Start: d.Start.Value, Date: d.Date.Value,
	}
	return shape.Of(&shape.Event{ID: "e", Fixture: game, Source: fixture.Read(game, nil)}, &shape.Listing{
		ID: l.ID, Type: cmp.Or(d.CanonicalType.Value, d.Type.Value), Name: d.Name.Value, Home: game.Home, Away: game.Away,
		Period: d.Period.Value, Line: d.Line.Value, Stat: d.Stat.Value, Participant: d.Participant.Value,
		Player:     shape.ReadPlayer("", d.Participant.Value).Key(nil),
		Selections: []shape.Entrant{{ID: "1", Name: l.Outcomes[0]}, {ID: "2", Name: l.Outcomes[1]}},
	})
}

// usualOutcomes returns those that Polymarket gives such a question.
func usualOutcomes(question, title string) list {
	first, second, _ := strings.Cut(strings.TrimSuffix(title, " (W)"), " vs. ")
	switch {
	case strings.Contains(question, "O/U"):
		return list{"Over", "Under"}
	case strings.Contains(question, "Spread: "+second+" ("):
		return list{second, first}
	case strings.Contains(question, "Spread: "), strings.HasPrefix(question, title):
		return list{first, second}
	}
	return list{"Yes", "No"}
}

// The recording lacks the markets' outcomes and their events' slugs, so the test adds the usual ones.
func TestRealMarketsHaveAFullIdentity(t *testing.T) {
	file, err := os.Open(filepath.Join(testenv.Recordings(t, "matching"), "polymarket_markets_2025-12-21.json.gz"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		t.Fatal(err)
	}
	var recording struct {
		Sports []struct {
			Code string   `json:"code"`
			Tags []string `json:"tagIds"`
		} `json:"sportsDiscovered"`
		Markets []struct {
			listing
			Parent gammaEvent `json:"parentEvent"`
		} `json:"liveMarkets"`
	}
	if err := json.NewDecoder(text).Decode(&recording); err != nil {
		t.Fatal(err)
	}
	sports := map[string]gammaSport{}
	for _, sport := range recording.Sports {
		sports[sport.Code] = gammaSport{Code: sport.Code, Tags: strings.Join(sport.Tags, ",")}
	}
	full := 0
	seen := map[string]string{}
	for i := range recording.Markets {
		l := &recording.Markets[i].listing
		l.Event = recording.Markets[i].Parent
		l.Event.Slug = gameSlug.FindString(l.Slug)
		l.Event.Sport = sports[l.Event.code()]
		l.Outcomes = usualOutcomes(l.Question, l.Event.Title)
		found := shapeOf(l)
		if found.Market == "" || found.Doubt != "" {
			t.Logf("%s %q: %s", l.Type, l.Question, cmp.Or(found.Doubt, "its type is not known"))
			continue
		}
		full++
		identity := string(l.Event.ID) + found.Market
		if found.Partial {
			identity += found.Keys[0]
		}
		if other, taken := seen[identity]; taken && other != l.Question {
			t.Errorf("%q and %q are both %s", other, l.Question, found.Market)
		}
		seen[identity] = l.Question
	}
	t.Logf("%d of %d markets have a full identity", full, len(recording.Markets))
	if len(recording.Markets) != 494 || full*100 < len(recording.Markets)*95 {
		t.Error("want at least 95% of 494")
	}
}
