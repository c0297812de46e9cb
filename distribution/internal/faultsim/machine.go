package faultsim

import (
	"fmt"
	"time"

	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

const (
	storeDir  = "store"
	maxWait   = time.Second
	dropAfter = 1500 * ms
)

// machine runs one writer process at a time, and starts another when that ends.
type machine struct {
	host
	w    *world
	disk *disk
	// writer is nil while it is down.
	writer *writer
	starts int
}

func (w *world) startMachines() {
	for i := range 2 + w.rand.IntN(5)/4 {
		m := &machine{host: w.newHost(string(rune('A' + i))), w: w, disk: newDisk()}
		w.machines = append(w.machines, m)
		w.after(time.Duration(i)*w.between(0, 300*ms), nil, func() { m.boot(i > 0) })
	}
}

func (m *machine) boot(asStandby bool) {
	w := m.w
	m.starts++
	p := &writer{w: w, machine: m, name: fmt.Sprint(m.name, m.starts), disk: m.disk, standby: asStandby}
	cfg := shard.Config{
		Dir: storeDir, FS: m.disk, Now: m.clock.now, Depth: 1, Decoders: providers.NewDecoder, Ask: p.ask,
		Matching:  &engine.Matching{Shard: "main", DelayMS: 100, QuietMS: 3000},
		Retention: archive.Retention{Journal: archive.Limit{Age: w.mix.keepJournal}},
	}
	for _, feed := range w.providers {
		cfg.Feeds = append(cfg.Feeds, engine.FeedSettings{
			Name: feed.name, Kind: "native", TTLMS: w.mix.ttl.Milliseconds(), MaxWaitMS: maxWait.Milliseconds(), DropAfterMS: dropAfter.Milliseconds(), ProviderEpochs: true,
		})
	}
	var err error
	if p.shard, err = shard.Open(cfg); !w.must(err) {
		return
	}
	m.writer, w.writers, p.ownTerm = p, append(w.writers, p), p.shard.LastTerm()
	w.tracef("%s: starts (as a standby: %v)", p.name, asStandby)
	w.checkSurvival(p)
	p.shard.Checks.RequireCopies()
	p.resultsTask = p.startCopier(p.shard.Results.Ledger, &w.nats.results)
	p.checksTask = p.startCopier(p.shard.Checks.Ledger, &w.nats.checks)
	p.relayTask = w.spawn(&p.process, p.main)
}

// reboot starts the next process after a while. The first machine always tries to lead at once.
func (m *machine) reboot() {
	w := m.w
	m.writer = nil
	delay := w.between(10*ms, 500*ms)
	if w.chance(50) {
		delay += w.lasting()
	}
	asStandby := m != w.machines[0] && w.chance(70)
	w.after(delay, nil, func() { m.boot(asStandby) })
}

// begun returns the running processes that have begun a term.
func (w *world) begun() (writers []*writer) {
	for _, m := range w.machines {
		if p := m.writer; p != nil && p.relay != nil {
			writers = append(writers, p)
		}
	}
	return writers
}

// crash is kill -9, after which the system still writes out all that it was given.
func (p *writer) crash() { p.die(100) }

func (p *writer) cutPower() { p.die(pick(p.w, []int{0, 0, p.w.rand.IntN(100), 100})) }

func (p *writer) die(keptPercent int) {
	if p.dead {
		return
	}
	if p.committing && keptPercent%100 != 0 {
		p.w.note(p.name, "commit is torn")
	}
	survivor, err := p.disk.survivor(keptPercent)
	p.w.must(err)
	p.w.tracef("%s: dies, and its disk keeps %d%% of what was not synced", p.name, keptPercent)
	p.end()
	p.machine.disk = survivor
	p.machine.reboot()
}

// soon has a fault strike a process from outside its tasks, before they go on.
func (p *writer) soon(strike func(*writer)) { p.w.after(0, nil, func() { strike(p) }) }

// exit is the process's own doing.
func (p *writer) exit() {
	p.soon(func(p *writer) {
		if !p.dead {
			p.end()
			p.machine.reboot()
		}
	})
}

func (p *writer) end() {
	p.loseLinks()
	p.kill()
	p.w.must(p.shard.Close())
}

func (p *writer) pause() { p.pauseFor(p.w.absence()) }

func (p *writer) pauseFor(d time.Duration) {
	p.pausedUntil = max(p.pausedUntil, p.w.now+d)
	p.w.tracef("%s: stands still for %v", p.name, d)
	if d > maxWait+200*ms {
		p.loseLinks() // What waits in its sockets would look new.
	}
}

// sleep is a pause of which the monotonic clock knows nothing.
func (p *writer) sleep() {
	w := p.w
	if d := w.absence(); d > maxWait+200*ms && p.pausedUntil <= w.now {
		p.pauseFor(d)
		w.after(d-1, nil, func() {
			if !p.dead {
				p.machine.clock.slept += d - 1
			}
		})
	}
}

// hangDisk blocks the next sync. On at most one machine that is for good, and then only a takeover
// can keep the Live promise.
func (p *writer) hangDisk() {
	w := p.w
	p.nextCommit = func(p *writer) {
		if w.hungWriter() != nil || w.now+longestValidity > longestStorm || w.chance(30) {
			p.hungFor = w.absence()
			return
		}
		w.note(p.name, "disk hangs for good")
		p.hungFor = never
		w.mix.storm = max(w.mix.storm, w.now+longestValidity)
	}
}

// hungWriter returns the running process whose disk hangs for good, or nil.
func (w *world) hungWriter() *writer {
	for _, p := range w.begun() {
		if p.hungFor == never {
			return p
		}
	}
	return nil
}

func (p *writer) loseLinks() {
	for _, l := range p.links {
		if l != nil {
			l.sync.lose(p.w.now)
			l.sync.ended = true
		}
	}
}
