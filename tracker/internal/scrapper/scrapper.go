// Package scrapper runs the service that keeps links and watches them: its routes, its
// scheduler and its outbox, over one database that any number of instances may share.
package scrapper

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/scrapper/outbox"
	"github.com/oddspine/oddspine/tracker/internal/scrapper/routes"
	"github.com/oddspine/oddspine/tracker/internal/scrapper/scheduler"
	"github.com/oddspine/oddspine/tracker/internal/source"
	"github.com/oddspine/oddspine/tracker/internal/store/postgres"
	"github.com/oddspine/oddspine/tracker/internal/transport"
)

const (
	// clientTimeout bounds the reading of a request, and the writing of its reply.
	clientTimeout = 15 * time.Second
	// shutdownTimeout is how long requests under way have to finish.
	shutdownTimeout = 5 * time.Second
	maxHeaderBytes  = 16 << 10
)

// Parts are what the scrapper is given. Only Ready may be nil.
type Parts struct {
	Sources  map[link.Kind]source.Source
	Parser   *link.Parser
	Sender   transport.Sender
	Logger   *slog.Logger
	Registry prometheus.Registerer
	// Ready is told where the routes are, once the database has been checked and they listen.
	Ready func(net.Addr)
}

// Run serves until ctx ends, hands back its leases and returns nil. It fails at once if the
// database is out of reach or has another schema; a database lost later is waited for.
func Run(ctx context.Context, cfg Config, parts Parts) error {
	if err := cfg.Validate(); err != nil {
		return err
	}
	st, err := postgres.Open(ctx, cfg.Database)
	if err != nil {
		return err
	}
	defer st.Close()
	relay, err := outbox.New(cfg.Outbox, st, parts.Sender, parts.Logger, parts.Registry)
	if err != nil {
		return err
	}
	polls, err := scheduler.New(cfg.Scheduler, st, parts.Sources, relay.Wake, parts.Logger, parts.Registry)
	if err != nil {
		return err
	}
	handler, err := api.Guard(cfg.API, routes.New(st, parts.Parser, parts.Sources, polls.Wake, parts.Logger), parts.Logger, parts.Registry)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cfg.Listen)
	if err != nil {
		return fmt.Errorf("the scrapper's routes: %w", err)
	}

	var loops sync.WaitGroup
	defer loops.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	counts := newRowCounts(cfg, st, polls, parts)
	counts.take(ctx)
	for _, run := range []func(context.Context){counts.run, polls.Run, relay.Run} {
		loops.Go(func() { run(ctx) })
	}
	parts.Logger.Info("the scrapper is ready", "listen", listener.Addr().String(), "access", cfg.Database.AccessType)
	if parts.Ready != nil {
		parts.Ready(listener.Addr())
	}
	return serve(ctx, listener, handler, time.Duration(cfg.Database.Timeout), parts.Logger)
}

func serve(ctx context.Context, listener net.Listener, handler http.Handler, workTimeout time.Duration, logger *slog.Logger) error {
	server := httpx.NewServer(handler, logger)
	server.ReadTimeout = clientTimeout
	server.WriteTimeout = 2*clientTimeout + workTimeout
	server.MaxHeaderBytes = maxHeaderBytes
	if err := httpx.Serve(ctx, server, listener, shutdownTimeout); err != nil {
		return fmt.Errorf("the scrapper's routes: %w", err)
	}
	return nil
}
