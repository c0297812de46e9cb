package node

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/goccy/go-yaml/ast"

	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/distribution/reconciler"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/httpx"
)

const defaultReconcileEvery = 5 * time.Minute

// Reconcile is the section of the configuration with that name.
type Reconcile struct {
	Every Interval `yaml:"every"`
	// URLs are those of gateways besides the service's own.
	URLs []string      `yaml:"urls"`
	Fix  config.Switch `yaml:"fix"`
	// Token is for the gateways at URLs.
	Token     string `yaml:"token" config:"nonempty"`
	TokenFile string `yaml:"token_file" config:"nonempty"`
}

// Interval is the time between runs: 0 for the default, or NoTimer.
type Interval config.Duration

// NoTimer is the Interval that is written "off".
const NoTimer Interval = -1

// UnmarshalYAML implements yaml.NodeUnmarshaler.
func (i *Interval) UnmarshalYAML(node ast.Node) error {
	return config.Scalar(node, func(text string) error {
		if text == "off" || text == "false" {
			*i = NoTimer
		} else if err := (*config.Duration)(i).Set(text); err != nil {
			return fmt.Errorf("%w, or off", err)
		}
		return nil
	})
}

// startReconciler sets n.admin.Reconciler.
func (n *Node) startReconciler() error {
	cfg := reconciler.Config{Name: n.cfg.Shard, Shard: n.shard, Logger: n.logger, Metrics: n.metrics}
	for i, address := range append([]string{n.URL()}, n.cfg.Reconcile.URLs...) {
		if i == 0 && n.gateway == nil {
			continue
		}
		g, err := reconcile.NewGateway(address)
		if err != nil {
			return badinput.Errorf("reconcile.urls, entry %d: %w", i, err)
		}
		if i == 0 {
			g.HTTP = httpx.Local(n.gateway.Unguarded()) // So it needs no token, and no name on a certificate.
		} else {
			g.Token = n.reconcileToken
		}
		cfg.Gateways = append(cfg.Gateways, g)
	}
	n.admin.Reconciler = reconciler.New(cfg)
	if settings := n.cfg.Reconcile; settings.Every != NoTimer && len(cfg.Gateways) > 0 {
		n.spawn(func(ctx context.Context) error {
			n.admin.Reconciler.RunEvery(ctx, cmp.Or(time.Duration(settings.Every), defaultReconcileEvery), settings.Fix == config.On, n.ready)
			return nil
		})
	}
	return nil
}
