package main

import (
	"strings"
	"testing"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

func TestStatusSaysWhatToDoAboutAStream(t *testing.T) {
	for _, c := range []struct {
		offsetMS int64
		stream   engine.StreamStatus
		want     string
	}{
		{0, engine.StreamStatus{Late: true, SourceLagMS: 300_020}, "messages are 5m0s old; if the provider's clock is wrong instead, set clock_offset: -5m0s"},
		{-60_000, engine.StreamStatus{Late: true, SourceLagMS: 60_000}, "set clock_offset: -2m0s (clock_offset is -1m0s)"},
		{0, engine.StreamStatus{ClockAhead: true, SourceLagMS: -30_000}, "set clock_offset: 30s"},
		{-300_000, engine.StreamStatus{}, "in sync (clock_offset is -5m0s)"},
		{0, engine.StreamStatus{Renumbered: true, Epoch: 7}, "without a new epoch; to accept that, run 'oddspine handoff --feed acme --epoch 7'"},
	} {
		c.stream.Linked = true
		got := streamState(&engine.FeedStatus{Name: "acme", ClockOffsetMS: c.offsetMS}, &c.stream)
		if !strings.HasSuffix(got, c.want) {
			t.Errorf("got %q, want it to end in %q", got, c.want)
		}
	}
}

func TestStatusShowsOmissionsAndFacts(t *testing.T) {
	acme := engine.FeedStatus{Name: "acme"}
	acme.Omit("unknown_market_type", "first\x1b[2J")
	acme.Omit("unknown_market_type", "next\tgoal")
	acme.State("quota", "480 credits are left")
	var out strings.Builder
	if err := printStatus(&out, admin.Status{Status: shard.Status{Term: 1, Feeds: []engine.FeedStatus{acme}}}); err != nil {
		t.Fatal(err)
	}
	got := strings.Join(strings.Fields(out.String()), " ")
	if want := "EXAMPLE acme unknown_market_type 2 next goal FEED FACT VALUE acme quota 480 credits are left"; !strings.HasSuffix(got, want) {
		t.Errorf("got %q, want it to end in %q", got, want)
	}
}
