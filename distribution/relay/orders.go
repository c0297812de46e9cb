package relay

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

// orderTimeout is how long a writer has to carry out an order that came over NATS.
const orderTimeout = 3 * time.Second

// ErrUnknownShard means that no writer has ever run a shard of that name on this NATS.
var ErrUnknownShard = errors.New("no such shard")

// order is an operator's, to the writer of another process. It has a Command, a Term or ListStops.
type order struct {
	Command *engine.Command `json:"command,omitempty"`
	// Term is that of the writer that is to hand off.
	Term      uint64 `json:"term,omitempty"`
	HandoffBy string `json:"handoff_by,omitempty"`
	// ListStops asks for the holds on everything, and changes nothing.
	ListStops bool `json:"list_stops,omitempty"`
}

// Shards lists those that have a log on a NATS, in order.
func Shards(ctx context.Context, conn *nats.Conn) ([]string, error) { return log.Shards(ctx, conn) }

// OrderHold is Shard.OrderHold for the writer of a shard, wherever it runs. A release that fits no
// hold there gives an empty receipt.
func OrderHold(ctx context.Context, conn *nats.Conn, name string, command engine.Command) (shard.HoldReceipt, error) {
	stream, err := log.Open(conn, name)
	if err != nil {
		return shard.HoldReceipt{}, err
	}
	return send(ctx, stream, order{Command: &command})
}

// Stops is Shard.Stops for the writer of a shard, wherever it runs.
func Stops(ctx context.Context, conn *nats.Conn, name string) ([]market.Hold, error) {
	stream, err := log.Open(conn, name)
	if err != nil {
		return nil, err
	}
	receipt, err := send(ctx, stream, order{ListStops: true})
	return receipt.Holds, err
}

func send(ctx context.Context, to *log.Shard, o order) (receipt shard.HoldReceipt, err error) {
	request, err := json.Marshal(o)
	if err != nil {
		return receipt, err
	}
	reply, err := within(ctx, orderTimeout+callTimeout, func(ctx context.Context) ([]byte, error) { return to.Order(ctx, request) })
	if err == nil {
		err = json.Unmarshal(reply, &receipt)
	}
	return receipt, err
}

// Order implements log.Writer.
func (a answerer) Order(request []byte, reply func([]byte, error)) {
	if !a.Leads() {
		return
	}
	var o order
	if err := json.Unmarshal(request, &o); err != nil {
		reply(nil, err)
		return
	}
	go func() {
		receipt, err := within(context.Background(), orderTimeout, func(ctx context.Context) (shard.HoldReceipt, error) { return a.execute(ctx, o) })
		if err != nil && !errors.Is(err, engine.ErrNoHold) {
			reply(nil, err)
			return
		}
		reply(json.Marshal(receipt))
		if o.Command == nil && !o.ListStops {
			a.cfg.OnHandoff(o.HandoffBy) // Only now, since stopping closes the connection that the reply needs.
		}
	}()
}

// execute carries out a command, lists the stops, or checks and notes a handoff.
func (a answerer) execute(ctx context.Context, o order) (none shard.HoldReceipt, err error) {
	switch {
	case o.Command != nil:
		return a.cfg.Shard.OrderHold(ctx, *o.Command)
	case o.ListStops:
		holds, err := a.cfg.Shard.Stops(ctx)
		return shard.HoldReceipt{HoldOutcome: engine.HoldOutcome{Holds: holds}}, err
	case o.Term != a.lease.Term:
		return none, errors.New("another writer has the shard by now: look at it, and hand off again if need be")
	case a.cfg.OnHandoff == nil:
		return none, errors.New("this writer takes no handoffs")
	}
	// A writer that is too sick to note it should still let go.
	_, _ = a.cfg.Shard.Order(ctx, "", engine.Command{By: o.HandoffBy, Note: &engine.Note{Action: "handoff", Detail: "shard " + a.cfg.Name}})
	return none, nil
}
