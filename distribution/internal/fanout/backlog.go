package fanout

import (
	"cmp"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
)

// One input can change every market, and no client can read while it is handed out. So the
// size of a backlog at one moment says nothing about the client. A lossless connection is
// closed only if its backlog stays too large, or if all backlogs together take too much memory.
// Connections that wait for the same message share one copy of it.

const (
	chunkBytes = 64 << 10
	// spanBytes is the memory that a span takes, with the spare room of its list.
	spanBytes = 80
	// maxLaggingBeats is how many rounds of heartbeats may find a backlog over its limit and
	// no smaller than the round before.
	maxLaggingBeats = 5
)

// chunk holds messages, with a comma after each. It is only appended to.
type chunk struct {
	data []byte
	// spans counts those in backlogs that point into it.
	spans int
}

// span is a run of messages in a chunk.
type span struct {
	chunk    *chunk
	from, to int32
	messages uint64
	// delivery is the number of the change at which the first message was stored.
	delivery uint64
	// ingestTime is that of the first live change, or 0.
	ingestTime int64
}

func (s *span) bytes() []byte { return s.chunk.data[s.from:s.to] }

// backlog holds what a lossless connection is to be sent after its pending frame.
type backlog struct {
	spans []span
	bytes int
	// bytesAtBeat is what waited at the last round of heartbeats.
	bytesAtBeat  int
	laggingBeats int
}

// backlogs accounts for the memory of all of them.
type backlogs struct {
	// conns holds the connections whose backlog is not empty.
	conns map[*Conn]struct{}
	bytes int
}

// store copies a message into the encoder's newest chunk.
func (v *encoder) store(message []byte, delivery uint64) span {
	size := len(message) + 1
	if v.chunk == nil || len(v.chunk.data)+size > cap(v.chunk.data) {
		v.chunk = &chunk{data: make([]byte, 0, max(size, chunkBytes))}
	}
	from := len(v.chunk.data)
	v.chunk.data = append(append(v.chunk.data, message...), ',')
	return span{chunk: v.chunk, from: int32(from), to: int32(from + size), messages: 1, delivery: delivery}
}

func (c *Conn) hasBacklog() bool { return len(c.backlog.spans) > 0 }

// needsBacklog reports whether the next message cannot go in the pending frame.
func (c *Conn) needsBacklog() bool { return c.lossless && (c.hasBacklog() || !c.hasRoom()) }

// pushBacklog may close any lossless connection, this one included.
func (c *Conn) pushBacklog(next span) {
	b := &c.backlog
	b.bytes += int(next.to - next.from)
	if c.hasBacklog() {
		last := &b.spans[len(b.spans)-1]
		if last.chunk == next.chunk && last.to == next.from {
			last.to = next.to
			last.messages += next.messages
			last.ingestTime = cmp.Or(last.ingestTime, next.ingestTime)
			return
		}
	} else {
		c.hub.backlogs.conns[c] = struct{}{}
	}
	b.spans = append(b.spans, next)
	c.hub.backlogs.retain(next.chunk)
	c.hub.dropSlowest()
}

// popBacklog returns the backlog's oldest messages as a frame.
func (c *Conn) popBacklog() *frame {
	b := &c.backlog
	f := newFrame()
	for c.hasBacklog() && len(f.data) < c.hub.tuning.slowBytes {
		first := b.spans[0]
		f.data = append(f.data, first.bytes()...)
		f.messages += first.messages
		f.ingestTime = cmp.Or(f.ingestTime, first.ingestTime)
		b.bytes -= int(first.to - first.from)
		b.spans[0] = span{}
		b.spans = b.spans[1:]
		c.hub.backlogs.release(first.chunk)
	}
	if !c.hasBacklog() {
		c.discardBacklog()
	}
	return f
}

func (c *Conn) discardBacklog() {
	for _, s := range c.backlog.spans {
		c.hub.backlogs.release(s.chunk)
	}
	c.backlog = backlog{}
	delete(c.hub.backlogs.conns, c)
}

func (all *backlogs) retain(c *chunk) {
	if c.spans == 0 {
		all.bytes += cap(c.data)
	}
	c.spans++
	all.bytes += spanBytes
}

func (all *backlogs) release(c *chunk) {
	c.spans--
	all.bytes -= spanBytes
	if c.spans == 0 {
		all.bytes -= cap(c.data)
	}
}

// dropSlowest closes the connections that have waited longest, until the rest fit the total.
func (h *Hub) dropSlowest() {
	limit := h.limits.TotalBacklogBytes
	if limit == 0 || h.backlogs.bytes <= limit {
		return
	}
	slowestFirst := slices.SortedFunc(maps.Keys(h.backlogs.conns), func(a, b *Conn) int {
		return cmp.Compare(a.backlog.spans[0].delivery, b.backlog.spans[0].delivery)
	})
	for _, c := range slowestFirst {
		if h.backlogs.bytes <= limit {
			return
		}
		c.drop(protocol.CloseLostRevisions, "the gateway has no room for more backlog, and this client is furthest behind")
	}
}

// dropIfLagging is called once in each round of heartbeats.
func (c *Conn) dropIfLagging() {
	b := &c.backlog
	waiting := b.bytes + c.pendingBytes()
	switch {
	case waiting <= c.hub.limits.BacklogBytes:
		b.laggingBeats = 0
	case waiting >= b.bytesAtBeat:
		b.laggingBeats++
	}
	b.bytesAtBeat = waiting
	if b.laggingBeats >= maxLaggingBeats {
		c.drop(protocol.CloseLostRevisions, "too far behind to be sent every revision")
	}
}
