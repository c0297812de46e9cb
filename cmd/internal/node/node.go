// Package node assembles the service: feeds, shard, NATS, relay, gateway and the
// two HTTP servers.
package node

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/distribution/gateway"
	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

// Node is a running service.
type Node struct {
	cfg     Config
	logger  *slog.Logger
	metrics *prometheus.Registry
	feeds   feeds
	// reloading guards sources, which is nil once the feeds have stopped.
	reloading sync.Mutex
	sources   []source
	// matching is nil if it is turned off.
	matching *engine.Matching

	shard       *shard.Shard
	broker      *broker.Broker
	gateway     *gateway.Gateway
	public, ops net.Listener
	servers     []*http.Server
	secrets
	// admin is filled in by the parts that have routes.
	admin       admin.Config
	adminRoutes atomic.Pointer[adminRoutes]
	// relay is nil until the writer has begun, and standing is set while it waits to.
	relay     atomic.Pointer[relay.Relay]
	standing  atomic.Bool
	handedOff atomic.Bool
	// started closes when Start is done.
	started    chan struct{}
	endStandby func()

	// stops undoes the start, last step first.
	stops    []func() error
	failed   chan struct{}
	failOnce sync.Once
	failure  error
}

// Start returns once the service listens. A mistake in cfg is marked as bad input.
func Start(ctx context.Context, cfg Config, logger *slog.Logger) (*Node, error) {
	n := &Node{cfg: cfg, logger: logger, metrics: prometheus.NewRegistry(), failed: make(chan struct{}), started: make(chan struct{})}
	n.feeds.running = map[string]*connection{}
	if err := n.prepare(); err != nil {
		return nil, badinput.Mark(err)
	}
	prometheus.WrapRegistererWithPrefix("oddspine_", n.metrics).MustRegister(
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	n.spawn(n.paceCollector)

	// The store comes first because its lock guards the whole data folder. Stopping
	// runs backwards, so each stage has drained into the next before that one stops.
	for _, start := range []func(context.Context) error{
		n.openShard, n.listen, n.startBroker, n.startGateway, n.startServers, n.startCopier, n.startWriter,
	} {
		if err := start(ctx); err != nil {
			return nil, errors.Join(err, n.Close())
		}
	}
	close(n.started)
	return n, nil
}

// URL returns the gateway's address, and OpsURL that of the operators' routes.
// It is empty for a writer alone.
func (n *Node) URL() string {
	if n.public == nil {
		return ""
	}
	return n.localURL(n.public)
}

// OpsURL is like URL.
func (n *Node) OpsURL() string { return n.localURL(n.ops) }

// Wait runs the service until ctx is done or a part of it fails, and closes it.
func (n *Node) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
	case <-n.failed:
	}
	return n.Close()
}

// Close stops the service, and returns what made it fail, if anything did.
func (n *Node) Close() (err error) {
	if n.endStandby != nil {
		n.endStandby()
	}
	for _, stop := range slices.Backward(n.stops) {
		err = errors.Join(err, stop())
	}
	n.stops = nil
	n.failOnce.Do(func() {})
	return errors.Join(n.failure, err)
}

// spawn runs a part of the service until Close. An error from it ends the service.
func (n *Node) spawn(run func(context.Context) error) { n.onClose(n.run(run)) }

func (n *Node) run(run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := run(ctx); err != nil {
			n.fail(err)
		}
	}()
	return func() { cancel(); <-done }
}

// fail ends the service, unless it has already ended.
func (n *Node) fail(cause error) { n.failOnce.Do(func() { n.failure = cause; close(n.failed) }) }

func (n *Node) onClose(stop func()) {
	n.stops = append(n.stops, func() error { stop(); return nil })
}

func (n *Node) startGateway(ctx context.Context) error {
	if !n.cfg.Role.serves() {
		return nil
	}
	conn, err := n.connect(ctx, "gateway")
	if err != nil {
		return err
	}
	var required []string
	if n.cfg.Role != RoleGateway && n.cfg.Role != RoleStandby {
		required = []string{n.cfg.Shard}
	}
	n.gateway, err = gateway.New(gateway.Config{
		NATS: conn, Shards: required, Discover: true, Depth: int(n.cfg.Depth), AllowedOrigins: n.cfg.AllowedOrigins,
		AllowedHosts: n.cfg.allowedHosts(),
		Auth:         n.auth, TrustedProxies: n.cfg.TrustedProxies, Limits: n.cfg.Limits.gateway(), Logger: n.logger, Metrics: n.metrics,
	})
	if err != nil {
		return err
	}
	// It stops after the writer, and so is spawned first. But it would find no log to follow yet.
	n.spawn(func(ctx context.Context) error {
		select {
		case <-n.started:
		case <-ctx.Done():
		}
		return n.gateway.Run(ctx)
	})
	return nil
}

func (n *Node) startServers(ctx context.Context) (err error) {
	if n.admin.NATS, err = n.connect(ctx, "admin"); err != nil {
		return err
	}
	n.admin.Name = n.cfg.Shard
	n.admin.Role = n.role
	n.admin.Ready = n.ready
	n.admin.Metrics = n.metrics
	n.admin.Health = n.health
	n.admin.Reload = n.Reload
	n.admin.Demo = n.cfg.Demo
	n.admin.Clustered = !n.embedded()
	n.routeAdmin()
	if n.gateway != nil {
		n.serve("public", n.public, n.gateway)
	}
	n.spawn(n.reportWrongTokens)
	n.serve("ops", n.ops, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { n.adminRoutes.Load().ServeHTTP(w, r) }))
	return nil
}

// adminRoutes are replaced when the writer begins.
type adminRoutes struct {
	http.Handler
	leading bool
}

func (n *Node) routeAdmin() {
	n.adminRoutes.Store(&adminRoutes{admin.Handler(n.admin), n.admin.Shard != nil})
}
