package fanout

import (
	"errors"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

// Peer carries a connection's frames. Its methods must not block.
type Peer interface {
	// Wake asks the peer to call Conn.Next until that returns nil. Until then it
	// is not called again.
	Wake()
	// Close ends the connection with one of the protocol's close codes.
	Close(code int, reason string)
}

// Conn is one client's subscriptions and all that it has yet to be sent.
type Conn struct {
	// What every delivery touches comes first, to share a cache line. delivered is
	// the number of the last change that was offered.
	delivered uint64
	hub       *Hub
	pending   *frame
	encoder   *encoder
	// dirty holds the markets that are owed a whole quote, each with an item in queue.
	// It maps them to the subscription that is likeliest to match when their turn comes.
	dirty                     map[string]*subscription
	interval                  time.Duration
	lossless, writing, closed bool

	peer   Peer
	cohort *cohort
	scope  *protocol.Scope
	// mark tells apart the members of the audience that is being brought up to date.
	mark uint64
	// subscriptions are in order of arrival, and scanning holds those that are
	// being sent the current quotes.
	subscriptions, scanning []*subscription
	watchers                []*watcher

	// While the backlog is not empty, pending is full or nil.
	backlog backlog
	// replyBytes counts the error messages since the backlog was last cleared.
	replyBytes int
	// sent is the frame that the peer is writing, and midScan whether a scan went on
	// after it. Only Next touches them.
	sent    *frame
	midScan bool
	// blockedBy is the shard that Next last could not read, because it was being applied.
	blockedBy *shard

	// The first released items of queue may be sent. The rest wait for timer.
	queue       []item
	released    int
	queuedBeats int
	timer       *time.Timer

	closeCode   int
	closeReason string
}

// Connect adds a connection, or says why there is no room for it. The peer may
// be closed at any time from here on, but is not woken before it calls the Conn.
func (h *Hub) Connect(options protocol.Options, peer Peer) (*Conn, error) {
	h.mu.Lock()
	defer h.unlock()
	if h.stopped {
		return nil, errors.New("the gateway is stopping")
	}
	if len(h.conns) >= h.limits.Connections {
		return nil, fmt.Errorf("the gateway is at its limit of %d connections", h.limits.Connections)
	}
	v := h.encoders[options.View]
	if v == nil {
		v = &encoder{View: options.View}
		h.encoders[options.View] = v
	}
	v.users++
	c := &Conn{hub: h, peer: peer, scope: options.Scope, encoder: v, interval: options.Interval, lossless: options.Lossless}
	h.conns[c] = struct{}{}
	h.joinCohort(c)
	return c, nil
}

// Handle acts on a frame from the client. It leaves an OpAuth to the caller, and returns that.
func (c *Conn) Handle(frame []byte) *protocol.Request {
	request, refusal := protocol.ParseRequest(frame, c.hub.limits.IDBytes)
	switch {
	case refusal != nil:
		c.Reply(protocol.AppendError(nil, refusal))
	case request.Op == protocol.OpAuth:
		return request
	default:
		c.Do(request)
	}
	return nil
}

// Do subscribes or unsubscribes.
func (c *Conn) Do(request *protocol.Request) {
	// Long lists are sorted outside the lock.
	filter := request.Matcher()
	filter.Scope = c.scope
	var s *subscription
	if request.Op == protocol.OpSubscribe && !request.Compares() {
		s = newSubscription(c, request, filter)
	}
	h := c.hub
	h.mu.Lock()
	defer h.unlock()
	switch {
	case c.closed || h.stopped:
	case s != nil:
		c.subscribe(s)
	case request.Op == protocol.OpSubscribe:
		c.watch(request, filter)
	default:
		c.unsubscribe(request.ID)
	}
}

// Reply sends a message that is about no market.
func (c *Conn) Reply(message []byte) {
	c.hub.mu.Lock()
	defer c.hub.unlock()
	if !c.hub.stopped {
		c.reply(message)
	}
}

func (c *Conn) refuse(refusal *protocol.Refusal) {
	c.reply(c.hub.scratch.keep(protocol.AppendError(c.hub.scratch.message, refusal)))
}

func (c *Conn) reply(message []byte) {
	if c.closed {
		return
	}
	c.replyBytes += len(message)
	if c.replyBytes > maxReplyBytes {
		c.drop(protocol.CloseUnread, "too many replies are unread")
		return
	}
	c.send(message)
}

// End closes the connection with a code, and discards what it has yet to be sent.
func (c *Conn) End(code int, reason string) {
	c.hub.mu.Lock()
	defer c.hub.unlock()
	c.close(code, reason)
}

// Close forgets a connection whose peer has gone.
func (c *Conn) Close() {
	c.hub.mu.Lock()
	defer c.hub.unlock()
	if !c.closed {
		c.closed = true
		c.detach()
	}
}

// drop closes a connection that cannot keep up.
func (c *Conn) drop(code int, reason string) {
	if !c.closed {
		c.hub.stats.Dropped++
		c.close(code, reason)
	}
}

// close leaves the rest to Hub.unlock, because its caller may be walking the index.
func (c *Conn) close(code int, reason string) {
	if !c.closed {
		c.closed = true
		c.closeCode = code
		c.closeReason = reason
		c.hub.closing = append(c.hub.closing, c)
		c.discardBacklog()
	}
}

func (c *Conn) detach() {
	h := c.hub
	for len(c.subscriptions) > 0 {
		c.subscriptions[0].end()
	}
	for len(c.watchers) > 0 {
		c.watchers[0].end()
	}
	delete(h.conns, c)
	delete(c.cohort.conns, c)
	c.encoder.users--
	if c.encoder.users == 0 {
		delete(h.encoders, c.encoder.View)
	}
	c.release()
	c.discardBacklog()
	c.pending, c.queue, c.dirty = nil, nil, nil
}
