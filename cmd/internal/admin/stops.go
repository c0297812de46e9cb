package admin

import (
	"context"
	"net/http"
	"time"

	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
)

// stopsTimeout is how long each shard has to say whether it is stopped. It lets a console ask every few seconds.
const stopsTimeout = 1500 * time.Millisecond

// stops is the reply of GET /admin/stops.
type stops struct {
	Shards []shardStops `json:"shards"`
}

// shardStops has a shard's holds on everything, or else why they are not known. Its name is * if
// the list of shards could not be read.
type shardStops struct {
	Shard   string        `json:"shard"`
	Holds   []market.Hold `json:"holds"`
	Unknown string        `json:"unknown,omitempty"`
}

func (c Config) stops(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), stopsTimeout)
	defer cancel()
	own := func() ([]market.Hold, error) { return c.Shard.Stops(ctx) }
	other := func(name string) ([]market.Hold, error) { return relay.Stops(ctx, c.NATS, name) }
	all := []shardStops{}
	for _, answer := range askShards(ctx, c, nil, own, other) {
		found := shardStops{Shard: answer.shard, Holds: append([]market.Hold{}, answer.value...)}
		if answer.err != nil {
			found.Unknown = answer.err.Error()
		}
		all = append(all, found)
	}
	httpx.JSON(w, http.StatusOK, stops{all})
}
