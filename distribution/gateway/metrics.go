package gateway

import (
	"errors"
	"net"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/distribution/internal/fanout"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/market"
)

const metricPrefix = "oddspine_gateway_"

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(metricPrefix+name, help, labels, nil)
}

var (
	connectionsMetric = describe("connections", "Open stream connections.")
	messagesMetric    = describe("messages_sent_total", "Messages sent to stream clients.")
	bytesMetric       = describe("bytes_sent_total", "Bytes of frames sent to stream clients.")
	slowMetric        = describe("slow_clients_total", "Times that a client did not keep up, by what came of it.", "outcome")
	comparedMetric    = describe("comparisons_total", "Times that a market was compared for the streams.")
	reloadsMetric     = describe("reloads_total", "Times that a replica had to load afresh.", "shard")
	positionMetric    = describe("replica_position", "The position that a replica serves.", "shard")
	marketsMetric     = describe("markets", "Markets that a replica serves.", "shard")
	stateMetric       = describe("shard_state", "1 for the state that a shard is in, and 0 for the others.", "shard", "state")
	contestedMetric   = describe("contested_feeds", "Feeds that are not served because several shards claim them.")
	validMetric       = describe("valid_seconds", "Time until a feed's quotes expire here, or 0 if they have.", "shard", "feed")
)

// The states of a shard, as the metrics name them.
const (
	shardLive    = "live"
	shardLoading = "loading"
	shardSilent  = "silent"
)

func stateOf(shard *view.Status, now time.Time) string {
	switch {
	case shard.SilentAt(now.UnixMilli()):
		return shardSilent
	case shard.Loading:
		return shardLoading
	}
	return shardLive
}

// outcomes have their series from the start, so that the first of each shows as a rise.
var outcomes = []market.Outcome{
	market.UnknownMarket, market.UnknownSelection, market.MarketClosed, market.MarketSuspended, market.Expired,
	market.StaleRevision, market.NoPrice, market.PriceChanged, market.NoSize, market.SameMarket, market.OK, outcomeInvalid, outcomeUnavailable,
}

// metrics reads the hub's own counts when it is scraped, which costs the path of
// a price nothing.
type metrics struct {
	view                    *view.View
	hub                     *fanout.Hub
	unserved                prometheus.Gauge
	checks, refusals        *prometheus.CounterVec
	checkSeconds, freshness prometheus.Histogram
	timeouts                atomic.Uint64
}

func newMetrics(v *view.View, hub *fanout.Hub) *metrics {
	histogram := func(name, help string) prometheus.Histogram {
		return prometheus.NewHistogram(prometheus.HistogramOpts{
			Name: metricPrefix + name, Help: help,
			Buckets: []float64{0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10},
		})
	}
	m := &metrics{
		view: v, hub: hub,
		unserved: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: metricPrefix + "unserved_shards", Help: "Shards that were found but cannot be served.",
		}),
		checks: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: metricPrefix + "checks_total", Help: "Checks, by the verdict's reason, or invalid or unavailable.",
		}, []string{"outcome"}),
		refusals: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: metricPrefix + "refusals_total", Help: "Requests that were refused for their token or their address.",
		}, []string{"reason"}),
		checkSeconds: histogram("check_seconds", "Time to answer a check."),
		freshness:    histogram("freshness_seconds", "Time from a change's arrival at the writer until it was written to a client."),
	}
	for _, outcome := range outcomes {
		m.checks.WithLabelValues(string(outcome))
	}
	for _, reason := range []string{refusedToken, refusedRight, refusedRate, refusedConnections} {
		m.refusals.WithLabelValues(reason)
	}
	return m
}

func (m *metrics) failedToWrite(err error) {
	if failure, ok := errors.AsType[net.Error](err); ok && failure.Timeout() {
		m.timeouts.Add(1)
	}
}

// wrote is called once for a frame, however many changes it holds.
func (m *metrics) wrote(conn *fanout.Conn) {
	if age, live := conn.Age(); live {
		m.freshness.Observe(age.Seconds())
	}
}

func (m *metrics) Describe(to chan<- *prometheus.Desc) {
	prometheus.DescribeByCollect(m, to)
	// No shard or feed may be known yet.
	for _, desc := range []*prometheus.Desc{stateMetric, reloadsMetric, positionMetric, marketsMetric, validMetric} {
		to <- desc
	}
}

func (m *metrics) Collect(to chan<- prometheus.Metric) {
	count := func(desc *prometheus.Desc, n uint64, labels ...string) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(n), labels...)
	}
	gauge := func(desc *prometheus.Desc, n float64, labels ...string) {
		to <- prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, n, labels...)
	}
	stats := m.hub.Stats()
	gauge(connectionsMetric, float64(stats.Connections))
	count(messagesMetric, stats.Messages)
	count(bytesMetric, stats.Bytes)
	count(comparedMetric, stats.Compared)
	count(slowMetric, stats.FellBehind, "conflated")
	count(slowMetric, stats.Dropped, "closed")
	count(slowMetric, m.timeouts.Load(), "timed_out")
	gauge(contestedMetric, float64(len(m.view.Contested())))
	now := m.view.Now()
	for _, shard := range m.view.Shards() {
		status := shard.Status()
		for _, state := range []string{shardLive, shardLoading, shardSilent} {
			value := 0.0
			if state == stateOf(status, now) {
				value = 1
			}
			gauge(stateMetric, value, shard.Name, state)
		}
		count(reloadsMetric, status.Reloads, shard.Name)
		gauge(positionMetric, float64(status.Position), shard.Name)
		gauge(marketsMetric, float64(status.Markets), shard.Name)
		for feed, at := range status.Expires {
			gauge(validMetric, max(time.UnixMilli(at).Sub(now), 0).Seconds(), shard.Name, feed)
		}
	}
	m.unserved.Collect(to)
	m.checks.Collect(to)
	m.refusals.Collect(to)
	m.checkSeconds.Collect(to)
	m.freshness.Collect(to)
}
