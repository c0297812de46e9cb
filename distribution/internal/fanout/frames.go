package fanout

import (
	"runtime"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/market/record"
)

// tuning bounds a frame, and the work done under one turn of the lock.
type tuning struct {
	// slowBytes is how much may be pending before a connection is conflated, or a
	// lossless one starts a backlog.
	slowBytes int
	// shareBytes is how much scans, and then the queue, may each add to a frame.
	shareBytes int
	// visits is how many markets a walk looks at before it lets others in.
	visits int
	// A bucket with more than fewSubscriptions is served through audiences, which
	// together may hold audienceSlots pointers.
	fewSubscriptions, audienceSlots int
}

var defaultTuning = tuning{slowBytes: 256 << 10, shareBytes: 64 << 10, visits: 1024, fewSubscriptions: 16, audienceSlots: 1 << 21}

// maxReplyBytes bounds the error messages that wait for a client to read.
const maxReplyBytes = 1 << 20

// scratch is memory for encoding one message, used under the Hub's lock.
type scratch struct {
	message []byte
	quote   record.Buffer
	cursor  protocol.Cursor
	expires []protocol.Expiry
}

// keep returns a message that was appended to s.message, and keeps its memory.
func (s *scratch) keep(message []byte) []byte {
	s.message = message[:0]
	return message
}

func (c *Conn) pendingBytes() int {
	if c.pending == nil {
		return 0
	}
	return c.pending.size()
}

func (c *Conn) hasRoom() bool { return c.pendingBytes() < c.hub.tuning.slowBytes }

// add puts a message in the pending frame.
func (c *Conn) add(message []byte) {
	if c.pending == nil {
		c.pending = newFrame()
	}
	c.pending.add(message)
}

// send puts a message behind all that is pending, and ahead of the queue.
func (c *Conn) send(message []byte) {
	if c.needsBacklog() {
		c.pushBacklog(c.encoder.store(message, c.hub.delivery.number))
		return
	}
	c.add(message)
	c.wake()
}

func (c *Conn) wake() {
	if !c.writing {
		c.writing = true
		c.hub.woken = append(c.hub.woken, c)
	}
}

// Next returns all that the connection can be sent as one frame, which is valid
// until the next call, or nil if there is nothing. It may wait for the end of a record.
func (c *Conn) Next() []byte {
	if c.sent != nil {
		c.sent.recycle()
	}
	c.sent = nil
	// A scan may go far without a match, and lets go of the lock on its way.
	for {
		f, more := c.take()
		if f != nil {
			c.sent = f
			return f.finish()
		}
		if !more {
			return nil
		}
	}
}

// Age returns how long ago the writer received the first live change in the frame that
// Next returned, if it has one. A quote that is sent for a new subscription, after a
// reload or in place of several changes is not live.
func (c *Conn) Age() (age time.Duration, live bool) {
	if c.sent.ingestTime == 0 {
		return 0, false
	}
	return max(c.hub.view.Now().Sub(time.UnixMilli(c.sent.ingestTime)), 0), true
}

// canRead reports whether a shard's markets can be sent now. While it is being applied, a quote
// could overtake a delta that has yet to be handed out.
func (c *Conn) canRead(s *shard) bool {
	if s.Applying() {
		c.blockedBy = s
	}
	return !s.Applying()
}

func (c *Conn) take() (f *frame, more bool) {
	h := c.hub
	if c.midScan {
		h.scanTurn.Lock()
		defer h.scanTurn.Unlock()
		runtime.Gosched() // Whoever the last turn woke goes first.
	}
	if s := c.blockedBy; s != nil {
		// Otherwise a busy log could start the next record first, every time.
		s.Pause()
		defer s.Resume()
	}
	h.mu.Lock()
	defer h.unlock()
	c.blockedBy = nil
	switch {
	case c.closed:
		return nil, false
	case c.hasBacklog() && c.pending != nil:
		f = c.pending
		c.pending = nil
	case c.hasBacklog():
		f = c.popBacklog()
	default:
		c.scan()
		c.drain()
		f = c.pending
		c.pending = nil
		c.replyBytes = 0
	}
	c.midScan = len(c.scanning) > 0
	if f == nil {
		if h.stopped && c.blockedBy == nil {
			c.closeForStop()
		}
		c.writing = c.midScan || c.blockedBy != nil
		return nil, c.writing
	}
	h.stats.Messages += f.messages
	h.stats.Bytes += uint64(f.size())
	return f, true
}
