package scrapper

import (
	"context"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/scrapper/scheduler"
	"github.com/oddspine/oddspine/tracker/internal/store"
)

// rowCounts counts what the database holds, and stops the polls while the outbox is full.
// The cursors stay where they are meanwhile, so what the sources keep is found afterwards.
type rowCounts struct {
	cfg    Config
	store  *store.Store
	polls  *scheduler.Scheduler
	logger *slog.Logger

	links           *prometheus.GaugeVec
	depth, rejected prometheus.Gauge
}

func newRowCounts(cfg Config, st *store.Store, polls *scheduler.Scheduler, parts Parts) *rowCounts {
	factory := promauto.With(parts.Registry)
	return &rowCounts{
		cfg: cfg, store: st, polls: polls, logger: parts.Logger,
		links: factory.NewGaugeVec(prometheus.GaugeOpts{
			Name: "linktracker_active_links", Help: "Links that at least one chat follows. Every instance reports them all.",
		}, []string{"type"}),
		depth: factory.NewGauge(prometheus.GaugeOpts{
			Name: "linktracker_outbox_depth", Help: "Updates that wait to be sent. Every instance reports them all.",
		}),
		rejected: factory.NewGauge(prometheus.GaugeOpts{
			Name: "linktracker_outbox_rejected", Help: "Updates kept aside as rejected or damaged. Every instance reports them all.",
		}),
	}
}

func (c *rowCounts) run(ctx context.Context) {
	for backoff.Sleep(ctx, time.Duration(c.cfg.CountEvery)) {
		c.take(ctx)
	}
}

func (c *rowCounts) take(ctx context.Context) {
	counts, err := c.store.Count(ctx)
	if err != nil {
		if ctx.Err() == nil {
			c.logger.Error("cannot count the links and the outbox", "error", err)
		}
		return
	}
	held := counts.Waiting + counts.Rejected
	full := held >= int(c.cfg.Outbox.MaxDepth)
	if changed := c.polls.Hold(full); changed && full {
		c.logger.Error("the outbox has reached max-depth, so polling stops until updates can be sent", "updates", held)
	} else if changed {
		c.logger.Info("the outbox has room, so polling goes on", "updates", held)
	}
	for _, kind := range []link.Kind{link.GitHub, link.StackOverflow, link.Oddspine} {
		c.links.WithLabelValues(string(kind)).Set(float64(counts.Links[string(kind)]))
	}
	c.depth.Set(float64(counts.Waiting))
	c.rejected.Set(float64(counts.Rejected))
}
