package quickstart

import (
	"context"
	"log/slog"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/internal/testenv"
)

// waitTimeout bounds a test that has hung. No test depends on it to pass.
const waitTimeout = 3 * time.Minute

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func bounded(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	t.Cleanup(cancel)
	return ctx
}

// service is Oddspine with a simulated provider. It can come back at the same address.
type service struct {
	t    *testing.T
	cfg  node.Config
	stop func()
}

func newService(t *testing.T) *service {
	return newServiceOf(t, "sim", simfeed.Config{Seed: 1, Markets: 8})
}

func newServiceOf(t *testing.T, feed string, world simfeed.Config) *service {
	provider, err := simfeed.NewServer(simfeed.ServerConfig{World: world, Rate: 100})
	must(t, err)
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- provider.Serve(ctx, listener) }()
	t.Cleanup(func() { cancel(); must(t, <-done) })

	cfg := node.Defaults()
	cfg.Data, cfg.Listen, cfg.OpsListen = t.TempDir(), "127.0.0.1:"+testenv.Port(t), "127.0.0.1:0"
	cfg.Feeds = []node.Feed{{Name: feed, Kind: "native", Target: "tcp://" + listener.Addr().String()}}
	return &service{t: t, cfg: cfg}
}

func (s *service) start() {
	n, err := node.Start(s.t.Context(), s.cfg, slog.New(slog.NewTextHandler(s.t.Output(), nil)))
	must(s.t, err)
	s.stop = sync.OnceFunc(func() { must(s.t, n.Close()) })
	s.t.Cleanup(s.stop)
}
