package node_test

import (
	"context"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/simfeed"
)

// waitTimeout bounds a test that has hung. No test depends on it to pass.
const waitTimeout = 2 * time.Minute

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bounded(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	t.Cleanup(cancel)
	return ctx
}

func listen(t testing.TB) net.Listener {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { listener.Close() })
	return listener
}

func configFor(t testing.TB, feeds ...node.Feed) node.Config {
	cfg := node.Defaults()
	cfg.Data, cfg.Listen, cfg.OpsListen, cfg.Feeds = t.TempDir(), "127.0.0.1:0", "127.0.0.1:0", feeds
	return cfg
}

func start(t testing.TB, cfg node.Config) *node.Node {
	t.Helper()
	logger := slog.New(slog.DiscardHandler)
	if _, isTest := t.(*testing.T); isTest {
		logger = slog.New(slog.NewTextHandler(t.Output(), nil))
	}
	n, err := node.Start(t.Context(), cfg, logger)
	must(t, err)
	t.Cleanup(func() { must(t, n.Close()) })
	return n
}

// simulate runs a provider, and returns it with a feed that reads it.
func simulate(t testing.TB, name string, cfg simfeed.ServerConfig) (*simfeed.Server, node.Feed) {
	t.Helper()
	provider, err := simfeed.NewServer(cfg)
	must(t, err)
	return provider, run(t, name, provider)
}

func run(t testing.TB, name string, provider *simfeed.Server) node.Feed {
	t.Helper()
	listener, done := listen(t), make(chan error)
	ctx, cancel := context.WithCancel(context.Background())
	go func() { done <- provider.Serve(ctx, listener) }()
	t.Cleanup(func() { cancel(); must(t, <-done) })
	return node.Feed{Name: name, Kind: "native", Target: "tcp://" + listener.Addr().String()}
}

// subscribe takes the providers' own markets.
func subscribe(t testing.TB, n *node.Node, cfg client.Config) (*client.Client, *client.Subscription) {
	t.Helper()
	return subscribeTo(t, n, cfg, client.Filter{Canonical: new(false)})
}

func subscribeTo(t testing.TB, n *node.Node, cfg client.Config, filter client.Filter) (*client.Client, *client.Subscription) {
	t.Helper()
	cfg.URLs = []string{n.URL()}
	c, err := client.New(cfg)
	must(t, err)
	sub, err := c.Subscribe(bounded(t), filter)
	must(t, err)
	t.Cleanup(sub.Close)
	return c, sub
}

// until reads events until done says so.
func until(t testing.TB, sub *client.Subscription, what string, done func(client.Event) bool) {
	t.Helper()
	for event := range sub.Events() {
		if done(event) {
			return
		}
	}
	t.Fatalf("never saw %s: %v", what, sub.Err())
}
