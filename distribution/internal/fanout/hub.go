// Package fanout turns the changes of a gateway's view into each
// connection's frames. It knows nothing of what carries them.
//
// A change is encoded once for each format and copied to whoever wants it. A
// connection that cannot keep up is instead owed the market, and gets its
// newest quote in turn. Either way a heartbeat, which renews quotes and hands
// out a cursor, comes only after every change that it covers.
//
// The Hub's lock is held for one batch of changes at a time, and not while a replica applies them.
// In between, frames are written and heartbeats go out, which tell of the last whole record. A
// connection that needs to read a shard's markets waits until the record has been handed out.
package fanout

import (
	"sync"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/market"
)

// Stats are a Hub's figures at one moment.
type Stats struct {
	Connections int
	// Messages and Bytes count what was handed to the connections' writers.
	Messages, Bytes uint64
	// FellBehind counts the times that a connection began to be conflated, and
	// Dropped the connections that were closed for not keeping up.
	FellBehind, Dropped uint64
	// Compared counts the times that a market was compared for the streams.
	Compared uint64
}

// Hub holds the connections. It is safe for concurrent use.
type Hub struct {
	// Sleep, if set before the first round of heartbeats, spreads each round over time.
	Sleep func(time.Duration)
	// Yield, if set before the first comparison, is called after the news from pressing markets has been handed to the writers.
	Yield func()

	view   *view.View
	limits protocol.Limits
	tuning tuning

	// scanTurn lets one scanning connection at a time wait for mu. Otherwise each of
	// them would get a turn for every record of the log.
	scanTurn sync.Mutex

	// mu is also the lock of the view's Listener. That lets a subscription start, and a
	// heartbeat be made, at an exact position.
	mu sync.Mutex
	// shards is replaced, never changed. slots has them by index, and all is their set.
	shards []*shard
	slots  [view.MaxShards]*shard
	all    shardSet

	conns    map[*Conn]struct{}
	encoders map[market.View]*encoder
	index    index
	// waiting holds the subscriptions that the replicas are not ready for.
	waiting []*subscription
	// cohorts only grows, and is never empty.
	cohorts []*cohort
	stopped bool
	stats   Stats
	// woken and closing hold the peers to call once the lock is released.
	woken, closing []*Conn

	comparisons comparisons
	backlogs    backlogs
	delivery    delivery
	scratch     scratch
}

// New returns a Hub that listens to a view. A TotalBacklogBytes of 0 sets no limit.
func New(v *view.View, limits protocol.Limits) *Hub {
	h := &Hub{
		view: v, limits: limits, tuning: defaultTuning,
		conns: map[*Conn]struct{}{}, encoders: map[market.View]*encoder{}, index: newIndex(),
		backlogs: backlogs{conns: map[*Conn]struct{}{}},
	}
	v.Listen(listener{h})
	h.addCohort()
	return h
}

// unlock releases the lock and then calls the peers, so that no writer starts
// only to wait for it.
func (h *Hub) unlock() {
	woken, closing := h.woken, h.closing
	h.woken, h.closing = nil, nil
	for _, c := range closing {
		c.detach()
	}
	h.mu.Unlock()
	for _, c := range woken {
		c.peer.Wake()
	}
	for _, c := range closing {
		c.peer.Close(c.closeCode, c.closeReason)
	}
}

// Peers returns those of all connections.
func (h *Hub) Peers() []Peer {
	h.mu.Lock()
	defer h.unlock()
	peers := make([]Peer, 0, len(h.conns))
	for c := range h.conns {
		peers = append(peers, c.peer)
	}
	return peers
}

// Stats returns the Hub's figures.
func (h *Hub) Stats() Stats {
	h.mu.Lock()
	defer h.unlock()
	stats := h.stats
	stats.Connections = len(h.conns)
	return stats
}
