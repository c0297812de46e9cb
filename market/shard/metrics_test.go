package shard_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/shardtest"
	"github.com/oddspine/oddspine/market/shard"
)

type meteredRig struct {
	*rig
	registry *prometheus.Registry
}

func newMeteredRig(t *testing.T) meteredRig {
	registry := prometheus.NewRegistry()
	return meteredRig{newRig(t, vfs.NewMem(), func(cfg *shard.Config) {
		cfg.Metrics, cfg.Feeds[0].DropAfterMS = registry, 0
	}), registry}
}

func (r meteredRig) scrape() string {
	page := httptest.NewRecorder()
	promhttp.HandlerFor(r.registry, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequest(http.MethodGet, "/", nil))
	return page.Body.String()
}

func (r meteredRig) wantMetrics(lines ...string) {
	r.T.Helper()
	page := r.scrape()
	for _, line := range lines {
		if !strings.Contains(page, "\noddspine_"+line+"\n") {
			name, _, _ := strings.Cut(line, "} ")
			_, rest, _ := strings.Cut(page, "\noddspine_"+name)
			r.T.Errorf("want %s, got %.12q", line, rest)
		}
	}
}

func TestAFeedsFaultsAndLagAreCounted(t *testing.T) {
	r := newMeteredRig(t)
	r.Sink("acme").Down("", "refused") // A first link that takes two tries is no reconnect.
	r.Connect("acme")
	for _, seq := range []int{1, 3, 2, 2} {
		r.Send("acme", shardtest.PriceDelta(seq, "3"))
	}
	dated := fmt.Sprintf(`{"type":"heartbeat","epoch":1,"seq":3,"time":%d}`, r.Now.UnixMilli()-250)
	r.Send("acme", dated)
	r.Send("acme", dated) // In the same millisecond.
	r.Sink("acme").Down("", "reset")
	r.Sink("acme").Down("", "refused")
	r.Sink("acme").Up("")
	r.Drain()
	r.wantMetrics(
		`feed_notices_total{feed="acme",kind="gap"} 1`, `feed_notices_total{feed="acme",kind="repeat"} 1`,
		`feed_notices_total{feed="other",kind="drift"} 0`,
		`feed_reorders_total{feed="acme"} 1`, `feed_reconnects_total{feed="acme"} 1`,
		`feed_source_lag_seconds_count{feed="acme"} 1`, `feed_source_lag_seconds_sum{feed="acme"} 0.25`,
	)
}

// The test is the writer, so while it scrapes the writer is stuck.
func TestAScrapeCountsMarketsInTurnsAndOutlastsAStuckWriter(t *testing.T) {
	const markets = 10_000
	r := newMeteredRig(t)
	r.registry.MustRegister(r.Monitor.Collector())
	list := []string{`{"id":"shut","status":"closed"}`, `{"id":"paused","status":"suspended"}`}
	for i := range markets {
		list = append(list, fmt.Sprintf(`{"id":"m%d"}`, i))
	}
	r.Sink("acme").Up("")
	r.Send("acme", `{"type":"snapshot","epoch":1,"seq":0,"markets":[`+strings.Join(list, ",")+`]}`)
	r.Drain()
	survey := func() (turns int) {
		r.Now = r.Now.Add(2 * time.Second)
		r.wantMetrics("shard_stall_seconds 2")
		for worked := true; worked; turns++ {
			var err error
			worked, err = r.Step()
			r.Must(err)
		}
		return turns - 1
	}
	if turns := survey(); turns != 2 {
		t.Errorf("the survey took %d turns", turns)
	}
	r.wantMetrics(
		`feed_markets{feed="acme",status="open"} 10000`, `feed_markets{feed="acme",status="closed"} 1`,
		`feed_suspended_markets{feed="acme",reason="provider"} 1`, `feed_suspended_markets{feed="acme",reason="gap"} 0`,
		`feed_in_sync{feed="acme"} 1`, `feed_silence_seconds{feed="acme"} 2`, `shard_holds 0`,
		`feed_in_sync{feed="other"} 0`, `feed_markets{feed="other",status="open"} 0`,
	)

	held := make(chan error, 1)
	go func() {
		_, err := r.Order(t.Context(), "", engine.Command{By: "ann", Hold: &engine.Hold{Scope: market.Scope{Feed: "acme"}, Reason: "test"}})
		held <- err
	}()
	for len(held) == 0 {
		r.Drain()
	}
	r.Must(<-held)
	survey()
	r.wantMetrics(`shard_holds 1`, `feed_in_sync{feed="acme"} 1`, `feed_suspended_markets{feed="acme",reason="operator"} 10001`)

	r.Send("acme", shardtest.PriceDelta(2, "3"))
	r.Drain()
	survey()
	r.wantMetrics(
		`feed_markets{feed="acme",status="suspended"} 10001`, `feed_suspended_markets{feed="acme",reason="gap"} 10001`,
		`feed_in_sync{feed="acme"} 0`, `feed_silence_seconds{feed="acme"} 6`,
	)
}
