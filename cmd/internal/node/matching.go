package node

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/market/review"

	"github.com/goccy/go-yaml/ast"

	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/market/engine"
)

const (
	defaultFailoverDelay = 100 * time.Millisecond
	defaultFailoverQuiet = 30 * time.Second
)

// Matching says whether there are canonical markets.
type Matching struct {
	Enabled config.Switch `yaml:"enabled"`
	// Aliases is the path of a CSV file, or empty.
	Aliases string `yaml:"aliases"`
}

// Failover says which source a canonical market follows. A field that is zero takes its
// default.
type Failover struct {
	Mode     FailoverMode        `yaml:"mode"`
	Priority []string            `yaml:"priority"`
	BySport  map[string][]string `yaml:"by_sport"`
	Delay    config.Duration     `yaml:"delay"`
	Quiet    config.Duration     `yaml:"quiet"`
}

// FailoverMode is "auto" or "manual".
type FailoverMode string

// Set implements flag.Value.
func (m *FailoverMode) Set(text string) error {
	if text != "auto" && text != "manual" {
		return fmt.Errorf("invalid failover mode %.40q: use auto or manual", text)
	}
	*m = FailoverMode(text)
	return nil
}

func (m FailoverMode) String() string { return cmp.Or(string(m), "auto") }

// Type names the flag's value in help.
func (FailoverMode) Type() string { return "auto|manual" }

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (m *FailoverMode) UnmarshalYAML(node ast.Node) error { return config.Scalar(node, m.Set) }

// OpenMatching returns the engine's settings, or nil if matching is off.
func (c *Config) OpenMatching(logger *slog.Logger) (*engine.Matching, error) {
	if c.Matching.Enabled == config.Off {
		return nil, nil //nolint:nilnil // That is how a shard is told.
	}
	f := &c.Failover
	m := &engine.Matching{
		Shard: c.Shard, Priority: f.Priority, BySport: map[string][]string{}, Manual: f.Mode == "manual",
		DelayMS: cmp.Or(time.Duration(f.Delay), defaultFailoverDelay).Milliseconds(),
		QuietMS: cmp.Or(time.Duration(f.Quiet), defaultFailoverQuiet).Milliseconds(),
	}
	err := c.checkPriority("failover.priority", f.Priority)
	for _, sport := range slices.Sorted(maps.Keys(f.BySport)) {
		m.BySport[catalog.FindSport(sport).ID] = f.BySport[sport]
		err = errors.Join(err, c.checkPriority("failover.by_sport."+sport, f.BySport[sport]))
	}
	if err == nil && c.Matching.Aliases != "" {
		m.Aliases, err = review.LoadAliases(c.Matching.Aliases, logger)
	}
	return m, err
}

func (c *Config) checkPriority(key string, list []string) error {
	var feeds []string
	for _, f := range c.Feeds {
		feeds = append(feeds, f.Name)
	}
	for i, entry := range list {
		switch name, bookmaker, narrow := strings.Cut(entry, "/"); {
		case !slices.Contains(feeds, name):
			return fmt.Errorf("%s: no feed is named %.80q: there are %s", key, name, strings.Join(feeds, ", "))
		case narrow && bookmaker == "":
			return fmt.Errorf("%s: %q names no bookmaker: write FEED or FEED/BOOKMAKER", key, entry)
		case slices.Contains(list[:i], entry):
			return fmt.Errorf("%s: %.80q is listed twice", key, entry)
		}
	}
	return nil
}
