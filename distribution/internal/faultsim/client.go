package faultsim

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// client applies frames as the contract says, and forgives nothing.
type client struct {
	w       *world
	name    string
	options protocol.Options
	filter  protocol.Filter

	// socket is nil between connections. reading is set while a frame is on its way.
	gateway *gateway
	socket  *socket
	reading bool
	synced  bool
	// quotes is in order of ID. It has removed markets too, for their revisions.
	quotes []held
	// A client resumes with the quotes that it had when it got its cursor.
	cursor   string
	covered  protocol.Progress
	atCursor []held
	messages []protocol.Message
}

// held is what a client has of a market.
type held struct {
	id       string
	revision uint64
	// quote is nil once it is removed.
	quote *market.Quote
	// since is when it came, on this connection if fresh is set. expires is on the true clock.
	since, expires time.Duration
	fresh          bool
}

func (w *world) startClients() {
	view := market.View{Depth: 1}
	// An interval's timer is a real one, so this one never fires, and heartbeats do its work.
	kinds := []protocol.Options{{View: view}, {View: view, Lossless: true}, {View: view, Interval: time.Hour}}
	filters := []protocol.Filter{{}, {Feeds: []string{"acme"}}, {Where: protocol.Where{Canonical: new(true)}}}
	for i := range 2 {
		c := &client{w: w, name: fmt.Sprint("client ", i+1), options: pick(w, kinds)}
		if i > 0 {
			c.filter = pick(w, filters)
		}
		w.clients = append(w.clients, c)
		c.connect(w.gateways[i])
	}
	w.every(nil, func() time.Duration { pick(w, w.clients).bet(); return w.between(10*ms, 500*ms) })
}

func (c *client) connect(g *gateway) {
	if g.run == nil {
		c.reconnect()
		return
	}
	var err error
	c.gateway, c.synced, c.reading, c.quotes = g, false, false, slices.Clone(c.atCursor)
	for i := range c.quotes {
		c.quotes[i].fresh, c.quotes[i].expires = false, 0
	}
	c.w.tracef("%s: connects to %s", c.name, g.name)
	c.socket, err = g.run.hub.open(c.options, protocol.Request{Filter: c.filter, Cursor: c.cursor})
	c.w.must(err)
	c.wake()
}

func (c *client) reconnect() {
	c.w.after(c.w.between(ms, 500*ms), nil, func() { c.connect(pick(c.w, c.w.gateways)) })
}

func (c *client) hangUp() {
	if c.socket != nil {
		c.w.checkUsable(c)
		c.socket.hangUp()
		c.socket = nil
		c.reconnect()
	}
}

func (w *world) wakeClients() {
	for _, c := range w.clients {
		c.wake()
	}
	if w.watcher != nil {
		w.watcher.wake()
	}
}

// wake takes the next frame, which arrives a while later.
func (c *client) wake() {
	w, s := c.w, c.socket
	if s != nil && s.closeCode != 0 {
		w.note(c.name, fmt.Sprint("connection is closed with ", s.closeCode))
		c.hangUp()
	}
	if c.socket == nil || c.reading || !s.awake {
		return
	}
	frame := s.next()
	if c.reading = frame != nil; !c.reading {
		return
	}
	delay := w.hop()
	if w.strikes(slowClient, 4, c.name) {
		delay += w.lasting()
	}
	w.after(delay, nil, func() {
		if c.socket == s {
			c.reading = false
			c.applyFrame(frame)
			c.wake()
		}
	})
}

func (c *client) applyFrame(frame []byte) {
	var err error
	c.w.checkUsable(c)
	if c.messages, err = protocol.ParseFrame(c.messages[:0], frame); !c.w.must(err) {
		return
	}
	for i := 0; i < len(c.messages) && c.socket != nil; i++ {
		switch m := &c.messages[i]; m.Type {
		case protocol.TypeSynced:
			c.finishSync(m.Resumed)
		case protocol.TypeHeartbeat:
			c.renew(m)
		case protocol.TypeError:
			c.w.note(c.name, "gateway answers "+m.Code)
			c.hangUp()
		default:
			c.change(m)
		}
	}
}

func (c *client) find(id string) *held {
	i, found := slices.BinarySearchFunc(c.quotes, id, func(h held, id string) int { return strings.Compare(h.id, id) })
	if !found {
		c.quotes = slices.Insert(c.quotes, i, held{id: id})
	}
	return &c.quotes[i]
}

func (c *client) change(m *protocol.Message) {
	w, h := c.w, c.find(m.Market)
	if !w.checkOrder(c, h, m) {
		return
	}
	var (
		q   *market.Quote
		err error
	)
	switch m.Type {
	case protocol.TypeQuote:
		q, err = market.ParseQuote(m.Raw, odds.Decimal)
	case protocol.TypeDelta:
		before := *h.quote
		before.ExpiresAt = 0
		q, err = before.WithDelta(m.Raw, odds.Decimal)
	}
	if h.quote, h.revision, h.since, h.fresh = q, m.Revision, w.now, true; q == nil || !w.must(err) {
		w.note(c.name, "client is told of a removal")
		return
	}
	if q.ExpiresAt != 0 || m.Type == protocol.TypeQuote {
		h.expires = c.gateway.trueTime(q.ExpiresAt)
	}
	if w.tracing {
		w.tracef("%s: %s of %s at %s: %v", c.name, m.Type, q.Market, w.position(q.Revision), contentOf(q))
	}
	w.checkQuote(c, q)
}

// trueTime reads a time on the gateway's clock, as a client does that has judged that clock exactly.
func (g *gateway) trueTime(gatewayMS int64) time.Duration {
	return time.Duration(gatewayMS-origin.UnixMilli())*ms - g.clock.skew
}

func (c *client) finishSync(resumed bool) {
	if c.synced = true; resumed {
		c.w.note(c.name, "client resumes")
		return
	}
	for i := range c.quotes {
		if h := &c.quotes[i]; !h.fresh {
			h.quote = nil
		}
	}
}

func (c *client) renew(m *protocol.Message) {
	c.w.tracef("%s: heartbeat, with %v", c.name, m.Expires)
	for _, e := range m.Expires {
		for i := range c.quotes {
			if h := &c.quotes[i]; h.quote != nil && h.quote.Feed == e.Feed {
				h.expires, h.since = c.gateway.trueTime(e.At), c.w.now
			}
		}
	}
	c.cursor, c.covered, c.atCursor = m.Cursor, protocol.ParseCursor(m.Cursor).Shards[0], append(c.atCursor[:0], c.quotes...)
	c.w.checkForwardAt(c, c.covered.From)
}

// forget is a client's restart.
func (c *client) forget() {
	c.hangUp()
	c.cursor, c.covered, c.atCursor = "", protocol.Progress{}, nil
}
