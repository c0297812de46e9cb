package faultsim

import (
	"bytes"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market/record"
)

const pageTimeout = 3 * time.Second

// gateway does for a hub what the real one does: it follows the log, and fetches pages.
type gateway struct {
	host
	w *world
	// run is nil while it is down.
	run *gatewayRun
}

type gatewayRun struct {
	process
	hub hub
	// next is the sequence to read from, or 0 for the last record. last is what was read last.
	next      uint64
	last      []byte
	assembler log.Assembler
	// strange counts the looks in a row at which the log ended otherwise.
	strange int
	// fetch numbers the requests for pages, of which one is under way while fetching is set.
	fetch    int
	fetching bool
	// comparing is set while a pass over the comparisons is due.
	comparing bool
}

func (w *world) startGateways() {
	for i := range 2 {
		g := &gateway{host: w.newHost(fmt.Sprint("gateway ", i+1)), w: w}
		w.gateways = append(w.gateways, g)
		g.start()
	}
}

func (g *gateway) start() {
	r := &gatewayRun{hub: newHub(&g.clock)}
	g.run = r
	g.w.every(&r.process, func() time.Duration {
		r.hub.beat()
		g.read()
		g.lookAtTheEnd()
		return time.Second
	})
}

func (g *gateway) stop() {
	if g.run != nil {
		g.run.kill()
		g.run.hub.stop()
		g.run = nil
	}
}

func (g *gateway) restart(after time.Duration) {
	if g.run != nil {
		g.stop()
		g.w.wakeClients()
		g.w.after(after, nil, g.start)
	}
}

func (g *gateway) notify() {
	if g.run != nil {
		g.w.after(g.w.hop(), &g.run.process, g.read)
	}
}

func (g *gateway) read() {
	w, r := g.w, g.run
	defer w.wakeClients()
	if !w.reaches(&g.host) {
		return
	}
	for _, m := range w.nats.recordsFrom(r.next) {
		r.next, r.last, r.strange = m.sequence+1, m.Data, 0
		record, err := r.assembler.Add(m.Data)
		if !w.must(err) || record == nil {
			continue
		}
		if reload := r.hub.Record(record); reload != nil {
			g.noteReload(reload)
		}
		g.fetchPage()
	}
}

func (g *gateway) noteReload(cause error) {
	var from, to uint64
	if n, _ := fmt.Sscanf(cause.Error(), "the log skips from position %d to %d", &from, &to); n == 0 {
		g.w.note(g.name, "replica reloads")
	} else if g.w.nats.lostAt == 0 {
		g.w.note(g.name, "log is trimmed past a reader")
	} else {
		g.w.note(g.name, "replica finds a hole")
	}
}

// lookAtTheEnd is how log.Shard.Follow notices a stream that was rewound.
func (g *gateway) lookAtTheEnd() {
	r := g.run
	if !g.w.reaches(&g.host) || bytes.Equal(g.w.nats.newest(log.Records).Data, r.last) {
		return
	}
	if r.strange++; r.strange > 2 {
		r.next, r.last, r.strange, r.assembler = 0, nil, 0, log.Assembler{}
	}
}

func (g *gateway) fetchPage() {
	w, r := g.w, g.run
	request, wanted := r.hub.Want()
	if !wanted || r.fetching {
		return
	}
	fetch := r.fetch
	r.fetching = true
	finish := func(pause time.Duration) {
		r.fetch++
		w.after(pause, &r.process, func() { r.fetching = false; g.fetchPage() })
	}
	heard := w.request(&g.host, func(p *writer) {
		p.answers.Page(request.Token, func(page *record.Page, err error) {
			if p.dead || !w.reaches(&p.machine.host) {
				return
			}
			w.after(w.hop()*time.Duration(1+w.rand.IntN(30)), &r.process, func() {
				if r.fetch != fetch {
					return
				}
				if err != nil || r.hub.Page(request, page) != nil {
					finish(w.between(10*ms, 500*ms))
				} else {
					finish(0)
				}
				w.wakeClients()
			})
		})
	})
	timeout := pageTimeout
	if !heard && w.reaches(&g.host) {
		timeout = w.hop()
	}
	w.after(timeout, &r.process, func() {
		if r.fetch == fetch {
			finish(w.between(10*ms, 500*ms))
		}
	})
}
