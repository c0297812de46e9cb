package fanout

import (
	"slices"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
)

// item is a place in a connection's queue: for a market, or else for a heartbeat,
// which a synced message may precede.
type item struct {
	market string
	shard  *shard
	beat   *beat
	// synced has been sent the shards in covered.
	synced  *subscription
	covered shardSet
	// watcher, if set, is whom the market or the synced message is for.
	watcher *watcher
}

// markDirty notes that the connection is to get a market's newest quote.
func (c *Conn) markDirty(s *shard, id string, through *subscription) {
	if _, dirty := c.dirty[id]; dirty {
		return
	}
	if c.dirty == nil {
		c.dirty = map[string]*subscription{}
		if c.interval == 0 {
			c.hub.stats.FellBehind++
		}
	}
	c.dirty[id] = through
	c.enqueue(item{market: id, shard: s})
}

func (c *Conn) enqueue(next item) {
	c.queue = append(c.queue, next)
	if c.interval == 0 {
		c.flush()
	} else if c.timer == nil {
		c.timer = time.AfterFunc(c.interval, func() {
			c.hub.mu.Lock()
			defer c.hub.unlock()
			c.flush()
		})
	}
}

// flush lets all of the queue go without waiting for the interval.
func (c *Conn) flush() {
	c.release()
	if c.released > 0 {
		c.wake()
	}
}

func (c *Conn) release() {
	c.released = len(c.queue)
	if c.timer != nil {
		c.timer.Stop()
		c.timer = nil
	}
}

// drain moves a share of the released items into the pending frame.
func (c *Conn) drain() {
	if c.released == 0 {
		return
	}
	n := 0
draining:
	for full := c.pendingBytes() + c.hub.tuning.shareBytes; n < c.released && c.pendingBytes() < full; n++ {
		switch next := c.queue[n]; {
		case next.watcher != nil:
			next.watcher.take(&next)
		case next.synced != nil:
			c.addSynced(&next)
		case next.beat != nil:
			c.queuedBeats--
			if message := c.heartbeat(next.beat); message != nil {
				c.add(message)
			}
		default:
			// A suspension or a scan may have paid the debt already.
			if _, dirty := c.dirty[next.market]; !dirty {
				continue
			}
			if !c.canRead(next.shard) {
				break draining
			}
			c.addCurrent(next.shard, next.market)
		}
	}
	clear(c.queue[:n])
	c.queue = c.queue[n:]
	c.released -= n
	if len(c.queue) == 0 {
		c.queue, c.dirty = nil, nil
	}
}

// addSynced ends a scan. That of a late shard ends with a heartbeat alone.
func (c *Conn) addSynced(end *item) {
	s := end.synced
	if s.stage == scanned {
		s.stage = synced
		c.add(c.hub.scratch.keep(protocol.AppendSynced(c.hub.scratch.message, s.id, s.resumed)))
	}
	if s.stage == synced {
		s.uncovered &^= end.covered
		c.add(c.heartbeat(end.beat))
	}
}

// addCurrent sends a market's quote if any subscription matches it, and its
// removal if none does.
func (c *Conn) addCurrent(s *shard, id string) {
	var revision uint64
	switch m := s.Replica().Market(id); {
	case s.Hides(market.FeedOf(id)):
		delete(c.dirty, id) // The ID is another shard's.
		return
	case !m.IsZero() && c.matches(s, m):
		c.addQuote(s, m)
		return
	case !m.IsZero() && m.Within(c.scope):
		revision = m.Revision()
	case c.scope != nil:
		revision = s.Status().Position // What became of it outside the scope is not the client's to know.
	default:
		revision = s.Replica().RemovedAt(id)
	}
	delete(c.dirty, id)
	c.add(c.hub.scratch.keep(protocol.AppendRemoved(c.hub.scratch.message, id, revision)))
}

func (c *Conn) matches(shard *shard, m replica.Market) bool {
	traits := m.Traits()
	takes := func(s *subscription) bool { return s.takes(shard, &traits) }
	likeliest := c.dirty[m.ID()]
	return (likeliest != nil && takes(likeliest) || slices.ContainsFunc(c.subscriptions, takes)) && !shard.Hides(traits.Feed)
}

func (c *Conn) addQuote(s *shard, m replica.Market) {
	scratch := &c.hub.scratch
	delete(c.dirty, m.ID())
	c.add(scratch.keep(protocol.AppendQuote(scratch.message, m.Quote(&scratch.quote, s.Status().Expires), c.encoder.View)))
}
