package fanout

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
)

// view holds the current change as encoded for the connections that share a View.
type view struct {
	market.View
	users        int
	delta, quote encoded
	// chunk is where the next message for a backlog is stored.
	chunk *chunk
}

// encoded is a message, valid if number is that of the current delivery.
type encoded struct {
	number  uint64
	message []byte
	// stored is its copy for backlogs. It has no chunk until one needs it.
	stored span
}

// delivery is the change that is being handed out. Nothing is unpacked or encoded
// until a connection wants it.
type delivery struct {
	*replica.Change
	number               uint64
	shard                *shard
	before, after, whole *market.Quote
	sides                [2]replica.Buffer
	buffer               replica.Buffer
	removed              encoded
}

// news is the form in which a connection learns of a change.
type news uint8

const (
	asDelta news = iota
	asQuote
	asRemoval
)

func (h *Hub) deliver(s *shard, change *replica.Change) {
	d := &h.delivery
	d.number++
	d.Change, d.shard, d.after, d.whole = change, s, nil, nil
	if change.Market != nil && change.Existed && change.Was == change.Traits {
		form := asDelta
		if change.Whole {
			form = asQuote
		}
		if !h.hides(s, change.Traits.Feed) {
			h.offer(&change.Traits, form, false)
		}
		return
	}
	// The market came, went, or may suit other subscriptions than it did.
	s.departures.note(change)
	if change.Market != nil && !h.hides(s, change.Traits.Feed) {
		h.offer(&change.Traits, asQuote, true)
	}
	if change.Existed && !h.hides(s, change.Was.Feed) {
		h.offer(&change.Was, asRemoval, true)
	}
}

// offer hands the change, once, to each connection with a subscription that
// matches the traits. Unless the market moved, it is left to a scan that has
// yet to reach it: that client may hold nothing to apply a delta to.
func (h *Hub) offer(traits *protocol.Traits, form news, moved bool) {
	d := &h.delivery
	for _, subscriptions := range h.index.lookUp(traits, &h.pace) {
		for _, s := range subscriptions {
			c := s.conn
			if c.delivered == d.number || c.closed || s.narrowed && !s.Admits(traits) {
				continue
			}
			if s.uncovered&d.shard.bit != 0 {
				if through, as := s.takeUnscanned(d, traits, form, moved); through != nil {
					c.delivered = d.number
					c.learn(d, as, through)
				}
				continue
			}
			c.delivered = d.number
			// The usual case, written out to spare it the calls: the delta is encoded
			// already, and the connection keeps up and has been woken for a frame.
			if f, delta := c.pending, &c.view.delta; delta.number == d.number && form == asDelta &&
				f != nil && len(f.data) < h.pace.slowBytes && c.dirty == nil && c.interval == 0 {
				f.add(delta.message)
				continue
			}
			c.learn(d, form, s)
		}
	}
}

func (c *Conn) learn(d *delivery, form news, through *subscription) {
	if c.lossless {
		if d.Reloaded && slices.ContainsFunc(c.subscriptions, (*subscription).isSynced) {
			c.drop(protocol.CloseLostRevisions, "the gateway had to reload, and missed revisions")
			return
		}
		c.tell(d, form)
		return
	}
	urgent := d.Urgent || form == asRemoval
	hasRoom := c.hasRoom()
	dirty := false
	if c.dirty != nil {
		_, dirty = c.dirty[d.ID]
	}
	switch {
	case hasRoom && !dirty && (urgent || c.interval == 0):
		c.tell(d, form)
	case hasRoom && urgent:
		// It jumps the queue. The client has missed a revision, so no delta will do.
		delete(c.dirty, d.ID)
		c.tell(d, max(form, asQuote))
	default:
		if c.owe(d.shard, d.ID, through); urgent {
			c.flush()
		}
	}
}

// tell sends the change, and dates the frame by it if it is the first.
func (c *Conn) tell(d *delivery, form news) {
	e := d.encoded(c.view, form)
	if !c.needsBacklog() {
		c.send(e.message)
		c.pending.ingestTime = cmp.Or(c.pending.ingestTime, d.ingestTime(form))
		return
	}
	if e.stored.chunk == nil {
		e.stored = c.view.store(e.message, d.number)
		e.stored.ingestTime = d.ingestTime(form)
	}
	c.pushBacklog(e.stored)
}

// ingestTime dates a change that has been encoded in a form, or is 0 if it is not live.
func (d *delivery) ingestTime(form news) int64 {
	switch {
	case d.Reloaded || form == asRemoval:
		return 0
	case form == asDelta:
		return d.after.IngestTime
	}
	return d.whole.IngestTime
}

func (d *delivery) encoded(v *view, form news) *encoded {
	e := &v.delta
	switch form {
	case asQuote:
		e = &v.quote
	case asRemoval:
		e = &d.removed
	}
	if e.number != d.number {
		*e = encoded{number: d.number, message: d.encode(e.message[:0], v.View, form)}
	}
	return e
}

func (d *delivery) encode(dst []byte, v market.View, form news) []byte {
	switch form {
	case asDelta:
		if d.after == nil {
			d.before, d.after = d.shard.Delta(d.Change, &d.sides)
		}
		return protocol.AppendDelta(dst, d.before, d.after, v)
	case asQuote:
		if d.whole == nil {
			d.whole = d.shard.Quote(d.Market, &d.buffer)
		}
		return protocol.AppendQuote(dst, d.whole, v)
	default:
		return protocol.AppendRemoved(dst, d.ID, d.Revision)
	}
}
