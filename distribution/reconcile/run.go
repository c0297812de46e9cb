package reconcile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/oddspine/oddspine/internal/throttle"
)

const (
	// atOnce is how many gateways are compared at a time.
	atOnce = 4
	// A cut is kept for stageTimeout, so no stage of a run has use for longer.
	stageTimeout   = 5 * time.Minute
	releaseTimeout = 2 * time.Second
	// throttleFor is how long a comparison leaves most of the time to the prices on both sides.
	throttleFor = 20 * time.Second
)

// Writer is the authoritative side. The admin routes under /admin/cuts
// match its methods.
type Writer interface {
	// Cut puts a marker in the log.
	Cut(ctx context.Context) (Cut, error)
	// Open starts the download of the writer's side. It is called for several gateways at once.
	Open(ctx context.Context, cut Cut) (io.ReadCloser, error)
	// Release lets the writer and the gateways forget a cut.
	Release(ctx context.Context, cut Cut) error
	// Reload orders replicas to load afresh, and returns the order's position in the log.
	Reload(ctx context.Context, instances []string) (position uint64, err error)
}

// Outcome sums up a Result or a Report.
type Outcome string

// The outcomes. Failed means not compared, and so says nothing about the quotes.
const (
	Agreed   Outcome = "agreed"
	Differed Outcome = "differed"
	Failed   Outcome = "failed"
)

// Report is what one Run found.
type Report struct {
	// Outcome is Differed if any gateway's is, even after a fix, or else Failed if any is.
	Outcome Outcome `json:"outcome"`
	// Time is when the run began, in Unix milliseconds.
	Time       int64 `json:"time"`
	DurationMS int64 `json:"duration_ms"`
	// Cut is zero if the writer made none.
	Cut
	// Differences adds up the gateways' totals.
	Differences int      `json:"differences"`
	Gateways    []Result `json:"gateways"`
}

// Result is what was found of one gateway.
type Result struct {
	URL     string  `json:"url"`
	Outcome Outcome `json:"outcome"`
	// Problem says why the outcome is Failed. Otherwise there is a Comparison.
	Problem    string      `json:"problem,omitempty"`
	Comparison *Comparison `json:"comparison,omitempty"`
	// AfterFix is the result at a second cut, if a reload was called for.
	AfterFix *Result `json:"after_fix,omitempty"`
}

// Run compares the gateways with the writer at one cut. With fix, it has those that differ
// reloaded, and compares them again. With no gateways its outcome is Failed.
func Run(ctx context.Context, w Writer, gateways []*Gateway, fix bool) Report {
	began := time.Now()
	report := Report{Outcome: Failed, Time: began.UnixMilli()}
	report.Cut, report.Gateways = compareAll(ctx, w, gateways)
	var wrong []*Gateway
	var found []*Result
	for i := range report.Gateways {
		if r := &report.Gateways[i]; r.Outcome == Differed {
			wrong = append(wrong, gateways[i])
			found = append(found, r)
			report.Outcome = Differed
			report.Differences += r.Comparison.Total
		}
	}
	if len(gateways) > 0 && !slices.ContainsFunc(report.Gateways, func(r Result) bool { return r.Outcome != Agreed }) {
		report.Outcome = Agreed
	}
	if fix && len(wrong) > 0 {
		repair(ctx, w, wrong, found)
	}
	report.DurationMS = time.Since(began).Milliseconds()
	return report
}

func compareAll(ctx context.Context, w Writer, gateways []*Gateway) (Cut, []Result) {
	ctx, cancel := context.WithTimeout(ctx, stageTimeout)
	defer cancel()
	results := make([]Result, len(gateways))
	cut, err := w.Cut(ctx)
	if err != nil {
		for i, g := range gateways {
			results[i] = resultOf(g, nil, fmt.Errorf("the writer made no cut: %w", err))
		}
		return Cut{}, results
	}
	var comparing sync.WaitGroup
	turns := make(chan struct{}, atOnce)
	for i, g := range gateways {
		turns <- struct{}{}
		comparing.Go(func() {
			c, err := compareOne(ctx, w, g, cut)
			results[i] = resultOf(g, c, err)
			<-turns
		})
	}
	comparing.Wait()
	releasing, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	_ = w.Release(releasing, cut) // A cut that is not released runs out by itself.
	return cut, results
}

func compareOne(ctx context.Context, w Writer, g *Gateway, cut Cut) (*Comparison, error) {
	served, err := g.Open(ctx, cut)
	if err != nil {
		return nil, err
	}
	defer served.Close()
	held, err := w.Open(ctx, cut)
	if err != nil {
		return nil, fmt.Errorf("the writer's side of the cut: %w", err)
	}
	defer held.Close()
	return Compare(throttle.For(throttleFor).Reader(held), served)
}

func resultOf(g *Gateway, c *Comparison, err error) Result {
	switch {
	case err != nil:
		return Result{URL: g.String(), Outcome: Failed, Problem: err.Error()}
	case c.Total > 0:
		return Result{URL: g.String(), Outcome: Differed, Comparison: c}
	}
	return Result{URL: g.String(), Outcome: Agreed, Comparison: c}
}

var errOtherInstance = errors.New("another gateway answers at this URL now: it has restarted, or the URL is a load balancer's")

// repair has the gateways reloaded, and sets AfterFix in what was found of each.
func repair(ctx context.Context, w Writer, gateways []*Gateway, found []*Result) {
	var instances []string
	for _, r := range found {
		instances = append(instances, r.Comparison.Instance)
	}
	waiting, cancel := context.WithTimeout(ctx, stageTimeout)
	defer cancel()
	position, err := w.Reload(waiting, instances)
	if err != nil {
		for i, g := range gateways {
			found[i].AfterFix = new(resultOf(g, nil, fmt.Errorf("the writer ordered no reload: %w", err)))
		}
		return
	}
	for i, g := range gateways {
		if err := g.awaitReload(waiting, Cut{found[i].Comparison.Shard, position}); err != nil {
			found[i].AfterFix = new(resultOf(g, nil, err))
		}
	}
	_, again := compareAll(ctx, w, gateways)
	for i, r := range again {
		if r.Comparison != nil && r.Comparison.Instance != instances[i] {
			r = resultOf(gateways[i], nil, errOtherInstance)
		}
		if found[i].AfterFix == nil {
			found[i].AfterFix = &r
		}
	}
}
