package shard

import (
	"cmp"
	"errors"
	"slices"
	"sync"

	"github.com/oddspine/oddspine/market/engine"
)

const (
	// itemBytes is what an item takes besides its payload.
	itemBytes = 240
	// A commit takes at most this much from each lane, and stops taking from one that has had
	// turnMS, so that a busy feed delays the others by one short commit and no more.
	turnItems = 8192
	turnBytes = 2 << 20
	turnMS    = 50
	// The writer takes a turn's items in slices, and looks at the time between them.
	sliceItems = 64
	sliceBytes = 32 << 10
	// plentyBytes of input are not kept waiting for more.
	plentyBytes = 128 << 10
	// generalTurnItems is low because a page or a status can take milliseconds.
	generalTurnItems = 16
	// maxRequests bounds the checks and other requests that wait in all lanes.
	maxRequests = 65_536
)

var (
	// ErrClosed means that the shard has stopped.
	ErrClosed = errors.New("the writer has stopped")
	// ErrBusy means that too many requests are waiting.
	ErrBusy = errors.New("the writer has too many requests waiting")
)

// item is an input, a request, or an input with a request that follows it.
type item struct {
	input   engine.Input
	request *request
	// rawBytes is the size of the payload before it was compressed, or 0 if it was not.
	rawBytes int
	// slab holds the payload, or is nil.
	slab *slab
}

// request is work that the loop does in turn and reports once it is durable.
type request struct {
	// run reads the engine at the given uptime.
	run func(uptime int64)
	// route, if set, names the feeds behind whose input the request must wait. It is not
	// called for one that has been put in a feed's own lane.
	route func() []string
	// behind is what is left of those feeds, and asked is the uptime at which it came.
	behind []string
	asked  int64
	// done gets the input's refusal, or the reason why nothing was done.
	done func(err error)
	err  error
}

// bytes is what the item counts against a limit, which compression does not change.
func (it *item) bytes() int { return itemBytes + cmp.Or(it.rawBytes, len(it.input.Payload.Data)) }

// queue holds what waits for the writer: a lane for each feed, in which its
// payloads, ticks and checks keep their order, and two for the rest.
type queue struct {
	clock clock
	// wake holds a token when there may be something to take.
	// asked does so for a request.
	wake, asked chan struct{}

	mu     sync.Mutex
	room   sync.Cond
	lanes  []*lane
	byFeed map[string]*lane
	// routed holds the checks whose feeds are not known yet.
	routed, general *lane
	// seen is when the queue was last used, while something watches for pauses.
	seen     moment
	watching bool
	requests int
	draining bool
	closed   bool
	// halted is why no feed's input is taken for now, or nil.
	halted error
}

func newQueue(feeds []engine.FeedSettings, maxBytes int, clock clock, metrics *metrics) *queue {
	q := &queue{clock: clock, wake: make(chan struct{}, 1), asked: make(chan struct{}, 1), byFeed: map[string]*lane{}}
	q.room.L = &q.mu
	q.routed = &lane{queue: q}
	q.general = &lane{queue: q}
	q.setFeeds(feeds, nil, maxBytes, metrics)
	return q
}

func (q *queue) newLane(f engine.FeedSettings, maxBytes int, metrics *feedMetrics) *lane {
	if f.Recorded {
		maxBytes = 2 * turnBytes // A file can wait, and checks queue behind it.
	}
	return &lane{queue: q, FeedSettings: f, maxBytes: maxBytes, metrics: metrics}
}

// ask queues a request behind what the feed has sent so far.
func (q *queue) ask(feedName string, it item) {
	q.mu.Lock()
	err := ErrClosed
	if !q.closed {
		err = ErrBusy
	}
	if !q.closed && q.requests < maxRequests {
		l := q.byFeed[feedName]
		switch {
		case l != nil:
			it.request.route = nil
		case it.request.route != nil:
			l = q.routed
		default:
			l = q.general
		}
		q.requests++
		err = nil
		l.push(it)
		signal(q.asked)
	}
	q.mu.Unlock()
	if err != nil {
		it.request.done(err)
	}
}

// requeue puts a routed request behind the next of its feeds that still has input from
// before it came, and reports whether there is one.
func (q *queue) requeue(it *item) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	for r := it.request; len(r.behind) > 0 && !q.closed; {
		l := q.byFeed[r.behind[0]]
		r.behind = r.behind[1:]
		if l != nil && len(l.items) > 0 && l.items[0].input.Uptime <= r.asked {
			q.requests++
			l.push(*it)
			return true
		}
	}
	return false
}

// isBackedUp reports whether enough waits for a commit of a good size, or any request does.
func (q *queue) isBackedUp() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	select {
	case <-q.asked: // It may be from a request that has been taken.
	default:
	}
	return q.requests > 0 || slices.ContainsFunc(q.lanes, func(l *lane) bool { return l.bytes >= plentyBytes })
}

func (q *queue) close() {
	q.mu.Lock()
	q.closed = true
	var left []item
	for _, l := range append(slices.Clone(q.lanes), q.routed, q.general) {
		left = append(left, l.items...)
		l.items = nil
	}
	q.room.Broadcast()
	q.mu.Unlock()
	for _, it := range left {
		if it.request != nil {
			it.request.done(ErrClosed)
		}
	}
}
