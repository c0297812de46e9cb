package main

import (
	"strings"
	"testing"

	"github.com/oddspine/oddspine/market/engine"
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
