// Package reconciler is the writer's side of reconciliation. It keeps cuts, runs package reconcile
// against the configured gateways, and remembers the recent runs.
//
// It is public only so that other folders of this module can import it, and may change.
package reconciler

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/market/shard"
)

const (
	maxReconciliations = 50
	// The first run comes early, so that a wrong address shows and a dashboard has data.
	firstRunAfter = 3 * time.Second
)

// Config says what a Reconciler compares. Every field must be set.
type Config struct {
	Name     string
	Shard    *shard.Shard
	Gateways []*reconcile.Gateway
	Logger   *slog.Logger
	Metrics  prometheus.Registerer
}

// Reconciler compares the configured gateways with the writer, and keeps the writer's
// side of cuts for those who compare others.
type Reconciler struct {
	cfg  Config
	Cuts Cuts
	// running holds a token during a run.
	running chan struct{}

	runs                    *prometheus.CounterVec
	differences, lastAgreed prometheus.Gauge

	mu     sync.Mutex
	recent []Reconciliation
	// unmended is by the gateway's URL.
	unmended map[string]Unmended
}

// Unmended is a gateway that differed from the writer, and has not agreed with it since.
type Unmended struct {
	URL string `json:"url"`
	// Time is that of the last run that found differences, in Unix milliseconds.
	Time        int64 `json:"time"`
	Differences int   `json:"differences"`
}

// Request is the body of POST /admin/reconciliations.
type Request struct {
	Fix bool   `json:"fix,omitempty"`
	By  string `json:"by,omitempty"`
}

// Reconciliation is a run that has ended.
type Reconciliation struct {
	By string `json:"by"`
	reconcile.Report
}

// New registers the metrics, and starts nothing.
func New(cfg Config) *Reconciler {
	r := &Reconciler{
		cfg: cfg, running: make(chan struct{}, 1), recent: []Reconciliation{}, unmended: map[string]Unmended{},
		Cuts: Cuts{name: cfg.Name, shard: cfg.Shard, cutting: make(chan struct{}, maxCutting)},
		runs: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "oddspine_reconcile_runs_total", Help: "Reconciliations that the service ran, by outcome.",
		}, []string{"outcome"}),
		differences: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "oddspine_reconcile_differences", Help: "Differences found by the last reconciliation that did not fail, before any fix.",
		}),
		lastAgreed: prometheus.NewGauge(prometheus.GaugeOpts{
			Name: "oddspine_reconcile_last_agreed_timestamp_seconds", Help: "When every gateway last agreed with the writer, or 0.",
		}),
	}
	for _, outcome := range []reconcile.Outcome{reconcile.Agreed, reconcile.Differed, reconcile.Failed} {
		r.runs.WithLabelValues(string(outcome))
	}
	cfg.Metrics.MustRegister(r.runs, r.differences, r.lastAgreed)
	return r
}

// Run waits for any other run, and makes one. It fails only if ctx ends, and then records
// nothing unless differences were found.
func (r *Reconciler) Run(ctx context.Context, order Request) (Reconciliation, error) {
	select {
	case r.running <- struct{}{}:
		defer func() { <-r.running }()
	case <-ctx.Done():
		return Reconciliation{}, ctx.Err()
	}
	run := Reconciliation{order.By, reconcile.Run(ctx, auditedCuts{&r.Cuts, order.By}, r.cfg.Gateways, order.Fix)}
	if run.Outcome == reconcile.Failed && ctx.Err() != nil {
		return Reconciliation{}, ctx.Err()
	}
	r.record(&run)
	for i := range run.Gateways {
		r.log(&run.Gateways[i])
	}
	return run, nil
}

// Recent returns the last runs, newest first. The caller must not change them.
func (r *Reconciler) Recent() []Reconciliation {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.recent
}

// Unmended lists the gateways that may still serve a wrong price. A run that fails clears none.
func (r *Reconciler) Unmended() []Unmended {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.SortedFunc(maps.Values(r.unmended), func(a, b Unmended) int { return cmp.Compare(a.URL, b.URL) })
}

// RunEvery runs on a timer until ctx is done. A gateway that is still on its first load is not
// a failed run: /readyz tells of that.
func (r *Reconciler) RunEvery(ctx context.Context, every time.Duration, fix bool, ready func() bool) {
	for pause := min(every, firstRunAfter); backoff.Sleep(ctx, pause); {
		if ready() {
			_, _ = r.Run(ctx, Request{Fix: fix, By: "timer"}) // It fails only when ctx ends.
			pause = every
		}
	}
}

func (r *Reconciler) record(run *Reconciliation) {
	if run.Outcome != reconcile.Failed {
		r.differences.Set(float64(run.Differences))
	}
	if run.Outcome == reconcile.Agreed {
		r.lastAgreed.Set(float64(run.Time) / 1000)
	}
	r.runs.WithLabelValues(string(run.Outcome)).Inc()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, g := range run.Gateways {
		switch {
		case cmp.Or(g.AfterFix, &g).Outcome == reconcile.Agreed:
			delete(r.unmended, g.URL)
		case g.Outcome == reconcile.Differed:
			r.unmended[g.URL] = Unmended{g.URL, run.Time, g.Comparison.Total}
		}
	}
	// A new list each time lets a reply be encoded outside the lock.
	r.recent = slices.Concat([]Reconciliation{*run}, r.recent[:min(len(r.recent), maxReconciliations-1)])
}

func (r *Reconciler) log(result *reconcile.Result) {
	logger := r.cfg.Logger.With("gateway", result.URL)
	switch result.Outcome {
	case reconcile.Failed:
		logger.Warn("a gateway was not compared with the writer", "cause", result.Problem)
	case reconcile.Differed:
		c := result.Comparison
		first := c.Differences[0]
		if result.AfterFix != nil {
			logger = logger.With("after_fix", result.AfterFix.Outcome)
		}
		logger.Error("a gateway differs from the writer", "position", c.Position, "differences", c.Total,
			"market", first.Market, "selection", first.Selection, "field", first.Field, "held", first.Writer, "served", first.Gateway)
	}
}
