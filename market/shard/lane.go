package shard

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

// A lane's buffer has at least the first, and shrinks again from above the second.
const minBufferItems, keptBufferItems = 16, 1 << 16

var errOverflow = errors.New("the provider sends faster than the writer commits: its queue overflowed and was discarded")

// lane is one feed's part of the queue, and its feed.Sink. The queue's mutex
// guards it.
type lane struct {
	engine.FeedSettings
	queue    *queue
	maxBytes int
	metrics  *feedMetrics

	// items is a window on buffer.
	items, buffer []item
	bytes         int
	slab          *slab
	// ticking is set while a tick waits.
	ticking bool
	// cause is why the lane was last interrupted. Since then, relinked holds the streams whose
	// links have come up again, and only their payloads, and those of no one stream,
	// are taken.
	cause       error
	relinked    map[string]bool
	allRelinked bool
	// interrupted is set from an interruption until the writer takes the news of it.
	interrupted bool
	// retired is set once a reload has removed the feed, or given it another lane.
	retired bool
}

// Sink returns where a feed's connection delivers to.
func (s *Shard) Sink(feedName string) (feed.Sink, error) {
	s.queue.mu.Lock()
	defer s.queue.mu.Unlock()
	l := s.queue.byFeed[feedName]
	if l == nil {
		return nil, fmt.Errorf("%w: %q", engine.ErrUnknownFeed, feedName)
	}
	return l, nil
}

// Drain is the first step of stopping. From then on a halt refuses a recording's payloads
// instead of keeping them waiting, so that its connection can end.
func (s *Shard) Drain() {
	s.queue.mu.Lock()
	defer s.queue.mu.Unlock()
	s.queue.draining = true
	s.queue.room.Broadcast()
}

// Up implements feed.Sink.
func (l *lane) Up(stream string) {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	if l.queue.halted != nil && !l.Recorded {
		return // Its first payload is refused, which drops the link again.
	}
	l.queue.now()
	if l.relinked != nil {
		l.relinked[stream] = true
		l.relinked[""] = true
		l.allRelinked = l.allRelinked || stream == ""
	}
	l.push(l.item(engine.LinkUp, feed.Payload{Stream: stream}))
}

// Down implements feed.Sink.
func (l *lane) Down(stream, cause string) {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	down := l.item(engine.LinkDown, feed.Payload{Stream: stream})
	down.input.Cause = cause
	l.push(down)
}

// Deliver implements feed.Sink.
func (l *lane) Deliver(p *feed.Payload) error {
	it := l.item(engine.Message, *p)
	if len(p.Data) >= minCompressedBytes && l.backedUp() {
		it.compress()
	} else {
		it.own()
	}
	q := l.queue
	q.mu.Lock()
	defer q.mu.Unlock()
	for l.Recorded && !l.shut() && (q.halted != nil && !q.draining || !l.fits(&it)) {
		q.room.Wait()
	}
	now := q.now()
	switch {
	case l.shut():
		return ErrClosed
	case q.halted != nil:
		return q.halted
	case l.relinked != nil && !l.allRelinked && !l.relinked[p.Stream]:
		return l.cause
	case !l.fits(&it):
		l.metrics.overflows.Inc()
		l.interrupt(errOverflow, now)
		return errOverflow
	}
	l.keep(&it)
	l.append(it, now)
	return nil
}

func (l *lane) item(kind engine.InputKind, p feed.Payload) item {
	return item{input: engine.Input{Kind: kind, Feed: l.Name, Payload: p}}
}

func (l *lane) backedUp() bool {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	return l.bytes >= backlogBytes
}

func (l *lane) shut() bool { return l.queue.closed || l.retired }

func (l *lane) fits(it *item) bool { return len(l.items) == 0 || l.bytes+it.bytes() <= l.maxBytes }

// interrupt discards the lane's payloads, and has its links dropped. The loss goes to
// the front, so that no check that was waiting is judged without it.
func (l *lane) interrupt(cause error, at moment) {
	down := l.item(engine.LinkDown, feed.Payload{})
	down.input.Cause = cause.Error()
	down.input.Time = at.wall
	down.input.Uptime = at.uptime
	if len(l.items) > 0 {
		down.input.Time = l.items[0].input.Time
		down.input.Uptime = l.items[0].input.Uptime
	}
	l.items = slices.DeleteFunc(l.items, func(it item) bool { return it.input.Kind == engine.Message })
	l.items = slices.Insert(l.items, 0, down)
	l.bytes = len(l.items) * itemBytes
	l.cause = cause
	l.relinked = map[string]bool{}
	l.allRelinked = false
	l.interrupted = true
	signal(l.queue.wake)
}

// push dates an item under the lock, so that times never fall within a lane.
func (l *lane) push(it item) {
	if !l.shut() {
		l.append(it, l.queue.now())
	}
}

func (l *lane) append(it item, now moment) {
	it.input.Time = now.wall
	it.input.Uptime = now.uptime
	if len(l.items) == cap(l.items) {
		l.makeRoom()
	}
	l.items = append(l.items, it)
	l.bytes += it.bytes()
	signal(l.queue.wake)
}

// makeRoom moves the items to the front of a buffer with as much room again, which under
// a steady load is the one that they are in.
func (l *lane) makeRoom() {
	waiting := l.items
	want := 2*len(l.items) + minBufferItems
	if len(l.buffer) < want || len(l.buffer) > max(8*want, keptBufferItems) {
		l.buffer = make([]item, 2*want)
	}
	l.items = l.buffer[:copy(l.buffer, waiting)]
	clear(waiting) // It lay in the far half, or in another buffer.
}

// signal leaves a token in a channel, unless it has one.
func signal(tokens chan<- struct{}) {
	select {
	case tokens <- struct{}{}:
	default:
	}
}

// take appends a slice of the oldest items, and reports their size and whether more are waiting.
func (l *lane) take(items []item, most int) (taken []item, bytes int, more bool) {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	l.queue.now()
	n := 0
	for ; n < min(len(l.items), most) && bytes < sliceBytes; n++ {
		it := &l.items[n]
		bytes += it.bytes()
		l.ticking = l.ticking && it.input.Kind != engine.Tick
		if it.request != nil {
			l.queue.requests--
		}
	}
	items = append(items, l.items[:n]...)
	l.interrupted = false
	clear(l.items[:n])
	l.bytes -= bytes
	if n == len(l.items) {
		l.items = l.buffer[:0]
	} else {
		l.items = l.items[n:]
	}
	return items, bytes, len(l.items) > 0
}

// tick queues a tick, unless one is waiting.
func (l *lane) tick() {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	if !l.ticking {
		l.ticking = true
		l.push(l.item(engine.Tick, feed.Payload{}))
	}
}

// validUntil returns the uptime up to which what has been taken from the lane can
// stand for the feed, and how many bytes wait.
func (l *lane) validUntil() (uptime int64, bytes int) {
	l.queue.mu.Lock()
	defer l.queue.mu.Unlock()
	now := l.queue.now().uptime
	if l.interrupted {
		// After a machine has slept, uptime says nothing of how old the prices are.
		return now - 1, l.bytes
	}
	if len(l.items) == 0 || l.Recorded {
		return now + record.ValidityMS, l.bytes
	}
	// The feed is known only up to its oldest input that waits. Once that has waited a
	// good part of what it may, the quotes run out when it will have waited too long.
	oldest := l.items[0].input.Uptime
	if now-oldest > l.MaxWaitMS/2 {
		return oldest + min(l.MaxWaitMS, record.ValidityMS), l.bytes
	}
	return oldest + record.ValidityMS, l.bytes
}
