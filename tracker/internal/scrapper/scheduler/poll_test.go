package scheduler

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/source"
	"github.com/oddspine/oddspine/tracker/internal/store"
)

func TestWhenALinkIsDueAgain(t *testing.T) {
	now := time.Date(2025, 1, 1, 12, 0, 20, 0, time.UTC)
	down := errors.New("down")
	for name, c := range map[string]struct {
		batch, failures int
		result          source.Result
		delay           time.Duration
		failuresAfter   int
	}{
		"a good poll":               {1, 3, source.Result{}, time.Minute, 0},
		"a source that asks longer": {1, 0, source.Result{Wait: time.Hour}, time.Hour, 0},
		"a batch, on the minute":    {9, 0, source.Result{}, 40 * time.Second, 0},
		"a batch that must wait":    {9, 0, source.Result{Wait: time.Minute}, 100 * time.Second, 0},
		"a first failure":           {1, 0, source.Failed(down), time.Minute, 1},
		"a third failure":           {1, 2, source.Failed(down), 4 * time.Minute, 3},
		"endless failures":          {1, 9999, source.Failed(down), 10 * time.Minute, 10000},
		"a failure with a wait":     {1, 0, source.Result{Err: down, Wait: time.Hour}, time.Hour, 1},
		"a pause is no failure":     {1, 2, source.Failed(&source.Paused{Wait: time.Second}), time.Second, 2},
	} {
		l := lane{
			Scheduler: &Scheduler{cfg: Defaults()}, interval: time.Minute, batch: c.batch,
			logger: slog.New(slog.DiscardHandler), metrics: newMetrics(prometheus.NewRegistry())(link.GitHub),
		}
		if got := l.judge(store.Claim{Failures: c.failures}, c.result, now); got.Delay != c.delay || got.Failures != c.failuresAfter {
			t.Errorf("%s: due in %v after %d failures, want %v and %d", name, got.Delay, got.Failures, c.delay, c.failuresAfter)
		}
	}
}

func TestABatchKeepsThePaceThatItsSourceAsksFor(t *testing.T) {
	l := lane{interval: 5 * time.Minute, batch: 100}
	slot := time.Date(2025, 1, 1, 12, 0, 0, 0, time.UTC)
	ended := slot.Add(3 * time.Second)
	if pace := ended.Add(l.nextPoll(ended, 15*time.Minute)).Sub(slot); pace != 15*time.Minute {
		t.Errorf("the polls are %v apart", pace)
	}
}
