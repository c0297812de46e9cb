package github

import (
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

// Config says where GitHub's API is, and how it is called.
type Config struct {
	// URL is the root of the REST API. Nothing outside it is fetched.
	URL string `yaml:"url"`
	// Token raises the quota from 60 requests an hour to 5,000. Use one that
	// reads public repositories only: every user of the bot sees what it can.
	Token string `yaml:"token"`
	// Concurrency bounds the requests in flight. GitHub advises 1.
	Concurrency config.Count `yaml:"concurrency"`
	// Rate bounds the requests a second. GitHub's secondary limit is 15.
	Rate config.Count `yaml:"requests-per-second"`
	// HTTP has the timeout, retries and circuit breaker. A 403 or a 429 is never
	// retried, since pressing on through a rate limit risks a ban.
	HTTP resilient.Config `yaml:"http"`
}

// Defaults returns the settings that hold where a file gives none.
func Defaults() Config {
	return Config{URL: "https://api.github.com", Concurrency: 1, Rate: 10, HTTP: resilient.Defaults()}
}

// Validate names the first key whose value cannot be used.
func (c Config) Validate() error {
	if _, err := source.ParseBase(c.URL); err != nil {
		return fmt.Errorf("url: %w", err)
	}
	if _, err := source.CleanSecret(c.Token); err != nil {
		return fmt.Errorf("token: %w", err)
	}
	if c.Concurrency < 1 || c.Concurrency > 100 {
		return errors.New("concurrency: want 1 to 100")
	}
	if c.Rate < 1 {
		return errors.New("requests-per-second: want 1 or more")
	}
	return config.Under("http", c.HTTP.Validate())
}
