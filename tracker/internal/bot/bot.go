// Package bot runs the link tracker's Telegram bot.
//
// Users' messages (talk) and the scrapper's updates (transport) both end as
// queues in Redis (state), and are confirmed only then. One loop (delivery)
// empties the queues into Telegram. The process holds nothing else of value, so
// it can be killed at any moment. Run one bot for a token, never two.
package bot

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/bot/delivery"
	"github.com/oddspine/oddspine/tracker/internal/bot/state"
	"github.com/oddspine/oddspine/tracker/internal/bot/subscriptions"
	"github.com/oddspine/oddspine/tracker/internal/bot/talk"
	"github.com/oddspine/oddspine/tracker/internal/bot/tg"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/transport"
)

// Run is the whole bot, until ctx ends. It needs Redis to start, and fails if
// Telegram does not know its token. Any other outage it waits out.
func Run(ctx context.Context, cfg Config, logger *slog.Logger, registry prometheus.Registerer) error {
	return run(ctx, cfg, time.Now, logger, registry)
}

func run(ctx context.Context, cfg Config, now func() time.Time, logger *slog.Logger, registry prometheus.Registerer) error {
	if err := cfg.Validate(); err != nil {
		return err
	}
	parser, _ := link.NewParser(cfg.Gateways) // Validate has read them.
	telegram, err := tg.New(cfg.Telegram, logger, registry)
	if err != nil {
		return fmt.Errorf("telegram.%w", err)
	}
	defer telegram.Close()
	store, err := state.Open(ctx, cfg.Redis, now, logger, registry)
	if err != nil {
		return err
	}
	defer store.Close()
	subs := subscriptions.New(cfg.Scrapper, cfg.Digest, cfg.API.Token, store, now, logger, registry)
	defer subs.Close()
	routes, err := api.Guard(cfg.API, transport.Routes(store, logger), logger, registry)
	if err != nil {
		return err
	}

	retryAfter := time.Duration(cfg.Backoff)
	listening := &talk.Loop{
		Store: store, Subscriptions: subs, Telegram: telegram, Parser: parser, Markets: len(cfg.Gateways) > 0,
		Backoff: retryAfter, Now: now, Logger: logger,
	}
	sending := &delivery.Loop{Config: cfg.Delivery, Store: store, Subscriptions: subs, Telegram: telegram, Backoff: retryAfter, Now: now, Logger: logger}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", cfg.Listen)
	if err != nil {
		return fmt.Errorf("listen: %w", err)
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return serve(ctx, listener, routes, logger) })
	group.Go(func() error { return listening.Run(ctx, registry) })
	group.Go(func() error {
		sending.Run(ctx, registry)
		return nil
	})
	group.Go(func() error {
		upkeep(ctx, cfg, subs, logger)
		return nil
	})
	if len(cfg.Kafka.Brokers) > 0 {
		group.Go(func() error { return transport.Consume(ctx, cfg.Kafka, store, logger, registry) })
	}
	return group.Wait()
}

func serve(ctx context.Context, listener net.Listener, routes http.Handler, logger *slog.Logger) error {
	server := httpx.NewServer(routes, logger)
	server.ReadTimeout = 10 * time.Second
	server.WriteTimeout = 30 * time.Second
	server.MaxHeaderBytes = 16 << 10
	logger.Info("taking updates", "address", listener.Addr().String())
	// A request that is cut off was not confirmed, and comes again.
	if err := httpx.Serve(ctx, server, listener, 0); err != nil {
		return fmt.Errorf("serving updates: %w", err)
	}
	return nil
}

func upkeep(ctx context.Context, cfg Config, subs *subscriptions.Client, logger *slog.Logger) {
	for backoff.Sleep(ctx, time.Duration(cfg.Backoff)) {
		if err := subs.Upkeep(ctx, time.Duration(cfg.KeepBlocked)); err != nil && ctx.Err() == nil {
			logger.Warn("the upkeep of moved and blocked chats must wait", "error", err)
		}
	}
}
