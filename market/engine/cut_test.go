package engine_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

// busyEngine is an engine on a simulated provider, a millisecond to a message.
type busyEngine struct {
	*engine.Engine
	world    *simfeed.World
	now      time.Time
	position uint64
}

func newBusyEngine(t testing.TB, cfg simfeed.Config, matching *engine.Matching) *busyEngine {
	e := &busyEngine{Engine: engine.New(providers.NewDecoder), now: time.UnixMilli(1_800_000_000_000)}
	var err error
	if e.world, err = simfeed.NewWorld(cfg, e.now); err != nil {
		t.Fatal(err)
	}
	e.step(engine.Input{Kind: engine.Start, Settings: &engine.Settings{
		Version: engine.Version, Depth: 3, Matching: matching,
		Feeds: []engine.FeedSettings{{Name: "acme", Kind: "native", TTLMS: 10_000, MaxWaitMS: 1000, DropAfterMS: 1, ProviderEpochs: true}},
	}})
	e.step(engine.Input{Kind: engine.LinkUp, Feed: "acme"})
	e.send(e.world.AppendSnapshot(nil, e.now))
	return e
}

func (e *busyEngine) step(in engine.Input) *engine.Output {
	e.position, e.now = e.position+1, e.now.Add(time.Millisecond)
	in.Position, in.Time, in.Uptime = e.position, e.now.UnixMilli(), int64(e.position)
	return e.Step(&in)
}

func (e *busyEngine) send(messages []byte) {
	for line := range bytes.Lines(messages) {
		e.step(engine.Input{Kind: engine.Message, Feed: "acme", Payload: feed.Payload{Data: line}})
	}
}

func (e *busyEngine) trade(deltas int) {
	for range deltas {
		e.send(e.world.AppendDelta(nil, e.now))
	}
}

// sweep drops the closed markets, and returns how many.
func (e *busyEngine) sweep() (removed int) {
	for _, u := range e.step(engine.Input{Kind: engine.Tick, Feed: "acme"}).Updates {
		if u.Kind == record.QuoteRemoved {
			removed++
		}
	}
	return removed
}

func TestACopyIsTheStateAtItsPosition(t *testing.T) {
	e := newBusyEngine(t, simfeed.Config{Seed: 3, Markets: 2500, LifeCycle: true, MatchLength: time.Second}, &engine.Matching{Shard: "main"})
	e.SetWorkingSet(1000)
	removed := 0
	for range 3 {
		e.trade(1500)
		removed += e.sweep()
	}
	e.trade(1000)
	removed += e.sweep()
	e.trade(100)
	e.step(engine.Input{Kind: engine.LinkDown, Feed: "acme"})
	c := e.Copy()
	var want, got []string
	for q := range e.Quotes() {
		want = append(want, q.Market+" "+string(q.AppendJSON(nil, market.View{})))
	}
	slices.Sort(want)

	e.step(engine.Input{Kind: engine.LinkUp, Feed: "acme"})
	e.send(e.world.AppendSnapshot(nil, e.now))
	e.trade(500)
	err := c.Read(func(q *market.Quote) error {
		got = append(got, q.Market+" "+string(q.AppendJSON(nil, market.View{})))
		return nil
	})
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("the copy's %d quotes are not the engine's %d: %v", len(got), len(want), err)
	}
	if removed == 0 {
		t.Error("no market was removed")
	}
}

// BenchmarkCutStall reports how long a cut holds the writer.
func BenchmarkCutStall(b *testing.B) {
	for _, markets := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(markets), func(b *testing.B) {
			e := newBusyEngine(b, simfeed.Config{Markets: markets, Plain: true}, nil)
			e.trade(100)
			for b.Loop() {
				e.Copy()
			}
		})
	}
}
