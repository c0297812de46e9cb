// Command bench measures the oddspine binary beside its peers, each in a process of its own and in
// alternating rounds. It needs Linux, whose /proc gives it each process's CPU time and memory.
//
//	go run -C internal/bench . [flags] [scenario...]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// A scenario is one kind of work. Each round starts its processes afresh, and adds to the report.
type scenario struct {
	name  string
	round func(*rig) error
}

var scenarios = []scenario{
	{name: "fanout", round: fanOut},
	{name: "latency", round: fanOutLatency},
	{name: "flood", round: flood},
	{name: "ingest", round: ingest},
	{name: "steady", round: steady},
	{name: "gap", round: gap},
	{name: "betfair", round: betfair},
	{name: "idle", round: idle},
	{name: "reconnect", round: reconnect},
	{name: "million", round: million},
	{name: "events", round: manyEvents},
	{name: "opportunities", round: opportunities},
	{name: "files", round: files},
	{name: "secure", round: secureFanOut},
	{name: "cluster", round: cluster},
	{name: "features", round: features},
	{name: "fivemillion", round: fiveMillion},
}

// sizes says how much work each scenario does.
type sizes struct {
	subscribers, idlers, reconnecting int
	markets, manyMarkets, manyEvents  int
	comparedGames, downloadCopies     int
	// window is how many updates may be on their way: enough to keep the writer busy, and too few
	// for a backlog that would suspend the markets.
	window int
	period time.Duration // How long one measurement lasts.
}

var (
	full  = sizes{subscribers: 1000, idlers: 10_000, reconnecting: 5000, markets: 10_000, manyMarkets: 1_000_000, manyEvents: 150_000, comparedGames: 20_000, downloadCopies: 10, window: 16_000, period: 3 * time.Second}
	short = sizes{subscribers: 200, idlers: 200, reconnecting: 100, markets: 500, manyMarkets: 6000, manyEvents: 1000, comparedGames: 400, downloadCopies: 1, window: 640, period: 200 * time.Millisecond}
)

// checkout is the product's module, seen from this one.
const checkout = "../.."

func main() {
	var err error
	if peer := os.Getenv(peerVariable); peer != "" {
		err = runPeer(peer, os.Args[1:])
	} else {
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		err = run(ctx, os.Args[1:], os.Stdout, os.Stderr)
		stop()
	}
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out, progress io.Writer) error {
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(progress)
	rounds := flags.Int("rounds", 3, "rounds of each scenario")
	brief := flags.Bool("short", false, "do one tiny round of each, which shows only that it works")
	binary := flags.String("oddspine", "", "the `binary` to measure (default: built from this checkout)")
	release := flags.String("release", "", "the last release's `binary` (default: built from git)")
	python := flags.String("python", "", "a Python `binary` that has the package betfair-data, to compare with")
	period := flags.Duration("period", full.period, "how long one measurement lasts")
	chart := flags.String("chart", "", "draw the fan-out figures in this SVG `file`")
	if err := flags.Parse(args); err != nil {
		return err
	}
	chosen, err := choose(flags.Args())
	if err != nil {
		return err
	}
	if *rounds < 1 {
		return errors.New("-rounds must be at least 1")
	}
	if _, err := os.Stat("/proc/self/stat"); err != nil {
		return fmt.Errorf("it needs Linux's /proc: %w", err)
	}
	dir, err := os.MkdirTemp("", "oddspine-bench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }() // The system clears it in the end.
	r := &rig{ctx: ctx, sizes: full, binary: *binary, release: *release, python: *python, dir: dir, progress: progress}
	r.period = *period
	if r.binary == "" {
		r.binary = filepath.Join(dir, "oddspine")
		if err := build(ctx, checkout, r.binary); err != nil {
			return err
		}
	}
	if *brief {
		r.sizes = short
		*rounds = 1
	}
	var failures error
	for _, s := range chosen {
		failures = errors.Join(failures, r.play(s, *rounds))
	}
	r.report.print(out)
	if *chart != "" && failures == nil {
		return r.report.draw(*chart)
	}
	return failures
}

func choose(names []string) ([]scenario, error) {
	if len(names) == 0 {
		return scenarios, nil
	}
	var known []string
	for _, s := range scenarios {
		known = append(known, s.name)
	}
	var chosen []scenario
	for _, name := range names {
		i := slices.Index(known, name)
		if i < 0 {
			return nil, fmt.Errorf("no scenario is called %q: choose from %s", name, strings.Join(known, ", "))
		}
		chosen = append(chosen, scenarios[i])
	}
	return chosen, nil
}
