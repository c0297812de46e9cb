package relay

import (
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	bytes, failures, skips prometheus.Counter
	position               prometheus.Gauge
	// sent is how far the relay has got, for other goroutines. A relay that is stuck
	// cannot report its own lag, so a scrape works that out.
	sent atomic.Uint64
	// clearAt is a moment before which no commit that still waits was made.
	clearAt atomic.Pointer[time.Time]
}

func newMetrics(registry prometheus.Registerer) *metrics {
	factory := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	return &metrics{
		bytes:    counter("oddspine_relay_bytes_total", "Bytes that the log has acknowledged."),
		failures: counter("oddspine_relay_failures_total", "Attempts to publish that failed."),
		skips:    counter("oddspine_relay_skips_total", "Times that the relay was far behind and skipped to the head."),
		position: factory.NewGauge(prometheus.GaugeOpts{
			Name: "oddspine_relay_position", Help: "Position that the log has acknowledged.",
		}),
	}
}

func (r *Relay) noteProgress() {
	r.metrics.clearAt.Store(new(r.caughtUpAt))
	r.metrics.sent.Store(r.sent)
	r.metrics.position.Set(float64(r.sent))
}

func (r *Relay) measureLag() {
	r.noteProgress()
	factory := promauto.With(r.cfg.Metrics)
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "oddspine_relay_lag_positions", Help: "How far the last durable change is ahead of the log.",
	}, func() float64 { positions, _ := r.lag(); return float64(positions) })
	factory.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "oddspine_relay_lag_seconds", Help: "How long changes have waited in the outbox for the log.",
	}, func() float64 { _, waited := r.lag(); return waited.Seconds() })
}

func (r *Relay) lag() (positions uint64, waited time.Duration) {
	updated := r.cfg.Shard.Watermark().Updated
	if sent := r.metrics.sent.Load(); updated > sent {
		return updated - sent, r.cfg.Now().Sub(*r.metrics.clearAt.Load())
	}
	return 0, 0
}
