package node

import (
	"fmt"
	"log/slog"

	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/internal/badinput"
)

// Validate returns the mistake for which Start would refuse cfg, if there is one. It reads the
// files that cfg names, and opens no store, port or connection.
func Validate(cfg Config, logger *slog.Logger) error {
	return badinput.Mark((&Node{cfg: cfg, logger: logger}).prepare())
}

// prepare reads and checks all that the configuration names.
func (n *Node) prepare() (err error) {
	if err := n.cfg.validate(); err != nil {
		return err
	}
	if err := n.readSecrets(); err != nil || !n.cfg.Role.writes() {
		return err
	}
	if n.sources, err = n.cfg.openFeeds(n.logger, nil); err != nil {
		return err
	}
	for i, address := range n.cfg.Reconcile.URLs {
		if _, err := reconcile.NewGateway(address); err != nil {
			return fmt.Errorf("reconcile.urls, entry %d: %w", i+1, err)
		}
	}
	n.matching, err = n.cfg.OpenMatching(n.logger)
	return err
}
