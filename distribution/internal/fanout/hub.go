// Package fanout turns the changes of a gateway's replicas into each
// connection's frames. It knows nothing of what carries them.
//
// A change is encoded once for each view and copied to whoever wants it. A
// connection that cannot keep up is instead owed the market, and gets its
// newest quote in turn. Either way a heartbeat, which renews quotes and hands
// out a cursor, comes only after every change that it covers.
package fanout

import (
	"errors"
	"sync"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Config says what a Hub serves. Limits and Now must be set.
type Config struct {
	// Shards names the first shards, at most MaxShards. The Hub's methods take indexes into
	// it, or those that Add returns.
	Shards []string
	// Discover keeps the Hub from being ready before Listed is called.
	Discover bool
	Limits   Limits
	Now      func() time.Time
	// Sleep, if set, spreads a round of heartbeats over time.
	Sleep func(time.Duration)
}

// Limits bound what clients can make a Hub hold.
type Limits struct {
	Connections int
	// TotalBacklogBytes bounds the memory of all lossless connections' backlogs, unless it is 0.
	TotalBacklogBytes int
	// The others count for each connection. BacklogBytes is for the lossless.
	Subscriptions, ListEntries, IDBytes, BacklogBytes int
}

// Stats are a Hub's figures at one moment.
type Stats struct {
	Connections int
	// Messages and Bytes count what was handed to the connections' writers.
	Messages, Bytes uint64
	// FellBehind counts the times that a connection began to be conflated, and
	// Dropped the connections that were closed for not keeping up.
	FellBehind, Dropped uint64
	Shards              []ShardStats
	// Contested maps the feeds that several shards claim to those shards.
	Contested map[string][]string
}

// ShardStats are a replica's figures.
type ShardStats struct {
	Name string
	// Silent is set if the writer's beats have stopped.
	Loading, Silent   bool
	Position, Reloads uint64
	Markets           int
	// ValidFor says how long each feed's quotes still hold.
	ValidFor map[string]time.Duration
}

// Hub holds the replicas and the connections. It is safe for concurrent use.
type Hub struct {
	cfg  Config
	pace pace

	// scanTurn lets one scanning connection at a time wait for mu. Otherwise each of
	// them would get a turn for every record of the log.
	scanTurn sync.Mutex

	// One lock over everything lets a subscription start, and a heartbeat be
	// made, at an exact position.
	mu sync.Mutex
	// shards is replaced, never changed. slots has them by index, and all is their set.
	shards []*shard
	slots  [MaxShards]*shard
	all    shardSet
	// listings counts the calls of Listed.
	listings uint64
	// several is set once there has been more than one shard.
	ready, several bool
	// owners has nil for the feeds in contested. assignment is a digest of it, for cursors.
	owners     map[string]*shard
	contested  map[string][]string
	assignment uint32

	conns map[*Conn]struct{}
	views map[market.View]*view
	index index
	// waiting holds the subscriptions that the replicas are not ready for.
	waiting []*subscription
	// cohorts only grows, and is never empty.
	cohorts []*cohort
	stopped bool
	stats   Stats
	// clockSeen is when followClock last looked.
	clockSeen time.Time
	// woken and closing hold the peers to call once the lock is released.
	woken, closing []*Conn

	backlogs backlogs
	delivery delivery
	scratch  scratch
}

// New returns a Hub whose replicas have yet to load.
func New(cfg Config) *Hub {
	h := &Hub{
		cfg: cfg, pace: usualPace, owners: map[string]*shard{},
		conns: map[*Conn]struct{}{}, views: map[market.View]*view{}, index: newIndex(),
		backlogs: backlogs{conns: map[*Conn]struct{}{}},
	}
	for _, name := range cfg.Shards {
		_, _ = h.Add(name) // The caller keeps to MaxShards.
	}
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

// Record applies a record of a shard's log. It reports whether the replica
// wants a page; an error says why it is loading afresh.
func (h *Hub) Record(shard int, record *log.Record) (wantsPage bool, err error) {
	h.mu.Lock()
	defer h.unlock()
	arrivalMS := h.followClock().UnixMilli()
	s := h.slots[shard]
	if record.Position >= s.read && record.Beat.Time != 0 {
		s.beatMS = min(record.Beat.Time, arrivalMS)
	}
	s.read = max(s.read, record.Position)
	if err = s.Record(record, arrivalMS); err != nil {
		s.reloads++
	}
	h.moved(s, arrivalMS)
	_, wantsPage = s.Want()
	return wantsPage, err
}

// Want returns the page that a shard's replica waits for, if there is one.
func (h *Hub) Want(shard int) (replica.Request, bool) {
	h.mu.Lock()
	defer h.unlock()
	return h.slots[shard].Want()
}

// Page hands a shard's replica the reply to what it wanted.
func (h *Hub) Page(shard int, request replica.Request, page *record.Page) error {
	h.mu.Lock()
	defer h.unlock()
	s := h.slots[shard]
	err := s.Page(request, page)
	if err != nil && !errors.Is(err, replica.ErrStalePage) {
		s.reloads++
	}
	h.moved(s, h.cfg.Now().UnixMilli())
	return err
}

func (h *Hub) moved(s *shard, nowMS int64) {
	s.departures.keepUp(s.Replica)
	if s.claimsChanged(nowMS) {
		h.assignFeeds()
	}
	if s.Loaded() && s.Position() >= s.admitAt {
		h.admit(s)
	}
	h.startWaiting()
	h.announceRevival(s, nowMS)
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
	stats.Connections, stats.Contested = len(h.conns), h.contested
	for _, s := range h.shards {
		validFor := map[string]time.Duration{}
		for feed, at := range s.Expires() {
			validFor[feed] = max(time.UnixMilli(at).Sub(h.cfg.Now()), 0)
		}
		stats.Shards = append(stats.Shards, ShardStats{
			Name: s.name, Loading: s.Loading(), Silent: s.silentAt(h.cfg.Now().UnixMilli()),
			Position: s.Position(), Reloads: s.reloads, Markets: s.Len(), ValidFor: validFor,
		})
	}
	return stats
}
