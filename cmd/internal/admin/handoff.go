package admin

import (
	"cmp"
	"net/http"

	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market/engine"
)

// Handoff is the body of POST /admin/handoff. It makes a feed follow an epoch, moves canonical
// markets, or frees a shard for another writer.
type Handoff struct {
	Shard string `json:"shard,omitempty"`
	Feed  string `json:"feed,omitempty"`
	// Epoch is left out for the highest that the feed has seen.
	Epoch *uint64 `json:"epoch,omitempty"`
	engine.Follow
	By string `json:"by,omitempty"`
}

// HandoffReceipt has a position, or else says how a shard was handed off.
type HandoffReceipt struct {
	Position uint64 `json:"position,omitempty"`
	*relay.HandedOff
}

func (h *Handoff) command() (engine.Command, error) {
	switch moves := h.Market != "" || h.Event != "" || h.From != ""; {
	case h.Shard != "":
	case moves && h.Feed == "" && h.Epoch == nil:
		return engine.Command{By: h.By, Follow: &h.Follow}, nil
	case !moves && h.Feed != "" && h.To == "":
		return engine.Command{By: h.By, Handoff: &engine.Handoff{Epoch: h.Epoch}}, nil
	}
	return engine.Command{}, badinput.Errorf("give either a shard, a feed and perhaps an epoch, or a market, event or from and perhaps to")
}

func (c Config) handoff(r *http.Request, order *Handoff) (HandoffReceipt, error) {
	order.By = caller(r, order.By)
	if order.Shard != "" && *order == (Handoff{Shard: order.Shard, By: order.By}) {
		done, err := relay.Handoff(r.Context(), c.NATS, order.Shard, order.By)
		return HandoffReceipt{HandedOff: &done}, err
	}
	command, err := order.command()
	if err != nil || c.Shard == nil {
		return HandoffReceipt{}, cmp.Or(err, errNoWriter)
	}
	position, err := c.Shard.Order(r.Context(), order.Feed, command)
	return HandoffReceipt{Position: position}, err
}
