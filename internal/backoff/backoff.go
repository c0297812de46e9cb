// Package backoff spaces out attempts that fail, and polls for what has not happened yet.
package backoff

import (
	"context"
	"math/rand/v2"
	"time"
)

// Delay returns first, doubled so many times, and at most longest.
func Delay(first, longest time.Duration, doublings int) time.Duration {
	doublings = max(doublings, 0)
	if first > longest>>doublings {
		return longest
	}
	return first << doublings
}

// Jitter returns a random time from half of d up to d, so that clients do not all return at once.
func Jitter(d time.Duration) time.Duration {
	return d/2 + rand.N(d/2) //nolint:gosec // It is no secret.
}

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// Poll calls done until it reports true or fails, or until ctx ends. The waits between calls
// double from first up to longest.
func Poll(ctx context.Context, first, longest time.Duration, done func() (bool, error)) error {
	for calls := 0; ; calls++ {
		if ok, err := done(); ok || err != nil {
			return err
		}
		if !Sleep(ctx, Delay(first, longest, calls)) {
			return ctx.Err()
		}
	}
}
