// Package faultsim runs a whole cluster under faults, in simulated time, and holds it to
// Oddspine's promises.
//
// The engine, shard, store, relay, standby, replica and fan-out are the real ones. The providers,
// NATS, the disks, the clocks, the clients and the operator are models. One thing happens at a
// time, and a seed decides every one, so a seed that fails once always fails.
//
// A run is a storm, in which faults of the seed's own mix strike, and then a calm, in which
// everything must come right. Each promise has its checker in a file named check_*.go, which also
// says where the promise ends.
package faultsim

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
)

const ms = time.Millisecond

// Checker names a promise.
type Checker string

// The checkers. Sound stands for all that should simply never fail, such as opening a store.
const (
	Safe         Checker = "Safe"
	DurableFirst Checker = "Durable first"
	Ordered      Checker = "Ordered"
	Fenced       Checker = "Fenced"
	Replayable   Checker = "Replayable"
	Live         Checker = "Live"
	HoldsKept    Checker = "Holds kept"
	OneWriter    Checker = "One writer"
	ForwardOnly  Checker = "Forward only"
	ResultsKept  Checker = "Results kept"
	Sound        Checker = "Sound"
)

// Result is what became of a seed.
type Result struct {
	// Broken is empty if every promise held. Otherwise Why says how the first was broken.
	Broken Checker
	Why    string
	// Counts says how often each fault struck, and each state of interest was reached.
	Counts map[string]int
	// Trace has a line for all that happened, if that was asked for.
	Trace []string
}

// world is all of one run.
type world struct {
	scheduler
	rand *rand.Rand
	mix  mix
	// calm is set once the faults have stopped.
	calm bool
	// ended is a context that is done, with which a call tries once and waits for nothing.
	ended context.Context

	providers []*provider
	machines  []*machine
	// writers has every process that ever ran on them, oldest first.
	writers  []*writer
	nats     nats
	gateways []*gateway
	clients  []*client
	// watcher is nil in most seeds.
	watcher  *watcher
	operator operator

	truth   truth
	durable durableChecker
	fenced  fencedChecker
	holds   holdsChecker
	leases  leaseChecker
	forward forwardChecker
	results resultsChecker

	// acceptedAt is when a check was last accepted.
	acceptedAt time.Duration

	tracing bool
	result  Result
}

// Run simulates one seed. Tracing changes nothing but the speed.
func Run(seed uint64, trace bool) Result {
	ctx, end := context.WithCancel(context.Background())
	end()
	w := &world{rand: rand.New(rand.NewPCG(seed, 0x0dd5)), ended: ctx, tracing: trace, result: Result{Counts: map[string]int{}}}
	w.durable = durableChecker{map[string]uint64{}, map[revision]content{}, map[revision][2]odds.Price{}}
	w.drawMix()
	w.startProviders()
	w.startMachines()
	w.startGateways()
	w.startClients()
	w.startWatcher(seed)
	w.startSettlementJob()
	w.startStorm()
	w.run()
	for _, m := range w.machines {
		if m.writer != nil {
			if m.writer != w.hungWriter() { // Its store shows a commit that will never be durable.
				w.checkReplay(m.writer)
			}
			m.writer.end()
		}
	}
	for _, g := range w.gateways {
		g.stop()
	}
	return w.result
}

// fail ends the run with the present event.
func (w *world) fail(broken Checker, format string, args ...any) {
	if w.result.Broken == "" {
		w.result.Broken, w.result.Why = broken, fmt.Sprintf(format, args...)
		w.tracef("BROKEN: %s", w.result.Why)
	}
	w.stopped = true
}

func (w *world) must(err error) bool {
	if err != nil {
		w.fail(Sound, "%v", err)
	}
	return err == nil
}

func (w *world) tracef(format string, args ...any) {
	if w.tracing && !w.stopped {
		w.result.Trace = append(w.result.Trace, fmt.Sprintf("%7.3f ", w.now.Seconds())+fmt.Sprintf(format, args...))
	}
}

func (w *world) count(what string) { w.result.Counts[what]++ }

// note counts and traces.
func (w *world) note(who, what string) {
	w.count(what)
	w.tracef("%s: * %s", who, what)
}

func (w *world) chance(percent int) bool { return w.rand.IntN(100) < percent }

func (w *world) between(least, most time.Duration) time.Duration {
	return least + time.Duration(w.rand.Int64N(int64((most-least)/time.Microsecond)+1))*time.Microsecond
}

// hop is the time that a message takes on a healthy network.
func (w *world) hop() time.Duration { return w.between(ms/10, 3*ms) }

func pick[T any](w *world, from []T) T { return from[w.rand.IntN(len(from))] }
