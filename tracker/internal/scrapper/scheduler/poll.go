package scheduler

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/tracker/internal/source"
	"github.com/oddspine/oddspine/tracker/internal/store"
)

// poll returns one Result for each claim, whatever the source does.
func (l *lane) poll(ctx context.Context, deadline time.Time, claims []store.Claim) (results []source.Result) {
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	failAll := func(err error) []source.Result { return slices.Repeat([]source.Result{{Err: err}}, len(claims)) }
	if ctx.Err() != nil { // The claim took so long that the links may be another's by now.
		return failAll(ctx.Err())
	}
	defer func() {
		// A reply that one source cannot stand would otherwise end each instance in turn.
		if cause := recover(); cause != nil {
			l.logger.Error("a source panicked", "cause", cause, "stack", string(debug.Stack()))
			results = failAll(errors.New("the source panicked"))
		}
	}()
	watches := make([]source.Watch, len(claims))
	for i, claim := range claims {
		watches[i] = source.Watch{Address: claim.Address, Cursor: claim.Cursor, Since: claim.Since}
	}
	began := time.Now()
	if results = l.source.Poll(ctx, watches); len(results) != len(claims) {
		return failAll(fmt.Errorf("the source gave %d results for %d links", len(results), len(claims)))
	}
	// A paused source answers at once, which says nothing of how long a scrape takes.
	if slices.ContainsFunc(results, func(r source.Result) bool { return !isPaused(r) }) {
		l.metrics.seconds.Observe(time.Since(began).Seconds())
	}
	return results
}

// judge says what to save of a result, and when the link is due again.
func (l *lane) judge(claim store.Claim, result source.Result, now time.Time) store.Outcome {
	outcome := store.Outcome{Claim: claim, Failures: claim.Failures}
	switch {
	case result.Err == nil:
		l.metrics.ok.Inc()
		outcome.Cursor = result.Cursor
		outcome.Events = result.Events
		outcome.Reminder = result.Reminder
		outcome.Failures = 0
		outcome.Delay = l.nextPoll(now, result.Wait)
	case isPaused(result):
		l.metrics.paused.Inc()
		if outcome.Delay = result.Wait; outcome.Delay <= 0 {
			outcome.Delay = l.interval
		}
	default:
		l.metrics.failed.Inc()
		outcome.Failures++
		outcome.Delay = max(result.Wait, backoff.Delay(l.interval, max(l.interval, time.Duration(l.cfg.MaxBackoff)), outcome.Failures-1))
		l.logger.Warn("a poll failed", "link", claim.Address.URL, "failures", outcome.Failures, "retry", outcome.Delay, "error", result.Err)
	}
	return outcome
}

// nextPoll is the delay after a good poll. Where a source takes many links at once, they
// fall due together on multiples of the interval: otherwise links added at different times
// would each be polled alone, and each be charged to the service's quota.
func (l *lane) nextPoll(now time.Time, wait time.Duration) time.Duration {
	if l.batch == 1 {
		return max(l.interval, wait)
	}
	// A poll ends a little after its multiple, which must not cost it a whole interval more.
	slack := min(l.interval, max(wait, 0)) / 10
	return now.Add(max(wait, 0) - slack).Truncate(l.interval).Add(l.interval).Sub(now)
}

func isPaused(result source.Result) bool {
	_, paused := errors.AsType[*source.Paused](result.Err)
	return paused
}
