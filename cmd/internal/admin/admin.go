// Package admin serves the operators' port, and has the client for it.
package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/oddspine/oddspine/distribution/reconciler"
	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
	"github.com/oddspine/oddspine/normalizer"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/jobs"
)

const maxBodyBytes = 64 << 10

// Config says what the routes are about.
type Config struct {
	Name string
	// Shard is nil while this process is not the writer.
	Shard *shard.Shard
	// Stored is the same shard, which a standby has too. It is nil in a gateway.
	Stored *shard.Shard
	Role   func() string
	// NATS leads to the other shards, and is nil if there can be none. Clustered is set unless it is embedded.
	NATS      *nats.Conn
	Clustered bool
	Ready     func() bool
	// Health says why the writer is stuck, or returns nil. It may be nil itself.
	Health  func() error
	Metrics prometheus.Gatherer
	Access  Access
	// Reload reads the configuration again.
	Reload func(ctx context.Context, by string) (Reloaded, error)

	Replays    *jobs.Runner
	Reconciler *reconciler.Reconciler
	// Demo is nil unless the providers are simulated.
	Demo *Demo
}

// Status is the reply of GET /admin/status.
type Status struct {
	Shard string `json:"shard"`
	Role  string `json:"role"`
	Ready bool   `json:"ready"`
	// Shards lists those of an external NATS.
	Shards []relay.Ownership `json:"shards,omitempty"`
	shard.Status
	Storage archive.Storage `json:"storage"`
}

// Receipt is the reply to a command that has taken effect.
type Receipt struct {
	// Position is where the journal holds it.
	Position uint64 `json:"position"`
}

// Handler returns the routes of the operators' port.
func Handler(cfg Config) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /metrics", httpx.StrictQuery(promhttp.HandlerFor(cfg.Metrics, promhttp.HandlerOpts{}).ServeHTTP, "name[]"))
	mux.HandleFunc("GET /healthz", httpx.StrictQuery(cfg.health))
	mux.HandleFunc("GET /readyz", httpx.StrictQuery(cfg.ready))
	r := router{mux, cfg.Access}
	r.handle("GET /admin/status", cfg.status)
	r.handle("POST /admin/handoff", command(cfg.handoff))
	cfg.routeHolds(r)
	r.handle("POST /admin/reload", command(cfg.reload))
	cfg.routeConsole(r)
	if cfg.Stored != nil {
		cfg.routeReplays(r)
		cfg.routeBackups(r)
	}
	if cfg.Shard == nil {
		// This is a gateway, a standby, or a writer that has yet to begin. The route stands in for
		// some that have parameters, so it takes any.
		mux.Handle("/admin/", cfg.Access.guard(func(w http.ResponseWriter, _ *http.Request) { refuse(w, errNoWriter) }))
		return httpx.WithProblems(mux)
	}
	r.handle("POST /admin/resync", command(cfg.resync))
	r.handle("GET /admin/audit", cfg.audit, "below", "limit")
	r.handle("GET /admin/map", cfg.mappings)
	r.handle("GET /admin/map/suggestions", cfg.suggestions)
	r.handle("GET /admin/map/review", cfg.reviewState)
	r.handle("GET /admin/map/export", cfg.exportRulings)
	r.handle("POST /admin/map/import", cfg.importRulings, "by")
	r.handle("POST /admin/map/accept", cfg.review(true))
	r.handle("POST /admin/map/reject", cfg.review(false))
	r.handle("POST /admin/map/unlink", command(cfg.unlink))
	r.handle("POST /admin/map/undo", command(cfg.undo))
	r.handle("POST /admin/map/forget", command(cfg.forget))
	r.handle("POST /admin/map/accept-market", command(cfg.acceptMarket))
	r.handle("GET /admin/map/why", cfg.explain, "source", "target")
	cfg.routeReconciliation(r)
	return httpx.WithProblems(mux)
}

func (c Config) health(w http.ResponseWriter, _ *http.Request) {
	if !c.reportStall(w) {
		fmt.Fprintln(w, "ok")
	}
}

// reportStall replies with the cause if the writer is stuck, and reports whether it did.
func (c Config) reportStall(w http.ResponseWriter) bool {
	if c.Health == nil {
		return false
	}
	err := c.Health()
	if err != nil {
		httpx.Problem(w, http.StatusServiceUnavailable, err.Error())
	}
	return err != nil
}

func (c Config) ready(w http.ResponseWriter, _ *http.Request) {
	if !c.Ready() {
		httpx.Problem(w, http.StatusServiceUnavailable, "the gateway is loading the markets")
		return
	}
	fmt.Fprintln(w, "ok")
}

func (c Config) status(w http.ResponseWriter, r *http.Request) {
	if c.reportStall(w) {
		return
	}
	var err error
	status := Status{Shard: c.Name, Role: c.Role(), Ready: c.Ready()}
	if c.Clustered {
		status.Shards, _ = relay.Owners(r.Context(), c.NATS) // The rest matters most when NATS is down.
	}
	status.Feeds = []engine.FeedStatus{}
	status.Holds = []market.Hold{}
	if c.Shard != nil {
		status.Status, err = c.Shard.Monitor.Status(r.Context())
		status.Storage = c.Shard.Maintainer.Storage()
	}
	reply(w, status, err)
}

// caller names whoever gave a command: as they say, or else by their address.
func caller(r *http.Request, by string) string {
	return fmt.Sprintf("%.100s", cmp.Or(strings.TrimSpace(by), httpx.HostOf(r.RemoteAddr)))
}

// readBody refuses unknown fields, so that a misspelt one does not change what a
// command means. No body is the same as {}.
func readBody[T any](w http.ResponseWriter, r *http.Request, into *T) (ok bool) {
	decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBodyBytes))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil && !errors.Is(err, io.EOF) {
		httpx.Problem(w, http.StatusBadRequest, "unreadable command: "+err.Error())
		return false
	}
	return true
}

// command makes a route that reads an order from the body, and replies with what run makes of it.
func command[Order, Reply any](run func(*http.Request, *Order) (Reply, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if order := new(Order); readBody(w, r, order) {
			result, err := run(r, order)
			reply(w, result, err)
		}
	}
}

// signed is the body of a command that says only who gives it.
type signed struct {
	By string `json:"by,omitempty"`
}

func reply[T any](w http.ResponseWriter, result T, err error) {
	if err != nil {
		refuse(w, err)
		return
	}
	httpx.JSON(w, http.StatusOK, result)
}

func refuse(w http.ResponseWriter, err error) {
	switch {
	case badinput.Is(err):
		httpx.Problem(w, http.StatusBadRequest, err.Error())
	case errors.Is(err, engine.ErrUnknownFeed), errors.Is(err, normalizer.ErrUnknown), errors.Is(err, engine.ErrNoHold),
		errors.Is(err, relay.ErrUnknownShard), errors.Is(err, replay.ErrNotFound), errors.Is(err, reconciler.ErrNoCut):
		httpx.Problem(w, http.StatusNotFound, err.Error())
	case errors.Is(err, archive.ErrTrimmed):
		httpx.Problem(w, http.StatusGone, err.Error())
	case errors.Is(err, jobs.ErrTooMany):
		httpx.Problem(w, http.StatusTooManyRequests, err.Error())
	case errors.Is(err, context.DeadlineExceeded):
		httpx.Problem(w, http.StatusServiceUnavailable, "the writer did not answer in time; a command may still take effect")
	case errors.Is(err, shard.ErrBusy), errors.Is(err, shard.ErrClosed), errors.Is(err, shard.ErrUnconfirmed):
		httpx.Problem(w, http.StatusServiceUnavailable, err.Error())
	default:
		httpx.Problem(w, http.StatusConflict, err.Error())
	}
}
