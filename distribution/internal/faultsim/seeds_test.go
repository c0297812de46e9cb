package faultsim

import (
	"flag"
	"fmt"
	"maps"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/oddspine/oddspine/internal/testenv"
)

var (
	seeds      = flag.Int("seeds", 0, "how many seeds to simulate; 0 means 1,000, or 50 under the race detector")
	firstSeed  = flag.Uint64("first", 1, "the first seed")
	traceLines = flag.Int("lines", 40, "how many lines of a failure's trace to print")
	tolerated  = flag.Int("failures", 1, "how many seeds may fail before the rest are left out")
)

const usualSeeds = 1000

// explain runs a seed that has failed once more, for its trace.
func explain(seed uint64, r Result) string {
	trace := Run(seed, true).Trace
	return fmt.Sprintf("seed %d breaks the promise %q: %s\nto run it again: go test ./distribution/internal/faultsim -run TestSeeds -first %d -seeds 1 -lines 1000\n%s",
		seed, r.Broken, r.Why, seed, strings.Join(trace[max(len(trace)-*traceLines, 0):], "\n"))
}

// simulate runs seeds on every core, and returns in how many of them each thing happened.
func simulate(t *testing.T, first uint64, count int) (reached map[string]int) {
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // The heap is tiny, and would be collected all the time.
	var (
		mu                  sync.Mutex
		workers             sync.WaitGroup
		begun, done, failed int
	)
	reached = map[string]int{}
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			mu.Lock()
			defer mu.Unlock()
			for begun < count && failed < *tolerated {
				seed := first + uint64(begun)
				begun++
				mu.Unlock()
				r := Run(seed, false)
				mu.Lock()
				for what := range r.Counts {
					reached[what]++
				}
				if r.Broken != "" {
					failed++
					t.Error(explain(seed, r))
				}
				if done++; done%10_000 == 0 {
					t.Logf("%d seeds are done, and %d have failed", done, failed)
				}
			}
		})
	}
	workers.Wait()
	return reached
}

// states must each be reached, or some checker has had nothing to judge.
var states = []string{
	"price is usable", "revision is rebuilt", "replay passes a checkpoint", "canonical market follows the second feed",
	"client sees a source that is behind the play",
	"client sees the reason gap", "client sees the reason stale", "client sees the reason disconnected",
	"client sees the reason restart", "client sees the reason operator", "client sees the reason provider",
	"check is answered ok", "check is answered suspended", "check is answered price_changed", "check is answered stale_revision",
	"opportunity is usable", "opportunity is withdrawn",
	"client resumes", "client is told of a removal", "connection is closed with 4008", "gateway answers behind",
	"replica reloads", "replica finds a hole", "log is trimmed past a reader", "log loses a lease",
	"start is refused", "standby takes over", "fence refuses a message", "writer finds itself fenced", "lease is given up",
	"commit is torn", "disk hangs for good", "store that had published is opened again", "store is replaced by a backup", "link is dropped after a pause",
	"job reads a correction", "ledger's stream is refilled", "check on record is answered",
	"hold is acknowledged", "release is acknowledged", "order is not confirmed", "hold passes to another store",
}

func TestSeeds(t *testing.T) {
	count := *seeds
	if count == 0 && testenv.UnderRace() {
		count = 50
	} else if count == 0 {
		count = usualSeeds
	}
	reached := simulate(t, *firstSeed, count)
	if t.Failed() {
		return
	}
	for _, what := range slices.Sorted(maps.Keys(reached)) {
		t.Logf("%7d of %d seeds: %s", reached[what], count, what)
	}
	for _, what := range slices.Concat(Faults(), states) {
		if count >= usualSeeds && reached[what] < count/500 {
			t.Errorf("only %d of %d seeds reach this: %s", reached[what], count, what)
		}
	}
}

// These lie beyond the usual thousand, and come to the edge of a promise: a game that is taken back or
// forgotten, a log that loses messages between two writers, a second answer after a slow sync, two wild
// sequence numbers at once, and a handoff just after a lease was lost.
func TestRareSeeds(t *testing.T) {
	for _, seed := range []uint64{7265, 12922, 22058, 29058, 52045, 71997, 91426} {
		if r := Run(seed, false); r.Broken != "" {
			t.Error(explain(seed, r))
		}
	}
}

func TestASeedAlwaysGivesTheSameTrace(t *testing.T) {
	count := uint64(max(*seeds, 40))
	if testenv.UnderRace() {
		count = 5
	}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		first, second, untraced := Run(seed, true), Run(seed, true), Run(seed, false)
		for i, line := range first.Trace {
			if i >= len(second.Trace) || line != second.Trace[i] {
				t.Fatalf("seed %d parts ways at line %d:\n%s\n%s", seed, i+1, line, second.Trace[min(i, len(second.Trace)-1)])
			}
		}
		if len(first.Trace) < 50 || len(first.Trace) != len(second.Trace) || !maps.Equal(first.Counts, untraced.Counts) {
			t.Fatalf("seed %d has traces of %d and %d lines, and counts\n%v with one and\n%v without", seed, len(first.Trace), len(second.Trace), first.Counts, untraced.Counts)
		}
	}
}
