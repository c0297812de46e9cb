package faultsim

import (
	"fmt"
	"time"
)

// wildSnapshotSeq is above every other wild number, so a writer takes each snapshot that bears it.
const wildSnapshotSeq = 9_000_000_000

// sendWildSeq sends one message under a number that the provider never reaches.
func (p *provider) sendWildSeq() {
	w := p.w
	seq := pick(w, []uint64{p.view.seq + 1000, wildSnapshotSeq - 1e9})
	switch kind := pick(w, []string{"heartbeat", "delta", "snapshot"}); kind {
	case "heartbeat":
		p.broadcast(p.numbered(kind, p.view, seq, ""))
	case "delta":
		// The provider never has this price, so the checkers notice if it is ever applied.
		change := fmt.Sprintf(`{"id":%q,"selections":[{"id":"h","price":"999"}]}`, p.view.markets[0].id)
		p.broadcast(p.numbered(kind, p.view, seq, change))
	case "snapshot":
		p.broadcast(p.numbered(kind, p.view, wildSnapshotSeq, p.view.describe()))
	}
}

// stepClock sets the provider's clock. It is right again when the storm ends.
func (p *provider) stepClock() {
	p.skew = p.w.clockError()
	p.w.tracef("%s: its clock is off by %v", p.name, p.skew)
}

// runLate delays what the provider sends on every link, new ones included, until the storm ends.
func (p *provider) runLate() {
	p.lateBy = p.w.between(0, 2*p.w.mix.ttl)
	p.w.tracef("%s: runs %v late", p.name, p.lateBy)
}

// delay returns how much longer than usual a message that is sent now takes.
func (p *provider) delay() time.Duration { return max(min(p.lateBy, p.w.mix.storm-p.w.now), 0) }
