package apitest

import (
	"context"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/testenv"
)

// waitTimeout only ends a test that has already failed.
const waitTimeout = time.Minute

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// eventually waits until there is no fault.
func eventually(t *testing.T, fault func() error) {
	t.Helper()
	deadline := time.Now().Add(waitTimeout)
	for range time.Tick(5 * time.Millisecond) {
		if err := fault(); err == nil {
			return
		} else if time.Now().After(deadline) {
			t.Fatal(err)
		}
	}
}

// background runs until the test ends.
func background(t *testing.T, run func(context.Context)) {
	done := make(chan struct{})
	go func() { defer close(done); run(t.Context()) }()
	t.Cleanup(func() { <-done })
}

func listen(t *testing.T) net.Listener {
	listener := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	return listener
}

func feedAt(name string, listener net.Listener) node.Feed {
	return node.Feed{Name: name, Kind: "native", Target: "tcp://" + listener.Addr().String()}
}

// configFor gives a service that publishes quotes, and that can come back at the same addresses.
func configFor(t *testing.T, feeds ...node.Feed) node.Config {
	cfg := node.Defaults()
	cfg.Listen, cfg.OpsListen, cfg.NATSListen = "127.0.0.1:"+testenv.Port(t), "127.0.0.1:0", "127.0.0.1:"+testenv.Port(t)
	cfg.Data, cfg.Feeds, cfg.PublishQuotes = t.TempDir(), feeds, config.On
	return cfg
}

func start(t *testing.T, cfg node.Config) *node.Node {
	n := must(node.Start(t.Context(), cfg, slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelError}))))
	t.Cleanup(func() { check(n.Close()) })
	return n
}

func connect(t *testing.T, cfg node.Config) jetstream.JetStream {
	conn := must(nats.Connect(cfg.NATSListen, nats.MaxReconnects(-1), nats.ReconnectWait(20*time.Millisecond)))
	t.Cleanup(conn.Close)
	return must(jetstream.New(conn))
}
