package oddspine

import (
	"errors"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
	"github.com/oddspine/oddspine/tracker/internal/source"
)

// Config says whose markets may be followed, and what is worth an alert.
type Config struct {
	// Gateways are the only ones whose links are taken. With none, no market is.
	Gateways []Gateway `yaml:"gateways"`
	// MovePercent is how far a selection's best back price, in decimal odds, must
	// move from the one last reported.
	MovePercent config.Count `yaml:"price-move-percent"`
	// Debounce is how long a change must last. It is reported by the first poll
	// that still finds it so long after the poll that first did, or that follows its end on the stream.
	Debounce config.Duration `yaml:"debounce"`
	// Cooldown is the least time between two price alerts for one market.
	Cooldown config.Duration `yaml:"price-cooldown"`
	// HTTP has the timeout, retries and circuit breaker of each gateway. All the
	// attempts at one quote have 10 seconds between them.
	HTTP resilient.Config `yaml:"http"`
}

// Gateway is one Oddspine service.
type Gateway struct {
	// URL is where people see its board, and so what their links start with.
	URL string `yaml:"url"`
	// APIURL is where the tracker reaches it, if that is not at URL.
	APIURL string `yaml:"api-url"`
	// Token is an API key or a JWT, if it wants one. Every user of the bot can
	// follow the markets that the token sees.
	Token string `yaml:"token"`
}

// Defaults returns the settings that hold where a file gives none.
func Defaults() Config {
	cfg := Config{MovePercent: 10, Debounce: config.Duration(time.Second), Cooldown: config.Duration(5 * time.Minute), HTTP: resilient.Defaults()}
	cfg.HTTP.Timeout = config.Duration(3 * time.Second)
	return cfg
}

// Validate names the first key whose value cannot be used.
func (c Config) Validate() error {
	seen := map[string]bool{}
	for i, g := range c.Gateways {
		clean, err := g.clean()
		if err != nil {
			return fmt.Errorf("gateways[%d].%w", i, err)
		}
		if seen[clean.URL] {
			return fmt.Errorf("gateways[%d].url: %s is listed twice", i, clean.URL)
		}
		seen[clean.URL] = true
	}
	switch {
	case c.MovePercent < 1:
		return errors.New("price-move-percent: want 1 or more")
	case c.Debounce <= 0:
		return errors.New("debounce: want a time above zero")
	case c.Cooldown <= 0:
		return errors.New("price-cooldown: want a time above zero")
	}
	return config.Under("http", c.HTTP.Validate())
}

// clean returns the gateway with both its URLs canonical.
func (g Gateway) clean() (_ Gateway, err error) {
	if g.URL, err = link.CanonicalGateway(g.URL); err != nil {
		return g, fmt.Errorf("url: %w", err)
	}
	if g.APIURL == "" {
		g.APIURL = g.URL
	} else if g.APIURL, err = link.CanonicalGateway(g.APIURL); err != nil {
		return g, fmt.Errorf("api-url: %w", err)
	}
	if g.Token, err = source.CleanSecret(g.Token); err != nil {
		return g, fmt.Errorf("token: %w", err)
	}
	return g, nil
}
