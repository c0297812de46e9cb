package shard

import (
	"context"
	"slices"

	"github.com/oddspine/oddspine/market/engine"
)

// Reload is a change of feeds, or of how they are matched, within a term.
type Reload struct {
	// Feeds and Matching replace those of Config. The markets of a feed that is left out
	// are removed.
	Feeds    []engine.FeedSettings
	Matching *engine.Matching
	// Renewed names the feeds that get a new connection though their settings are the same.
	Renewed []string
	By      string
}

// Reload journals a change, and returns its position once it has taken effect durably. The
// Sink of a feed that is removed, renewed or changed takes nothing more: ask for a new one.
// The other feeds are not disturbed.
func (s *Shard) Reload(ctx context.Context, r Reload) (position uint64, err error) {
	settings := &engine.Settings{Version: engine.Version, Depth: s.cfg.Depth, Feeds: r.Feeds, Matching: r.Matching, Renewed: r.Renewed}
	return order(ctx, s, engine.Input{Kind: engine.Reload, Settings: settings, By: r.By}, func() uint64 {
		s.queue.setFeeds(r.Feeds, r.Renewed, s.cfg.QueueBytes, s.metrics)
		return s.position
	})
}

// setFeeds is for the writer's goroutine, which therefore reads the lanes without the mutex.
func (q *queue) setFeeds(feeds []engine.FeedSettings, renewed []string, maxBytes int, metrics *metrics) {
	q.mu.Lock()
	defer q.mu.Unlock()
	old := q.lanes
	before := q.byFeed
	q.lanes = nil
	q.byFeed = map[string]*lane{}
	for _, f := range feeds {
		l := before[f.Name]
		switch {
		case l == nil:
			l = q.newLane(f, maxBytes, metrics.feed(f.Name))
		case l.FeedSettings != f || slices.Contains(renewed, f.Name):
			l = q.newLane(f, maxBytes, l.metrics)
		}
		q.lanes = append(q.lanes, l)
		q.byFeed[f.Name] = l
	}
	for _, l := range old {
		if q.byFeed[l.Name] == nil {
			metrics.dropFeed(l.Name)
		}
		if q.byFeed[l.Name] != l {
			l.retire()
		}
	}
	q.room.Broadcast()
}

// retire drops the lane's payloads, and passes on the requests that waited behind them.
func (l *lane) retire() {
	for _, it := range l.items {
		if it.request != nil {
			l.queue.general.push(it)
		}
	}
	l.retired = true
	l.items = nil
	l.buffer = nil
}
