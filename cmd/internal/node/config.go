package node

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/goccy/go-yaml/ast"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/distribution/gateway"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/normalizer"
)

const (
	defaultMaxWait   = time.Second
	defaultDropAfter = time.Hour
)

var shardName = regexp.MustCompile(`^[a-z0-9_-]{1,64}$`)

// Config is the service's configuration file.
type Config struct {
	Data           string       `yaml:"data"`
	Listen         string       `yaml:"listen"`
	OpsListen      string       `yaml:"ops_listen"`
	NATSListen     string       `yaml:"nats_listen"`
	NATSToken      string       `yaml:"nats_token" config:"nonempty"`
	NATSTokenFile  string       `yaml:"nats_token_file" config:"nonempty"`
	Shard          string       `yaml:"shard"`
	Depth          config.Depth `yaml:"depth"`
	AllowedOrigins []string     `yaml:"allowed_origins"`
	AllowedHosts   []string     `yaml:"allowed_hosts"`
	TrustedProxies []string     `yaml:"trusted_proxies"`
	Auth           Auth         `yaml:"auth"`
	TLS            TLS          `yaml:"tls"`
	Limits         Limits       `yaml:"limits"`
	Feeds          []Feed       `yaml:"feeds"`
	// Observe is as in the shard's Config.
	Observe func(*engine.Input, *engine.Output) `yaml:"-"`
	// WriterClock replaces the writer's clock in a test.
	WriterClock func() time.Time `yaml:"-"`
	// WriterFS replaces the store's file system in a test.
	WriterFS  vfs.FS    `yaml:"-"`
	Matching  Matching  `yaml:"matching"`
	Failover  Failover  `yaml:"failover"`
	Retention Retention `yaml:"retention"`
	Reconcile Reconcile `yaml:"reconcile"`
	Admin     Admin     `yaml:"admin"`
	// PublishQuotes feeds the public stream of whole quotes.
	PublishQuotes config.Switch `yaml:"publish_quotes"`
	// Demo is nil unless the providers are simulated.
	Demo *admin.Demo `yaml:"-"`
	NATS NATS        `yaml:"nats"`
	Role Role        `yaml:"role"`
	// OrStandby makes a writer a standby when it finds, or comes to find, its shard in other hands.
	OrStandby config.Switch `yaml:"or_standby"`
	// Deposed starts it as one.
	Deposed bool `yaml:"-"`
	// Reread returns the configuration as it stands now. Nil means that it cannot change.
	Reread func() (Config, error) `yaml:"-"`
}

// Defaults returns the configuration that a file and flags are laid over.
func Defaults() Config {
	return Config{Data: "oddspine-data", Listen: "127.0.0.1:7410", OpsListen: "127.0.0.1:7411", Shard: "main", Depth: 3}
}

// Feed is one provider. A field that is zero takes its default.
type Feed struct {
	Name   string          `yaml:"name"`
	Kind   string          `yaml:"kind"`
	Target string          `yaml:"target"`
	TTL    config.Duration `yaml:"ttl"`
	Speed  config.Speed    `yaml:"speed"`
	// NewEpoch is "follow" or "handoff".
	NewEpoch  string          `yaml:"new_epoch" config:"nonempty"`
	MaxWait   config.Duration `yaml:"max_wait"`
	DropAfter config.Duration `yaml:"drop_after"`
	// ClockOffset is how far the provider's clock is ahead of ours.
	ClockOffset config.Offset `yaml:"clock_offset"`
	// Fee, unless it is zero, takes the place of the provider's.
	Fee Fee `yaml:"fee"`
	// Options holds the other keys, which belong to the kind.
	Options map[string][]string `yaml:"-"`
}

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (f *Feed) UnmarshalYAML(node ast.Node) (err error) {
	type common Feed
	f.Options, err = config.Split(node, (*common)(f))
	return err
}

// Limits bound providers and clients. A field that is zero takes its default.
type Limits struct {
	Message       config.Bytes    `yaml:"message"`
	Queue         config.Bytes    `yaml:"queue"`
	Connections   config.Count    `yaml:"connections"`
	Subscriptions config.Count    `yaml:"subscriptions"`
	ListEntries   config.Count    `yaml:"list_entries"`
	Comparisons   config.Count    `yaml:"comparisons"`
	ClientFrame   config.Bytes    `yaml:"client_frame"`
	ClientBacklog config.Bytes    `yaml:"client_backlog"`
	TotalBacklog  config.Bytes    `yaml:"total_backlog"`
	WriteTimeout  config.Duration `yaml:"write_timeout"`
	RequestRate   config.Count    `yaml:"request_rate"`
	IPRate        config.Count    `yaml:"ip_rate"`
	IPConnections config.Count    `yaml:"ip_connections"`
	Loopback      config.Switch   `yaml:"loopback"`
}

func (l *Limits) gateway() gateway.Limits {
	return gateway.Limits{
		Connections: int(l.Connections), Subscriptions: int(l.Subscriptions), ListEntries: int(l.ListEntries), Comparisons: int(l.Comparisons),
		FrameBytes: int(l.ClientFrame), BacklogBytes: int(l.ClientBacklog), WriteTimeout: time.Duration(l.WriteTimeout),
		TotalBacklogBytes: int(l.TotalBacklog),
		RequestRate:       int(l.RequestRate), IPRate: int(l.IPRate), IPConnections: int(l.IPConnections), Loopback: l.Loopback == config.On,
	}
}

func (c *Config) validate() error {
	switch {
	case len(c.Feeds) == 0 && c.Role.writes():
		return errors.New("no feed is configured: give --feed NAME=KIND:TARGET or --config FILE, or try 'oddspine demo'")
	case c.Data == "":
		return errors.New("data: name a folder for the store")
	case !shardName.MatchString(c.Shard):
		return fmt.Errorf("shard name %.80q: use 1 to 64 of a-z, 0-9, _ and -", c.Shard)
	}
	_, err := httpx.ParseOrigins(c.AllowedOrigins)
	_, proxiesErr := httpx.ParseProxies(c.TrustedProxies)
	err = errors.Join(err, proxiesErr, checkAddress("listen", c.Listen), checkAddress("ops_listen", c.OpsListen))
	err = errors.Join(err, c.Retention.validate(), c.validateCluster())
	if c.NATSListen != "" {
		err = errors.Join(err, checkAddress("nats_listen", c.NATSListen))
	}
	return err
}

func checkAddress(key, address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%s: invalid address %.80q: write HOST:PORT, such as 127.0.0.1:7410", key, address)
	}
	return nil
}

// source is a feed that is ready to run.
type source struct {
	*providers.Provider
	settings engine.FeedSettings
	given    Feed
}

// openFeeds takes from running the feeds that are the same, whose files may be gone by now.
func (c *Config) openFeeds(logger *slog.Logger, running []source) ([]source, error) {
	var sources []source
	named := map[string]bool{}
	for _, f := range c.Feeds {
		if err := normalizer.CheckFeedName(f.Name); err != nil {
			return nil, err
		}
		if named[f.Name] {
			return nil, fmt.Errorf("two feeds are named %q", f.Name)
		}
		named[f.Name] = true
		if i := slices.IndexFunc(running, func(s source) bool { return reflect.DeepEqual(s.given, f) }); i >= 0 {
			sources = append(sources, running[i])
			continue
		}
		s, err := f.open(c.Limits, logger.With("feed", f.Name))
		if err != nil {
			return nil, fmt.Errorf("feed %s: %w", f.Name, err)
		}
		sources = append(sources, s)
	}
	return sources, nil
}

func (f *Feed) open(limits Limits, logger *slog.Logger) (source, error) {
	clockOffset := f.ClockOffset
	fee := f.Fee
	options := maps.Clone(f.Options)
	if err := cmp.Or(takeOption(options, "clock_offset", clockOffset.Set), takeOption(options, "fee", fee.Set)); err != nil {
		return source{}, err
	}
	p, err := providers.Open(providers.Config{
		Kind: f.Kind, Target: f.Target, Options: options, TTL: time.Duration(f.TTL), Speed: float64(f.Speed),
		MaxMessageBytes: int(limits.Message), Logger: logger,
	})
	if err != nil {
		return source{}, err
	}
	settings := engine.FeedSettings{
		Name: f.Name, Kind: f.Kind, Recorded: p.Recorded, TTLMS: p.TTL.Milliseconds(),
		MaxWaitMS:      cmp.Or(time.Duration(f.MaxWait), defaultMaxWait).Milliseconds(),
		DropAfterMS:    cmp.Or(time.Duration(f.DropAfter), defaultDropAfter).Milliseconds(),
		ClockOffsetMS:  time.Duration(clockOffset).Milliseconds(),
		Fee:            odds.Fee(fee),
		ProviderEpochs: p.ProviderEpochs,
		RequireHandoff: f.NewEpoch == "handoff",
	}
	switch {
	case f.NewEpoch != "" && f.NewEpoch != "follow" && f.NewEpoch != "handoff":
		err = fmt.Errorf("new_epoch is %.40q: use follow or handoff", f.NewEpoch)
	case settings.RequireHandoff && !settings.ProviderEpochs:
		err = errors.New("new_epoch: handoff is only for a live native feed")
	case settings.ClockOffsetMS != 0 && settings.Recorded:
		err = errors.New("clock_offset is only for a live feed: a recording goes by its own clock")
	}
	return source{p, settings, *f}, err
}

// takeOption reads and removes a key that every kind has, but that the command line gives among the options.
func takeOption(options map[string][]string, key string, set func(string) error) error {
	for _, text := range options[key] {
		if err := set(text); err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
	}
	delete(options, key)
	return nil
}
