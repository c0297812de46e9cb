package subscriptions

import (
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/bot/digest"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
)

// Config says how the bot reaches the scrapper.
type Config struct {
	// URL is that of the scrapper's API.
	URL string `yaml:"url"`
	// Client has the timeout, retries and circuit breaker.
	Client resilient.Config `yaml:"client"`
	// CacheTTL bounds how long a change that was not made through the bot goes unseen.
	CacheTTL config.Duration `yaml:"cache-ttl"`
}

// Defaults gives up on a call sooner than usual, as a person is waiting.
func Defaults() Config {
	client := resilient.Defaults()
	client.Timeout = config.Duration(5 * time.Second)
	client.Retry.Attempts = 2
	return Config{URL: "http://127.0.0.1:8081", Client: client, CacheTTL: config.Duration(10 * time.Minute)}
}

// Validate names the first key that is wrong.
func (c Config) Validate() error {
	if u, err := url.Parse(c.URL); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return errors.New("url: want a URL such as http://scrapper:8081")
	}
	if time.Duration(c.CacheTTL) < time.Millisecond {
		return errors.New("cache-ttl: want a millisecond or more")
	}
	return config.Under("client", c.Client.Validate())
}

// Schedule is the digest of a chat that has chosen no time or zone of its own.
type Schedule struct {
	// Time is HH:MM.
	Time string `yaml:"time"`
	// Zone is a name such as Europe/Moscow. Notifications show their times in it too.
	Zone string `yaml:"time-zone"`
}

// Validate names the first key that is wrong.
func (s Schedule) Validate() error {
	if _, ok := digest.ParseClock(s.Time); !ok {
		return fmt.Errorf("time: want 00:00 to 23:59, not %.40q", s.Time)
	}
	if _, ok := digest.ParseZone(s.Zone); !ok {
		return fmt.Errorf("time-zone: want a name such as Europe/Moscow, not %.40q", s.Zone)
	}
	return nil
}
