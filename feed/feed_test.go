package feed_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
)

// A decoder fills one Envelope again and again. Whoever keeps it takes a Clone.
func ExampleEnvelope() {
	var e feed.Envelope
	m := e.AddMarket()
	m.ID, m.Status = append(m.ID, "m1"...), feed.Some(feed.Open)
	kept := e.Clone()

	e.Reset()
	m = e.AddMarket()
	m.ID = append(m.ID, "m2"...)

	fmt.Printf("%s %v\n", kept.Markets[0].ID, kept.Markets[0].Status)
	fmt.Printf("%s %v\n", e.Markets[0].ID, e.Markets[0].Status)
	// Output:
	// m1 {open true}
	// m2 {suspended false}
}

func fill(e *feed.Envelope, id string, num uint64) {
	price, _ := odds.Ratio(num, 11)
	m := e.AddMarket()
	m.ID, m.Image, m.Details = append(m.ID, id...), true, &feed.MarketDetails{Name: feed.Some(id)}
	s := m.AddSelection()
	s.ID, s.Status, s.Last = append(s.ID, id...), feed.Some(feed.SelectionWon), feed.Some(price)
	s.Levels = append(s.Levels, feed.LevelChange{Price: price}, feed.LevelChange{Ladder: feed.Lay, Size: odds.Millionths(0)})
}

func TestReuseLeavesNothingBehind(t *testing.T) {
	var reused, fresh feed.Envelope
	fill(&reused, "a", 21)
	fill(&fresh, "a", 21)
	kept := reused.Clone()
	reused.Reset()
	if fill(&reused, "b", 31); !reflect.DeepEqual(kept, fresh.Clone()) {
		t.Errorf("the clone became %+v", kept)
	}
	reused.Reset()
	fresh = feed.Envelope{}
	reused.AddMarket().AddSelection()
	if fresh.AddMarket().AddSelection(); !reflect.DeepEqual(reused.Clone(), fresh.Clone()) {
		t.Errorf("an empty change holds %+v", reused)
	}
}

func TestEnvelopeSurvivesJSON(t *testing.T) {
	var e, read feed.Envelope
	fill(&e, "a", 21)
	text, _ := json.Marshal(&e)
	if err := json.Unmarshal(text, &read); err != nil || !reflect.DeepEqual(read, e) {
		t.Errorf("%s reads back as %+v, %v", text, read, err)
	}
}

func TestUnknownStatusIsSuspended(t *testing.T) {
	market, selection := feed.Open, feed.SelectionActive
	if err := market.UnmarshalText([]byte("OPEN")); err == nil || market != feed.Suspended {
		t.Errorf("the market is %v, %v", market, err)
	}
	if err := selection.UnmarshalText([]byte("open")); err == nil || selection != feed.SelectionSuspended {
		t.Errorf("the selection is %v, %v", selection, err)
	}
}

func TestACloneKeepsItsDetailsWhenTheDecoderUsesThemAgain(t *testing.T) {
	var e feed.Envelope
	details := feed.MarketDetails{Name: feed.Some("Winner")}
	e.AddMarket().Details = &details
	clone := e.Clone()
	details.Name = feed.Some("Total")
	if got := clone.Markets[0].Details.Name.Value; got != "Winner" {
		t.Errorf("the clone's market is named %q", got)
	}
}
