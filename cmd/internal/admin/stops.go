package admin

import (
	"context"
	"net/http"
	"slices"
	"sync"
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
	var own shardStops
	var asking sync.WaitGroup
	if c.Shard != nil { // It must answer even if NATS uses up the time.
		asking.Go(func() {
			holds, err := c.Shard.Stops(ctx)
			own = stopsOf(c.Name, holds, err)
		})
	}
	names, listErr := c.shards(ctx)
	names = slices.DeleteFunc(names, func(name string) bool { return c.Shard != nil && name == c.Name })
	all := make([]shardStops, len(names))
	for i, name := range names {
		asking.Go(func() {
			holds, err := relay.Stops(ctx, c.NATS, name)
			all[i] = stopsOf(name, holds, err)
		})
	}
	asking.Wait()
	if c.Shard != nil {
		all = slices.Insert(all, 0, own)
	}
	if listErr != nil {
		all = append(all, stopsOf("*", nil, listErr))
	}
	httpx.JSON(w, http.StatusOK, stops{all})
}

func stopsOf(name string, holds []market.Hold, err error) shardStops {
	found := shardStops{Shard: name, Holds: append([]market.Hold{}, holds...)}
	if err != nil {
		found.Unknown = err.Error()
	}
	return found
}
