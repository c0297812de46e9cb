package faultsim

import (
	"time"

	"github.com/oddspine/oddspine/feed"
)

// link is one connection from a writer to a provider.
type link struct {
	provider *provider
	writer   *writer
	sink     feed.Sink
	down     bool
	// busyUntil is when the last message that is on its way will arrive.
	busyUntil time.Duration
	sync      syncModel
}

func (p *writer) dial(to *provider) {
	w := p.w
	sink, err := p.shard.Sink(to.name)
	if !w.must(err) {
		return
	}
	l := &link{provider: to, writer: p, sink: sink, sync: syncModel{ttl: w.mix.ttl, spans: &p.spans[to.index]}}
	p.links[to.index], to.links = l, append(to.links, l)
	sink.Up("")
	if p.poke(); to.haunted && !w.calm {
		l.send(to.snapshot(pick(w, to.past)))
	}
}

// ask is the shard's request for a snapshot.
func (p *writer) ask(name string, _ feed.Request) {
	for _, l := range p.links {
		if l != nil && l.provider.name == name && !p.dead {
			p.w.after(p.w.between(ms, snapshotTime), nil, func() { l.send(l.provider.snapshot(l.provider.view)) })
		}
	}
}

func (l *link) send(m message) {
	w, name := l.writer.w, l.provider.name
	l.busyUntil = max(l.busyUntil, w.now+w.hop()+l.provider.delay())
	delay := l.busyUntil - w.now
	switch {
	case w.strikes(droppedMessage, 8, name):
		return
	case w.strikes(garbledMessage, 5, name):
		m = message{kind: "garbage", data: m.data[:len(m.data)/2]}
	case w.strikes(reorderedMessage, 10, name):
		delay += min(w.between(ms, 800*ms), w.mix.storm-w.now)
	case w.strikes(repeatedMessage, 10, name):
		w.after(delay+w.lasting()/4, &l.writer.process, func() { l.deliver(m) })
	}
	w.after(delay, &l.writer.process, func() { l.deliver(m) })
}

func (l *link) deliver(m message) {
	p, w := l.writer, l.writer.w
	if l.down {
		return
	}
	if err := l.sink.Deliver(&feed.Payload{Data: m.data}); err != nil {
		w.note(p.name, "link is dropped after a pause")
		l.hangUp()
		return
	}
	if w.tracing {
		w.tracef("%s: gets %.200s", p.name, m.data)
	}
	w.noteDelivery(l.provider, m)
	l.sync.take(m, w.now, p.machine.clock.skew)
	p.poke()
}

// drop ends the link once the writer runs to notice that.
func (l *link) drop() { l.writer.w.after(0, &l.writer.process, l.hangUp) }

func (l *link) hangUp() {
	p, w := l.writer, l.writer.w
	if l.down {
		return
	}
	l.down = true
	l.sync.lose(w.now)
	l.sink.Down("", "simulated")
	p.poke()
	w.after(w.between(10*ms, 500*ms), &p.process, func() {
		if !p.stopping {
			p.dial(l.provider)
		}
	})
}
