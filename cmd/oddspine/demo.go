package main

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/simfeed"
)

const (
	demoFirst, demoSecond, demoBooks = "acme", "zenith", "books"
	// demoRate is each football provider's deltas per second.
	demoRate  = 30
	demoQuiet = 5 * time.Second
	// demoUptime is the time from the end of one outage to the next.
	demoUptime = 90 * time.Second
)

type demo struct {
	flags                  serveFlags
	world                  simfeed.Config
	outageAfter, outageFor config.Duration
}

func newDemoCommand() *cobra.Command {
	d := demo{
		// The first match is far off, so that acme:m1 stays open for the tour.
		world:       simfeed.Config{Provider: demoFirst, LifeCycle: true, FirstKickOff: 24 * time.Hour},
		outageAfter: config.Duration(15 * time.Second), outageFor: config.Duration(10 * time.Second),
	}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Serve three simulated providers that misbehave now and then",
		Long: `Run the service on three simulated providers. Two cover the same football matches
under other names. The first drops, repeats and reorders messages, stalls, changes
epoch and goes down, and the console has buttons that cause such faults. The third
has four bookmakers' lines and props on a basketball game, and a horse race. The
store is temporary unless --data is given.`,
		Args: noFileArgument,
		RunE: func(cmd *cobra.Command, _ []string) error { return d.run(cmd) },
	}
	cmd.Flags().IntVar(&d.world.Markets, "markets", 20, "how many markets each football provider has")
	cmd.Flags().Uint64Var(&d.world.Seed, "seed", 1, "decides the prices and the faults")
	cmd.Flags().Var(&d.outageAfter, "outage-after", "when the first provider first goes down")
	cmd.Flags().Var(&d.outageFor, "outage-for", "how long it stays down")
	d.flags.register(cmd.Flags())
	cmd.Flags().Lookup("data").DefValue = ""
	cmd.Flags().Lookup("failover-quiet").Usage = fmt.Sprintf("%s (default %s)", quietUsage, demoQuiet)
	return cmd
}

func (d *demo) run(cmd *cobra.Command) error {
	scratch, err := os.MkdirTemp("", "oddspine-demo-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // The system clears it in the end.

	cfg := node.Defaults()
	cfg.Data = scratch
	cfg.Failover.Quiet = config.Duration(demoQuiet)
	var listeners [3]net.Listener
	for i, name := range []string{demoFirst, demoSecond, demoBooks} {
		if listeners[i], err = new(net.ListenConfig).Listen(cmd.Context(), "tcp", "127.0.0.1:0"); err != nil {
			return err
		}
		defer listeners[i].Close()
		cfg.Feeds = append(cfg.Feeds, node.Feed{
			Name: name, Kind: "native", Target: "tcp://" + listeners[i].Addr().String(),
			TTL: config.Duration(3 * time.Second), DropAfter: config.Duration(time.Minute),
		})
	}
	cfg, logger, err := d.flags.resolve(cmd, cfg)
	if err != nil {
		return err
	}
	if cfg.Data != scratch {
		d.world.Epoch = uint64(time.Now().Unix()) // A kept store has fenced the epochs of earlier runs.
	}
	first, second, err := newDemoProviders(d.world, logger)
	if err != nil {
		return badinput.Mark(err)
	}
	books, err := simfeed.NewServer(simfeed.ServerConfig{
		World: simfeed.Config{Provider: demoBooks, Seed: d.world.Seed, Epoch: d.world.Epoch, Sportsbooks: true}, Rate: demoRate / 3,
	})
	if err != nil {
		return err
	}
	cfg.Demo = &admin.Demo{Providers: map[string]*simfeed.Server{demoFirst: first, demoSecond: second, demoBooks: books}}

	// The providers outlive the service, so that stopping does not look like a fault.
	providerCtx, stopProviders := context.WithCancel(context.Background())
	group, ctx := errgroup.WithContext(cmd.Context())
	group.Go(func() error { return first.Serve(providerCtx, listeners[0]) })
	group.Go(func() error { return books.Serve(providerCtx, listeners[2]) })
	group.Go(func() error {
		defer stopProviders()
		return serve(ctx, cfg, logger, func(n *node.Node) {
			cfg.Demo.Board.Store(new(n.URL()))
			// The first provider gets to name the canonical events.
			example := awaitExample(ctx, n)
			group.Go(func() error { return second.Serve(providerCtx, listeners[1]) })
			group.Go(func() error { d.stageOutages(providerCtx, first, logger); return nil })
			d.printTour(cmd.OutOrStdout(), n, &cfg, example)
		})
	})
	return group.Wait()
}

func newDemoProviders(world simfeed.Config, logger *slog.Logger) (first, second *simfeed.Server, err error) {
	onceEvery := func(d time.Duration) float64 { return 1 / (demoRate * d.Seconds()) }
	report := func(name string) func(string) {
		return func(what string) { logger.Info("the simulated provider misbehaves: "+what, "feed", name) }
	}
	first, err = simfeed.NewServer(simfeed.ServerConfig{
		World: world, Rate: demoRate, OnFault: report(demoFirst),
		Faults: simfeed.Faults{
			Drop: onceEvery(25 * time.Second), Repeat: onceEvery(30 * time.Second), Reorder: onceEvery(30 * time.Second),
			Stall: onceEvery(90 * time.Second), StallFor: 6 * time.Second, NewEpoch: onceEvery(2 * time.Minute),
		},
	})
	if err != nil {
		return nil, nil, err
	}
	world.Provider = demoSecond
	world.Seed++
	second, err = first.Rival(simfeed.ServerConfig{
		World: world, Rate: demoRate, OnFault: report(demoSecond),
		Faults: simfeed.Faults{Drop: onceEvery(2 * time.Minute), Repeat: onceEvery(time.Minute)},
	})
	return first, second, err
}

// stageOutages takes a provider down on schedule until ctx is done.
func (d *demo) stageOutages(ctx context.Context, provider *simfeed.Server, logger *slog.Logger) {
	length := time.Duration(d.outageFor)
	for wait := time.Duration(d.outageAfter); backoff.Sleep(ctx, wait); wait = demoUptime {
		if provider.Condition() == simfeed.Killed {
			continue
		}
		logger.Info(fmt.Sprintf("the simulated provider %s goes down for %s, while %s carries on", demoFirst, length, demoSecond))
		provider.Outage(length)
		if backoff.Sleep(ctx, length) && provider.Condition() != simfeed.Killed {
			logger.Info(fmt.Sprintf("the simulated provider %s is back", demoFirst))
		}
	}
}
