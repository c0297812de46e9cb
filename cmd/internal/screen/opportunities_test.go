package screen

import (
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/market"
)

func TestOpportunitiesShowTheirLegsAndCautionsAndScroll(t *testing.T) {
	leg := func(side market.Side, bookmaker, name, price, share string) client.Leg {
		return client.Leg{
			Origin: client.Origin{Market: "books:1"}, SourceTerms: client.SourceTerms{Bookmaker: bookmaker},
			Side: side, Name: name, Price: price, Net: price, Share: share,
		}
	}
	all := []client.Opportunity{{
		Kind: "value", Edge: "0.05000000", Name: "Winner", Event: client.EventDetails{Name: "Leeds v Hull", InPlay: true}, Fair: &client.Fair{Price: "2"},
		Legs: []client.Leg{leg(market.Back, "acme", "Hull\x1b", "2.1", "1.00000000")},
	}, {
		Kind: "arbitrage", Edge: "0.01234568", Name: "Spread", Line: "-3", Event: client.EventDetails{Name: "Pittsburgh Steelers v Atlanta Falcons"},
		Push: true, RulesDiffer: true,
		Legs: []client.Leg{leg(market.Back, "acme", "Atlanta", "2.05", "0.49382716"), leg(market.Lay, "", "Atlanta", "2", "0.50617284")},
	}}
	table := NewOpportunities(Options{}, func() []client.Opportunity { return all })
	table.Apply(client.Update[client.Opportunity]{Event: client.Event{Kind: client.Synced, Gateway: "gw"}}, time.Time{})
	window := func(height int) string { return strings.Join(table.Window(80, height, time.Time{}), "\n") }
	const want = `LIVE  2 opportunities  decimal odds  gw
    EDGE  BET                        PRICE       NET   SHARE  WHERE
   5.00%  VALUE Leeds v Hull · Winner  in play  fair 2
          back  Hull                   2.1       2.1  100.0%  books/acme
   1.23%  ARB   Pittsburgh Steelers v Atlan… · Spread -3  rules differ, may push
          back  Atlanta               2.05      2.05   49.4%  books/acme
          lay   Atlanta                  2         2   50.6%  books
q quits`
	if got := window(8); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if table.press("G") || !table.press("q") {
		t.Error("q, and no other key, must end the table")
	}
	if got := window(5); strings.Contains(got, "ARB") || !strings.Contains(got, "lay") || !strings.Contains(got, "3 above, 0 below") {
		t.Errorf("at the end it shows\n%s", got)
	}
	all = nil
	if got := window(5); !strings.Contains(got, "No opportunity matches yet") {
		t.Errorf("with none it shows\n%s", got)
	}
}
