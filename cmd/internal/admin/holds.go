package admin

import (
	"context"
	"net/http"
	"net/url"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// Hold is the body of POST /admin/hold.
type Hold struct {
	engine.Hold
	By string `json:"by,omitempty"`
}

// Release is the body of POST /admin/release.
type Release struct {
	engine.Release
	By string `json:"by,omitempty"`
}

// Holds is the reply of GET /admin/holds.
type Holds struct {
	Holds []market.Hold `json:"holds"`
}

func (c Config) routeHolds(r router) {
	if c.Shard != nil {
		r.handle("GET /admin/holds", func(w http.ResponseWriter, r *http.Request) {
			holds, err := c.Shard.Holds(r.Context(), r.URL.Query().Get("market"))
			reply(w, Holds{holds}, err)
		}, "market")
	}
	r.handle("POST /admin/hold", func(w http.ResponseWriter, r *http.Request) {
		if order := new(Hold); readBody(w, r, order) {
			c.orderHold(w, r, engine.Command{By: order.By, Hold: &order.Hold}, order.Validate())
		}
	})
	r.handle("POST /admin/release", func(w http.ResponseWriter, r *http.Request) {
		if order := new(Release); readBody(w, r, order) {
			c.orderHold(w, r, engine.Command{By: order.By, Release: &order.Release}, order.Validate())
		}
	})
}

func (c Config) orderHold(w http.ResponseWriter, r *http.Request, command engine.Command, mistake error) {
	command.By = caller(r, command.By)
	switch {
	case mistake != nil:
		refuse(w, badinput.Mark(mistake))
	case command.Hold != nil && command.Hold.Everything, command.Release != nil && command.Release.Everything:
		c.orderEverywhere(w, r, command)
	case c.Shard == nil:
		refuse(w, errNoWriter)
	default:
		receipt, err := c.Shard.OrderHold(r.Context(), command)
		reply(w, HoldReceipt{HoldReceipt: receipt}, err)
	}
}

// Hold suspends a scope until it is released.
func (c *Client) Hold(ctx context.Context, order Hold) (HoldReceipt, error) {
	return post[HoldReceipt](ctx, c, "hold", order)
}

// Release lifts holds.
func (c *Client) Release(ctx context.Context, order Release) (HoldReceipt, error) {
	return post[HoldReceipt](ctx, c, "release", order)
}

// Holds lists those that bear on a market, or with "" all.
func (c *Client) Holds(ctx context.Context, marketID string) (Holds, error) {
	return call[Holds](ctx, c, query{method: http.MethodGet, route: "holds", parameters: url.Values{"market": {marketID}}})
}
