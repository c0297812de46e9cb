package gateway

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/view"
)

// Config says what a Gateway serves. NATS must be set, and Shards or Discover.
type Config struct {
	// NATS leads to the shards' logs and writers. The Gateway does not close it.
	NATS *nats.Conn
	// Shards names the shards that must load before the Gateway is ready. They are never dropped.
	Shards []string
	// Discover serves every other shard on NATS too, up to 64 in all. It looks for them twice
	// a second, does not wait for one whose writer has been silent for 3 s, and drops one whose
	// stream has been gone for 10 minutes.
	Discover bool
	// Depth is how many levels of each side a client gets unless it asks for
	// another number. 0 means all that the writer serves.
	Depth int
	// AllowedOrigins lists the web pages, such as https://example.com, that may
	// call the gateway besides its own. "*" allows all.
	AllowedOrigins []string
	// AllowedHosts lists the names under which a gateway with no Auth may be called on a
	// loopback address, besides localhost and those addresses. "*" allows all.
	AllowedHosts []string
	// Auth says who may call. Nil lets everyone see and check everything.
	Auth *auth.Config
	// TrustedProxies lists the addresses and ranges, such as 10.0.0.0/8, whose
	// X-Forwarded-For says whom a request counts against.
	TrustedProxies []string
	Limits         Limits
	// Logger hears of outages and reloads. Nil discards them.
	Logger *slog.Logger
	// Metrics gets the oddspine_gateway_ metrics. Nil means that nothing does.
	Metrics prometheus.Registerer
	// Now is the clock on which quotes expire. Nil means time.Now.
	Now func() time.Time
}

// Limits bound what clients can ask of a Gateway. A field that is 0 takes its default.
type Limits = protocol.Limits

// checkShards checks what a Replay does without.
func (c *Config) checkShards() error {
	switch {
	case c.NATS == nil:
		return errors.New("no NATS connection is set")
	case len(c.Shards) == 0 && !c.Discover:
		return errors.New("no shard is named, and Discover is not set")
	case len(c.Shards) > view.MaxShards:
		return fmt.Errorf("%d shards are named, and a gateway serves at most %d", len(c.Shards), view.MaxShards)
	}
	c.Shards = slices.Clone(c.Shards)
	for i, name := range c.Shards {
		if slices.Contains(c.Shards[:i], name) {
			return fmt.Errorf("shard %q is named twice", name)
		}
	}
	return nil
}

// complete checks the rest, and fills in the defaults.
func (c *Config) complete() error {
	if c.Depth < 0 || c.Depth > protocol.MaxDepth {
		return fmt.Errorf("depth %d is not from 0 to %d", c.Depth, protocol.MaxDepth)
	}
	if c.Logger == nil {
		c.Logger = slog.New(slog.DiscardHandler)
	}
	if c.Now == nil {
		c.Now = time.Now
	}
	return protocol.CompleteLimits(&c.Limits)
}
