package bot

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/bot/delivery"
	"github.com/oddspine/oddspine/tracker/internal/bot/state"
	"github.com/oddspine/oddspine/tracker/internal/bot/subscriptions"
	"github.com/oddspine/oddspine/tracker/internal/bot/tg"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/transport"
)

// Config is all that the bot needs. A field with no key of its own is shared with the scrapper.
type Config struct {
	// Listen is the host:port of POST /updates.
	Listen string `yaml:"listen"`
	// API guards that route. Its token is also what the bot shows to the scrapper.
	API api.Config `yaml:"api"`
	// Kafka is read as well, if it has brokers, whichever transport the scrapper tries first.
	Kafka transport.KafkaConfig `yaml:"-"`
	// Telegram says where the Bot API is, and where the token.
	Telegram tg.Config `yaml:"telegram"`
	// Redis holds all that the bot remembers.
	Redis state.Config `yaml:"redis"`
	// Scrapper holds the links and the settings.
	Scrapper subscriptions.Config `yaml:"scrapper"`
	// Gateways are the Oddspine gateways whose markets may be tracked: the same as the scrapper's.
	Gateways []string `yaml:"-"`
	// Digest is the time and the zone of a chat that has chosen none.
	Digest subscriptions.Schedule `yaml:"digest"`
	// Delivery paces the messages.
	Delivery delivery.Config `yaml:"delivery"`
	// Backoff is the constant wait before a step that met an outage is tried again.
	Backoff config.Duration `yaml:"backoff"`
	// KeepBlocked is how long the links of a chat that blocked or removed the bot are kept for its return.
	KeepBlocked config.Duration `yaml:"keep-blocked"`
}

// Defaults returns a Config that lacks only the shared token.
func Defaults() Config {
	return Config{
		Listen: "127.0.0.1:8080", API: api.Defaults(), Kafka: transport.KafkaDefaults(), Telegram: tg.Defaults(),
		Redis: state.Defaults(), Scrapper: subscriptions.Defaults(), Digest: subscriptions.Schedule{Time: "10:00", Zone: "UTC"},
		Delivery: delivery.Defaults(), Backoff: config.Duration(2 * time.Second), KeepBlocked: config.Duration(30 * 24 * time.Hour),
	}
}

// Validate names the first key that is wrong.
func (c Config) Validate() error {
	if _, _, err := net.SplitHostPort(c.Listen); err != nil {
		return fmt.Errorf("listen: want host:port, not %.60q", c.Listen)
	}
	if _, err := link.NewParser(c.Gateways); err != nil {
		return fmt.Errorf("gateways: %w", err)
	}
	if c.Backoff <= 0 {
		return errors.New("backoff: want a time above zero")
	}
	if c.KeepBlocked <= 0 {
		return errors.New("keep-blocked: want a time above zero")
	}
	return cmp.Or(
		config.Under("api", c.API.Validate()),
		config.Under("kafka", c.Kafka.Validate()),
		config.Under("telegram", c.Telegram.Validate()),
		config.Under("redis", c.Redis.Validate()),
		config.Under("scrapper", c.Scrapper.Validate()),
		config.Under("digest", c.Digest.Validate()),
		config.Under("delivery", c.Delivery.Validate()),
	)
}
