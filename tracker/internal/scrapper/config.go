package scrapper

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/scrapper/outbox"
	"github.com/oddspine/oddspine/tracker/internal/scrapper/scheduler"
	"github.com/oddspine/oddspine/tracker/internal/store/postgres"
)

// Config is all the scrapper's own settings.
type Config struct {
	// Listen is the host and port of the routes.
	Listen string `yaml:"listen"`
	// API says whom the routes admit.
	API api.Config `yaml:"api"`
	// Database says where PostgreSQL is, and whether to use plain SQL or the ORM.
	Database postgres.Config `yaml:"database"`
	// Scheduler says how links are polled.
	Scheduler scheduler.Config `yaml:"scheduler"`
	// Outbox says how updates are sent.
	Outbox outbox.Config `yaml:"outbox"`
	// CountEvery is how often links and the outbox are counted, for the metrics and for outbox.max-depth.
	CountEvery config.Duration `yaml:"count-every"`
}

// Defaults returns a Config that lacks only api.token and database.url.
func Defaults() Config {
	return Config{
		Listen: "127.0.0.1:8081", API: api.Defaults(), Database: postgres.Defaults(),
		Scheduler: scheduler.Defaults(), Outbox: outbox.Defaults(), CountEvery: config.Duration(15 * time.Second),
	}
}

// Validate names the first key that is wrong.
func (c Config) Validate() error {
	if _, _, err := net.SplitHostPort(c.Listen); err != nil {
		return fmt.Errorf("listen: %q is not a host and port, such as 127.0.0.1:8081", c.Listen)
	}
	if c.CountEvery <= 0 {
		return errors.New("count-every: must be above zero")
	}
	return cmp.Or(
		config.Under("api", c.API.Validate()),
		config.Under("database", c.Database.Validate()),
		config.Under("scheduler", c.Scheduler.Validate()),
		config.Under("outbox", c.Outbox.Validate()),
	)
}
