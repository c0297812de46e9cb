package admin

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

// shardTimeout is how long each shard has to confirm an order that goes to all.
const shardTimeout = 4 * time.Second

// HoldReceipt says what a hold or a release did.
type HoldReceipt struct {
	shard.HoldReceipt
	// Confirmed and Unconfirmed list the shards, if it was on everything.
	Confirmed   []string      `json:"confirmed,omitempty"`
	Unconfirmed []Unconfirmed `json:"unconfirmed,omitempty"`
}

// Unconfirmed is a shard on which an order may not be in force. Its name is * if not even the
// list of shards could be read.
type Unconfirmed struct {
	Shard string `json:"shard"`
	Cause string `json:"cause"`
}

// Failure names the shards that did not confirm, if there are any.
func (r HoldReceipt) Failure() (err error) {
	for _, u := range r.Unconfirmed {
		err = errors.Join(err, fmt.Errorf("shard %s did NOT confirm: %s", u.Shard, u.Cause))
	}
	return err
}

var errNoWriter = errors.New("this process is not a shard's writer now: 'oddspine status' says where each runs, and --ops reaches another")

// orderEverywhere gives a command to every shard at once, or only to those named. Our own gets it
// first, and without NATS.
func (c Config) orderEverywhere(w http.ResponseWriter, r *http.Request, command engine.Command, only []string) {
	ctx, cancel := context.WithTimeout(r.Context(), shardTimeout)
	defer cancel()
	var (
		all     HoldReceipt
		refusal error
		mu      sync.Mutex
		orders  sync.WaitGroup
	)
	give := func(name string, order func() (shard.HoldReceipt, error)) {
		orders.Go(func() {
			receipt, err := order()
			mu.Lock()
			defer mu.Unlock()
			all.add(name, receipt, err)
			if name == c.Name {
				all.Position = receipt.Position
				refusal = err
			}
		})
	}
	if c.Shard != nil && (len(only) == 0 || slices.Contains(only, c.Name)) {
		give(c.Name, func() (shard.HoldReceipt, error) { return c.Shard.OrderHold(ctx, command) })
	}
	names, err := c.shards(ctx)
	for _, name := range only {
		if err == nil && name != c.Name && !slices.Contains(names, name) {
			give(name, func() (shard.HoldReceipt, error) { return shard.HoldReceipt{}, relay.ErrUnknownShard })
		}
	}
	for _, name := range names {
		if (c.Shard == nil || name != c.Name) && (len(only) == 0 || slices.Contains(only, name)) {
			give(name, func() (shard.HoldReceipt, error) { return relay.OrderHold(ctx, c.NATS, name, command) })
		}
	}
	orders.Wait()
	if err != nil {
		all.add("*", shard.HoldReceipt{}, err)
	}
	slices.Sort(all.Confirmed)
	switch alone := len(all.Confirmed)+len(all.Unconfirmed) == 1; {
	case alone && refusal != nil && !errors.Is(refusal, shard.ErrUnconfirmed):
		refuse(w, refusal)
	case len(all.Holds)+len(all.Unconfirmed) == 0 && command.Release != nil:
		httpx.Problem(w, http.StatusNotFound, "no such hold is on everything, in any shard")
	case len(all.Holds)+len(all.Unconfirmed) == 0:
		refuse(w, errors.New("there is no shard on this NATS yet"))
	default:
		httpx.JSON(w, http.StatusOK, all)
	}
}

func (c Config) shards(ctx context.Context) ([]string, error) {
	if c.NATS == nil {
		return nil, nil
	}
	return relay.Shards(ctx, c.NATS)
}

func (r *HoldReceipt) add(name string, part shard.HoldReceipt, err error) {
	r.Holds = append(r.Holds, part.Holds...)
	r.Markets += part.Markets
	r.Remaining = append(r.Remaining, part.Remaining...)
	if err == nil || errors.Is(err, engine.ErrNoHold) {
		r.Confirmed = append(r.Confirmed, name)
	} else {
		r.Unconfirmed = append(r.Unconfirmed, Unconfirmed{name, err.Error()})
	}
}
