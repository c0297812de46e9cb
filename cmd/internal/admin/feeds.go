package admin

import (
	"context"
	"net/http"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market/engine"
)

// Resync is the body of POST /admin/resync.
type Resync struct {
	Feed string `json:"feed"`
	engine.Resync
	By string `json:"by,omitempty"`
}

// Reloaded says what a reload changed. The first three lists are of feeds.
type Reloaded struct {
	Receipt
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
	Changed []string `json:"changed"`
	// NeedsRestart lists the keys that have changed in the file and not in the service.
	NeedsRestart []string `json:"needs_restart"`
}

func (c Config) reload(r *http.Request, order *signed) (Reloaded, error) {
	return c.Reload(r.Context(), caller(r, order.By))
}

func (c Config) resync(r *http.Request, order *Resync) (Receipt, error) {
	if order.Feed == "" {
		return Receipt{}, badinput.Errorf("name a feed")
	}
	position, err := c.Shard.Order(r.Context(), order.Feed, engine.Command{By: caller(r, order.By), Resync: &order.Resync})
	return Receipt{position}, err
}

// Resync suspends a feed until a fresh snapshot.
func (c *Client) Resync(ctx context.Context, order Resync) (Receipt, error) {
	return post[Receipt](ctx, c, "resync", order)
}

// Reload has the service read its configuration again.
func (c *Client) Reload(ctx context.Context, by string) (Reloaded, error) {
	return post[Reloaded](ctx, c, "reload", signed{by})
}
