package fanout

import (
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/view"
)

const (
	// maxQueuedBeats bounds the heartbeats in a queue. One that waits behind so
	// many others has run out before it is sent.
	maxQueuedBeats = 8
	// behindBeats is how many rounds a subscription waits for its cursor.
	behindBeats = 2
)

// beat is what heartbeats say of one moment. It never changes, so it can wait
// in queues behind the changes that it covers.
type beat struct {
	shards []protocol.Progress
	// sources has the shard of each entry in shards.
	sources    []*shard
	assignment uint32
	// expires is sorted by feed.
	expires []renewal
	made    time.Time
	// compared is set if the boards have caught up with it.
	compared bool
}

type renewal struct {
	protocol.Expiry
	owner shardSet
}

func (h *Hub) newBeat() *beat {
	b := &beat{sources: h.shards, assignment: h.view.Assignment(), made: h.view.FollowClock()}
	for _, s := range h.shards {
		status := s.Status()
		b.shards = append(b.shards, protocol.Progress{Shard: s.Name, Term: status.Term, From: status.Position})
		for feed, at := range status.Expires {
			if !s.Hides(feed) {
				b.expires = append(b.expires, renewal{protocol.Expiry{Feed: feed, At: at}, s.bit})
			}
		}
	}
	slices.SortFunc(b.expires, func(a, b renewal) int { return strings.Compare(a.Feed, b.Feed) })
	return b
}

func (b *beat) expiry(feed string) int64 {
	i, found := slices.BinarySearchFunc(b.expires, feed, func(e renewal, feed string) int {
		return strings.Compare(e.Feed, feed)
	})
	if !found {
		return 0
	}
	return b.expires[i].At
}

// Beat sends a round of heartbeats. It is to be called every second.
func (h *Hub) Beat() {
	for turn := 0; h.beatCohort(turn); turn++ {
		if h.Sleep != nil {
			h.Sleep(cohortPause)
		}
	}
}

func (h *Hub) beatCohort(turn int) (more bool) {
	h.mu.Lock()
	defer h.unlock()
	if turn == 0 {
		h.view.AssignFeeds()
		defer h.countBeat()
	}
	for c := range h.cohorts[turn].conns {
		if c.pending != nil {
			c.pending.unshare() // A stalled client must not hold a chunk for each message.
		}
		if c.lossless {
			c.dropIfLagging()
		}
	}
	h.cohorts[turn].announce(h.newBeat())
	return turn+1 < len(h.cohorts)
}

// countBeat moves on whatever waits for a number of rounds.
func (h *Hub) countBeat() {
	h.index.audiences.beat()
	if !h.view.Ready() {
		return
	}
	for _, s := range h.shards {
		if s.Status().Loaded() && s.admitAt != nobodyWaits {
			h.admit(s)
		}
	}
	for _, s := range h.waiting {
		s.beatsWaited++
	}
	h.startWaiting()
	for _, s := range slices.Clone(h.waiting) {
		if s.beatsWaited >= behindBeats {
			s.conn.refuse(&protocol.Refusal{
				ID: s.id, Code: protocol.CodeBehind,
				Message: "this gateway has not reached the cursor: try again, or try another",
			})
			s.end()
		}
	}
}

// announceRevival sends heartbeats at once if a shard has renewed a feed that clients think expired.
func (h *Hub) announceRevival(s *shard) {
	nowMS := h.view.Now().UnixMilli()
	for feed, at := range s.Status().Expires {
		if at <= nowMS || s.Hides(feed) {
			continue
		}
		for _, g := range h.cohorts {
			if g.announced.expiry(feed) <= nowMS {
				g.announce(h.newBeat())
			}
		}
	}
}

func (c *Conn) announce(b *beat) {
	switch {
	case c.closed:
	case len(c.watchers) > 0 && !b.compared:
		c.hub.comparisons.parked[c] = b
		c.hub.comparisons.signal()
	case len(c.queue) == 0 && (c.lossless || c.hasRoom()):
		if message := c.heartbeat(b); message != nil {
			c.send(message)
		}
	default:
		if c.queuedBeats < maxQueuedBeats {
			c.queuedBeats++
			c.queue = append(c.queue, item{beat: b})
		}
		c.flush()
	}
}

// heartbeat encodes b for the synced subscriptions, or gives nil if there are
// none. All that b covers must have been sent.
func (c *Conn) heartbeat(b *beat) []byte {
	h, scratch := c.hub, &c.hub.scratch
	cursor := &scratch.cursor
	cursor.Shards = append(cursor.Shards[:0], b.shards...)
	cursor.Covers = cursor.Covers[:0]
	cursor.Assignment = b.assignment
	var uncovered shardSet
	for _, s := range c.subscriptions {
		if s.isSynced() {
			cursor.Covers = append(cursor.Covers, s.hash)
			uncovered |= s.uncovered
		}
	}
	if len(cursor.Covers) == 0 && !slices.ContainsFunc(c.watchers, (*watcher).isSynced) {
		return nil
	}
	for i, s := range b.sources {
		cursor.Shards[i].Reached = s.reached
		if uncovered&s.bit != 0 || s.Dropped() {
			cursor.Shards[i] = c.withoutShard(s)
		}
	}
	now := h.view.Now()
	back := view.SetBackMS(b.made, now)
	scratch.expires = scratch.expires[:0]
	for _, r := range b.expires {
		if c.mayRenew(r) && (b.compared || len(c.watchers) == 0) {
			r.At = max(r.At-back, 0)
			scratch.expires = append(scratch.expires, r.Expiry)
		}
	}
	return scratch.keep(protocol.AppendHeartbeat(scratch.message, now.UnixMilli(), cursor, scratch.expires))
}

// withoutShard is the place in a shard that the connection does not hold in full.
// Nothing resumes from it, but it keeps the client from ever being sent older quotes.
func (c *Conn) withoutShard(shard *shard) protocol.Progress {
	p := protocol.Progress{Shard: shard.Name, Reached: shard.reached}
	if shard.Dropped() {
		p.Reached = shard.Status().Read // Its removals stand one past the end of its log.
	}
	for _, s := range c.subscriptions {
		if s.withheld&shard.bit != 0 {
			p.Reached = max(p.Reached, s.from(shard).Reached)
		}
	}
	return p
}

// mayRenew leaves out a feed until every subscription to it has been sent its shard. The
// client may hold that subscription's quotes from an earlier connection, and a
// renewal of the whole feed would pass them off as current.
func (c *Conn) mayRenew(r renewal) (wanted bool) {
	for _, w := range c.watchers {
		if !w.isSynced() {
			return false
		}
		wanted = c.scope.HasFeed(r.Feed)
	}
	for _, s := range c.subscriptions {
		if s.mayMatchFeed(r.Feed) {
			if !s.isSynced() || s.uncovered&r.owner != 0 {
				return false
			}
			wanted = true
		}
	}
	return wanted
}
