package node_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/review"
)

// BenchmarkFailover takes the first of two providers down. For each canonical market it
// measures from the ingest time of its suspension, rounded down to a millisecond, until
// a WebSocket client holds the second's open prices. That includes the default delay.
func BenchmarkFailover(b *testing.B) {
	for _, markets := range []int{1, 1000} {
		b.Run(fmt.Sprint("markets=", markets), func(b *testing.B) { benchmarkFailover(b, markets) })
	}
}

func benchmarkFailover(b *testing.B, markets int) {
	first, n := startRivals(b, markets)
	_, sub := subscribeTo(b, n, client.Config{EveryRevision: true}, client.Filter{Canonical: new(true)})
	suspendedAt, tookMS := map[string]time.Time{}, []float64(nil)
	awaitOpen := func(feed string, opened func(id string)) {
		open := map[string]bool{}
		until(b, sub, "every market open on "+feed, func(e client.Event) bool {
			switch q := e.Quote; {
			case q == nil || open[q.Market]:
			case q.Status == market.Open && q.Feed == feed:
				open[q.Market] = true
				opened(q.Market)
			case q.Status == market.Suspended && suspendedAt[q.Market].IsZero():
				suspendedAt[q.Market] = time.UnixMilli(q.IngestTime)
			}
			return len(open) == markets
		})
	}
	for b.Loop() {
		awaitOpen("acme", func(id string) { delete(suspendedAt, id) })
		first.Outage(time.Hour)
		awaitOpen("zenith", func(id string) {
			if suspendedAt[id].IsZero() {
				b.Fatalf("%s moved with no suspension", id)
			}
			tookMS = append(tookMS, time.Since(suspendedAt[id]).Seconds()*1000)
		})
		first.Outage(0)
	}
	slices.Sort(tookMS)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(tookMS[len(tookMS)/2], "median-ms")
	b.ReportMetric(slices.Max(tookMS), "worst-ms")
}

// startRivals returns once each of the first provider's markets has the second behind it.
func startRivals(b *testing.B, markets int) (*simfeed.Server, *node.Node) {
	provider := simfeed.ServerConfig{World: simfeed.Config{Markets: markets, Plain: true}, Rate: 100}
	first, acme := simulate(b, "acme", provider)
	second, err := first.Rival(provider)
	must(b, err)
	cfg := configFor(b, acme, run(b, "zenith", second))
	cfg.Failover.Quiet = config.Duration(10 * time.Millisecond)
	n := start(b, cfg)
	awaitMarkets(b, n, 2*markets)

	ops, err := admin.NewClient(n.OpsURL())
	must(b, err)
	queue, err := ops.Queue(b.Context())
	must(b, err)
	for _, s := range queue.Suggestions {
		if s.Source.Start == s.Target.Start {
			_, err := ops.Accept(b.Context(), review.Request{IDs: []string{s.ID}})
			must(b, err)
		}
	}
	return first, n
}
