package transport

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"time"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
)

// Kind names a transport.
type Kind string

// The transports, as a config file spells them.
const (
	HTTP  Kind = "HTTP"
	Kafka Kind = "Kafka"
)

// Config says how the scrapper reaches the bot.
type Config struct {
	// First is the transport to try first. The other, if it is set up, is the fallback.
	First Kind `yaml:"message-transport"`
	// BotURL is where the bot takes POST /updates. Empty leaves HTTP out.
	BotURL string `yaml:"bot-url"`
	// Token is the secret that the bot and the scrapper share.
	Token string `yaml:"token"`
	// Client has the timeout, retries and circuit breaker of the HTTP transport.
	Client resilient.Config `yaml:"bot-client"`
	// Kafka names the brokers and the topics.
	Kafka KafkaConfig `yaml:"kafka"`
	// FallbackFor is how long the fallback goes first, once the first transport has failed.
	FallbackFor config.Duration `yaml:"fallback-for"`
}

// KafkaConfig is the same at both ends. A broker that does not create topics
// on first use must have both already.
type KafkaConfig struct {
	// Brokers are host:port addresses. None leaves Kafka out.
	Brokers []string `yaml:"brokers"`
	// TLS and SASL secure the connections to them.
	TLS  KafkaTLS  `yaml:"tls"`
	SASL KafkaSASL `yaml:"sasl"`
	// Topic carries the updates, keyed by link.
	Topic string `yaml:"topic"`
	// DeadLetterTopic keeps the messages that the bot cannot read.
	DeadLetterTopic string `yaml:"dead-letter-topic"`
	// Group is the bot's consumer group.
	Group string `yaml:"group"`
	// Timeout bounds each write and each commit.
	Timeout config.Duration `yaml:"timeout"`
	// Backoff is the bot's constant wait after a step that failed.
	Backoff config.Duration `yaml:"backoff"`
}

// Defaults returns a Config that lacks its addresses and its token.
func Defaults() Config {
	return Config{First: HTTP, Client: resilient.Defaults(), Kafka: KafkaDefaults(), FallbackFor: config.Duration(30 * time.Second)}
}

// KafkaDefaults returns a KafkaConfig without brokers.
func KafkaDefaults() KafkaConfig {
	return KafkaConfig{
		Topic: "link-updates", DeadLetterTopic: "link-updates-dead", Group: "linktracker-bot",
		Timeout: config.Duration(10 * time.Second), Backoff: config.Duration(time.Second),
	}
}

// Validate names the first key that is wrong.
func (c Config) Validate() error {
	bot, err := url.Parse(c.BotURL)
	switch {
	case c.First != HTTP && c.First != Kafka:
		return fmt.Errorf("message-transport: want Kafka or HTTP, not %.40q", c.First)
	case c.First == HTTP && c.BotURL == "":
		return errors.New("bot-url: give the bot's URL, as message-transport is HTTP")
	case c.First == Kafka && len(c.Kafka.Brokers) == 0:
		return errors.New("kafka.brokers: give at least one, as message-transport is Kafka")
	case c.BotURL != "" && (err != nil || bot.Host == "" || bot.Scheme != "http" && bot.Scheme != "https"):
		return errors.New("bot-url: want a URL such as http://bot:8080")
	case c.BotURL != "" && c.Token == "":
		return errors.New("token: give the secret that the bot and the scrapper share")
	case c.FallbackFor <= 0:
		return errors.New("fallback-for: want a time above zero")
	}
	return cmp.Or(
		config.Under("bot-client", c.Client.Validate()),
		config.Under("kafka", c.Kafka.Validate()),
	)
}

var topicName = regexp.MustCompile(`^[a-zA-Z0-9._-]{1,249}$`)

// Validate names the first key that is wrong.
func (c KafkaConfig) Validate() error {
	for i, broker := range c.Brokers {
		if _, _, err := net.SplitHostPort(broker); err != nil {
			return fmt.Errorf("brokers: entry %d is not host:port", i+1)
		}
	}
	for _, name := range [][2]string{{"topic", c.Topic}, {"dead-letter-topic", c.DeadLetterTopic}, {"group", c.Group}} {
		if !topicName.MatchString(name[1]) {
			return fmt.Errorf("%s: want 1 to 249 letters, digits, dots, dashes or underscores", name[0])
		}
	}
	switch {
	case c.Topic == c.DeadLetterTopic:
		return errors.New("dead-letter-topic: must differ from topic")
	case c.Timeout <= 0:
		return errors.New("timeout: want a time above zero")
	case c.Backoff <= 0:
		return errors.New("backoff: want a time above zero")
	}
	_, err := c.security()
	return err
}
