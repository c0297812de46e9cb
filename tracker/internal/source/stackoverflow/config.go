package stackoverflow

import (
	"errors"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

// Config says where the Stack Exchange API is, and how it is called.
type Config struct {
	// URL is the root of the API, without its version. Nothing outside it is fetched.
	URL string `yaml:"url"`
	// Key raises the quota from 300 requests a day to 10,000.
	Key string `yaml:"key"`
	// MinInterval is the least time between two polls of a question. If it is not
	// given it is a minute, which the API asks for, or with no key 15 minutes, at
	// which three requests a poll last the day.
	MinInterval config.Duration `yaml:"min-interval"`
	// Rate bounds the requests a second. The API bans an address that passes 30.
	Rate config.Count `yaml:"requests-per-second"`
	// HTTP has the timeout, retries and circuit breaker. The API's errors 500 and
	// 503 count as those statuses. A throttled request is never retried.
	HTTP resilient.Config `yaml:"http"`
}

// Defaults returns the settings that hold where a file gives none.
func Defaults() Config {
	return Config{URL: "https://api.stackexchange.com", Rate: 10, HTTP: resilient.Defaults()}
}

// Validate names the first key whose value cannot be used.
func (c Config) Validate() error {
	if _, err := source.ParseBase(c.URL); err != nil {
		return fmt.Errorf("url: %w", err)
	}
	if _, err := source.CleanSecret(c.Key); err != nil {
		return fmt.Errorf("key: %w", err)
	}
	if c.Rate < 1 {
		return errors.New("requests-per-second: want 1 or more")
	}
	return config.Under("http", c.HTTP.Validate())
}

func (c Config) minInterval() time.Duration {
	switch {
	case c.MinInterval > 0:
		return time.Duration(c.MinInterval)
	case c.Key == "":
		return 15 * time.Minute
	}
	return time.Minute
}
