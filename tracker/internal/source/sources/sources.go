// Package sources builds every source, and the parser that admits exactly the
// links that they can poll, from one Config.
package sources

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/tracker/internal/link"
	"github.com/oddspine/oddspine/tracker/internal/source"
	"github.com/oddspine/oddspine/tracker/internal/source/github"
	"github.com/oddspine/oddspine/tracker/internal/source/oddspine"
	"github.com/oddspine/oddspine/tracker/internal/source/stackoverflow"
)

// Config has a section for each kind of link.
type Config struct {
	GitHub        github.Config        `yaml:"github"`
	StackOverflow stackoverflow.Config `yaml:"stackoverflow"`
	Oddspine      oddspine.Config      `yaml:"oddspine"`
}

// Defaults returns the settings that hold where a file gives none.
func Defaults() Config {
	return Config{GitHub: github.Defaults(), StackOverflow: stackoverflow.Defaults(), Oddspine: oddspine.Defaults()}
}

// Validate names the first key whose value cannot be used.
func (c Config) Validate() error {
	return cmp.Or(
		config.Under("github", c.GitHub.Validate()),
		config.Under("stackoverflow", c.StackOverflow.Validate()),
		config.Under("oddspine", c.Oddspine.Validate()),
	)
}

// Parser returns the parser alone, for a program that polls nothing.
func (c Config) Parser() (*link.Parser, error) {
	var gateways []string
	for _, g := range c.Oddspine.Gateways {
		gateways = append(gateways, g.URL)
	}
	return link.NewParser(gateways)
}

// New checks cfg and returns the sources with their parser. It does no I/O.
func New(cfg Config, logger *slog.Logger, registry prometheus.Registerer) (map[link.Kind]source.Source, *link.Parser, error) {
	repositories, err := github.New(cfg.GitHub, logger, registry)
	if err != nil {
		return nil, nil, fmt.Errorf("github.%w", err)
	}
	questions, err := stackoverflow.New(cfg.StackOverflow, logger, registry)
	if err != nil {
		return nil, nil, fmt.Errorf("stackoverflow.%w", err)
	}
	markets, err := oddspine.New(cfg.Oddspine, logger, registry)
	if err != nil {
		return nil, nil, fmt.Errorf("oddspine.%w", err)
	}
	parser, err := cfg.Parser()
	if err != nil {
		return nil, nil, err
	}
	return map[link.Kind]source.Source{link.GitHub: repositories, link.StackOverflow: questions, link.Oddspine: markets}, parser, nil
}
