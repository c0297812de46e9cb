package backoff_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
)

func TestADelayDoublesUpToItsBoundAndNeverOverflows(t *testing.T) {
	for doublings, want := range map[int]time.Duration{-1: 3, 0: 3, 1: 6, 4: 48, 5: 60, 62: 60, 1000: 60} {
		if got := backoff.Delay(3*time.Second, time.Minute, doublings); got != want*time.Second {
			t.Errorf("%d doublings give %v, want %d s", doublings, got, want)
		}
	}
}

func TestPollingEndsWithItsConditionOrItsContext(t *testing.T) {
	calls := 0
	err := backoff.Poll(t.Context(), time.Microsecond, time.Millisecond, func() (bool, error) {
		calls++
		return calls == 3, nil
	})
	if err != nil || calls != 3 {
		t.Errorf("%d calls, %v", calls, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	err = backoff.Poll(ctx, time.Hour, time.Hour, func() (bool, error) { return false, nil })
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
