package fanout

import (
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/market"
)

// stage is how far a subscription has come.
type stage uint8

const (
	// waiting is for the replicas to load, or to reach the cursor.
	waiting stage = iota
	// scanning is being sent the current quotes.
	scanning
	// scanned has its synced message in the queue.
	scanned
	synced
	ended
)

type subscription struct {
	conn  *Conn
	stage stage
	// narrowed is set if Where has a condition, or there is a Scope.
	narrowed bool
	// Heartbeats do not speak for the uncovered shards. Among those are the withheld, of
	// which nothing is sent, and the unscanned.
	uncovered, withheld, unscanned shardSet
	protocol.Matcher
	id   string
	hash uint64
	// serial is the subscription's place in the order in which they entered the index.
	serial uint64
	// feeds holds the feeds that the subscription can match, or is nil for any.
	feeds []string

	// cursor is the client's place in each shard, and resumed whether the scan may
	// leave out what has not changed since.
	cursor     []protocol.Progress
	assignment uint32
	resumed    bool
	// listing is the view's count of them, and startedMS the time, when the scan began.
	listing   uint64
	startedMS int64
	// beatsWaited counts the rounds of heartbeats spent behind the cursor.
	beatsWaited int
	place       place
}

// newSubscription needs no lock.
func newSubscription(c *Conn, request *protocol.Request, filter protocol.Matcher) *subscription {
	s := &subscription{conn: c, id: request.ID, Matcher: filter}
	s.narrowed = s.Where.Narrows() || s.Scope != nil
	s.hash = s.Hash(c.encoder.View)
	s.feeds = feedsOf(&s.Matcher)

	cursor := protocol.ParseCursor(request.Cursor)
	if len(cursor.Shards) <= view.MaxShards {
		s.cursor = cursor.Shards
		s.assignment = cursor.Assignment
		s.resumed = slices.Contains(cursor.Covers, s.hash)
	}
	return s
}

func feedsOf(m *protocol.Matcher) []string {
	if m.NamesAll() || len(m.Events)+len(m.Sports) > 0 || slices.ContainsFunc(m.Markets, market.IsCanonical) {
		return nil
	}
	feeds := slices.Clone(m.Feeds)
	for _, id := range m.Markets {
		if feed := market.FeedOf(id); len(feeds) == 0 || feed != feeds[len(feeds)-1] {
			feeds = append(feeds, feed)
		}
	}
	slices.Sort(feeds)
	return slices.Clone(slices.Compact(feeds))
}

func (s *subscription) isSynced() bool { return s.stage == synced }

func (s *subscription) mayMatchFeed(feed string) bool {
	_, found := slices.BinarySearch(s.feeds, feed)
	return (found || s.feeds == nil) && s.Scope.HasFeed(feed)
}

// endSubscription reports whether there was one with the ID.
func (c *Conn) endSubscription(id string) bool {
	if i := slices.IndexFunc(c.subscriptions, func(s *subscription) bool { return s.id == id }); i >= 0 {
		c.subscriptions[i].end()
		return true
	}
	i := slices.IndexFunc(c.watchers, func(w *watcher) bool { return w.id == id })
	if i >= 0 {
		c.watchers[i].end()
	}
	return i >= 0
}

// subscribe adds s, in place of any subscription with its ID.
func (c *Conn) subscribe(s *subscription) {
	if limit := c.exceededLimit(s.id, s.Entries()); limit != "" {
		c.refuse(&protocol.Refusal{ID: s.id, Code: protocol.CodeLimit, Message: limit})
		return
	}
	c.endSubscription(s.id)
	c.subscriptions = append(c.subscriptions, s)
	if !s.tryStart() {
		c.hub.waiting = append(c.hub.waiting, s)
	}
}

// exceededLimit names the limit that a subscription would take the connection past, if there is one.
func (c *Conn) exceededLimit(id string, entries int) string {
	count := 1
	for _, other := range c.watchers {
		if other.id != id {
			count++
			entries += other.group.Entries()
		}
	}
	for _, other := range c.subscriptions {
		if other.id != id {
			count++
			entries += other.Entries()
		}
	}
	switch limits := &c.hub.limits; {
	case count > limits.Subscriptions:
		return fmt.Sprintf("a connection may have %d subscriptions", limits.Subscriptions)
	case entries > limits.ListEntries:
		return fmt.Sprintf("a connection's lists may have %d entries in all, and this makes %d", limits.ListEntries, entries)
	}
	return ""
}

func (c *Conn) unsubscribe(id string) {
	if c.endSubscription(id) {
		return
	}
	c.refuse(&protocol.Refusal{ID: id, Code: protocol.CodeUnknownID, Message: fmt.Sprintf("there is no subscription %q", id)})
}

// tryStart begins the scan, unless it is better to wait for a replica that has only older
// quotes than the client may hold.
func (s *subscription) tryStart() bool {
	h := s.conn.hub
	// Whoever starts while a shard is being dropped would get removals, and no cursor that tells of them.
	if !h.view.Ready() || slices.ContainsFunc(h.shards, (*shard).Dropped) {
		return false
	}
	var behind, mayCatchUp, unknown bool
	for _, from := range s.cursor {
		named := h.view.Named(from.Shard)
		unknown = unknown || named == nil
		if from.Reached > 0 && (named == nil || !s.canTake(h.slots[named.Index])) {
			behind = true
			mayCatchUp = mayCatchUp || named == nil || !named.Silent()
		}
	}
	if behind && (mayCatchUp && s.beatsWaited < behindBeats || !slices.ContainsFunc(h.shards, s.canTake)) {
		return false
	}
	for _, shard := range h.shards {
		if !s.canTake(shard) {
			s.withhold(shard)
		}
	}
	s.resumed = s.resumed && !unknown && s.withheld == 0 && s.assignment == h.view.Assignment()
	s.start()
	return true
}

func (s *subscription) start() {
	c, h := s.conn, s.conn.hub
	s.stage = scanning
	s.listing = h.view.Listings()
	s.startedMS = h.view.Now().UnixMilli()
	s.uncovered = h.all
	s.unscanned = h.all &^ s.withheld
	h.index.add(s)
	c.scanning = append(c.scanning, s)
	c.wake()
}

func (s *subscription) end() {
	c := s.conn
	if s.stage == waiting {
		c.hub.waiting = without(c.hub.waiting, s)
	} else {
		c.hub.index.remove(s)
	}
	c.subscriptions = without(c.subscriptions, s)
	c.scanning = without(c.scanning, s)
	// A queue or an audience may outlast the subscription, but not with its lists.
	*s = subscription{conn: c, stage: ended}
}
