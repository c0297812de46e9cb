package gateway

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
)

// timeouts are the times that discovery goes by.
type timeouts struct {
	// list is the time between two listings.
	list time.Duration
	// The gateway becomes ready without a shard that has sent no record for silence, or
	// no page for stall.
	silence, stall time.Duration
	// gone is how long a shard's stream must be missing. One that was wiped comes back sooner.
	gone time.Duration
}

var defaultTimeouts = timeouts{list: 500 * time.Millisecond, silence: 3 * time.Second, stall: 30 * time.Second, gone: 10 * time.Minute}

const listTimeout = 2 * time.Second

// followers returns the shards that are served, by name. The map never changes.
func (g *Gateway) followers() map[string]*follower {
	if all := g.shards.Load(); all != nil {
		return *all
	}
	return nil
}

// setFollower adds a shard, or with nil drops it. Only one goroutine may call it.
func (g *Gateway) setFollower(name string, f *follower) {
	all := map[string]*follower{}
	maps.Copy(all, g.followers())
	all[name] = f
	if f == nil {
		delete(all, name)
	}
	g.shards.Store(&all)
}

// listShards shares one request among those who ask at once.
func (g *Gateway) listShards(ctx context.Context) ([]string, error) {
	var names []string
	select {
	case result := <-g.listing.DoChan("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), listTimeout)
		defer cancel()
		return log.Shards(ctx, g.cfg.NATS)
	}):
		names, _ = result.Val.([]string)
		return names, result.Err
	case <-ctx.Done():
		return nil, fmt.Errorf("list the shards: %w", ctx.Err())
	}
}

// discover keeps the shards in step with the streams that NATS has. Followers end with ctx.
func (g *Gateway) discover(ctx context.Context) {
	var (
		failures int
		// since is when the present run of good listings began.
		since   time.Time
		refused []string
	)
	for tick := time.Tick(g.timeouts.list); ctx.Err() == nil; {
		if names, err := g.listShards(ctx); err == nil {
			failures = 0
			if since.IsZero() {
				since = time.Now()
			}
			refused = g.addShards(ctx, names, refused)
			g.reviewShards(names, since)
			g.view.Listed()
		} else {
			since = time.Time{}
			failures++
			if failures == 2 && ctx.Err() == nil {
				g.cfg.Logger.Warn("cannot look for shards; still trying", "cause", err)
			}
		}
		select {
		case <-tick:
		case <-ctx.Done():
		}
	}
}

// addShards returns the shards that it cannot serve, and logs those that were not refused before.
func (g *Gateway) addShards(ctx context.Context, names, before []string) (refused []string) {
	for _, name := range names {
		if g.followers()[name] != nil {
			continue
		}
		f, err := g.newFollower(name)
		if err == nil {
			f.logger.Info("found a shard")
			f.start(ctx)
			g.setFollower(name, f)
			continue
		}
		refused = append(refused, name)
		if !slices.Contains(before, name) {
			g.cfg.Logger.Error("cannot serve a shard", "shard", name, "cause", err)
		}
	}
	g.metrics.unserved.Set(float64(len(refused)))
	return refused
}

// reviewShards stops waiting for the dead, and drops those that have gone. Time in which NATS
// gave no listing counts against no shard.
func (g *Gateway) reviewShards(listed []string, since time.Time) {
	p, ready := &g.timeouts, g.Ready()
	for name, f := range g.followers() {
		passed := func(t *time.Time, limit time.Duration) bool { return min(time.Since(*t), time.Since(since)) > limit }
		if slices.Contains(listed, name) {
			f.listed = time.Now()
		}
		switch {
		case slices.Contains(g.cfg.Shards, name):
		case passed(&f.listed, p.gone):
			f.logger.Warn("dropping a shard and its markets, because its stream has gone", "missing", p.gone)
			g.setFollower(name, nil)
			f.stop()
			g.view.Drop(f.Shard)
		case !ready && !f.excused && (passed(f.heard.Load(), p.silence) || passed(f.paged.Load(), p.stall)):
			f.excused = true
			if g.view.Excuse(f.Shard) {
				f.logger.Warn("starting without a shard whose writer does not answer")
			}
		}
	}
}

// reportContests logs the feeds that have become, or ceased to be, contested.
func (g *Gateway) reportContests(before map[string][]string) map[string][]string {
	now := g.view.Contested()
	for feed, shards := range now {
		if !slices.Equal(before[feed], shards) {
			g.cfg.Logger.Error("several shards have the same feed, which is neither served nor checked until all but one remove it",
				"feed", feed, "shards", strings.Join(shards, ","))
		}
	}
	for feed := range before {
		if now[feed] == nil {
			g.cfg.Logger.Info("the feed is no longer on several shards", "feed", feed)
		}
	}
	return now
}
