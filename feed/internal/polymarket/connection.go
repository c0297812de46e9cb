package polymarket

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
)

const (
	// listingsPerPayload keeps a payload to a few hundred kilobytes.
	listingsPerPayload = 200
	firstStream        = "1"
)

// connection shares out the markets that Gamma lists among as many sockets as they need.
type connection struct {
	config
	gamma   *gamma
	sink    feed.Sink
	results adapter.Inbox
	pollNow chan struct{}
	running sync.WaitGroup

	// mu guards the sockets and their markets. It is held while listings are
	// delivered, so that an older one never follows a newer.
	mu      sync.Mutex
	sockets []*socket
	// byStream finds a socket without mu, since Ask must not wait.
	byStream sync.Map

	// The rest belongs to the poller. latest has the last poll's listings by key.
	parts  []*part
	latest map[string]listing
	// omitted has the keys of those that are left out, and summary is what was last logged.
	omitted map[string]bool
	summary string
}

func newConnection(cfg config, g *gamma) *connection {
	return &connection{config: cfg, gamma: g, pollNow: make(chan struct{}, 1), parts: newParts(cfg.slugs, cfg.tags)}
}

// Run implements feed.Connection.
func (c *connection) Run(ctx context.Context, sink feed.Sink) error {
	ctx, cancel := context.WithCancel(ctx)
	defer c.gamma.api.Close()
	defer c.running.Wait()
	defer cancel()
	c.sink = sink
	c.running.Go(func() { c.fetchResults(ctx) })
	return c.discover(ctx)
}

// Ask implements feed.Connection.
func (c *connection) Ask(r feed.Request) {
	if r.Topic == topicResults {
		c.results.Ask(r)
	} else if s, ok := c.byStream.Load(r.Stream); ok {
		s.(*socket).requests.Ask(r)
	}
}

// publish acts on a whole poll. A market stays on its socket for as long as it is listed.
func (c *connection) publish(ctx context.Context, listings []listing, report *feed.Report) {
	c.mu.Lock()
	defer c.mu.Unlock()
	fresh := map[string]listing{}
	for _, l := range listings {
		if l.usable() {
			fresh[l.ID] = l
		}
	}
	news := map[*socket][]listing{}
	for _, s := range c.sockets {
		news[s] = s.update(fresh)
	}
	leftOut := c.place(ctx, listings, fresh, news)

	// A delivery fails only after an overflow, which makes every socket link again,
	// deliver its markets anew and call for another poll.
	now := time.Now()
	poll := pollResult{Partial: slices.ContainsFunc(c.parts, func(p *part) bool { return !p.listed })}
	for _, s := range c.sockets {
		_ = c.deliverListings(s.stream, news[s])
		for _, id := range slices.Sorted(maps.Keys(s.markets)) {
			poll.add(id, (c.gammaMaxAge - now.Sub(s.markets[id].asOf)).Milliseconds())
		}
	}
	if deliver(c.sink, "", topicPoll, poll) != nil && poll.count() == 0 {
		// No socket will link, and until one does the sink takes neither polls nor results.
		c.sink.Up(firstStream)
		c.sink.Down(firstStream, errEmpty.Error())
	}
	for _, s := range c.sockets {
		signal(s.changed)
	}
	c.countOmitted(listings, leftOut, report)
	c.summarize(&poll, len(leftOut), report)
	_ = c.sink.Deliver(report.Payload())
}

// update takes the socket's own markets out of fresh, and returns those that changed.
func (s *socket) update(fresh map[string]listing) (news []listing) {
	for id, was := range s.markets {
		now, ok := fresh[id]
		delete(fresh, id)
		was.asOf = now.asOf
		if ok && !reflect.DeepEqual(now, was) {
			news = append(news, now)
		}
		s.markets[id] = now
		if !ok || now.Closed {
			delete(s.markets, id)
		}
	}
	return news
}

// place gives a socket to each new market, in the order listed, up to max_markets.
func (c *connection) place(ctx context.Context, order []listing, fresh map[string]listing, news map[*socket][]listing) (leftOut map[string]bool) {
	leftOut = map[string]bool{}
	room := c.maxMarkets
	for _, s := range c.sockets {
		room -= len(s.markets)
	}
	for i := range order {
		l, isNew := fresh[order[i].ID]
		delete(fresh, l.ID)
		if !isNew || l.Closed {
			continue
		}
		if room <= 0 {
			leftOut[l.ID] = true
			continue
		}
		room--
		s := c.socketWithRoom(ctx)
		s.markets[l.ID] = l
		news[s] = append(news[s], l)
	}
	return leftOut
}

func (c *connection) socketWithRoom(ctx context.Context) *socket {
	for _, s := range c.sockets {
		if len(s.markets) < max(c.assetsPerLink/2, 1) {
			return s
		}
	}
	s := &socket{feed: c, stream: strconv.Itoa(len(c.sockets) + 1), markets: map[string]listing{}, changed: make(chan struct{}, 1)}
	c.sockets = append(c.sockets, s)
	c.byStream.Store(s.stream, s)
	c.running.Go(func() { s.run(ctx) })
	return s
}

// countOmitted counts and logs each open market that is not followed, when it is first seen.
func (c *connection) countOmitted(listings []listing, overLimit map[string]bool, report *feed.Report) {
	omitted := map[string]bool{}
	for i := range listings {
		l := &listings[i]
		if l.Closed || l.usable() && !overLimit[l.ID] {
			continue
		}
		omitted[l.key()] = true
		switch {
		case c.omitted[l.key()]:
		case l.usable():
			report.Omit("over_max_markets", l.example())
		default:
			report.Omit(l.flaw(), l.example())
			c.logger.Info("a market is left out", "cause", l.flaw(), "market", l.example())
		}
	}
	c.omitted = omitted
}

func (c *connection) summarize(poll *pollResult, leftOut int, report *feed.Report) {
	followed := poll.count()
	summary := fmt.Sprintf("following %d markets, and leaving out %d", followed, len(c.omitted))
	report.State("login", "none is needed")
	report.State("discovery", summary+poll.describeExpired()+c.problems())
	switch {
	case summary == c.summary:
	case leftOut > 0:
		c.logger.Warn("some markets are left out: raise max_markets, or choose fewer", "following", followed, "left_out", leftOut)
	case followed == 0:
		c.logger.Warn("the slugs and tags have no open market at present")
	default:
		c.logger.Info("following the markets that Gamma lists", "markets", followed)
	}
	c.summary = summary
}

func (c *connection) deliverListings(stream string, listings []listing) error {
	for some := range slices.Chunk(listings, listingsPerPayload) {
		if err := deliver(c.sink, stream, topicMarkets, some); err != nil {
			return err
		}
	}
	return nil
}

func deliver[T []listing | pollResult](sink feed.Sink, stream, topic string, body T) error {
	data, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return sink.Deliver(&feed.Payload{Stream: stream, Topic: topic, Data: data})
}

func signal(wake chan<- struct{}) {
	select {
	case wake <- struct{}{}:
	default:
	}
}
