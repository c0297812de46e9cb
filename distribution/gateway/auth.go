package gateway

import (
	"context"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/distribution/auth"
)

// SetAuth replaces Config.Auth, and ends the streams whose tokens would now be refused or
// given other feeds or sports. After an error nothing has changed.
func (g *Gateway) SetAuth(a *auth.Config) error {
	if err := g.setAuth(a); err != nil {
		return fmt.Errorf("gateway: %w", err)
	}
	g.reviewStreams()
	return nil
}

func (g *Gateway) setAuth(a *auth.Config) (err error) {
	var next *auth.Authority
	if a != nil {
		cfg := *a
		cfg.Logger = g.cfg.Logger
		cfg.Now = g.cfg.Now
		if next, err = auth.New(cfg, g.authority.Load()); err != nil {
			return fmt.Errorf("auth: %w", err)
		}
	}
	g.authority.Store(next)
	return nil
}

// watchKeys keeps the JWKS current until ctx is done.
func (g *Gateway) watchKeys(ctx context.Context) {
	for second := time.Tick(time.Second); ; {
		if g.authority.Load().Maintain(ctx) {
			g.reviewStreams()
		}
		select {
		case <-second:
		case <-ctx.Done():
			return
		}
	}
}

func (g *Gateway) reviewStreams() {
	for _, peer := range g.hub.Peers() {
		peer.(stream).review()
	}
}
