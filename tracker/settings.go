package tracker

import (
	"cmp"
	"fmt"
	"net"
	"os"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/api"
	"github.com/oddspine/oddspine/tracker/internal/bot"
	"github.com/oddspine/oddspine/tracker/internal/scrapper"
	"github.com/oddspine/oddspine/tracker/internal/source/sources"
	"github.com/oddspine/oddspine/tracker/internal/store/postgres"
	"github.com/oddspine/oddspine/tracker/internal/transport"
)

// These give the two settings that have no default, where the file does not.
const (
	tokenVariable    = "LINKTRACKER_TOKEN"
	databaseVariable = "LINKTRACKER_DATABASE_URL"
)

// settings is the configuration file. What the two services must agree on stands in it once.
type settings struct {
	App struct {
		transport.Config `yaml:",inline"`
		AccessType       string `yaml:"access-type"`
	} `yaml:"app"`
	Sources sources.Config `yaml:"sources"`
	Bot     struct {
		bot.Config    `yaml:",inline"`
		MetricsListen string `yaml:"metrics-listen"`
	} `yaml:"bot"`
	Scrapper struct {
		scrapper.Config `yaml:",inline"`
		MetricsListen   string `yaml:"metrics-listen"`
	} `yaml:"scrapper"`
}

func defaultSettings() (s settings) {
	s.Sources = sources.Defaults()
	s.Bot.Config = bot.Defaults()
	s.Bot.MetricsListen = "127.0.0.1:9080"
	s.Scrapper.Config = scrapper.Defaults()
	s.Scrapper.MetricsListen = "127.0.0.1:9081"
	s.App.Config = transport.Defaults()
	s.App.AccessType = postgres.SQL
	s.App.BotURL = "http://" + s.Bot.Listen
	return s
}

func readSettings(path string) (settings, error) {
	s := defaultSettings()
	if path != "" {
		if err := config.Load(path, &s); err != nil {
			return s, err
		}
	}
	s.App.Token = cmp.Or(s.App.Token, os.Getenv(tokenVariable))
	s.Scrapper.Database.URL = cmp.Or(s.Scrapper.Database.URL, os.Getenv(databaseVariable))

	s.Bot.API.Token = s.App.Token
	s.Scrapper.API.Token = s.App.Token
	s.Bot.Kafka = s.App.Kafka
	s.Scrapper.Database.AccessType = s.App.AccessType
	for _, gateway := range s.Sources.Oddspine.Gateways {
		s.Bot.Gateways = append(s.Bot.Gateways, gateway.URL)
	}
	return s, nil
}

// check names the first key that is wrong, of those that a role uses. The shared ones go
// first, as the sections that hold copies of them would give them other names.
func (s settings) check(role Role) error {
	switch role {
	case Bot:
		return cmp.Or(s.checkShared(), config.Under("bot", s.Bot.Validate()), config.Under("bot", checkMetricsListen(s.Bot.MetricsListen)))
	case Scrapper:
		return cmp.Or(s.checkShared(), s.checkDatabase(), config.Under("scrapper", s.Scrapper.Validate()),
			config.Under("scrapper", checkMetricsListen(s.Scrapper.MetricsListen)))
	case Migrate:
		return s.checkDatabase()
	}
	return fmt.Errorf("there is no role %.40q: choose %s, %s or %s", role, Bot, Scrapper, Migrate)
}

func (s settings) checkShared() error {
	if s.App.Token == "" {
		return fmt.Errorf("app.token: give the secret that the bot and the scrapper share, or set %s", tokenVariable)
	}
	return cmp.Or(config.Under("app", api.CheckToken(s.App.Token)), config.Under("app", s.App.Validate()), config.Under("sources", s.Sources.Validate()))
}

func (s settings) checkDatabase() error {
	switch {
	case s.App.AccessType != postgres.SQL && s.App.AccessType != postgres.ORM:
		return fmt.Errorf("app.access-type: want SQL or ORM, not %.40q", s.App.AccessType)
	case s.Scrapper.Database.URL == "":
		return fmt.Errorf("scrapper.database.url: give one such as postgres://user:password@host:5432/name, or set %s", databaseVariable)
	}
	return config.Under("scrapper.database", s.Scrapper.Database.Validate())
}

func checkMetricsListen(address string) error {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return fmt.Errorf("metrics-listen: want host:port, not %.60q", address)
	}
	return nil
}
