package node

import (
	"context"

	"github.com/oddspine/oddspine/distribution/copier"
)

// startCopier runs in a writer and in a standby alike. It starts before the writer, and so stops after its last commit.
func (n *Node) startCopier(ctx context.Context) error {
	if !n.cfg.Role.writes() {
		return nil
	}
	conn, err := n.connect(ctx, "ledgers")
	if err != nil {
		return err
	}
	service, err := copier.NewService(copier.Config{
		Shard: n.shard, Name: n.cfg.Shard, NATS: conn, Replicas: int(n.cfg.NATS.Replicas), Now: n.cfg.WriterClock, Logger: n.logger, Metrics: n.metrics,
		Leads: func() bool {
			r := n.relay.Load()
			return r != nil && r.Leads()
		},
	})
	if err == nil {
		n.spawn(service.Run)
	}
	return err
}
