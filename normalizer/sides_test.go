package normalizer_test

import (
	"slices"
	"testing"

	"github.com/oddspine/oddspine/normalizer"
	"github.com/oddspine/oddspine/normalizer/shape"
)

func rule(t *testing.T, c matcher, ruling normalizer.Ruling) {
	t.Helper()
	if err := c.Decide([]normalizer.Decision{{Source: "b:1", Target: "a:1", Ruling: ruling}}); err != nil {
		t.Fatal(err)
	}
}

func pair(a, b string) matcher {
	c := newMatcher()
	c.Observe("a:1", game(a))
	c.Observe("b:1", game(b))
	return c
}

func wantSwapped(t *testing.T, c matcher) {
	t.Helper()
	if a, b := c.Link("a:1"), c.Link("b:1"); a.Event != b.Event || a.Swapped == b.Swapped {
		t.Errorf("want one event with the sides swapped: %+v", c.Sources())
	}
}

func TestARulingTurnsWithItsProvidersSides(t *testing.T) {
	c := pair("soccer|Tottenham|Wolverhampton", "soccer|Lilywhites|Old Gold")
	rule(t, c, normalizer.Same)
	c.Observe("b:1", game("soccer|Old Gold|Lilywhites"))
	c.Forget("b:1")
	c.Observe("b:1", game("soccer|Old Gold|Lilywhites"))
	wantSwapped(t, c)
}

func TestARulingDoesNotPutATeamOnItsOpponentsSide(t *testing.T) {
	c := pair("soccer|Tottenham|Hull", "soccer|Hull|Lilywhites")
	rule(t, c, normalizer.Same)
	wantSwapped(t, c)
	c.Forget("b:1")
	c.Observe("b:1", game("soccer|Hull|Lilywhites"))
	wantSwapped(t, c)

	c = pair("soccer|Sheffield United|Sheffield Wednesday", "soccer|Sheffield Owls|Sheffield United")
	if queue := c.Suggestions(); len(queue) != 1 || queue[0].Ruling != normalizer.Swapped {
		t.Errorf("a derby's queue: %+v", queue)
	}
}

func TestARulingEndsWhenItsProviderNamesOtherTeams(t *testing.T) {
	c := pair("soccer|Tottenham|Hull", "soccer|Lilywhites|Hull")
	rule(t, c, normalizer.Same)
	c.Observe("b:1", game("soccer|York|Bath"))
	if c.Link("a:1").Event == c.Link("b:1").Event {
		t.Errorf("%+v", c.Sources())
	}
}

func TestAMarketKeepsItsPlaceWhenAnotherRespellsOrTurnsTheSides(t *testing.T) {
	c := newMatcher()
	l := shape.Listing{ID: "a:s", Type: "spread", Line: "-1.5", Selections: []shape.Entrant{{ID: "1", Name: "Home"}, {ID: "2", Name: "Away"}}}
	c.Observe("a:1", game("soccer|Leeds United|Hull City"))
	want := shapeIn(c, "a:1", "Leeds United", "Hull City", l)
	for _, now := range []string{"soccer|Leeds Utd|Hull City", "soccer|Hull|Leeds"} {
		c.Observe("a:1", game(now))
		if got := shapeIn(c, "a:1", "Leeds United", "Hull City", l); got.Market != want.Market || !slices.Equal(got.Keys, want.Keys) {
			t.Errorf("after %s: %+v, want %+v", now, got, want)
		}
	}
	if got := shapeIn(c, "a:1", "York", "Hull City", l); got.Market == want.Market {
		t.Errorf("another team's market is %s", got.Market)
	}
}

func TestASpreadWhoseNamesContradictItsLineIsSharedWithNoOther(t *testing.T) {
	c := pair("soccer|Leeds|Hull", "soccer|Hull|Leeds")
	shared := func(key, line, leeds, hull string) bool {
		l := shape.Listing{ID: key, Type: "spread", Line: line, Selections: []shape.Entrant{{ID: "1", Name: leeds}, {ID: "2", Name: hull}}}
		return shapeIn(c, key, "", "", l).Market == c.Link(key).Event+":spread@-1.5"
	}
	if !shared("a:1", "-1.5", "Leeds -1.5", "Hull (+1.50)") || !shared("b:1", "1.5", "Leeds -1.5", "Hull +1.5") {
		t.Error("a spread that agrees with itself is not shared")
	}
	if shared("a:1", "-1.5", "Leeds +1.5", "Hull -1.5") || shared("b:1", "1.5", "Leeds -2.5", "Hull +2.5") {
		t.Error("a spread that contradicts itself is shared")
	}
}

func shapeIn(c matcher, key, home, away string, l shape.Listing) shape.Shape {
	l.Home, l.Away = home, away
	return c.Shape(key, &l)
}
