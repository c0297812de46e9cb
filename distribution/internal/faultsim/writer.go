package faultsim

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/market/shard"
)

// The pace of the product's own loops, for which the tasks here stand in.
const (
	idleEvery = 100 * ms
	beatEvery = 500 * ms
)

// writer is a process with a shard: a standby at first, or for good.
type writer struct {
	process
	w       *world
	machine *machine
	name    string
	disk    *disk
	shard   *shard.Shard
	standby bool
	// ownTerm is the last that its store had begun when it was opened.
	ownTerm uint64
	// relay is nil, and term 0, until it has the shard. answers is nil while it does not listen.
	relay   *relay.Relay
	term    uint64
	answers log.Writer
	links   [2]*link
	spans   [2][]span

	relayTask, shardTask    *task
	resultsTask, checksTask *task
	// stopping asks it to let go, and drained is set once its shard has stopped.
	stopping, handoff, drained bool
	// committing is set while a sync is held up. nextCommit, if set, strikes in the next.
	committing bool
	nextCommit func(*writer)
	// hungFor is how long the sync that is held up will hang, or 0 if it is only slow.
	hungFor time.Duration
	// tidiedAt is the position after which Maintain last wrote.
	tidiedAt uint64
	// knows is what it has learnt from the log.
	knows knowledge
}

// main is the process's life, as the service's own assembly has it.
func (p *writer) main(t *task) {
	w := p.w
	defer p.exit()
	if p.relay = p.acquire(t); p.relay == nil {
		return
	}
	p.term = p.shard.Watermark().Term
	w.tracef("%s: begins its term", p.name)
	p.shardTask = w.spawn(&p.process, p.runShard)
	w.spawn(&p.process, func(t *task) {
		for {
			if !p.relay.Trim(w.ended) {
				t.sleep(beatEvery)
			}
		}
	})
	w.every(&p.process, func() time.Duration { p.shard.WatchForPauses(); return idleEvery })
	for _, to := range w.providers {
		p.dial(to)
	}
	if p.runRelay(t) {
		p.release(t)
	}
}

func (p *writer) acquire(t *task) *relay.Relay {
	w := p.w
	cfg := relay.Config{Shard: p.shard, Owner: p.name, Log: &natsClient{p}, Now: p.machine.clock.now, KeepFor: w.mix.keepLog}
	for !p.standby {
		r, err := relay.Start(w.ended, cfg)
		if err == nil || p.stopping {
			return r
		}
		if p.standby = errors.Is(err, relay.ErrOwned); p.standby {
			w.note(p.name, "start is refused")
		} else {
			t.sleep(time.Second)
		}
	}
	standby, err := relay.NewStandby(cfg)
	for w.must(err) && !p.stopping {
		// It rides out every error that the simulation can cause.
		if r, _ := standby.Step(w.ended); r != nil {
			w.note(p.name, "standby takes over")
			return r
		}
		t.sleep(idleEvery)
	}
	return nil
}

// runRelay is Relay.Run. It reports whether the lease is still to be given up.
func (p *writer) runRelay(t *task) bool {
	for sentAt := p.w.now; !p.drained; {
		began := p.w.now
		switch worked, err := p.relay.Step(p.w.ended); {
		case errors.Is(err, relay.ErrFenced):
			p.w.note(p.name, "writer finds itself fenced")
			return false
		case err != nil:
			p.w.tracef("%s: %v", p.name, err)
			t.sleep(idleEvery)
		case worked:
			sentAt = began
		default:
			t.wait(max(sentAt+beatEvery-p.w.now, 10*ms))
		}
	}
	return true
}

func (p *writer) release(t *task) {
	for deadline := p.w.now + 3*time.Second; p.w.now < deadline; t.sleep(idleEvery) {
		if err := p.relay.Release(p.w.ended, p.handoff); err == nil {
			p.w.note(p.name, "lease is given up")
			return
		} else if errors.Is(err, relay.ErrFenced) {
			return
		}
	}
}

func (p *writer) stop(handoff bool) {
	if p.stopping, p.handoff = true, handoff; p.shardTask != nil {
		p.poke()
	}
}

// poke tells the shard that something waits. It takes a moment to look, so inputs form groups.
func (p *writer) poke() { p.shardTask.nudge(p.w.between(0, 2*ms)) }

// runShard is Shard.Run.
func (p *writer) runShard(t *task) {
	w := p.w
	for tidyAt := w.now + 2*time.Second; !p.stopping; t.wait(idleEvery) {
		p.step(t)
		p.wakeCopiers()
		select {
		case <-p.shard.Advanced():
			p.relayTask.nudge(w.between(0, ms))
		default:
		}
		if w.mix.keepJournal > 0 && w.now >= tidyAt {
			_, err := p.shard.Maintainer.Step(context.Background())
			w.must(err)
			tidyAt, p.tidiedAt = w.now+time.Second, p.shard.Watermark().Position
		}
	}
	p.shard.WatchForPauses()
	p.loseLinks()
	w.must(p.shard.Run(w.ended))
	p.drained = true
	p.relayTask.nudge(0)
}

func (p *writer) step(t *task) {
	w := p.w
	// A sync after Maintain could be for its writes, and not for a commit.
	if w.calm || p.tidiedAt == p.shard.Watermark().Position ||
		p.nextCommit == nil && (!w.mix.on[slowCommit] && !w.mix.on[cutInCommit] || !w.chance(10)) {
		_, err := p.shard.Step()
		w.must(err)
		return
	}
	before, gate, done := p.shard.Watermark().Position, make(chan struct{}), make(chan error)
	p.disk.setGate(gate)
	go func() { _, err := p.shard.Step(); done <- err }()
	select {
	case err := <-done:
		p.disk.setGate(nil)
		w.must(err)
	case <-gate:
		defer func() { close(gate); w.must(<-done); p.committing = false }()
		p.committing = true
		// Pebble syncs a batch and makes it visible at the same time, on two goroutines.
		for began := time.Now(); p.storedPosition() == before && !w.stopped; runtime.Gosched() {
			if time.Since(began) > time.Minute {
				w.fail(Sound, "the sync that was held up is not that of a commit")
			}
		}
		p.midCommit(t)
	}
}

// midCommit lets the world go on while a commit is visible to the store's readers and not synced.
func (p *writer) midCommit(t *task) {
	w, lasts := p.w, p.w.between(ms, 20*ms)
	switch strike := p.nextCommit; {
	case strike != nil:
		p.nextCommit = nil
		strike(p)
	case w.strikes(cutInCommit, 30, p.name):
		lasts = w.between(ms, 700*ms)
		w.after(lasts-1, nil, p.cutPower)
	case w.strikes(slowCommit, 50, p.name):
		lasts += w.lasting() / time.Duration(1+w.rand.IntN(6))
	}
	t.sleep(max(lasts, p.hungFor))
	p.hungFor = 0
}

// storedPosition is that of the last commit that the store shows, synced or not.
func (p *writer) storedPosition() uint64 {
	_, position, _ := p.shard.Control.Rows(p.w.ended) // It fails just when that is above the watermark.
	return position
}
