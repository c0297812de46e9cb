package node

import (
	"runtime"
	"strconv"

	"github.com/oddspine/oddspine/internal/cli"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/market/engine"
)

// registerMetrics adds those that no part of the service registers itself.
func (n *Node) registerMetrics() {
	info := prometheus.NewGauge(prometheus.GaugeOpts{
		Name: "oddspine_build_info", Help: "Always 1. Its labels name what is running.",
		ConstLabels: prometheus.Labels{"version": cli.Version(), "engine": strconv.Itoa(engine.Version), "go": runtime.Version()},
	})
	info.Set(1)
	n.metrics.MustRegister(info)
	if !n.cfg.Role.writes() {
		return
	}
	shard := prometheus.Labels{"shard": n.cfg.Shard}
	n.metrics.MustRegister(
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "oddspine_writer_leads", Help: "1 while this process holds the shard's lease.", ConstLabels: shard,
		}, func() float64 { r := n.relay.Load(); return oneIf(r != nil && r.Leads()) }),
		prometheus.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "oddspine_writer_stands_by", Help: "1 while this process waits to take the shard over.", ConstLabels: shard,
		}, func() float64 { return oneIf(n.standing.Load()) }))
}

func oneIf(so bool) float64 {
	if so {
		return 1
	}
	return 0
}
