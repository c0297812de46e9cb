package faultsim

import (
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
)

// One writer: no check gets two answers, no writer answers once another has taken the shard from
// it, and none answers after one whose lease is later and still stands.
//
// Not promised: for 3 s after the log has lost an acknowledged lease, its writer may still answer
// while another finds the shard free, or has its own lease back. Likewise for 3 s after a rewound
// log has let a message in because it gave a sequence out twice: under another's lease, as Fenced
// describes, or a lease from a standby that had seen the log end just so before the rewind.
type leaseChecker struct {
	// lostAt is when the log last lost a lease, or 0.
	lostAt time.Duration
}

// knowledge is what a process has had to do with the log.
type knowledge struct {
	// term is the highest that it has seen in a lease, as a standby.
	term uint64
	// tail is how it has seen the log end, ever since tailSince.
	tail      log.Tail
	tailSince time.Duration
	// leasedAt is when a lease that it began with was stored, and renewedAt when its last was.
	leasedAt, renewedAt time.Duration
	answeredAt          time.Duration
	// fences are the sequences of its leases, since a message that is late bears an earlier one.
	// strays counts its messages since the last, under another's.
	fences    []uint64
	strays    int
	strayedAt time.Duration
	// noControl is set if it found no control state, and had seen that another store had the shard.
	noControl, sawRival bool
}

func (w *world) leaseStored(p *writer, sequence uint64) {
	k := &p.knows
	if k.fences, k.strays, k.renewedAt, w.fenced.lastBy = append(k.fences, sequence), 0, w.now, p; p.relay == nil {
		if k.leasedAt = w.now; k.tailSince < w.nats.lostAt {
			k.strayedAt = w.now
		}
	}
}

func (w *world) checkOneWriter(p *writer, b *bet) {
	tail, _ := w.nats.tail()
	// A check that two writers took while both led may get its second answer much later, after a slow sync.
	rival, at := b.answeredBy, b.asked
	for _, other := range w.writers {
		k := &other.knows
		// One that only writes its lost lease again has taken nothing: it must wait for the other to find out.
		tookOver := k.leasedAt > p.knows.renewedAt && w.leases.lostAt < p.knows.renewedAt
		if other.name == tail.Lease.Owner && k.renewedAt > p.knows.renewedAt && (tookOver || k.answeredAt > k.renewedAt) {
			rival = other
			at = w.now
		}
	}
	if b.answeredBy, p.knows.answeredAt = p, w.now; rival == nil {
		return
	}
	if since := max(w.leases.lostAt, p.knows.strayedAt, rival.knows.strayedAt); since != 0 && at < since+longestValidity {
		w.note(p.name, "beyond the promise: two writers lead just after a lease was lost")
	} else {
		w.fail(OneWriter, "%s answered a check while %s had the shard", p.name, rival.name)
	}
}
