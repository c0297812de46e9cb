package copier

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

type metrics struct {
	failures *prometheus.CounterVec
	behind   *prometheus.GaugeVec
}

func newMetrics(registry prometheus.Registerer) *metrics {
	factory := promauto.With(registry)
	return &metrics{
		failures: factory.NewCounterVec(prometheus.CounterOpts{
			Name: "oddspine_ledger_failures_total", Help: "Attempts to copy a ledger to or from JetStream that failed.",
		}, []string{"ledger"}),
		behind: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "oddspine_ledger_behind_seconds", Help: "Time since a ledger and its stream were last seen to end alike.",
		}, []string{"ledger"}),
	}
}
