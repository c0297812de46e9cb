package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/cli"
	"github.com/oddspine/oddspine/internal/config"
)

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the service",
		Long:  "Run the service. Flags override the file, and --feed adds to its feeds.",
		Example: `  oddspine serve --feed acme=native:tcp://127.0.0.1:9000
  oddspine serve --feed bf=betfair:1.234567.bz2 --speed 10
  oddspine serve --config oddspine.yaml
  oddspine serve --nats nats://10.0.0.1:4222 --role gateway`,
		Args: noFileArgument,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, logger, err := flags.resolve(cmd, node.Defaults())
			if err != nil {
				return err
			}
			return serveOrStandBy(cmd.Context(), cfg, logger)
		},
	}
	flags.register(cmd.Flags())
	return cmd
}

// noFileArgument refuses arguments, and says where the file goes that one usually names.
func noFileArgument(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	return fmt.Errorf("%s takes no arguments: use --config %.200s for a configuration file, or --feed NAME=KIND:TARGET for a feed", cmd.Name(), args[0])
}

// serveOrStandBy starts again as a standby whenever a process that is meant to be one loses its shard.
func serveOrStandBy(ctx context.Context, cfg node.Config, logger *slog.Logger) error {
	for {
		err := serve(ctx, cfg, logger, func(*node.Node) {})
		handedOff := errors.Is(err, node.ErrHandedOff)
		fenced := errors.Is(err, relay.ErrFenced)
		switch again := cfg.OrStandby == config.On && (handedOff || fenced) || cfg.Role == node.RoleStandby && fenced; {
		case again && ctx.Err() == nil:
			logger.Warn("starting again as a standby", "cause", err)
		case handedOff:
			logger.Info("stopped: the shard was handed off")
			return nil
		default:
			return err
		}
		if reread := cfg.Reread; reread != nil {
			if current, err := reread(); err == nil {
				current.Reread = reread
				cfg = current
			}
		}
		cfg.Deposed = true
	}
}

func serve(ctx context.Context, cfg node.Config, logger *slog.Logger, started func(*node.Node)) error {
	n, err := node.Start(ctx, cfg, logger)
	if err != nil {
		return err
	}
	logger.Info("serving", "url", n.URL(), "ops", n.OpsURL(), "role", cfg.Role.String(), "data", cfg.Data)
	if cfg.Reread != nil {
		running, stopped := context.WithCancel(ctx)
		defer stopped()
		reloadOnHangUp(running, n)
	}
	started(n)
	if err := n.Wait(ctx); err != nil {
		return err
	}
	logger.Info("stopped")
	return nil
}

const quietUsage = "how long a source must be free of faults before markets move back to it"

// serveFlags are shared by serve and demo.
type serveFlags struct {
	file           string
	log            cli.LogFlags
	feeds, options []string
	ttl            config.Duration
	speed          config.Speed
	noMatching     bool
	orStandby      bool
	publishQuotes  bool
	anonymous      bool
	given          node.Config
}

func (f *serveFlags) register(flags *pflag.FlagSet) {
	f.given = node.Defaults()
	flags.SortFlags = false
	flags.StringVar(&f.file, "config", "", "YAML `file`, in which ${NAME} is an environment variable")
	flags.StringArrayVar(&f.feeds, "feed", nil, "a feed, as `NAME=KIND:TARGET`; the target is a URL or a recording, or left out for the provider's own (repeatable)")
	flags.StringArrayVar(&f.options, "set", nil, "a key of a feed's kind, as `NAME.KEY=VALUE` (repeatable)")
	flags.StringVar(&f.given.Data, "data", f.given.Data, "`folder` for the store and the log")
	flags.StringVar(&f.given.Listen, "listen", f.given.Listen, "`address` for clients")
	flags.StringVar(&f.given.OpsListen, "ops-listen", f.given.OpsListen, "`address` for metrics, health and admin routes")
	natsFlags(flags, &f.given.NATS, "`URL` of an external NATS, or several with commas (default: an embedded one)")
	flags.Var(&f.given.Role, "role", "which parts to run, with --nats")
	flags.BoolVar(&f.orStandby, "or-standby", false, "stand by, rather than exit, whenever another writer has the shard")
	flags.StringVar(&f.given.NATSListen, "nats-listen", "", "`address` at which to expose the embedded NATS; "+natsTokenVariable+" holds a token for it to ask for")
	flags.BoolVar(&f.publishQuotes, "publish-quotes", false, "keep each market's latest quote in the JetStream stream ODDSPINE_QUOTES")
	flags.StringVar(&f.given.Shard, "shard", f.given.Shard, "the shard's `name`")
	flags.Var(&f.given.Depth, "depth", "levels served on each side")
	flags.Var(&f.ttl, "ttl", "how long any feed may be silent or late (default: by kind)")
	flags.Var(&f.speed, "speed", "how fast recordings play (default 1)")
	flags.BoolVar(&f.noMatching, "no-matching", false, "serve the providers' markets only, with no canonical ones")
	flags.StringVar(&f.given.Matching.Aliases, "aliases", "", "CSV `file` of teams' other names, with the columns sport, name and alias")
	flags.Var(&f.given.Failover.Mode, "failover", "whether canonical markets leave a faulty source by themselves, or on 'oddspine handoff'")
	flags.StringSliceVar(&f.given.Failover.Priority, "priority", nil, "`feeds` for canonical markets to follow, best first (default: as listed)")
	flags.Var(&f.given.Failover.Quiet, "failover-quiet", quietUsage+" (default 30s)")
	flags.StringArrayVar(&f.given.AllowedOrigins, "allow-origin", nil, "a web `origin` that may call the gateway (repeatable)")
	flags.BoolVar(&f.anonymous, "allow-anonymous", false, "let everyone in, even on an address beyond loopback")
	flags.StringVar(&f.given.TLS.Cert, "tls-cert", "", "PEM `file` of the certificate with which to serve both ports")
	flags.StringVar(&f.given.TLS.Key, "tls-key", "", "PEM `file` of its key")
	f.log.AddTo(flags)
}

// resolve lays the file and then the flags over base.
func (f *serveFlags) resolve(cmd *cobra.Command, base node.Config) (node.Config, *slog.Logger, error) {
	read := func() (node.Config, error) { return f.read(cmd.Flags(), base) }
	cfg, err := read()
	logger, loggerErr := f.log.Logger(cmd)
	if err = cmp.Or(loggerErr, err); err != nil {
		return cfg, nil, badinput.Mark(err)
	}
	if f.file != "" {
		cfg.Reread = read
	}
	return cfg, logger, nil
}

func (f *serveFlags) read(flags *pflag.FlagSet, cfg node.Config) (node.Config, error) {
	if err := refuseEmptyGuardFlags(flags); err != nil {
		return cfg, err
	}
	if builtIn := slices.Clone(cfg.Feeds); f.file != "" {
		cfg.Feeds = nil
		if err := config.Load(f.file, &cfg); err != nil {
			return cfg, err
		}
		cfg.Feeds = append(builtIn, cfg.Feeds...)
	}
	if err := f.override(flags, &cfg); err != nil {
		return cfg, err
	}
	err := secretsFromEnvironment(&cfg)
	return cfg, err
}

// refuseEmptyGuardFlags refuses what an empty shell variable leaves of a flag that sets a guard.
func refuseEmptyGuardFlags(flags *pflag.FlagSet) error {
	for _, name := range []string{"config", "tls-cert", "tls-key", "nats-creds", "nats-ca", "nats-cert", "nats-key"} {
		if flags.Changed(name) && strings.TrimSpace(flags.Lookup(name).Value.String()) == "" {
			return fmt.Errorf("--%s is empty: name a file, or leave the flag out", name)
		}
	}
	return nil
}

// secretsFromEnvironment fills in the tokens that the service needs and the file does not give.
func secretsFromEnvironment(cfg *node.Config) error {
	err := secretFromEnvironment(&cfg.Admin.Token, cfg.Admin.TokenFile, adminTokenVariable)
	if cfg.NATSListen != "" {
		err = errors.Join(err, secretFromEnvironment(&cfg.NATSToken, cfg.NATSTokenFile, natsTokenVariable))
	}
	if len(cfg.Reconcile.URLs) > 0 {
		err = errors.Join(err, secretFromEnvironment(&cfg.Reconcile.Token, cfg.Reconcile.TokenFile, tokenVariable))
	}
	return err
}

const natsTokenVariable = "ODDSPINE_NATS_TOKEN"

func secretFromEnvironment(secret *string, file, variable string) error {
	if *secret != "" || file != "" {
		return nil
	}
	value, isSet := os.LookupEnv(variable)
	if isSet && strings.TrimSpace(value) == "" {
		return fmt.Errorf("%s is empty: give it a value, or unset it", variable)
	}
	*secret = value
	return nil
}

func (f *serveFlags) override(flags *pflag.FlagSet, cfg *node.Config) error {
	overrideIfGiven(flags, "data", &cfg.Data, f.given.Data)
	overrideIfGiven(flags, "listen", &cfg.Listen, f.given.Listen)
	overrideIfGiven(flags, "ops-listen", &cfg.OpsListen, f.given.OpsListen)
	overrideIfGiven(flags, "nats-listen", &cfg.NATSListen, f.given.NATSListen)
	overrideIfGiven(flags, "shard", &cfg.Shard, f.given.Shard)
	overrideIfGiven(flags, "depth", &cfg.Depth, f.given.Depth)
	overrideIfGiven(flags, "allow-origin", &cfg.AllowedOrigins, f.given.AllowedOrigins)
	overrideIfGiven(flags, "publish-quotes", &cfg.PublishQuotes, switchOf(f.publishQuotes))
	f.overrideCluster(flags, cfg)
	overrideIfGiven(flags, "allow-anonymous", &cfg.Auth.Anonymous, switchOf(f.anonymous))
	overrideIfGiven(flags, "tls-cert", &cfg.TLS.Cert, f.given.TLS.Cert)
	overrideIfGiven(flags, "tls-key", &cfg.TLS.Key, f.given.TLS.Key)
	f.overrideMatching(flags, cfg)
	for i, text := range f.feeds {
		feed, ok := parseFeedFlag(text)
		if !ok { // The text is not quoted, since a URL in it may hold a key.
			return fmt.Errorf("--feed number %d is not NAME=KIND:TARGET, as in acme=native:tcp://127.0.0.1:9000", i+1)
		}
		cfg.Feeds = append(cfg.Feeds, feed)
	}
	for i, text := range f.options {
		if !setOption(cfg.Feeds, text) {
			return fmt.Errorf("--set number %d is not NAME.KEY=VALUE with the name of a feed, as in poly.tags=nba", i+1)
		}
	}
	for i := range cfg.Feeds {
		overrideIfGiven(flags, "ttl", &cfg.Feeds[i].TTL, f.ttl)
		overrideIfGiven(flags, "speed", &cfg.Feeds[i].Speed, f.speed)
	}
	return nil
}

// parseFeedFlag reads NAME=KIND:TARGET.
func parseFeedFlag(text string) (feed node.Feed, ok bool) {
	name, rest, _ := strings.Cut(text, "=")
	kind, target, _ := strings.Cut(rest, ":")
	return node.Feed{Name: name, Kind: kind, Target: target}, kind != "" && !strings.ContainsAny(name, ":/") && !strings.HasPrefix(target, "//")
}

func (f *serveFlags) overrideMatching(flags *pflag.FlagSet, cfg *node.Config) {
	overrideIfGiven(flags, "no-matching", &cfg.Matching.Enabled, switchOf(!f.noMatching))
	overrideIfGiven(flags, "aliases", &cfg.Matching.Aliases, f.given.Matching.Aliases)
	overrideIfGiven(flags, "failover", &cfg.Failover.Mode, f.given.Failover.Mode)
	overrideIfGiven(flags, "priority", &cfg.Failover.Priority, f.given.Failover.Priority)
	overrideIfGiven(flags, "failover-quiet", &cfg.Failover.Quiet, f.given.Failover.Quiet)
}

func (f *serveFlags) overrideCluster(flags *pflag.FlagSet, cfg *node.Config) {
	overrideIfGiven(flags, "nats", &cfg.NATS.URL, f.given.NATS.URL)
	overrideIfGiven(flags, "nats-creds", &cfg.NATS.Credentials, f.given.NATS.Credentials)
	overrideIfGiven(flags, "nats-ca", &cfg.NATS.CA, f.given.NATS.CA)
	overrideIfGiven(flags, "nats-cert", &cfg.NATS.Cert, f.given.NATS.Cert)
	overrideIfGiven(flags, "nats-key", &cfg.NATS.Key, f.given.NATS.Key)
	overrideIfGiven(flags, "role", &cfg.Role, f.given.Role)
	overrideIfGiven(flags, "or-standby", &cfg.OrStandby, switchOf(f.orStandby))
}

func switchOf(on bool) config.Switch {
	if on {
		return config.On
	}
	return config.Off
}

func setOption(feeds []node.Feed, text string) (ok bool) {
	path, value, hasValue := strings.Cut(text, "=")
	name, key, _ := strings.Cut(path, ".")
	i := slices.IndexFunc(feeds, func(f node.Feed) bool { return f.Name == name })
	if i < 0 || key == "" || !hasValue {
		return false
	}
	if feeds[i].Options == nil {
		feeds[i].Options = map[string][]string{}
	}
	feeds[i].Options[key] = []string{value}
	return true
}

func overrideIfGiven[T any](flags *pflag.FlagSet, name string, setting *T, value T) {
	if flags.Changed(name) {
		*setting = value
	}
}
