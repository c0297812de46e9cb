package node

import (
	"context"

	"github.com/oddspine/oddspine/distribution/publisher"
	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/internal/config"
)

// startQuotes serves the publisher's metrics, at 0, even if it is not to run.
func (n *Node) startQuotes(ctx context.Context, r *relay.Relay) error {
	conn, err := n.connect(ctx, "quotes")
	if err != nil {
		return err
	}
	p, err := publisher.New(publisher.Config{
		NATS: conn, Shard: n.cfg.Shard, Replicas: int(n.cfg.NATS.Replicas), Leads: r.Leads, Logger: n.logger, Metrics: n.metrics,
	})
	if err != nil || n.cfg.PublishQuotes != config.On {
		conn.Close()
		return err
	}
	if n.embedded() && n.cfg.NATSListen == "" {
		n.logger.Warn("no consumer can reach the published quotes: set --nats-listen")
	}
	n.spawn(p.Run)
	return nil
}
