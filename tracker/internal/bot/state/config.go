package state

import (
	"errors"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"

	"github.com/oddspine/oddspine/internal/config"
)

// Config names a Redis server, and bounds what is kept there. The server must
// not be a cluster, nor evict keys.
type Config struct {
	// Address is host:port, or a redis:// or rediss:// URL.
	Address string `yaml:"address"`
	// Password, if given, replaces the URL's.
	Password string `yaml:"password"`
	// Prefix starts every key.
	Prefix string `yaml:"prefix"`
	// Timeout bounds each attempt to connect, read or write.
	Timeout config.Duration `yaml:"timeout"`
	// MaxWaiting bounds the notifications that wait for one chat. The chat is told how many more were left out.
	MaxWaiting config.Count `yaml:"max-waiting"`
	// RepeatWindow is how long an event's id is remembered.
	RepeatWindow config.Duration `yaml:"repeat-window"`
	// DialogueTTL is how long the bot waits for the answer to a question.
	DialogueTTL config.Duration `yaml:"dialogue-ttl"`
}

// Defaults remembers events for as long as Kafka keeps them by default.
func Defaults() Config {
	return Config{
		Address: "127.0.0.1:6379", Prefix: "linktracker:", Timeout: config.Duration(5 * time.Second), MaxWaiting: 5000,
		RepeatWindow: config.Duration(7 * 24 * time.Hour), DialogueTTL: config.Duration(24 * time.Hour),
	}
}

// Validate names the first key that is wrong.
func (c Config) Validate() error {
	switch {
	case c.Timeout <= 0:
		return errors.New("timeout: want a time above zero")
	case c.MaxWaiting <= 0:
		return errors.New("max-waiting: want a number above zero")
	case time.Duration(c.RepeatWindow) < time.Second:
		return errors.New("repeat-window: want a second or more")
	case time.Duration(c.DialogueTTL) < time.Second:
		return errors.New("dialogue-ttl: want a second or more")
	}
	_, err := c.options()
	return err
}

func (c Config) options() (*redis.Options, error) {
	address := c.Address
	if !strings.Contains(address, "://") {
		address = "redis://" + address
	}
	options, err := redis.ParseURL(address)
	if err != nil || c.Address == "" {
		// The parser's error quotes the URL, password and all.
		return nil, errors.New("address: want host:port, or a URL such as redis://host:6379/0")
	}
	if c.Password != "" {
		options.Password = c.Password
	}
	timeout := time.Duration(c.Timeout)
	options.DialTimeout = timeout
	options.ReadTimeout = timeout
	options.WriteTimeout = timeout
	return options, nil
}
