package faultsim

import (
	"time"

	"github.com/oddspine/oddspine/internal/testenv/splittime"
)

// origin is when every run starts.
var origin = time.UnixMilli(1_800_000_000_000)

// clock is a machine's pair: the wall clock, which can be wrong and be set, and the monotonic one,
// which stops while the machine sleeps.
type clock struct {
	true        *time.Duration
	skew, slept time.Duration
	// The skew has never been outside these.
	mostBehind, mostAhead time.Duration
}

func (c *clock) now() time.Time {
	return splittime.New(origin.Add(*c.true+c.skew), *c.true-c.slept)
}

// host is a machine as NATS and the clocks know it.
type host struct {
	name  string
	clock clock
	// cutUntil is when it can reach NATS again.
	cutUntil time.Duration
}

func (w *world) newHost(name string) host {
	h := host{name: name, clock: clock{true: &w.now}}
	if w.strikes(skewedClock, 60, name) {
		w.setClock(&h, w.clockError())
	}
	return h
}

func (w *world) clockError() time.Duration {
	most := pick(w, []time.Duration{200 * ms, 2 * time.Second, 20 * time.Second, time.Hour})
	return w.between(-most, most)
}

func (w *world) setClock(h *host, skew time.Duration) {
	w.tracef("%s: its clock is off by %v", h.name, skew)
	c := &h.clock
	c.skew, c.mostBehind, c.mostAhead = skew, min(c.mostBehind, skew), max(c.mostAhead, skew)
}
