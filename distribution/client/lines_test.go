package client

import (
	"errors"
	"net/http"
	"reflect"
	"testing"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
)

func TestLinesComeBackAsTheyWereWritten(t *testing.T) {
	price, _ := odds.Ratio(21, 11)
	point := market.Point{Time: 5, Revision: 7, Status: market.Open, Line: "8.5", Source: "f:x", Selections: []market.BestPrices{{ID: "o", Back: price}}}
	line := market.MainLine{
		Bet:     market.Bet{Feed: "f", Bookmaker: "b", BookmakerName: "B", MarketType: "total", Period: "first_half", Stat: "games"},
		History: market.History{Market: "f:x", Selections: []market.SelectionName{{ID: "o", Name: "Over"}}, Closing: &point, Points: []market.Point{point}},
	}
	want := &market.Lines{Event: "c:a/b", Lines: []market.MainLine{line, line}}
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.RequestURI != "/v1/events/c:a%2Fb/lines?bookmaker=f%2Fb&format=american&limit=2&market_type=total" {
			httpx.Problem(w, http.StatusNotFound, "there is no history of "+r.RequestURI)
			return
		}
		httpx.EncodedJSON(w, http.StatusOK, want.AppendJSON(nil, odds.American))
	})
	c := newClient(t, Config{URLs: []string{url}, Format: odds.American})
	got, err := c.Lines(t.Context(), market.LinesQuery{
		Event: "c:a/b", Bookmakers: []string{"f/b"}, MarketTypes: []string{"total"}, Points: market.HistoryQuery{Limit: 2},
	})
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := c.Lines(t.Context(), market.LinesQuery{Event: "c:other"}); !errors.Is(err, market.ErrNoHistory) {
		t.Errorf("a missing event gave %v", err)
	}
}
