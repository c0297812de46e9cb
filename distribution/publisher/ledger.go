package publisher

import (
	"sync"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market/record"
)

// maxOwedRemovals bounds a backlog, which otherwise names only markets that exist.
const maxOwedRemovals = 1 << 18

// ledger is a replica with an account of what the stream lacks. It does no I/O, so
// the log is followed whatever becomes of the stream.
type ledger struct {
	// moved signals that there is something to send.
	moved chan struct{}

	mu      sync.Mutex
	replica *replica.Replica
	// account is nil while nothing is known of the stream.
	account *account
}

// account runs from one filling of the stream to the next.
type account struct {
	backlog backlog
	// feeds are the shard's when it was opened, and floor its position.
	feeds map[string]int64
	floor uint64
	// lastBeat is the last beat that the stream took. Those waiting are newer, and in order.
	lastBeat beat
	waiting  []beat
}

func newLedger() *ledger {
	l := &ledger{moved: make(chan struct{}, 1)}
	l.replica = replica.New(func(changes []replica.Change) {
		for i := 0; i < len(changes) && l.account != nil; i++ {
			l.account.backlog.add(changes[i].ID, changes[i].Urgent())
		}
	})
	return l
}

// Record applies a record of the log. An error says why the replica loads afresh.
func (l *ledger) Record(logged *log.Record) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.review()
	return l.replica.Record(logged, time.Now().UnixMilli())
}

// Want returns the page that the replica waits for, if there is one.
func (l *ledger) Want() (replica.Request, bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.replica.Want()
}

// Page hands the replica the reply to what it wanted.
func (l *ledger) Page(request replica.Request, page *record.Page) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	defer l.review()
	return l.replica.Page(request, page)
}

// review drops an account that has outgrown its bound, or that a new feed has overtaken:
// another shard may have left quotes of that feed, which our beats would renew.
func (l *ledger) review() {
	if a := l.account; a != nil {
		void := a.backlog.all.Len() > l.replica.Len()+maxOwedRemovals
		for feed := range l.replica.Expires() {
			_, known := a.feeds[feed]
			void = void || !known
		}
		if void {
			l.account = nil
		}
	}
	l.wake()
}

func (l *ledger) wake() {
	select {
	case l.moved <- struct{}{}:
	default:
	}
}

// status returns the replica's position, which is 0 until it has loaded, and how many
// markets wait to be sent.
func (l *ledger) status() (position uint64, owed int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.account != nil {
		owed = l.account.backlog.all.Len()
	}
	return l.replica.Position(), owed
}

// open starts an account in which every market is pending. So are the shard's own among those
// that the stream holds, which may have vanished.
func (l *ledger) open(first beat, held []heldQuote) {
	l.mu.Lock()
	defer l.mu.Unlock()
	a := &account{feeds: l.replica.Expires(), floor: l.replica.Position(), lastBeat: first}
	for _, q := range held {
		if _, ours := a.feeds[q.feed]; ours || q.shard == first.Shard {
			a.backlog.add(q.id, l.replica.Market(q.id).IsZero())
		}
	}
	for m := range l.replica.Markets("") {
		a.backlog.add(m.ID(), false)
	}
	l.account = a
}

func (l *ledger) forget() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.account = nil
}
