package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/market"
)

// route finds whom to ask about a market. Before it lets any shard deny one that none has
// claimed, it makes sure that there is no shard which it has yet to find.
func (g *Gateway) route(ctx context.Context, id string) (view.Route, error) {
	known := g.followers()
	route, err := g.view.Route(id)
	if err != nil || route.Claimed || !g.cfg.Discover {
		return route, err
	}
	names, err := g.listShards(ctx)
	for _, name := range names {
		if known[name] == nil {
			err = fmt.Errorf("shard %s is not served yet", name)
		}
	}
	if err != nil {
		return route, fmt.Errorf("no shard is known to own the market: %w", err)
	}
	return route, nil
}

// writerOf returns the shard whose answer on a market is final.
func (g *Gateway) writerOf(ctx context.Context, id string) (*log.Shard, error) {
	route, err := g.route(ctx, id)
	if err != nil {
		return nil, err
	}
	if f := g.followers()[route.Shard]; f != nil {
		return f.log, nil
	}
	return nil, errors.New("no shard is known to own the market")
}

// doubt says why a market that a caller cannot see here may exist all the same.
func (g *Gateway) doubt(ctx context.Context, scope *protocol.Scope, id string) error {
	if g.replaying() || !market.IsCanonical(id) && !scope.HasFeed(market.FeedOf(id)) {
		return nil
	}
	route, err := g.route(ctx, id)
	if err = cmp.Or(err, route.Doubt); err != nil && scope != nil {
		return errors.New("the gateway cannot tell now whether there is such a market") // The cause may name other feeds.
	}
	return err
}

func (g *Gateway) replaying() bool { return g.cfg.NATS == nil }
