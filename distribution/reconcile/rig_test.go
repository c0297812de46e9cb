package reconcile_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/distribution/gateway"
	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/market/shard"
)

// timeout only ends a test that has already failed.
const timeout = time.Minute

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(timeout)
	for range time.Tick(2 * time.Millisecond) {
		if holds() {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// corruption returns what the log gets in place of an update, which it may change.
type corruption func(*record.Update) []*record.Update

// badLog is a real log behind a corruption.
type badLog struct {
	*log.Shard
	mu      sync.Mutex
	corrupt corruption
}

func (l *badLog) set(corrupt corruption) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.corrupt = corrupt
}

func (l *badLog) Append(ctx context.Context, topic log.Topic, message []byte, fence uint64) (uint64, error) {
	if topic != log.Records {
		return l.Shard.Append(ctx, topic, message, fence)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	logged := must(log.ParseMessage(message)).Record
	var updates record.Reader
	updates.Reset(logged.Updates)
	logged.Updates = nil
	for u := updates.Next(); u != nil; u = updates.Next() {
		kept := []*record.Update{u}
		if l.corrupt != nil && u.Kind != record.Marked {
			kept = l.corrupt(u)
		}
		for _, u := range kept {
			logged.Updates = u.Pack(logged.Updates)
		}
	}
	return l.Shard.Append(ctx, topic, logged.Messages()[0], fence)
}

// rig is a real writer, with one feed that the test speaks for. It is a reconcile.Writer.
type rig struct {
	t     *testing.T
	nats  *nats.Conn
	shard *shard.Shard
	log   *badLog
	sink  feed.Sink
	seq   int

	state    *engine.Copy
	reloaded []string
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	b := must(broker.Start(broker.Config{Dir: t.TempDir()}))
	t.Cleanup(b.Close)
	r := &rig{t: t, nats: must(b.Connect("test"))}
	t.Cleanup(r.nats.Close)
	const hourMS = 3_600_000
	r.shard = must(shard.Open(shard.Config{
		Dir: t.TempDir(), Decoders: providers.NewDecoder,
		Feeds: []engine.FeedSettings{{Name: "acme", Kind: "native", TTLMS: hourMS, MaxWaitMS: hourMS, ProviderEpochs: true}},
	}))
	t.Cleanup(func() { r.shard.Close() })
	r.log = &badLog{Shard: must(log.Open(r.nats, "main"))}
	link := must(relay.Start(t.Context(), relay.Config{Shard: r.shard, Name: "main", Log: r.log}))
	t.Cleanup(link.Close)
	r.spawn(link.Run)
	r.spawn(r.shard.Run)
	r.sink = must(r.shard.Sink("acme"))
	r.sink.Up("")
	r.send("snapshot", twoWay("m1", "2")+","+twoWay("m2", "3"))
	return r
}

func twoWay(id, price string) string {
	return fmt.Sprintf(`{"id":%q,"selections":[{"id":"h","price":%q},{"id":"a","price":"1.5"}]}`, id, price)
}

func (r *rig) spawn(run func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- run(ctx) }()
	r.t.Cleanup(func() {
		cancel()
		if err := <-done; err != nil {
			r.t.Error(err)
		}
	})
}

// send returns once the message is durable.
func (r *rig) send(kind, markets string) {
	r.seq++
	message := fmt.Appendf(nil, `{"type":%q,"epoch":1,"seq":%d,"markets":[%s]}`, kind, r.seq, markets)
	must(0, r.sink.Deliver(&feed.Payload{Data: message}))
	must(r.shard.Monitor.Status(r.t.Context()))
}

// startGateway returns once the gateway has loaded.
func (r *rig) startGateway() *reconcile.Gateway {
	g := must(gateway.New(gateway.Config{NATS: r.nats, Shards: []string{"main"}}))
	server := httptest.NewServer(g)
	r.t.Cleanup(server.Close)
	r.spawn(g.Run)
	eventually(r.t, "the gateway has loaded", g.Ready)
	return must(reconcile.NewGateway(server.URL))
}

// watcher knows only what a subscription's events have told it.
type watcher struct {
	mu          sync.Mutex
	quotes      map[string]string
	disconnects int
}

func (r *rig) watch(g *reconcile.Gateway, everyRevision bool, markets ...string) *watcher {
	c := must(client.New(client.Config{URLs: []string{g.String()}, EveryRevision: everyRevision}))
	sub := must(c.Subscribe(r.t.Context(), client.Filter{Markets: markets}))
	r.t.Cleanup(sub.Close)
	w := &watcher{quotes: map[string]string{}}
	go func() {
		for e := range sub.Events() {
			w.mu.Lock()
			switch e.Kind {
			case client.Changed:
				w.quotes[e.Market] = text(e.Quote)
			case client.Removed:
				delete(w.quotes, e.Market)
			case client.Disconnected:
				w.disconnects++
			}
			w.mu.Unlock()
		}
	}()
	return w
}

func (w *watcher) seen() (quotes string, disconnects int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return fmt.Sprint(w.quotes), w.disconnects
}

func text(q *market.Quote) string {
	timeless := *q
	timeless.ExpiresAt = 0
	return string(timeless.AppendJSON(nil, market.View{}))
}

// truth is what a watcher of everything should have seen at the last cut.
func (r *rig) truth() string {
	quotes := map[string]string{}
	must(0, r.state.Read(func(q *market.Quote) error { quotes[q.Market] = text(q); return nil }))
	return fmt.Sprint(quotes)
}

func (r *rig) run(fix bool, gateways ...*reconcile.Gateway) reconcile.Report {
	return reconcile.Run(r.t.Context(), r, gateways, fix)
}

func (r *rig) Cut(ctx context.Context) (cut reconcile.Cut, err error) {
	cut.Shard = "main"
	cut.Position, r.state, err = r.shard.Cut(ctx, timeout)
	return cut, err
}

func (r *rig) Open(_ context.Context, cut reconcile.Cut) (io.ReadCloser, error) {
	side := new(bytes.Buffer)
	return io.NopCloser(side), cut.Write(side, r.state.Read)
}

func (r *rig) Release(ctx context.Context, cut reconcile.Cut) error {
	_, err := r.shard.Mark(ctx, record.Marker{Release: cut.Position})
	return err
}

func (r *rig) Reload(ctx context.Context, instances []string) (uint64, error) {
	r.reloaded = append(r.reloaded, instances...)
	return r.shard.Mark(ctx, record.Marker{Reload: instances})
}
