package gateway

import (
	"context"
	"fmt"
	"log/slog"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market/record"
)

// cluster is a rig whose gateway discovers its shards, on a broker that can be restarted.
type cluster struct {
	*rig
	broker *broker.Broker
	place  broker.Config
	js     jetstream.JetStream
	logged logBook
}

type logBook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBook) Write(line []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(line)
}

func (c *cluster) awaitLog(part string) {
	c.Helper()
	eventually(c.T, "the log has "+part, func() bool {
		c.logged.mu.Lock()
		defer c.logged.mu.Unlock()
		return strings.Contains(c.logged.text.String(), part)
	})
}

func newCluster(t *testing.T) *cluster {
	t.Parallel()
	c := &cluster{rig: &rig{T: t, metrics: prometheus.NewRegistry()}}
	c.place = broker.Config{Dir: t.TempDir(), Listen: fmt.Sprint("127.0.0.1:", testenv.Port(t))}
	c.broker = must(broker.Start(c.place))
	t.Cleanup(func() { c.broker.Close() })
	c.nats = must(nats.Connect("nats://"+c.place.Listen, nats.MaxReconnects(-1), nats.ReconnectWait(10*time.Millisecond)))
	t.Cleanup(c.nats.Close)
	c.js = must(jetstream.New(c.nats))
	return c
}

var quickTimeouts = timeouts{list: 10 * time.Millisecond, silence: 100 * time.Millisecond, stall: timeout, gone: timeout}

func (c *cluster) startGateway(p timeouts) {
	c.gateway = must(New(Config{
		NATS: c.nats, Discover: true, Metrics: c.metrics, Logger: slog.New(slog.NewTextHandler(&c.logged, nil)),
		Now: func() time.Time { return time.UnixMilli(nowMS) },
	}))
	c.gateway.timeouts = p
	server := httptest.NewServer(c.gateway)
	c.Cleanup(server.Close)
	c.url = server.URL
	var running sync.WaitGroup
	running.Go(func() { _ = c.gateway.Run(c.Context()) })
	c.Cleanup(running.Wait)
}

// mortal is a writer that can die, and hold back its pages.
type mortal struct {
	*writer
	kill    func()
	stalled atomic.Bool
}

func (m *mortal) Page(token uint64, reply func(*record.Page, error)) {
	if m.stalled.Load() {
		reply(nil, context.DeadlineExceeded)
	} else {
		m.writer.Page(token, reply)
	}
}

// open starts a term of a shard, with the feed and markets given.
func (c *cluster) open(shard string, term uint64, feed string, ids ...string) *mortal {
	m := &mortal{writer: &writer{script: scripted.New(term, feed), shard: must(log.Open(c.nats, shard))}}
	m.script.Next()
	for _, id := range ids {
		m.script.Set(scripted.Quote(id, 200))
	}
	m.kill = sync.OnceFunc(must(m.shard.Answer(m)))
	c.Cleanup(m.kill)
	c.lease(m)
	m.beat()
	return m
}

func (c *cluster) lease(m *mortal) {
	if err := m.shard.Create(c.Context(), 0); err != nil {
		c.Fatal(err)
	}
	m.fence = must(m.shard.ReplaceLease(c.Context(), log.Lease{Term: m.script.Term}, must(m.shard.Tail(c.Context())).Fence))
}

func (m *mortal) beat() { m.publish(func(*scripted.Writer) {}) }

func (m *mortal) set(id string, hundredths uint64) {
	m.publish(func(s *scripted.Writer) { s.Next().Set(scripted.Quote(id, hundredths)) })
}

func (c *cluster) wipe(shard string) {
	if err := c.js.DeleteStream(c.Context(), "ODDSPINE_LOG_"+shard); err != nil {
		c.Fatal(err)
	}
}

func (c *cluster) subscribe() *socketClient {
	client := c.dial("")
	client.send(`{"op":"subscribe","id":"a"}`)
	return client
}

func checkOf(id string) string {
	return `POST /v1/check {"market":"` + id + `","selection":"h","policy":"any"}`
}

func TestShardsAreFoundAndDropped(t *testing.T) {
	c, p := newCluster(t), quickTimeouts
	p.gone = 200 * time.Millisecond
	c.startGateway(p)
	client := c.subscribe()
	client.expect("synced")
	c.expect("GET /v1/markets", nil, 200, `"markets":[]`)
	c.expect(checkOf("f:1"), nil, 503, "no shard")

	c.open("one", 10, "f", "f:1")
	client.expect("quote", `"f:1"`)
	c.open("two", 20, "g", "g:1")
	client.expect("quote", `"g:1"`)
	client.expect("heartbeat", `"f":1003000`, `"g":1003000`)
	c.expect(checkOf("g:1"), nil, 200, `"revision":20`)
	c.expect(checkOf("x:1"), nil, 200, `"revision":10`)
	c.expect("GET /v1/markets/g:1/history", nil, 200, `"revision":21`)
	c.expect("GET /v1/cuts/two", nil, 200, `"position":21`)
	c.awaitMetric(`shard_state{shard="two",state="live"} 1`)

	c.wipe("two")
	client.expect("removed", `"g:1"`, `"revision":22`)
	c.expect("GET /v1/cuts/two", nil, 404, "no shard")
	c.expect("GET /v1/markets/f:1", nil, 200, "open")
}

func TestGatewayStartsWithoutADeadShard(t *testing.T) {
	c := newCluster(t)
	c.open("one", 10, "f", "f:1")
	c.open("two", 20, "g", "g:1").kill()
	c.startGateway(quickTimeouts)
	c.awaitMetric(`shard_state{shard="one",state="live"} 1`)
	client := c.subscribe()
	client.expect("quote", `"f:1"`)
	client.expect("synced")
	c.awaitLog("starting without a shard")
	c.expect(checkOf("f:1"), nil, 200, `"revision":10`)
	for _, request := range []string{
		checkOf("g:1"), checkOf("c:two:1"), "GET /v1/markets/g:1", "GET /v1/markets/g:1/history",
		`POST /v1/check {"legs":[{"market":"f:1","selection":"h","policy":"any"},{"market":"g:1","selection":"h","policy":"any"}]}`,
	} {
		c.expect(request, nil, 503, "shard two")
	}
	c.expect("GET /v1/markets/f:2", nil, 404, "f:2")

	heir := c.open("two", 30, "g", "g:1")
	client.expect("quote", `"g:1"`, `"revision":31`)
	heir.set("g:1", 210)
	client.expect("delta", `"g:1"`, `"prev":31`)
	c.expect(checkOf("g:1"), nil, 200, `"revision":30`)
}

func TestGatewayWaitsForAShardThatIsLoading(t *testing.T) {
	c, p := newCluster(t), quickTimeouts
	p.silence = 2 * time.Second
	c.open("dead", 10, "f").kill()
	large := c.open("large", 20, "g", "g:1")
	large.stalled.Store(true)
	c.startGateway(p)
	var beating sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	defer beating.Wait()
	defer stop()
	beating.Go(func() {
		for tick := time.Tick(20 * time.Millisecond); ctx.Err() == nil; <-tick {
			large.beat()
		}
	})
	c.awaitLog("starting without a shard")
	c.awaitMetric(`shard_state{shard="large",state="loading"} 1`)
	c.expect("GET /v1/markets", nil, 503, "not yet loaded")
	large.stalled.Store(false)
	eventually(t, "the gateway is ready", c.gateway.Ready)
	c.expect("GET /v1/markets/g:1", nil, 200, "open")
}

func TestFeedOnTwoShardsIsReportedAndRefused(t *testing.T) {
	c := newCluster(t)
	c.open("one", 10, "f", "f:1")
	two := c.open("two", 20, "f", "f:1")
	c.startGateway(quickTimeouts)
	c.awaitLog("feed=f shards=one,two")
	c.awaitMetric("contested_feeds 1")
	c.expect(checkOf("f:1"), nil, 503, "more than one shard")
	c.expect("GET /v1/markets", nil, 200, `"markets":[]`)

	two.kill()
	c.open("two", 30, "g")
	c.awaitMetric("contested_feeds 0")
	c.expect(checkOf("f:1"), nil, 200, `"revision":10`)
	c.expect("GET /v1/markets/f:1", nil, 200, `"revision":11`)
}
