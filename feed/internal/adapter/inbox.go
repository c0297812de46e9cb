package adapter

import (
	"maps"
	"slices"
	"sync"

	"github.com/oddspine/oddspine/feed"
)

// maxWaitingIDs bounds the IDs that wait under one stream and topic.
const maxWaitingIDs = 100_000

// Inbox holds the requests that a connection has yet to act on. Those of one stream
// and topic become one, so it takes them without blocking and without growing. The
// zero value is ready, and embedding it gives a connection Ask.
type Inbox struct {
	mu      sync.Mutex
	waiting []waiting
	ready   chan struct{}
}

type waiting struct {
	latest feed.Request
	// ids is nil once a request has been for the whole stream.
	ids map[string]bool
}

// Ask implements feed.Connection.
func (in *Inbox) Ask(r feed.Request) {
	ready := in.signal()
	in.mu.Lock()
	defer in.mu.Unlock()
	i := slices.IndexFunc(in.waiting, func(w waiting) bool { return w.latest.Stream == r.Stream && w.latest.Topic == r.Topic })
	if i < 0 {
		i = len(in.waiting)
		in.waiting = append(in.waiting, waiting{ids: map[string]bool{}})
	}
	w := &in.waiting[i]
	w.latest = r
	if len(r.IDs) == 0 {
		w.ids = nil
	}
	for _, id := range r.IDs {
		if w.ids != nil && len(w.ids) < maxWaitingIDs {
			w.ids[id] = true
		}
	}
	select {
	case ready <- struct{}{}:
	default:
	}
}

// Ready holds a token when Take may return something. It is for one reader.
func (in *Inbox) Ready() <-chan struct{} { return in.signal() }

func (in *Inbox) signal() chan struct{} {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.ready == nil {
		in.ready = make(chan struct{}, 1)
	}
	return in.ready
}

// Take empties the inbox.
func (in *Inbox) Take() (requests []feed.Request) {
	in.mu.Lock()
	defer in.mu.Unlock()
	for _, w := range in.waiting {
		w.latest.IDs = slices.Sorted(maps.Keys(w.ids))
		requests = append(requests, w.latest)
	}
	in.waiting = nil
	return requests
}
