package gateway

import (
	"context"
	"sync"
	"time"
)

// When the gateway stops, the replicas have catchUpGrace to reach the end of their
// logs, and the clients then have flushGrace to take what they are owed.
const (
	catchUpGrace = time.Second
	flushGrace   = time.Second
)

// catchUp waits for what the logs already hold. A writer that stops just before
// the gateway has left its last suspension there.
func (g *Gateway) catchUp(ctx context.Context) {
	if !g.Ready() {
		return // No client has a quote.
	}
	ctx, cancel := context.WithTimeout(ctx, catchUpGrace)
	defer cancel()
	var shards sync.WaitGroup
	for name, f := range g.followers() {
		shards.Go(func() {
			if err := g.reachEnd(ctx, f); err != nil {
				g.cfg.Logger.Warn("stopping short of the end of the log", "shard", name, "cause", err)
			}
		})
	}
	shards.Wait()
}

func (g *Gateway) reachEnd(ctx context.Context, f *follower) error {
	end, err := f.log.Last(ctx)
	if err != nil || end.Term == 0 {
		return err
	}
	return poll(ctx, func() bool { return f.Status().Reached(end.Term, end.Whole()) })
}

func (g *Gateway) closeClients() {
	g.hub.Finish()
	g.awaitSockets(flushGrace)
	g.hub.Stop()
	g.awaitSockets(3 * closeGrace)
}

func (g *Gateway) awaitSockets(longest time.Duration) {
	ctx, cancel := context.WithTimeout(context.Background(), longest)
	defer cancel()
	_ = poll(ctx, func() bool { return g.sockets.Load() == 0 }) // The gateway stops either way.
}
