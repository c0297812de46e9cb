package copier

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/distribution/internal/ledgerstream"
	"github.com/oddspine/oddspine/market/shard"
)

const (
	// lookEvery is how soon a copier notices another store's entries, or a wiped stream.
	lookEvery  = 250 * time.Millisecond
	retryAfter = 50 * time.Millisecond
	// stepTimeout bounds one batch, and drainTimeout the last ones when the service stops.
	stepTimeout  = 5 * time.Second
	drainTimeout = time.Second
	trimEvery    = time.Minute
	// quietFailures is how many steps in a row fail before that is logged.
	quietFailures = 5
)

// Config says which shard's ledgers are copied, and where to.
type Config struct {
	Shard *shard.Shard
	// Name is the shard's name on NATS.
	Name string
	NATS *nats.Conn
	// Replicas is how many copies a new stream has. 0 means 3 on a cluster, and else 1.
	Replicas int
	// Leads reports whether this is the shard's writer, whose retention the streams follow.
	Leads func() bool
	// Now is the clock. Nil means time.Now.
	Now    func() time.Time
	Logger *slog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Service runs the copiers of a shard's results and checks.
type Service struct {
	cfg     Config
	ledgers []copied
	opened  time.Time
	metrics *metrics
}

// copied is one of the shard's ledgers with its stream.
type copied struct {
	*Copier
	name   string
	stream *ledgerstream.JetStream
}

// NewService does no I/O. From now on, the shard's checks on record wait for Run.
func NewService(cfg Config) (*Service, error) {
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	results, err := ledgerstream.Open(cfg.NATS, ledgerstream.Results, cfg.Replicas)
	if err != nil {
		return nil, err
	}
	checks, err := ledgerstream.Open(cfg.NATS, ledgerstream.Checks, cfg.Replicas)
	if err != nil {
		return nil, err
	}
	cfg.Shard.Checks.RequireCopies()
	return &Service{cfg: cfg, opened: cfg.Now(), metrics: newMetrics(cfg.Metrics), ledgers: []copied{
		{New(cfg.Shard.Results.Ledger, results.Shard(cfg.Name), cfg.Now), "results", results},
		{New(cfg.Shard.Checks.Ledger, checks.Shard(cfg.Name), cfg.Now), "checks", checks},
	}}, nil
}

// Run copies and trims, through any outage, until ctx is done. It then sends what is still queued, and returns nil.
func (s *Service) Run(ctx context.Context) error {
	var running sync.WaitGroup
	for _, c := range s.ledgers {
		running.Go(func() {
			s.run(ctx, c, s.cfg.Logger.With("ledger", c.name))
			drain(context.WithoutCancel(ctx), c.Copier)
		})
	}
	running.Wait()
	return nil
}

func (s *Service) run(ctx context.Context, c copied, logger *slog.Logger) {
	var trimAt time.Time
	failed := s.metrics.failures.WithLabelValues(c.name)
	behind := s.metrics.behind.WithLabelValues(c.name)
	levelAt := time.Now()
	timer := time.NewTimer(lookEvery)
	defer timer.Stop()
	for failures := 0; ctx.Err() == nil; {
		worked, err := s.step(ctx, c, &trimAt)
		written := c.ledger.Written()
		timer.Reset(lookEvery)
		failures = report(logger, failures, err)
		if err != nil {
			failed.Inc()
			written = nil
			timer.Reset(retryAfter)
		} else if c.level {
			levelAt = time.Now()
		}
		behind.Set(time.Since(levelAt).Seconds())
		if worked && err == nil {
			continue
		}
		select {
		case <-written:
		case <-timer.C:
		case <-ctx.Done():
		}
	}
}

// report logs the start and the end of a run of failures, and returns its length.
func report(logger *slog.Logger, failures int, err error) int {
	if err == nil {
		if failures >= quietFailures {
			logger.Info("the ledger is copied to JetStream again")
		}
		return 0
	}
	if failures+1 == quietFailures {
		logger.Warn("cannot copy the ledger to JetStream: new results wait, and checks with a ref fail, until it can", "cause", err)
	}
	return failures + 1
}

// step is Copier.Step, followed by a batch of trimming if that is due.
func (s *Service) step(ctx context.Context, c copied, trimAt *time.Time) (worked bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, stepTimeout)
	defer cancel()
	if err := c.stream.Ensure(ctx); err != nil {
		return false, err
	}
	worked, err = c.Step(ctx)
	if err != nil || c.ledger.Keep() == 0 || time.Now().Before(*trimAt) {
		return worked, err
	}
	if trimmed, err := c.ledger.Trim(s.earliest()); trimmed || err != nil {
		return true, err
	}
	*trimAt = time.Now().Add(min(trimEvery, c.ledger.Keep()/8))
	if s.cfg.Leads() {
		err = c.TrimStream(ctx)
	}
	return worked, err
}

// earliest returns the wall clock, less any leap ahead that it has made since the service began.
func (s *Service) earliest() time.Time {
	now := s.cfg.Now()
	steady := s.opened.Round(0).Add(now.Sub(s.opened))
	if steady.Before(now.Round(0)) {
		return steady
	}
	return now
}

func drain(ctx context.Context, c *Copier) {
	ctx, cancel := context.WithTimeout(ctx, drainTimeout)
	defer cancel()
	for {
		if worked, err := c.Step(ctx); !worked || err != nil {
			return // What is left stays queued in the store.
		}
	}
}
