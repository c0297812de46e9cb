package main

import (
	"context"
	"maps"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/market"
)

func TestTheDemoJoinsBookmakersOnPropsAlternatesAndARace(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	sub := startProcess(ctx, t, "demo").subscribe(ctx, t, client.Filter{Feeds: []string{"books"}})
	// These count the canonical markets that are open with four bookmakers.
	want := map[string]int{"moneyline": 1, "main spread": 1, "spread": 2, "main total": 2, "total": 2, "team_total": 1, "player_total": 3, "outright": 1}
	got := map[string]int{}
	for range sub.Events() {
		sources := map[string]int{}
		for _, q := range sub.Quotes() {
			if q.Bookmaker != "" && q.Status == market.Open {
				sources[q.Canonical]++
			}
		}
		clear(got)
		for id, count := range sources {
			if q := sub.Quote(id); q != nil && q.Status == market.Open && count == 4 {
				got[map[bool]string{true: "main "}[q.Main]+q.MarketType]++
			}
		}
		if maps.Equal(got, want) {
			return
		}
	}
	t.Errorf("got %v, want %v", got, want)
}
