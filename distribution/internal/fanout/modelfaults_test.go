package fanout

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/view"
)

var modelShards = []string{"one", "two"}

// gateway is one of a world's hubs, with how it stands to each shard.
type gateway struct {
	hub *Hub
	// index is -1 for a shard that has not been found, and cut is set while its log brings nothing.
	index  [2]int
	cut    [2]bool
	logged [2]uint64
}

func (w *world) startGateway(g *gateway) {
	if g.hub != nil {
		g.hub.Stop()
	}
	*g = gateway{hub: w.newHub(view.Config{Discover: true, BatchSize: 1 + w.random.IntN(4)}), index: [2]int{-1, -1}}
	// Thresholds this low put a few markets through every path.
	g.hub.tuning = tuning{
		slowBytes: 1 + w.random.IntN(3000), shareBytes: 1 + w.random.IntN(2000), visits: 1 + w.random.IntN(12),
		fewSubscriptions: w.random.IntN(3), audienceSlots: w.random.IntN(1000),
	}
}

func (w *world) find(g *gateway, i int) {
	if g.index[i] < 0 {
		shard, err := g.hub.view.Add(modelShards[i])
		if err != nil {
			w.Fatal(err)
		}
		g.index[i] = shard.Index
	}
}

func (w *world) heal(g *gateway) {
	for i := range modelShards {
		w.find(g, i)
	}
	g.cut = [2]bool{}
	g.hub.view.Listed()
}

func (w *world) publishTo(g *gateway) {
	for i, writer := range w.writers {
		if g.index[i] >= 0 && !g.cut[i] {
			w.feed(g.hub, g.index[i], writer, g.logged[i])
			g.logged[i] = writer.Position
		}
	}
}

// upset makes a shard come late, die, return or go for good, as one gateway sees it.
func (w *world) upset() {
	g, i := w.gateways[w.random.IntN(len(w.gateways))], w.random.IntN(2)
	switch n := w.random.IntN(12); {
	case n == 0:
		w.startGateway(g)
		w.find(g, 1-i)
		if g.cut[i] = true; w.random.IntN(2) == 0 {
			w.find(g, i)
			g.hub.view.Excuse(g.hub.slots[g.index[i]].Shard)
		}
		g.hub.view.Listed()
	case n == 1 && g.index[i] >= 0:
		g.hub.view.Drop(g.hub.slots[g.index[i]].Shard)
		g.index[i], g.logged[i] = -1, 0
	case n < 5:
		g.cut[i] = true
	default:
		w.find(g, i)
		g.cut[i] = false
		g.hub.view.Listed()
	}
}

// move takes the client to any gateway, if its cursor tells of all that it holds.
func (c *client) move() {
	if c.cursor != "" && !c.pastCursor && len(c.unsynced) == 0 {
		c.gateway, c.moving = c.world.gateways[c.world.random.IntN(len(c.world.gateways))], true
		c.reconnect()
	}
}

func (c *client) refused(m *protocol.Message) {
	if m.Code != protocol.CodeBehind || len(c.world.gateways) == 1 {
		c.Fatalf("%s", m.Raw)
	}
	c.closeCode = protocol.CloseRestart // It tries again.
}

func TestClientsGetWhatTheyArePromisedWhileShardsComeAndGo(t *testing.T) {
	for seed := range uint64(20) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { play(t, rand.New(rand.NewPCG(seed, 1)), 2, usualConnections) })
	}
}
