// Package scheduler polls the links that are due, and saves what it finds.
//
// It holds only the links of the polls under way. Each kind of link has workers of its own,
// so a slow or paused source delays no other. Instances share the work through leases.
package scheduler

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/scrapper/workerpool"
	"github.com/oddspine/oddspine/tracker/internal/source"
	"github.com/oddspine/oddspine/tracker/internal/store"
)

// Scheduler is safe for concurrent use.
type Scheduler struct {
	cfg    Config
	store  *store.Store
	lanes  map[link.Kind]*lane
	queued func()
	held   atomic.Bool
}

// lane is one kind of link with its workers.
type lane struct {
	*Scheduler
	kind     link.Kind
	source   source.Source
	interval time.Duration
	batch    int
	pool     *workerpool.Pool
	logger   *slog.Logger
	metrics  laneMetrics
}

// New returns a Scheduler that calls queued when it may have added to the outbox.
// Links of a kind that has no source are left for another instance.
func New(cfg Config, st *store.Store, sources map[link.Kind]source.Source, queued func(), logger *slog.Logger, registry prometheus.Registerer) (*Scheduler, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	s := &Scheduler{cfg: cfg, store: st, lanes: map[link.Kind]*lane{}, queued: queued}
	metricsOf := newMetrics(registry)
	for kind, src := range sources {
		interval, known := cfg.Intervals.byKind()[kind]
		if !known {
			return nil, fmt.Errorf("there is a source for %q, which is not a kind of link", kind)
		}
		s.lanes[kind] = &lane{
			Scheduler: s, kind: kind, source: src, interval: time.Duration(interval), batch: max(1, min(int(cfg.BatchSize), src.Batch())),
			pool: workerpool.New(int(cfg.Workers), time.Duration(cfg.Idle)), logger: logger.With("type", kind), metrics: metricsOf(kind),
		}
	}
	return s, nil
}

// Run polls until ctx ends, and then hands back the links that it holds.
func (s *Scheduler) Run(ctx context.Context) {
	var lanes sync.WaitGroup
	for _, l := range s.lanes {
		lanes.Go(func() { l.pool.Run(ctx, func() func() { return l.take(ctx) }) })
		if streamer, ok := l.source.(source.Streamer); ok {
			lanes.Go(func() { streamer.Run(ctx) })
		}
	}
	lanes.Wait()
}

// Wake says that a link of a kind has become due.
func (s *Scheduler) Wake(kind link.Kind) {
	if l := s.lanes[kind]; l != nil {
		l.pool.Wake()
	}
}

// Hold stops new polls, or lets them go on. It reports whether that is a change.
func (s *Scheduler) Hold(held bool) (changed bool) { return s.held.Swap(held) != held }

func (l *lane) take(ctx context.Context) (job func()) {
	if l.held.Load() {
		return nil
	}
	lease := time.Duration(l.cfg.Lease)
	deadline := time.Now().Add(lease - lease/4)
	// A claim broken off by a shutdown could take effect unseen, and cost its links a lease.
	lasting := context.WithoutCancel(ctx)
	claims, err := l.store.Claim(lasting, l.kind, l.batch, lease)
	if err != nil {
		l.logger.Error("cannot claim links", "error", err)
	}
	if len(claims) == 0 {
		return nil
	}
	return func() {
		results := l.poll(ctx, deadline, claims)
		outcomes := make([]store.Outcome, len(claims))
		now := time.Now()
		for i, claim := range claims {
			if results[i].Err != nil && ctx.Err() != nil {
				outcomes[i] = store.Outcome{Claim: claim, Failures: claim.Failures} // The shutdown is no fault of the link's.
			} else {
				outcomes[i] = l.judge(claim, results[i], now)
			}
		}
		l.save(lasting, outcomes)
	}
}

func (l *lane) save(ctx context.Context, outcomes []store.Outcome) {
	saved, err := l.store.Finish(ctx, outcomes)
	if err != nil {
		l.logger.Error("cannot save a poll, so it will be repeated when its lease ends", "links", len(outcomes), "error", err)
		return
	}
	l.metrics.discarded.Add(float64(len(outcomes) - len(saved)))
	for _, outcome := range saved {
		if len(outcome.Events) > 0 {
			l.metrics.events.Add(float64(len(outcome.Events)))
			l.queued()
		}
	}
}
