// Package link is what live connections share: dialling, reading messages of
// bounded size, reconnecting, and keeping a URL's secrets out of every text.
package link

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	firstDelay = 50 * time.Millisecond
	maxDelay   = 4 * time.Second
	// stableAfter is how long a link must stay up for its loss to count as a new
	// fault, so a provider that accepts and then hangs up is not hammered.
	stableAfter = 2 * time.Second
)

// Attempt makes one link, calls up once it is ready, and returns why it failed
// or ended. Its context ends when it returns. Its error holds no secret.
type Attempt func(ctx context.Context, up func()) error

// Reconnect repeats attempt, backing off, until ctx is done, which gives nil, or
// until an error is Permanent. It calls down when a link is lost, and when an
// attempt fails for another cause than the one before.
func Reconnect(ctx context.Context, logger *slog.Logger, attempt Attempt, down func(cause string)) error {
	failures, reported := 0, ""
	for ctx.Err() == nil {
		var upAt time.Time
		attemptCtx, cancel := context.WithCancel(ctx)
		err := attempt(attemptCtx, func() {
			upAt = time.Now()
			reported = ""
		})
		cancel()
		if ctx.Err() != nil {
			break
		}
		if err == nil {
			err = errClosed
		}
		if cause := err.Error(); cause != reported {
			reported = cause
			down(cause)
			logger.Warn("the link is down", "cause", cause)
		}
		if _, stop := errors.AsType[permanent](err); stop {
			return err
		}
		if !upAt.IsZero() && time.Since(upAt) >= stableAfter {
			failures = 0
		}
		wait := backoff.Jitter(backoff.Delay(firstDelay, maxDelay, failures))
		if asked, ok := errors.AsType[later](err); ok {
			wait += asked.wait
		}
		failures++
		logger.Debug("reconnecting", "cause", reported, "after", wait)
		backoff.Sleep(ctx, wait)
	}
	return nil
}

// Permanent marks an error that retrying cannot mend, such as a refused login.
func Permanent(err error) error { return permanent{err} }

// Later marks an error after which the next attempt waits longer, such as a rate limit.
func Later(err error, wait time.Duration) error { return later{err, wait} }

type later struct {
	error
	wait time.Duration
}

func (l later) Unwrap() error { return l.error }

type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }
