package faultsim

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"time"

	api "github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/distribution/internal/compare"
	"github.com/oddspine/oddspine/distribution/internal/fanout"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// watcher is a client of the view of opportunities. It and the gateways' comparing draw their own
// random numbers, so the rest of a seed is the same with and without them.
type watcher struct {
	w    *world
	rand *rand.Rand

	// socket is nil between connections. reading is set while a frame is on its way.
	gateway *gateway
	socket  *socket
	reading bool
	held    map[string]*api.Opportunity
	// expires has each feed's renewal on the true clock. since is when the last frame came.
	expires map[string]time.Duration
	since   time.Duration
}

// doubledComparer sees every price doubled, which makes each open market an arbitrage.
func doubledComparer(settings protocol.Settings, v market.View) fanout.Comparer {
	comparer := compare.New(settings, v)
	return func(canonical *market.Quote, sources []*market.Quote, now time.Time, before []protocol.Finding) protocol.Report {
		for _, q := range sources {
			for _, s := range q.Selections {
				for i := range s.Back {
					s.Back[i].Price = scale(s.Back[i].Price, 2, 1)
				}
			}
		}
		return comparer.Report(canonical, sources, now, before)
	}
}

func scale(price odds.Price, times, over uint64) odds.Price {
	num, den := price.Ratio()
	scaled, _ := odds.Ratio(num*times, den*over) // Every price here is far from the bounds.
	return scaled
}

// startWatcher does so in one seed of four, since it takes as long as all the rest.
func (w *world) startWatcher(seed uint64) {
	if seed%4 == 0 {
		w.watcher = &watcher{w: w, rand: rand.New(rand.NewPCG(seed, 0xa4b))}
		w.watcher.connect()
	}
}

// delay is short as a rule, and in a storm now and then outlasts a quote.
func (c *watcher) delay() time.Duration {
	if c.w.now < c.w.mix.storm && c.rand.IntN(40) == 0 {
		return time.Duration(c.rand.IntN(6000)) * ms
	}
	return time.Duration(1+c.rand.IntN(3)) * ms
}

func (c *watcher) connect() {
	c.gateway = c.w.gateways[c.rand.IntN(len(c.w.gateways))]
	if c.gateway.run == nil {
		c.w.after(200*ms, nil, c.connect)
		return
	}
	var err error
	options := protocol.Options{Lossless: c.rand.IntN(3) == 0}
	c.socket, err = c.gateway.run.hub.open(options, protocol.Request{Settings: protocol.Settings{View: protocol.ViewOpportunities}})
	c.w.must(err)
	c.reading = false
	c.held = map[string]*api.Opportunity{}
	c.expires = map[string]time.Duration{}
	c.wake()
}

func (c *watcher) wake() {
	s := c.socket
	if s == nil {
		return
	}
	if s.closeCode != 0 {
		c.w.checkOpportunities(c)
		s.hangUp()
		c.socket = nil
		c.w.after(200*ms, nil, c.connect)
		return
	}
	c.runComparing()
	if c.reading || !s.awake {
		return
	}
	frame := s.next()
	c.reading = frame != nil
	if c.reading {
		c.w.after(c.delay(), nil, func() { c.receive(s, frame) })
	}
}

// runComparing stands in for the goroutine that a gateway has for that.
func (c *watcher) runComparing() {
	r := c.gateway.run
	if r == nil || r.comparing || len(r.hub.work) == 0 {
		return
	}
	r.comparing = true
	c.w.after(c.delay(), &r.process, func() {
		r.comparing = false
		<-r.hub.work
		r.hub.of.Compare()
		c.wake()
	})
}

func (c *watcher) receive(from *socket, frame []byte) {
	if c.socket != from {
		return
	}
	c.w.checkOpportunities(c)
	c.reading = false
	c.since = c.w.now
	messages, err := protocol.ParseFrame(nil, frame)
	c.w.must(err)
	for _, m := range messages {
		c.w.tracef("watcher: %.300s", m.Raw)
		switch m.Type {
		case protocol.TypeOpportunity:
			c.held[m.ID] = new(api.Opportunity)
			c.w.must(json.Unmarshal(m.Raw, c.held[m.ID]))
		case protocol.TypeWithdrawn:
			c.w.count("opportunity is withdrawn")
			delete(c.held, m.ID)
		case protocol.TypeHeartbeat:
			for _, e := range m.Expires {
				c.expires[e.Feed] = c.gateway.trueTime(e.At)
			}
		}
	}
	c.wake()
}

// checkOpportunities holds each leg to the promise Safe, at the last moment at which its opportunity could have been used.
func (w *world) checkOpportunities(c *watcher) {
	for _, id := range slices.Sorted(maps.Keys(c.held)) {
		o, last := c.held[id], w.now
		for _, feed := range o.Feeds {
			last = min(last, c.expires[feed])
		}
		if last < c.since {
			continue
		}
		w.count("opportunity is usable")
		for _, leg := range o.Legs {
			doubled, err := odds.Parse(leg.Price, odds.Decimal)
			w.must(err)
			p, price := w.writerOf(leg.Revision), scale(doubled, 1, 2)
			if !p.vouches(price, last-c.gateway.mostAheadOf(p), longestValidity, func(m *state) bool { return slices.Contains(m.prices[:], price) }) {
				w.fail(Safe, "the watcher could use %s until %.3f, when %s had long not had %s open and in sync", id, last.Seconds(), p.name, price)
			}
			w.checkNotHeld("the watcher", leg.Market, price, func(h *promisedHold) bool { return h.position <= leg.Revision })
		}
	}
}
