// Package tracker is the link tracker: people follow links in Telegram, and hear when
// something changes. Its bot talks to them, and its scrapper watches the links. Both read
// one configuration file, and either can be killed at any moment without losing an update.
//
// It is public only so that other folders of the module can import it.
package tracker

import (
	"context"
	"fmt"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/tracker/internal/bot"
	"github.com/oddspine/oddspine/tracker/internal/scrapper"
	"github.com/oddspine/oddspine/tracker/internal/source/sources"
	"github.com/oddspine/oddspine/tracker/internal/store/postgres"
	"github.com/oddspine/oddspine/tracker/internal/transport"
)

// Role is the part of the tracker that a process plays.
type Role string

// The roles.
const (
	// Bot talks to people. Run exactly one for a Telegram token.
	Bot Role = "bot"
	// Scrapper keeps and polls the links. Any number may share a database.
	Scrapper Role = "scrapper"
	// Migrate brings the database's schema up to date, and ends.
	Migrate Role = "migrate"
)

// Service is a role with settings that have been checked.
type Service struct {
	role Role
	cfg  settings
}

// Load reads the YAML file at path, or takes the defaults if path is empty, and checks
// the settings that the role uses. It connects to nothing.
func Load(role Role, path string) (*Service, error) {
	cfg, err := readSettings(path)
	if err != nil {
		return nil, err
	}
	if err := cfg.check(role); err != nil {
		return nil, err
	}
	return &Service{role, cfg}, nil
}

// Run plays the role until its work is done or ctx ends. A service that is stopped returns
// nil, even if it was still starting. A migration that is stopped has failed.
func (s *Service) Run(ctx context.Context, logger *slog.Logger) error {
	err := s.play(ctx, logger)
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case s.role == Migrate:
		return fmt.Errorf("the migration was interrupted, and can be run again: %w", err)
	}
	logger.Info("stopped on request", "during", err)
	return nil
}

func (s *Service) play(ctx context.Context, logger *slog.Logger) error {
	switch s.role {
	case Bot:
		return withMetrics(ctx, s.role, s.cfg.Bot.MetricsListen, logger, func(registry prometheus.Registerer) error {
			return bot.Run(ctx, s.cfg.Bot.Config, logger, registry)
		})
	case Scrapper:
		return withMetrics(ctx, s.role, s.cfg.Scrapper.MetricsListen, logger, func(registry prometheus.Registerer) error {
			return s.scrape(ctx, logger, registry)
		})
	default:
		return postgres.Migrate(ctx, s.cfg.Scrapper.Database, logger)
	}
}

func (s *Service) scrape(ctx context.Context, logger *slog.Logger, registry prometheus.Registerer) error {
	polled, parser, err := sources.New(s.cfg.Sources, logger, registry)
	if err != nil {
		return fmt.Errorf("sources.%w", err)
	}
	sender, err := transport.NewSender(s.cfg.App.Config, logger, registry)
	if err != nil {
		return fmt.Errorf("app.%w", err)
	}
	defer sender.Close()
	return scrapper.Run(ctx, s.cfg.Scrapper.Config, scrapper.Parts{
		Sources: polled, Parser: parser, Sender: sender, Logger: logger, Registry: registry,
	})
}
