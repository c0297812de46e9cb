package publisher

import (
	"slices"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

const (
	// NATS takes 1,000 messages in a batch, and two are beats. A batch ends with the quote
	// that passes batchBytes.
	batchMarkets = 998
	batchBytes   = 2 << 20
	// Under load a beat is made this often, and waits for the changes that it covers. The
	// oldest of so many has long run out.
	beatGapMS       = 100
	maxWaitingBeats = 64
)

// batch is what the stream takes in one go, or not at all.
type batch struct {
	account  *account
	taken    []pendingMarket
	messages []*nats.Msg
	// before is the beat that the stream holds, and after the one that ends the batch.
	before, after beat
	reached       uint64
	// more is set if the backlog had more.
	more bool
	// tooLarge names the markets whose quotes NATS cannot carry.
	tooLarge []string
}

// take makes the next batch, or returns nil if there is no account.
func (l *ledger) take(nowMS int64, maxQuoteBytes int) *batch {
	l.mu.Lock()
	defer l.mu.Unlock()
	a, r := l.account, l.replica
	if a == nil {
		return nil
	}
	b := &batch{account: a, before: a.lastBeat, after: a.lastBeat, reached: r.Position()}
	var buffer record.Buffer
	for size := 0; a.backlog.all.Len() > 0 && len(b.taken) < batchMarkets && size < batchBytes; {
		d := a.backlog.take()
		b.taken = append(b.taken, d)
		if m := b.encode(r, d.id, &buffer, maxQuoteBytes); m != nil {
			b.messages = append(b.messages, m)
			size += len(m.Data)
		}
	}
	b.more = a.backlog.all.Len() > 0
	if n := len(a.waiting); !b.more || n == 0 || nowMS-a.waiting[n-1].Time >= beatGapMS {
		a.waiting = append(a.waiting[max(n+1-maxWaitingBeats, 0):], beat{
			Shard: a.lastBeat.Shard, Time: nowMS, Position: r.Position(), Horizon: min(max(r.Horizon(), a.floor), r.Position()),
			Expires: r.Expires(), ticket: a.backlog.issued,
		})
	}
	for _, next := range a.waiting {
		if a.backlog.takenUpTo(next.ticket) {
			b.after = next
		}
	}
	return b
}

func (b *batch) encode(r *replica.Replica, id string, buffer *record.Buffer, maxQuoteBytes int) *nats.Msg {
	subject, possible := subjectOf(id)
	shard := b.before.Shard
	m := r.Market(id)
	if !possible {
		b.tooLarge = append(b.tooLarge, id)
		return nil
	}
	if m.IsZero() {
		return tombstone(shard, subject, id, r.RemovedAt(id), false)
	}
	q := m.Quote(buffer, r.Expires())
	data := q.AppendJSON(make([]byte, 0, 1024), market.View{})
	if len(data) > maxQuoteBytes {
		b.tooLarge = append(b.tooLarge, id)
		return tombstone(shard, subject, id, q.Revision, true)
	}
	return &nats.Msg{Subject: subject, Data: data, Header: nats.Header{headerShard: {shard}, headerFeed: {q.Feed}}}
}

// settle books a batch. One that may not have been stored is owed again.
func (l *ledger) settle(b *batch, stored bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := b.account
	if !stored {
		for _, d := range b.taken {
			a.backlog.restore(d)
		}
		return
	}
	a.lastBeat = b.after
	a.waiting = slices.DeleteFunc(a.waiting, func(next beat) bool { return next.ticket <= a.lastBeat.ticket })
}
