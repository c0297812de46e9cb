// Package follow does a replica's I/O: it reads the shard's log, and fetches the pages that the replica wants.
package follow

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/internal/backoff"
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

// Replica is handed what arrives, from two goroutines. An error says why it is loading afresh.
type Replica interface {
	Record(*log.Record) error
	Want() (replica.Request, bool)
	Page(replica.Request, *record.Page) error
}

type follower struct {
	shard   *log.Shard
	replica Replica
	logger  *slog.Logger
}

// Start keeps a replica up with a shard, through any outage, until ctx is done or stop is called.
// That waits for the end.
func Start(ctx context.Context, shard *log.Shard, r Replica, logger *slog.Logger) (stop func()) {
	f := &follower{shard, r, logger}
	ctx, cancel := context.WithCancel(ctx)
	wanted := make(chan struct{}, 1)
	var running sync.WaitGroup
	running.Go(func() { f.followLog(ctx, wanted) })
	running.Go(func() { f.fetchPages(ctx, wanted) })
	return func() {
		cancel()
		running.Wait()
	}
}

// followLog signals on wanted when the replica waits for a page.
func (f *follower) followLog(ctx context.Context, wanted chan<- struct{}) {
	retry := Retrier{Logger: f.logger, Warning: "cannot follow the log; still trying"}
	for ctx.Err() == nil {
		retry.Pause(ctx, f.shard.Follow(ctx, func(record *log.Record) {
			retry.Reset()
			if err := f.replica.Record(record); err != nil {
				f.logger.Info("reloading the quotes", "cause", err)
			}
			if _, wants := f.replica.Want(); wants {
				select {
				case wanted <- struct{}{}:
				default:
				}
			}
		}))
	}
}

func (f *follower) fetchPages(ctx context.Context, wanted <-chan struct{}) {
	retry := Retrier{Logger: f.logger, Warning: "cannot load the quotes; still trying"}
	for ctx.Err() == nil {
		if request, wants := f.replica.Want(); !wants {
			select {
			case <-wanted:
			case <-ctx.Done():
			}
		} else if err := f.fetchPage(ctx, request); err != nil {
			retry.Pause(ctx, err)
		} else {
			retry.Reset()
		}
	}
}

func (f *follower) fetchPage(ctx context.Context, request replica.Request) error {
	ctx, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	page, err := f.shard.Page(ctx, request.Token)
	if err != nil {
		return err
	}
	if err = f.replica.Page(request, page); err != nil && !errors.Is(err, replica.ErrStalePage) {
		f.logger.Info("reloading the quotes", "cause", err)
	}
	return err
}

// Retrier spaces out the tries of an outage, and logs it once.
type Retrier struct {
	Logger   *slog.Logger
	Warning  string
	failures int
}

// Reset ends an outage.
func (r *Retrier) Reset() { r.failures = 0 }

// Pause waits before the next try.
func (r *Retrier) Pause(ctx context.Context, cause error) {
	pause := backoff.Delay(firstPause, longestPause, min(r.failures, quietFailures))
	r.failures++
	if r.failures == quietFailures && ctx.Err() == nil {
		r.Logger.Warn(r.Warning, "cause", cause)
	}
	backoff.Sleep(ctx, pause)
}
