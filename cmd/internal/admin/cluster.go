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

// shardAnswer is what one shard said. Its name is * if the list of shards could not be read.
type shardAnswer[T any] struct {
	shard string
	value T
	err   error
}

// askShards puts a question to every shard at once, or only to those named. Our own comes first. It is
// asked without NATS, and before the others are listed, so it answers even if that uses up the time.
func askShards[T any](ctx context.Context, c Config, only []string, own func() (T, error), other func(name string) (T, error)) []*shardAnswer[T] {
	var answers []*shardAnswer[T]
	var asking sync.WaitGroup
	ask := func(name string, question func() (T, error)) {
		answer := &shardAnswer[T]{shard: name}
		answers = append(answers, answer)
		asking.Go(func() { answer.value, answer.err = question() })
	}
	wanted := func(name string) bool { return len(only) == 0 || slices.Contains(only, name) }
	if c.Shard != nil && wanted(c.Name) {
		ask(c.Name, own)
	}
	names, err := c.shards(ctx)
	for _, name := range names {
		if (c.Shard == nil || name != c.Name) && wanted(name) {
			ask(name, func() (T, error) { return other(name) })
		}
	}
	asking.Wait()
	if err != nil {
		return append(answers, &shardAnswer[T]{shard: "*", err: err})
	}
	for _, name := range only {
		if name != c.Name && !slices.Contains(names, name) {
			answers = append(answers, &shardAnswer[T]{shard: name, err: relay.ErrUnknownShard})
		}
	}
	return answers
}

// orderEverywhere gives a command to every shard, or only to those named.
func (c Config) orderEverywhere(w http.ResponseWriter, r *http.Request, command engine.Command, only []string) {
	ctx, cancel := context.WithTimeout(r.Context(), shardTimeout)
	defer cancel()
	own := func() (shard.HoldReceipt, error) { return c.Shard.OrderHold(ctx, command) }
	other := func(name string) (shard.HoldReceipt, error) { return relay.OrderHold(ctx, c.NATS, name, command) }
	var all HoldReceipt
	var refusal error
	for _, answer := range askShards(ctx, c, only, own, other) {
		all.add(answer.shard, answer.value, answer.err)
		if answer.shard == c.Name {
			all.Position = answer.value.Position
			refusal = answer.err
		}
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
