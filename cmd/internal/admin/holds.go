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
	// Shards sends a hold on everything only to these, such as those that missed it.
	Shards []string `json:"shards,omitempty"`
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

// searchResults is the reply of GET /admin/find.
type searchResults struct {
	Found []engine.Found `json:"found"`
}

const maxSearchBytes = 200

func (c Config) routeHolds(r router) {
	if c.Shard != nil {
		r.handle("GET /admin/holds", func(w http.ResponseWriter, r *http.Request) {
			holds, err := c.Shard.Holds(r.Context(), r.URL.Query().Get("market"))
			reply(w, Holds{holds}, err)
		}, "market")
		r.handle("GET /admin/coverage", c.coverage, "market", "selection", "event")
		r.handle("GET /admin/find", c.find, "q")
	}
	r.handle("GET /admin/stops", c.stops)
	r.handle("POST /admin/hold", func(w http.ResponseWriter, r *http.Request) {
		if order := new(Hold); readBody(w, r, order) {
			c.orderHold(w, r, engine.Command{By: order.By, Hold: &order.Hold}, order.Shards, order.Validate())
		}
	})
	r.handle("POST /admin/release", func(w http.ResponseWriter, r *http.Request) {
		if order := new(Release); readBody(w, r, order) {
			c.orderHold(w, r, engine.Command{By: order.By, Release: &order.Release}, nil, order.Validate())
		}
	})
}

func (c Config) orderHold(w http.ResponseWriter, r *http.Request, command engine.Command, only []string, mistake error) {
	command.By = caller(r, command.By)
	switch {
	case mistake != nil:
		refuse(w, badinput.Mark(mistake))
	case command.Hold != nil && command.Hold.Everything, command.Release != nil && command.Release.Everything:
		c.orderEverywhere(w, r, command, only)
	case len(only) > 0:
		refuse(w, badinput.Errorf("only a hold on everything takes shards"))
	case c.Shard == nil:
		refuse(w, errNoWriter)
	default:
		receipt, err := c.Shard.OrderHold(r.Context(), command)
		reply(w, HoldReceipt{HoldReceipt: receipt}, err)
	}
}

func (c Config) coverage(w http.ResponseWriter, r *http.Request) {
	scope := market.Scope{Market: r.FormValue("market"), Selection: r.FormValue("selection"), Event: r.FormValue("event")}
	if err := scope.Validate(); err != nil {
		refuse(w, badinput.Mark(err))
		return
	}
	coverage, err := c.Shard.Coverage(r.Context(), scope)
	reply(w, coverage, err)
}

func (c Config) find(w http.ResponseWriter, r *http.Request) {
	text := r.FormValue("q")
	if len(text) > maxSearchBytes {
		refuse(w, badinput.Errorf("q may have %d bytes", maxSearchBytes))
		return
	}
	found, err := c.Shard.Find(r.Context(), text)
	reply(w, searchResults{found}, err)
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
