package main

import (
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/simfeed"
)

func newSimulateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "simulate",
		Short: "Be a provider with made-up prices, or write a made-up Betfair download",
		Long: `Simulate serves a native feed over TCP, to try a deployment without a provider.
Up to 256 clients get the same messages, and none is asked for a password. Each
run has a new epoch.

With --betfair it serves nothing. It writes a file like a download of Betfair's
historical data, with six made-up horse races, to try normalize and serve on.`,
		Example: `  oddspine simulate --listen 127.0.0.1:9000 &
  oddspine serve --feed acme=native:tcp://127.0.0.1:9000
  oddspine simulate --betfair races.tar`,
		Args: cobra.NoArgs,
	}
	// The first match is far off, so that the market m1 stays open for examples.
	cfg := simfeed.ServerConfig{World: simfeed.Config{LifeCycle: true, FirstKickOff: 24 * time.Hour}}
	address := cmd.Flags().String("listen", "127.0.0.1:9000", "`address` to serve at")
	cmd.Flags().IntVar(&cfg.World.Markets, "markets", 20, "how many markets there are at a time")
	cmd.Flags().Float64Var(&cfg.Rate, "rate", demoRate, "changes a second, over all markets")
	cmd.Flags().Uint64Var(&cfg.World.Seed, "seed", 1, "decides the prices")
	download := cmd.Flags().String("betfair", "", "write a made-up Betfair download to this tar `FILE`, and exit")
	for _, live := range []string{"listen", "markets", "rate"} {
		cmd.MarkFlagsMutuallyExclusive("betfair", live)
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("betfair") {
			return writeDownload(*download, cfg.World.Seed)
		}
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

// writeDownload replaces no file, since one of that name may be a real download.
func writeDownload(name string, seed uint64) error {
	if name == "" {
		return badinput.Errorf("--betfair needs the name of a file, such as races.tar")
	}
	if _, err := os.Lstat(name); err == nil {
		return badinput.Errorf("%s exists already: remove it, or choose another name", name)
	}
	return writeWhole(name, func(w io.Writer) error { return simfeed.WriteBetfairDownload(w, seed) })
}
