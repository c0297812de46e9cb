package fanout

import (
	"math"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/market/record"
)

// nobodyWaits is the admitAt of a shard that no subscription lacks.
const nobodyWaits = math.MaxUint64

// shardSet has a bit for each index.
type shardSet uint64

// shard is what the subscriptions need to know of one.
type shard struct {
	*view.Shard
	bit shardSet
	// reached is the highest revision that a client can have been sent. While a record is being
	// applied, it is ahead of the Status.
	reached uint64
	// admitAt is the lowest position that a subscription from which the shard is withheld waits for.
	admitAt uint64
}

// listener is a Hub as its View sees it.
type listener struct{ *Hub }

func (h listener) Lock()   { h.mu.Lock() }
func (h listener) Unlock() { h.unlock() }

func (h listener) Added(added *view.Shard) {
	s := &shard{Shard: added, bit: 1 << added.Index}
	h.slots[s.Index] = s
	h.shards = append(slices.Clip(h.shards), s)
	h.all |= s.bit
	for sub := range h.started {
		sub.withhold(s)
		if sub.resumed && sub.listing+1 >= h.view.Listings() {
			// Another gateway may have found the shard first, and sent quotes that no cursor tells of.
			sub.conn.close(protocol.CloseLostRevisions, "the gateway found a shard just after the subscription resumed")
		}
	}
}

func (h listener) Changed(changed *view.Shard, changes []replica.Change) {
	s := h.slots[changed.Index]
	h.comparisons.note(changes)
	for i := range changes {
		s.reached = max(s.reached, changes[i].Revision)
		if len(h.conns) > 0 {
			h.deliver(s, &changes[i])
		}
	}
}

func (h listener) Settled(settled *view.Shard) {
	s := h.slots[settled.Index]
	status := settled.Status()
	s.reached = status.Position
	if status.Loaded() && status.Position >= s.admitAt {
		h.admit(s)
	}
	h.announceRevival(s)
}

func (h listener) Rewound(rewound replica.Rewound) {
	affected := func(s *subscription) bool {
		return rewound.More || slices.ContainsFunc(rewound.Markets, func(t record.Traits) bool { return s.Matches(&t) })
	}
	for c := range h.conns {
		if slices.ContainsFunc(c.subscriptions, affected) {
			c.drop(protocol.CloseLostRevisions, "the gateway had served a revision that the writer never made")
		}
	}
}

// Reassigned makes the feed's clients start afresh. Revisions of two shards do not compare,
// so a client could take the new owner's quotes for old ones.
func (h listener) Reassigned(feed string) {
	for s := range h.started {
		if s.mayMatchFeed(feed) {
			s.conn.close(protocol.CloseLostRevisions, "a feed has changed shards")
		}
	}
	for c := range h.conns {
		if len(c.watchers) > 0 && c.scope.HasFeed(feed) {
			c.close(protocol.CloseLostRevisions, "a feed has changed shards")
		}
	}
}

// Dropping hands every client a cursor from which nothing resumes.
func (h listener) Dropping() {
	// It covers nothing, and so may jump the queues.
	void := &beat{sources: h.shards}
	for _, s := range h.shards {
		void.shards = append(void.shards, protocol.Progress{Shard: s.Name})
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

func (h listener) Dropped(dropped *view.Shard) {
	s := h.slots[dropped.Index]
	s.reached = s.Status().Position
	h.shards = slices.DeleteFunc(slices.Clone(h.shards), func(other *shard) bool { return other == s })
	h.all &^= s.bit
	for sub := range h.started {
		sub.forget(s)
	}
	for c := range h.conns {
		for i := range c.queue {
			c.queue[i].covered &^= s.bit
		}
	}
}

func (h listener) Reviewed() {
	h.startWaiting()
	if len(h.comparisons.scanning) > 0 {
		h.comparisons.signal()
	}
}

func (h *Hub) startWaiting() { h.waiting = slices.DeleteFunc(h.waiting, (*subscription).tryStart) }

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
