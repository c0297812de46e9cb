package fanout

import (
	"fmt"
	"math"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market/record"
)

// MaxShards is how many shards a Hub can serve at once.
const MaxShards = 64

// silenceMS is how old a shard's last beat is when its writer counts as dead. By then its
// quotes have run out, and a standby has had its turn.
const silenceMS = 5000

// shardSet has a bit for each index.
type shardSet uint64

type shard struct {
	*replica.Replica
	name string
	bit  shardSet
	// excused is set if the Hub need not wait for the shard to be ready.
	excused    bool
	dropped    bool
	reloads    uint64
	departures departures
	// read is the highest position that the log has brought, and beatMS the date of its last beat.
	read   uint64
	beatMS int64
	// claims are the feeds that the shard's beats named, and silent whether those had
	// stopped, when feeds were last assigned.
	claims []string
	silent bool
	// voided is the lowest position from which a client cannot hold quotes of a shard that
	// has since been dropped, or has lost the feed.
	voided uint64
	// admitAt is the lowest position that a subscription from which the shard is withheld waits for.
	admitAt uint64
}

func (s *shard) silentAt(nowMS int64) bool { return s.beatMS == 0 || nowMS-s.beatMS > silenceMS }

// Add starts a replica of one more shard, and returns its index. Subscriptions get its
// quotes once it has loaded.
func (h *Hub) Add(name string) (index int, err error) {
	h.mu.Lock()
	defer h.unlock()
	if len(h.shards) == MaxShards {
		return 0, fmt.Errorf("a gateway serves at most %d shards", MaxShards)
	}
	for h.all&(1<<index) != 0 {
		index++
	}
	s := &shard{name: name, bit: 1 << index, silent: true}
	s.Replica = replica.New(func(c *replica.Change) { h.deliver(s, c) })
	h.slots[index], h.shards, h.all = s, append(slices.Clip(h.shards), s), h.all|s.bit
	h.several = h.several || len(h.shards) > 1
	for sub := range h.started {
		sub.withhold(s)
		if sub.resumed && sub.listing+1 >= h.listings {
			// Another gateway may have found the shard first, and sent quotes that no cursor tells of.
			sub.conn.close(protocol.CloseLostRevisions, "the gateway found a shard just after the subscription resumed")
		}
	}
	return index, nil
}

// Listed says that every shard that there is has been added.
func (h *Hub) Listed() {
	h.mu.Lock()
	defer h.unlock()
	h.listings++
	h.startWaiting()
}

// Excuse lets the Hub become ready without a shard, and reports whether that has yet to load.
func (h *Hub) Excuse(shard int) (missing bool) {
	h.mu.Lock()
	defer h.unlock()
	h.slots[shard].excused = true
	h.startWaiting()
	return !h.slots[shard].Loaded()
}

// Drop removes a shard's markets and frees its index. It must get no further record or page.
func (h *Hub) Drop(index int) {
	h.mu.Lock()
	defer h.unlock()
	s := h.slots[index]
	s.dropped = true
	h.voidCursors()
	// An empty term tells clients of each removal, at a revision above any that they hold.
	// Its errors only say that the replica loads afresh.
	end := s.read + 1
	_ = s.Record(&log.Record{Term: end, Prev: end, Position: end}, h.cfg.Now().UnixMilli())
	request, _ := s.Want()
	_ = s.Page(request, &record.Page{Term: end, Position: end})

	h.shards, h.all = slices.DeleteFunc(slices.Clone(h.shards), func(other *shard) bool { return other == s }), h.all&^s.bit
	for sub := range h.started {
		sub.forget(s)
	}
	for c := range h.conns {
		for i := range c.queue {
			c.queue[i].covered &^= s.bit
		}
	}
	h.assignFeeds()
	h.startWaiting()
}

// voidCursors goes ahead of removals that are in no log. A client that resumed from before
// them on another gateway would never get those markets back.
func (h *Hub) voidCursors() {
	// It covers nothing, and so may jump the queues.
	void := &beat{sources: h.shards}
	for _, s := range h.shards {
		s.voided = s.Position() + 1 // A client may hold quotes of a shard that its cursor does not name.
		void.shards = append(void.shards, protocol.Progress{Shard: s.name})
	}
	for s := range h.started {
		if !s.isSynced() {
			s.conn.close(protocol.CloseLostRevisions, "a shard was dropped before the subscription was synced")
		}
	}
	for c := range h.conns {
		if message := c.heartbeat(void); message != nil && !c.closed {
			c.send(message)
		}
	}
}

// Ready reports whether subscriptions can start, which they can from when every shard
// has loaded or been excused.
func (h *Hub) Ready() bool {
	h.mu.Lock()
	defer h.unlock()
	return h.ready
}

func (h *Hub) startWaiting() {
	h.ready = h.ready || (h.listings > 0 || !h.cfg.Discover) &&
		!slices.ContainsFunc(h.shards, func(s *shard) bool { return !s.Loaded() && !s.excused })
	h.waiting = slices.DeleteFunc(h.waiting, (*subscription).tryStart)
}

// started yields the subscriptions that are in the index.
func (h *Hub) started(yield func(*subscription) bool) {
	for c := range h.conns {
		for _, s := range c.subscriptions {
			if !c.closed && s.stage != waiting && !yield(s) {
				return
			}
		}
	}
}

// current returns the shards, for a walk that lets go of the lock.
func (h *Hub) current() []*shard {
	h.mu.Lock()
	defer h.unlock()
	return h.shards
}

// nobodyWaits is the admitAt of a shard that no subscription lacks.
const nobodyWaits = math.MaxUint64
