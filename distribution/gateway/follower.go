package gateway

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/follow"
	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/market/record"
)

// follower loads a shard into the view.
type follower struct {
	*view.Shard
	log    *log.Shard
	logger *slog.Logger
	// stop ends what start began, and waits for it.
	stop func()

	// heard and paged say when the shard last got a record and a page, or else when it was found.
	heard, paged atomic.Pointer[time.Time]
	// listed is when the stream was last seen. It and excused are discovery's.
	listed  time.Time
	excused bool
}

// newFollower adds a shard to the view, unless that began with it.
func (g *Gateway) newFollower(name string) (f *follower, err error) {
	f = &follower{Shard: g.view.Named(name), logger: g.cfg.Logger.With("shard", name)}
	f.heard.Store(new(time.Now()))
	f.paged.Store(new(time.Now()))
	f.log, err = log.Open(g.cfg.NATS, name)
	if err == nil && f.Shard == nil {
		f.Shard, err = g.view.Add(name)
	}
	return f, err
}

func (f *follower) start(ctx context.Context) { f.stop = follow.Start(ctx, f.log, f, f.logger) }

// Record implements follow.Replica.
func (f *follower) Record(logged *log.Record) error {
	f.heard.Store(new(time.Now()))
	return f.Shard.Record(logged)
}

// Page implements follow.Replica.
func (f *follower) Page(request replica.Request, page *record.Page) error {
	f.paged.Store(new(time.Now()))
	return f.Shard.Page(request, page)
}
