package publisher

import (
	"errors"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
)

// register adds the Publisher's metrics.
func (p *Publisher) register(with prometheus.Registerer) (err error) {
	options := func(name, help string) prometheus.Opts {
		return prometheus.Opts{Name: "oddspine_quotes_" + name, Help: help, ConstLabels: prometheus.Labels{"shard": p.cfg.Shard}}
	}
	counter := func(name, help string, n *atomic.Uint64) {
		read := func() float64 { return float64(n.Load()) }
		err = errors.Join(err, with.Register(prometheus.NewCounterFunc(prometheus.CounterOpts(options(name, help)), read)))
	}
	gauge := func(name, help string, read func() float64) {
		err = errors.Join(err, with.Register(prometheus.NewGaugeFunc(prometheus.GaugeOpts(options(name, help)), read)))
	}
	counter("published_total", "Quotes and tombstones that the stream took.", &p.quotes)
	counter("too_large_total", "Times that a quote or its ID was too large for NATS.", &p.tooLarge)
	counter("fills_total", "Times that every quote had to be published again.", &p.fills)
	counter("failures_total", "Tries to publish that failed.", &p.failures)
	gauge("position", "The position that the last beat covers.", func() float64 { return float64(p.covered.Load()) })
	gauge("waiting_markets", "Markets whose newest quote waits to be published.", func() float64 {
		_, owed := p.ledger.status()
		return float64(owed)
	})
	return err
}
