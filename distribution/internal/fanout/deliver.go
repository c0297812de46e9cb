package fanout

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// encoder holds the current change as encoded for the connections that share a View.
type encoder struct {
	market.View
	users        int
	delta, quote encoded
	// chunk is where the next shared message is stored.
	chunk *chunk
}

// encoded is a message, valid if number is that of the current delivery.
type encoded struct {
	number  uint64
	message []byte
	// stored is its copy for backlogs and frames to point to, and shared that copy's bytes. They are empty until one needs it.
	stored span
	shared []byte
}

// delivery is the change that is being handed out. Nothing is unpacked or encoded
// until a connection wants it.
type delivery struct {
	*replica.Change
	number uint64
	shard  *shard
	traits record.Traits
	// urgent is valid if urgentAt is number.
	urgent               bool
	urgentAt             uint64
	before, after, whole *market.Quote
	sides                replica.DeltaBuffer
	buffer               record.Buffer
	removed              encoded
}

func (d *delivery) isUrgent() bool {
	if d.urgentAt != d.number {
		d.urgent = d.Urgent()
		d.urgentAt = d.number
	}
	return d.urgent
}

// messageKind is the form in which a connection learns of a change.
type messageKind uint8

const (
	asDelta messageKind = iota
	asQuote
	asRemoval
)

func (h *Hub) deliver(s *shard, change *replica.Change) {
	d := &h.delivery
	d.number++
	d.Change = change
	d.shard = s
	d.after, d.whole = nil, nil
	if change.After.IsZero() {
		h.offer(new(change.Before.Traits()), asRemoval, true)
		return
	}
	d.traits = change.After.Traits()
	switch {
	case !change.Redescribed():
		h.offer(&d.traits, asDelta, false)
	case change.Before.IsZero():
		h.offer(&d.traits, asQuote, true)
	default:
		// With other traits, it may suit other subscriptions than it did.
		was := change.Before.Traits()
		h.offer(&d.traits, asQuote, was != d.traits)
		if was != d.traits {
			h.offer(&was, asRemoval, true)
		}
	}
}

// offer hands the change, once, to each connection with a subscription that
// matches the traits. Unless the market moved, it is left to a scan that has
// yet to reach it: that client may hold nothing to apply a delta to.
func (h *Hub) offer(traits *record.Traits, form messageKind, moved bool) {
	d := &h.delivery
	if d.shard.Hides(traits.Feed) {
		return
	}
	for _, subscriptions := range h.index.lookUp(traits, &h.tuning) {
		for _, s := range subscriptions {
			c := s.conn
			if c.delivered == d.number || c.closed || s.narrowed && !s.Admits(traits) {
				continue
			}
			if s.uncovered&d.shard.bit != 0 {
				if through, as := s.takeUnscanned(d, traits, form, moved); through != nil {
					c.delivered = d.number
					c.deliverChange(d, as, through)
				}
				continue
			}
			c.delivered = d.number
			// The usual case, written out to spare it the calls: the delta is encoded
			// already, and the connection keeps up and has been woken for a frame.
			if f, delta := c.pending, &c.encoder.delta; delta.number == d.number && form == asDelta &&
				f != nil && f.size() < h.tuning.slowBytes && c.dirty == nil && c.interval == 0 {
				if delta.shared == nil {
					d.share(c.encoder, delta, form)
				}
				f.share(delta.shared)
				continue
			}
			c.deliverChange(d, form, s)
		}
	}
}

func (c *Conn) deliverChange(d *delivery, form messageKind, through *subscription) {
	if c.lossless {
		if d.Reloaded && slices.ContainsFunc(c.subscriptions, (*subscription).isSynced) {
			c.drop(protocol.CloseLostRevisions, "the gateway had to reload, and missed revisions")
			return
		}
		c.sendChange(d, form)
		return
	}
	hasRoom := c.hasRoom()
	dirty := false
	if c.dirty != nil {
		_, dirty = c.dirty[d.ID]
	}
	if hasRoom && !dirty && c.interval == 0 {
		c.sendChange(d, form)
		return
	}
	switch urgent := form == asRemoval || d.isUrgent(); {
	case hasRoom && urgent && !dirty:
		c.sendChange(d, form)
	case hasRoom && urgent:
		// It jumps the queue. The client has missed a revision, so no delta will do.
		delete(c.dirty, d.ID)
		c.sendChange(d, max(form, asQuote))
	default:
		c.markDirty(d.shard, d.ID, through)
		if urgent {
			c.flush()
		}
	}
}

// sendChange sends the change, and dates the frame by it if it is the first.
func (c *Conn) sendChange(d *delivery, form messageKind) {
	e := d.encoded(c.encoder, form)
	if !c.needsBacklog() {
		c.send(e.message)
		c.pending.ingestTime = cmp.Or(c.pending.ingestTime, d.ingestTime(form))
		return
	}
	if e.shared == nil {
		d.share(c.encoder, e, form)
	}
	c.pushBacklog(e.stored)
}

func (d *delivery) share(v *encoder, e *encoded, form messageKind) {
	e.stored = v.store(e.message, d.number)
	e.stored.ingestTime = d.ingestTime(form)
	e.shared = e.stored.bytes()
}

// ingestTime dates a change that has been encoded in a form, or is 0 if it is not live.
func (d *delivery) ingestTime(form messageKind) int64 {
	switch {
	case d.Reloaded || form == asRemoval:
		return 0
	case form == asDelta:
		return d.after.IngestTime
	}
	return d.whole.IngestTime
}

func (d *delivery) encoded(v *encoder, form messageKind) *encoded {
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

func (d *delivery) encode(dst []byte, v market.View, form messageKind) []byte {
	if form == asDelta && d.after == nil {
		d.before, d.after = d.Delta(&d.sides)
		d.after.ExpiresAt = d.Expires[d.traits.Feed]
	}
	switch {
	// No delta can span two generations.
	case form == asDelta && d.before.Generation == d.after.Generation:
		return protocol.AppendDelta(dst, d.before, d.after, v)
	case form != asRemoval:
		if d.whole == nil {
			d.whole = d.After.Quote(&d.buffer, d.Expires)
		}
		return protocol.AppendQuote(dst, d.whole, v)
	default:
		return protocol.AppendRemoved(dst, d.ID, d.Revision)
	}
}
