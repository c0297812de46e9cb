package fanout

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

var modelFilters = []protocol.Filter{
	{},
	{Markets: []string{"f:0", "f:3", "h:1"}},
	{Feeds: []string{"g"}, Markets: []string{"f:3"}},
	{Events: []string{"e0", "f:e1", "f:e0"}},
	{Sports: []string{"tennis"}},
	{Markets: []string{"c:one:0"}},
	{Feeds: []string{"f"}, Where: protocol.Where{Canonical: new(true)}},
	{Feeds: []string{"f"}},
	{Feeds: []string{"f", "h"}, Where: protocol.Where{InPlay: new(true)}},
}

// world is two shards, with every state that each has been in.
type world struct {
	*rig
	gateways []*gateway
	random   *rand.Rand
	states   [2]map[uint64]map[string]*market.Quote
	// publishedAt maps the times of beats to the shards' positions then.
	publishedAt map[int64][]uint64
}

func (w *world) improvise() {
	i := w.random.IntN(2)
	writer := w.writers[i]
	if writer.Improvise(w.random); i == 0 && w.random.IntN(3) == 0 {
		q := scripted.Quote(fmt.Sprint("c:one:", w.random.IntN(2)), 150+w.random.Uint64N(100))
		q.Feed = []string{"f", "g"}[w.random.IntN(2)]
		q.Source = q.Feed + ":0"
		w.states[i][writer.Position] = writer.Served()
		if writer.Next(); writer.Own(q.Market) != nil && w.random.IntN(8) == 0 {
			writer.Remove(q.Market)
		} else {
			writer.Set(q)
		}
	}
	switch w.random.IntN(150) {
	case 0:
		w.states[i][writer.Position] = writer.Served()
		writer.Restart()
	case 1:
		for _, g := range w.gateways {
			if g.logged[i] > 0 {
				g.logged[i] = writer.Position // The log loses what it had not passed on.
			}
		}
	case 2:
		writer.Forget()
	}
	w.states[i][writer.Position] = writer.Served()
}

func (w *world) publish() {
	w.nowMS += 10
	w.publishedAt[w.nowMS] = []uint64{w.writers[0].Position, w.writers[1].Position}
	for _, g := range w.gateways {
		w.publishTo(g)
	}
}

func (w *world) beat() {
	for _, g := range w.gateways {
		g.hub.Beat()
	}
}

func shardOf(id string) int { return strings.Count(id[:1], "h") }

// client follows the protocol as documented, and checks what it is promised.
type client struct {
	*peer
	world   *world
	gateway *gateway
	options protocol.Options
	filters map[string]protocol.Matcher
	quotes  map[string]*market.Quote
	// unsynced holds, for each subscription that is not synced, the markets sent since.
	unsynced map[string]map[string]bool
	cursor   string
	names    int
	// ending is set while messages for an ended subscription may be on their way.
	ending bool
	// pastCursor is set if a change came after the cursor, and moving until a new gateway has synced.
	pastCursor, moving bool
	// since holds, for each shard, the oldest position that the connection may be told of.
	since [2]uint64
	// resumes counts the subscriptions that were resumed.
	resumes int
}

func (c *client) reconnect() {
	if c.peer != nil {
		c.conn.Close()
	}
	c.peer = c.world.connectTo(c.gateway.hub, c.options)
	for i, shard := range c.gateway.hub.shards {
		if from := protocol.ParseCursor(c.cursor).Shards; i < len(from) {
			c.since[i] = from[i].From
		} else {
			c.since[i] = shard.Status().Position
		}
	}
	for _, id := range slices.Sorted(maps.Keys(c.filters)) {
		c.unsynced[id] = map[string]bool{}
		c.request(protocol.OpSubscribe, id, c.filters[id].Filter, c.cursor)
	}
}

func (c *client) changeSubscriptions() {
	if c.moving = c.moving && len(c.unsynced) > 0; c.moving {
		return // Without its cursor, the gateway could not know what the client holds.
	}
	if ids := slices.Sorted(maps.Keys(c.filters)); len(ids) > c.world.random.IntN(4) {
		delete(c.filters, ids[0])
		delete(c.unsynced, ids[0])
		maps.DeleteFunc(c.quotes, func(_ string, q *market.Quote) bool { return !c.wants(q) })
		c.request(protocol.OpUnsubscribe, ids[0], protocol.Filter{}, "")
		for c.ending = true; c.ending; {
			c.ending = c.read()
		}
		c.cursor = "" // It covers quotes that are now forgotten.
		return
	}
	c.names++
	id, filter := fmt.Sprint(c.names), modelFilters[c.world.random.IntN(len(modelFilters))]
	c.filters[id], c.unsynced[id] = protocol.Matcher{Filter: filter.Matcher().Filter, Scope: c.options.Scope}, map[string]bool{}
	c.request(protocol.OpSubscribe, id, filter, "")
}

func matches(filter protocol.Matcher, q *market.Quote) bool {
	return filter.Matches(new(record.TraitsOf(q)))
}

func (c *client) wants(q *market.Quote) bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(c.filters)), func(f protocol.Matcher) bool { return matches(f, q) })
}

func (c *client) read() bool {
	messages := c.next()
	for _, m := range messages {
		c.checkScope(&m)
		switch c.pastCursor = m.Type != protocol.TypeHeartbeat; m.Type {
		case protocol.TypeQuote, protocol.TypeDelta:
			c.take(&m)
		case protocol.TypeRemoved:
			if held := c.quotes[m.Market]; held != nil && m.Revision <= held.Revision {
				c.Fatalf("%s comes after revision %d", m.Raw, held.Revision)
			}
			delete(c.quotes, m.Market)
		case protocol.TypeSynced:
			c.synced(&m)
		case protocol.TypeHeartbeat:
			c.heartbeat(&m)
		default:
			c.refused(&m)
		}
	}
	return messages != nil
}

func (c *client) take(m *protocol.Message) {
	held := c.quotes[m.Market]
	q, err := market.ParseQuote(m.Raw, odds.Decimal)
	if m.Type == protocol.TypeDelta {
		if held == nil && c.ending {
			return
		}
		if held == nil || held.Revision != m.Prev {
			c.Fatalf("%s does not apply to %+v", m.Raw, held)
		}
		q, err = held.WithDelta(m.Raw, odds.Decimal)
	}
	if err != nil || held != nil && q.Revision < held.Revision {
		c.Fatalf("%s after %+v: %v", m.Raw, held, err)
	}
	if want := c.world.states[shardOf(q.Market)][q.Revision][q.Market]; want != nil && c.text(q) != c.text(want) {
		c.Fatalf("\n got %s\nwant %s", c.text(q), c.text(want))
	}
	if c.options.Lossless && held != nil {
		c.checkNothingSkipped(held, q)
	}
	if c.quotes[q.Market] = q; !c.wants(q) {
		delete(c.quotes, q.Market)
	}
	for _, sent := range c.unsynced {
		sent[q.Market] = true
	}
}

func (c *client) checkNothingSkipped(held, q *market.Quote) {
	for id, filter := range c.filters {
		for position := held.Revision + 1; position < q.Revision && c.unsynced[id] == nil && matches(filter, held); position++ {
			if then := c.world.states[shardOf(q.Market)][position][q.Market]; then != nil && then.Revision == position {
				c.Fatalf("%s went from %d to %d past %d", q.Market, held.Revision, q.Revision, position)
			}
		}
	}
}

func (c *client) text(q *market.Quote) string {
	q = q.Clone()
	q.ExpiresAt = 0
	return string(q.AppendJSON(nil, c.options.View))
}

func (c *client) synced(m *protocol.Message) {
	filter, known := c.filters[m.ID]
	if m.Resumed {
		c.resumes++
	} else if known {
		maps.DeleteFunc(c.quotes, func(id string, q *market.Quote) bool { return matches(filter, q) && !c.unsynced[m.ID][id] })
	}
	delete(c.unsynced, m.ID)
}

// heartbeat checks that all that the cursor or a renewal covers has come.
func (c *client) heartbeat(m *protocol.Message) {
	c.cursor = m.Cursor
	for _, progress := range protocol.ParseCursor(m.Cursor).Shards {
		c.checkCovered(slices.Index(modelShards, progress.Shard), progress.From, "")
	}
	for _, e := range m.Expires {
		i := shardOf(e.Feed)
		c.checkCovered(i, c.world.publishedAt[e.At-record.ValidityMS][i], e.Feed)
	}
}

// checkCovered looks at what the synced subscriptions hold of the markets that
// have not changed since a position.
func (c *client) checkCovered(shard int, position uint64, feed string) {
	then, now := c.world.states[shard][position], c.world.states[shard][c.gateway.logged[shard]]
	for id, filter := range c.filters {
		if c.unsynced[id] != nil {
			continue
		}
		for market, held := range c.quotes {
			if shardOf(market) == shard && strings.HasPrefix(held.Feed, feed) && matches(filter, held) && held.Revision <= position &&
				(then[market] == nil || then[market].Revision != held.Revision) {
				c.Fatalf("a heartbeat for %d overtook a change to %s@%d", position, market, held.Revision)
			}
		}
		for market, q := range then {
			if strings.HasPrefix(q.Feed, feed) && matches(filter, q) && c.quotes[market] == nil && now[market] != nil && now[market].Revision == q.Revision {
				c.Fatalf("a heartbeat for %d overtook %s", position, market)
			}
		}
	}
}

func (c *client) checkFinal() {
	want := map[string]string{}
	for _, writer := range c.world.writers {
		for id, q := range writer.Served() {
			if c.wants(q) {
				want[id] = c.text(q)
			}
		}
	}
	if len(c.unsynced) > 0 || !maps.EqualFunc(c.quotes, want, func(q *market.Quote, text string) bool { return c.text(q) == text }) {
		c.Fatalf("with %v unsynced, holds %v, want %v", c.unsynced, slices.Sorted(maps.Keys(c.quotes)), want)
	}
}

func TestClientsAtAnySpeedGetWhatTheyArePromised(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { play(t, rand.New(rand.NewPCG(seed, 0)), 1, usualConnections) })
	}
}

var usualConnections = []protocol.Options{{}, {View: market.View{Depth: 1}}, {Interval: time.Hour}, {Lossless: true}}

// play upsets the shards only if there are several gateways.
func play(t *testing.T, random *rand.Rand, gateways int, connections []protocol.Options) []*client {
	w := &world{
		rig: newRig(t, scripted.New(10, "f", "g"), scripted.New(10, "h")), random: random,
		states: [2]map[uint64]map[string]*market.Quote{{}, {}}, publishedAt: map[int64][]uint64{},
	}
	for range gateways {
		g := &gateway{}
		w.startGateway(g)
		w.heal(g)
		w.gateways = append(w.gateways, g)
	}
	var clients []*client
	for _, options := range connections {
		c := &client{
			world: w, gateway: w.gateways[0], options: options,
			filters: map[string]protocol.Matcher{}, quotes: map[string]*market.Quote{}, unsynced: map[string]map[string]bool{},
		}
		c.reconnect()
		c.changeSubscriptions()
		clients = append(clients, c)
	}
	for range 1000 {
		switch n, c := random.IntN(100), clients[random.IntN(len(clients))]; {
		case n < 25:
			w.improvise()
		case n < 40:
			w.publish()
		case n < 45:
			w.beat()
		case n < 47 || c.closeCode != 0:
			c.reconnect()
		case n < 49:
			c.changeSubscriptions()
		case n < 52 && gateways > 1:
			w.upset()
		case n < 64 && gateways > 1:
			c.move()
		default:
			c.read()
		}
	}
	for _, g := range w.gateways {
		w.heal(g)
	}
	w.publish()
	w.beat()
	for _, c := range clients {
		for more := true; more; {
			if more = c.read(); c.closeCode != 0 {
				c.reconnect()
				more = true
			}
		}
		c.checkFinal()
	}
	return clients
}
