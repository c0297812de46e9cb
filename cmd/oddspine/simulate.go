package main

import (
	"fmt"
	"log/slog"
	"net"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/simfeed"
)

func newSimulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate",
		Short: "Be a provider of the native feed, with made-up football prices",
		Long: `Simulate serves a native feed over TCP, to try a deployment without a provider.
Up to 256 clients get the same messages, and none is asked for a password. Each
run has a new epoch.`,
		Example: `  oddspine simulate --listen 127.0.0.1:9000 &
  oddspine serve --feed acme=native:tcp://127.0.0.1:9000`,
		Args: cobra.NoArgs,
	}
	// The first match is far off, so that the market m1 stays open for examples.
	cfg := simfeed.ServerConfig{World: simfeed.Config{LifeCycle: true, FirstKickOff: 24 * time.Hour}}
	address := cmd.Flags().String("listen", "127.0.0.1:9000", "`address` to serve at")
	cmd.Flags().IntVar(&cfg.World.Markets, "markets", 20, "how many markets there are at a time")
	cmd.Flags().Float64Var(&cfg.Rate, "rate", demoRate, "changes a second, over all markets")
	cmd.Flags().Uint64Var(&cfg.World.Seed, "seed", 1, "decides the prices")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cfg.World.Markets == 0 {
			return badinput.Errorf("--markets must be at least 1")
		}
		cfg.World.Epoch = uint64(time.Now().UnixMilli()) // A writer has fenced the epochs of earlier runs.
		provider, err := simfeed.NewServer(cfg)
		if err != nil {
			return badinput.Mark(err)
		}
		listener, err := new(net.ListenConfig).Listen(cmd.Context(), "tcp", *address)
		if err != nil {
			return fmt.Errorf("%w (--listen sets another address)", err)
		}
		slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)).Info("simulating",
			"target", "tcp://"+listener.Addr().String(), "markets", cfg.World.Markets, "epoch", cfg.World.Epoch)
		return provider.Serve(cmd.Context(), listener)
	}
	return cmd
}
