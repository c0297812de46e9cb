// Package gateway serves quotes over HTTP, WebSocket and server-sent events, and
// passes checks on to the writers.
//
// A Gateway keeps a replica of each shard by following its log, and reaches the
// writers only through NATS. It stores nothing, so any number can run side by
// side. When it loses the log it stops renewing its quotes, and they expire.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/distribution/internal/fanout"
	"github.com/oddspine/oddspine/distribution/internal/view"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/internal/web"
)

// Gateway is an http.Handler that serves while Run runs.
type Gateway struct {
	cfg      Config
	view     *view.View
	hub      *fanout.Hub
	shards   atomic.Pointer[map[string]*follower]
	listing  singleflight.Group
	timeouts timeouts
	handler  http.Handler
	mux      *http.ServeMux
	throttle *httpx.Throttle
	// authority holds nil while no token is needed.
	authority atomic.Pointer[auth.Authority]
	metrics   *metrics
	// comparing has a value when the streams' comparisons have work. searching is held for a list of opportunities.
	comparing <-chan struct{}
	searching *semaphore.Weighted
	// sockets counts the streams that are open.
	sockets atomic.Int64
	started atomic.Bool
	// waitingChecks counts those that sit out a bet delay.
	waitingChecks atomic.Int64
}

// New checks cfg and returns a Gateway. It reads a JWKS that is a file, and does no other I/O.
func New(cfg Config) (*Gateway, error) {
	g, err := build(cfg)
	if err != nil {
		return nil, fmt.Errorf("gateway: %w", err)
	}
	return g, nil
}

func build(cfg Config) (*Gateway, error) {
	if err := cfg.checkShards(); err != nil {
		return nil, err
	}
	g, err := assemble(cfg)
	if err != nil {
		return nil, err
	}
	for _, name := range g.cfg.Shards {
		f, err := g.newFollower(name)
		if err != nil {
			return nil, err
		}
		g.setFollower(name, f)
	}
	g.mux.HandleFunc("POST /v1/check", httpx.StrictQuery(g.onceLoaded(g.serveCheck)))
	g.routeCuts(g.mux)
	if err := g.routeResults(); err != nil {
		return nil, err
	}
	if cfg.Metrics != nil {
		if err := cfg.Metrics.Register(g.metrics); err != nil {
			return nil, fmt.Errorf("register metrics: %w", err)
		}
	}
	return g, nil
}

// assemble makes all that needs no writer, which a Replay has too.
func assemble(cfg Config) (*Gateway, error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	l := &cfg.Limits
	g := &Gateway{cfg: cfg, timeouts: defaultTimeouts}
	origins, originsErr := httpx.ParseOrigins(cfg.AllowedOrigins)
	proxies, proxiesErr := httpx.ParseProxies(cfg.TrustedProxies)
	if err := cmp.Or(originsErr, proxiesErr, g.setAuth(cfg.Auth)); err != nil {
		return nil, err
	}
	g.view = view.New(view.Config{Shards: cfg.Shards, Discover: cfg.Discover, Now: cfg.Now})
	g.hub = fanout.New(g.view, cfg.Limits)
	g.hub.Sleep = time.Sleep
	g.hub.Yield = yieldCore
	g.comparing = g.hub.CompareWith(newStreamComparer)
	g.searching = semaphore.NewWeighted(int64(max(runtime.GOMAXPROCS(0)/2, 1)))
	g.throttle = httpx.NewThrottle(httpx.ThrottleConfig{
		Rate: l.IPRate, Connections: l.IPConnections, Loopback: l.Loopback, Proxies: proxies, Now: cfg.Now,
	})
	g.mux = g.routes()
	g.handler = origins.Guard(g.guard(httpx.WithProblems(g.mux)))
	g.metrics = newMetrics(g.view, g.hub)
	return g, nil
}

// Run follows the shards, through any outage, until ctx is done. It then sends
// the streams what the logs already hold, closes them with code 1012 and
// returns nil, all within five seconds. It can be called once.
func (g *Gateway) Run(ctx context.Context) error {
	if g.started.Swap(true) {
		return errors.New("gateway: Run was called twice")
	}
	following, stopFollowing := context.WithCancel(context.WithoutCancel(ctx))
	defer stopFollowing()
	for _, f := range g.followers() {
		f.start(following)
	}
	var watchers sync.WaitGroup
	if g.cfg.Discover {
		watchers.Go(func() { g.discover(following) })
	}
	watchers.Go(func() { g.watchKeys(following) })
	watchers.Go(func() { g.compareForStreams(following) })
	var contested map[string][]string
	second := time.NewTicker(time.Second)
	defer second.Stop()
	for {
		select {
		case <-second.C:
			g.hub.Beat()
			contested = g.reportContests(contested)
		case <-ctx.Done():
			g.catchUp(following)
			stopFollowing()
			watchers.Wait()
			for _, f := range g.followers() {
				f.stop()
			}
			g.closeClients()
			return nil
		}
	}
}

// Ready reports whether every shard's replica has loaded, leaving aside those that were
// discovered and are dead. It stays true from then on:
// quotes that can no longer be renewed expire instead.
func (g *Gateway) Ready() bool { return g.view.Ready() }

// ServeHTTP serves the public routes.
func (g *Gateway) ServeHTTP(w http.ResponseWriter, r *http.Request) { g.handler.ServeHTTP(w, r) }

// Unguarded returns the same routes with no token, origin or address asked for. It is
// for calls within the process.
func (g *Gateway) Unguarded() http.Handler { return httpx.WithProblems(g.mux) }

// routes need a token, unless isOpen names them.
func (g *Gateway) routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", httpx.StrictQuery(serveRoot))
	mux.HandleFunc("GET /assets/{name}", httpx.StrictQuery(web.Board.ServeHTTP))
	mux.HandleFunc("GET /openapi.yaml", httpx.StrictQuery(serveDocument(openAPI)))
	mux.HandleFunc("GET /asyncapi.yaml", httpx.StrictQuery(serveDocument(asyncAPI)))
	mux.HandleFunc("GET /v1/access", httpx.StrictQuery(g.serveAccess))
	mux.HandleFunc("GET /v1/markets", g.onceLoaded(g.serveMarkets))
	mux.HandleFunc("GET /v1/markets/{id...}", g.onceLoaded(g.serveMarket))
	mux.HandleFunc("GET /v1/events", g.onceLoaded(g.serveEvents))
	mux.HandleFunc("GET /v1/events/{id...}", g.onceLoaded(g.serveEvent))
	mux.HandleFunc("GET /v1/compare", g.onceLoaded(g.serveComparisons))
	mux.HandleFunc("GET /v1/opportunities", g.onceLoaded(g.serveOpportunities))
	mux.HandleFunc("GET /v1/stream", g.serveStream)
	return mux
}

func (g *Gateway) onceLoaded(next http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !g.Ready() {
			unavailable(w, "the gateway has not yet loaded the quotes")
			return
		}
		next(w, r)
	}
}

func unavailable(w http.ResponseWriter, detail string) {
	w.Header().Set("Retry-After", "1")
	httpx.Problem(w, http.StatusServiceUnavailable, detail)
}
