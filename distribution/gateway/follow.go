package gateway

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/fanout"
	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market/record"
)

const (
	pageTimeout = 3 * time.Second
	// The pause before another try doubles between these.
	firstPause, longestPause = 10 * time.Millisecond, 500 * time.Millisecond
	// quietFailures is how many tries in a row fail before that is logged. The
	// first few are usual while a writer starts.
	quietFailures = 8
)

// loader does the I/O of one shard's replica, which it reaches through record, want and page.
type loader struct {
	shard  *log.Shard
	logger *slog.Logger
	record func(*log.Record) (wantsPage bool, err error)
	want   func() (replica.Request, bool)
	page   func(replica.Request, *record.Page) error
	// stop ends what start began, and waits for it.
	stop func()
}

// follower loads a shard into the hub.
type follower struct {
	loader
	hub   *fanout.Hub
	index int
	// loading is set until receive has seen a load end.
	loading bool

	// heard and paged say when a load last got a record and a page, or else when the shard was found.
	heard, paged atomic.Pointer[time.Time]
	// listed is when the stream was last seen. It and excused are discovery's.
	listed  time.Time
	excused bool
}

func (g *Gateway) newFollower(name string) (*follower, error) {
	shard, err := log.Open(g.cfg.NATS, name)
	f := &follower{hub: g.hub}
	f.loader = loader{
		shard: shard, logger: g.cfg.Logger.With("shard", name), record: f.receive, page: f.receivePage,
		want: func() (replica.Request, bool) { return f.hub.Want(f.index) },
	}
	f.heard.Store(new(time.Now()))
	f.paged.Store(new(time.Now()))
	return f, err
}

func (f *follower) receive(record *log.Record) (wantsPage bool, err error) {
	if wantsPage, err = f.hub.Record(f.index, record); f.loading || wantsPage {
		f.heard.Store(new(time.Now()))
		f.loading = f.hub.Settle(f.index)
	}
	return wantsPage, err
}

func (f *follower) receivePage(request replica.Request, page *record.Page) error {
	f.paged.Store(new(time.Now()))
	return f.hub.Page(f.index, request, page)
}

func (l *loader) start(ctx context.Context) {
	ctx, cancel := context.WithCancel(ctx)
	wanted := make(chan struct{}, 1)
	var running sync.WaitGroup
	running.Go(func() { l.followLog(ctx, wanted) })
	running.Go(func() { l.fetchPages(ctx, wanted) })
	l.stop = func() {
		cancel()
		running.Wait()
	}
}

// followLog signals on wanted when the replica waits for a page.
func (l *loader) followLog(ctx context.Context, wanted chan<- struct{}) {
	retry := retrier{logger: l.logger, complaint: "cannot follow the log; still trying"}
	for ctx.Err() == nil {
		retry.pause(ctx, l.shard.Follow(ctx, func(record *log.Record) {
			retry.failures = 0
			wantsPage, err := l.record(record)
			if err != nil {
				l.logger.Info("reloading the quotes", "cause", err)
			}
			if wantsPage {
				select {
				case wanted <- struct{}{}:
				default:
				}
			}
		}))
	}
}

func (l *loader) fetchPages(ctx context.Context, wanted <-chan struct{}) {
	retry := retrier{logger: l.logger, complaint: "cannot load the quotes; still trying"}
	for ctx.Err() == nil {
		if request, wants := l.want(); !wants {
			select {
			case <-wanted:
			case <-ctx.Done():
			}
		} else if err := l.fetchPage(ctx, request); err != nil {
			retry.pause(ctx, err)
		} else {
			retry.failures = 0
		}
	}
}

func (l *loader) fetchPage(ctx context.Context, request replica.Request) error {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	page, err := l.shard.Page(ctx, request.Token)
	if err != nil {
		return err
	}
	if err = l.page(request, page); err != nil && !errors.Is(err, replica.ErrStalePage) {
		l.logger.Info("reloading the quotes", "cause", err)
	}
	return err
}

// retrier spaces out the tries of an outage, and logs it once.
type retrier struct {
	logger    *slog.Logger
	complaint string
	failures  int
}

func (r *retrier) pause(ctx context.Context, cause error) {
	pause := min(firstPause<<min(r.failures, quietFailures), longestPause)
	if r.failures++; r.failures == quietFailures && ctx.Err() == nil {
		r.logger.Warn(r.complaint, "cause", cause)
	}
	select {
	case <-time.After(pause):
	case <-ctx.Done():
	}
}
