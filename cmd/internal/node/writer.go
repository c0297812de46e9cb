package node

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/oddspine/oddspine/replay/jobs"

	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/storedir"
	"github.com/oddspine/oddspine/market/shard"
)

// releaseTimeout is how long a writer that is stopping tries to give up its lease. After that, the
// lease has nearly lapsed anyway.
const releaseTimeout = 3 * time.Second

// ErrHandedOff ends a service whose shard an operator has handed off.
var ErrHandedOff = errors.New("the shard was handed off")

func (n *Node) openShard(context.Context) (err error) {
	if !n.cfg.Role.writes() {
		return nil
	}
	storedir.Restrict(n.cfg.Data, n.logger)
	cfg := shard.Config{
		Dir: filepath.Join(n.cfg.Data, "store"), Depth: int(n.cfg.Depth), Decoders: providers.NewDecoder, Now: n.cfg.WriterClock, FS: n.cfg.WriterFS,
		Matching: n.matching, QueueBytes: int(n.cfg.Limits.Queue), Ask: n.feeds.ask, Logger: n.logger, Metrics: n.metrics,
		Retention: n.cfg.Retention.archive(), Observe: n.cfg.Observe,
	}
	for _, s := range n.sources {
		cfg.Feeds = append(cfg.Feeds, s.settings)
	}
	if n.shard, err = shard.Open(cfg); err == nil {
		n.metrics.MustRegister(n.shard.Monitor.Collector())
		n.stops = append(n.stops, n.shard.Close)
		n.admin.Stored = n.shard
		n.admin.Replays = jobs.NewRunner(n.shard, n.cfg.WriterClock, n.logger)
		n.onClose(n.admin.Replays.Close)
	}
	return err
}

// startWriter leads the shard, or else stands by for it.
func (n *Node) startWriter(ctx context.Context) error {
	if !n.cfg.Role.writes() {
		return nil
	}
	conn, err := n.connect(ctx, "writer")
	if err != nil {
		return err
	}
	host, _ := os.Hostname() // It only helps people.
	cfg := relay.Config{
		Shard: n.shard, Name: n.cfg.Shard, NATS: conn, Replicas: int(n.cfg.NATS.Replicas), Embedded: n.embedded(),
		Owner: fmt.Sprintf("%s, process %d", host, os.Getpid()), Logger: n.logger, Metrics: n.metrics,
		KeepFor: time.Duration(n.cfg.Retention.Log.Age), KeepBytes: int(n.cfg.Retention.Log.Size),
		OnHandoff: func(by string) {
			n.logger.Info("handing the shard off", "by", by)
			n.handedOff.Store(true)
			n.fail(ErrHandedOff)
		},
	}
	if n.cfg.Role != RoleStandby && !n.cfg.Deposed {
		r, err := relay.Start(ctx, cfg)
		if err == nil {
			return n.lead(ctx, r)
		}
		if !errors.Is(err, relay.ErrOwned) || n.cfg.OrStandby != config.On {
			return err
		}
	}
	return n.standBy(cfg)
}

func (n *Node) standBy(cfg relay.Config) error {
	standby, err := relay.NewStandby(cfg)
	if err != nil {
		return err
	}
	n.logger.Info("standing by", "shard", cfg.Name)
	n.standing.Store(true)
	// It adds to the node's parts, so Close ends it before it looks at those.
	n.endStandby = n.run(func(ctx context.Context) error {
		r, err := standby.Wait(ctx)
		if err == nil {
			err = n.lead(ctx, r)
		}
		if ctx.Err() != nil {
			return nil
		}
		return err
	})
	return nil
}

// lead starts all that goes with the lease.
func (n *Node) lead(ctx context.Context, r *relay.Relay) error {
	n.relay.Store(r)
	if err := n.startQuotes(ctx, r); err != nil {
		r.Close()
		return err
	}
	n.onClose(func() {
		ctx, cancel := context.WithTimeout(context.Background(), releaseTimeout)
		defer cancel()
		if err := r.Release(ctx, n.handedOff.Load()); err != nil && !errors.Is(err, relay.ErrFenced) {
			n.logger.Warn("a standby will have to wait for the lease to lapse", "cause", err)
		}
	})
	n.spawn(r.Run)
	n.spawn(n.shard.Run)
	n.onClose(n.admin.Replays.Close) // Jobs end before the writer does, since they give it orders.
	if err := n.startReconciler(); err != nil {
		return err
	}
	if err := n.startFeeds(); err != nil {
		return err
	}
	n.admin.Shard = n.shard
	n.standing.Store(false)
	n.routeAdmin()
	return nil
}

// role is what the process does now.
func (n *Node) role() string {
	switch {
	case n.standing.Load():
		return string(RoleStandby)
	case n.cfg.Role == RoleStandby:
		return string(RoleAll)
	}
	return n.cfg.Role.String()
}

// ready reports whether the parts that the role calls for are at work, whatever the providers do.
func (n *Node) ready() bool {
	begun := n.adminRoutes.Load().leading || n.standing.Load() || !n.cfg.Role.writes()
	return begun && (n.gateway == nil || n.gateway.Ready())
}

// health says why the writer is stuck, if this process has one and it is.
func (n *Node) health() error {
	if r := n.relay.Load(); r != nil {
		return r.Health()
	}
	return nil
}
