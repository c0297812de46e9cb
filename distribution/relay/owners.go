package relay

import (
	"context"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/distribution/internal/log"
)

// Ownership is what a shard's log says of its writer.
type Ownership struct {
	Shard string `json:"shard"`
	// Owner is where it runs, or ran.
	Owner string `json:"owner"`
	Term  uint64 `json:"term"`
	// Lease is held, stopped, released or none, or unknown if the log could not be read.
	Lease string `json:"lease"`
	// LastBeat is on the writer's clock, in Unix milliseconds, or 0.
	LastBeat int64 `json:"last_beat"`
}

var leaseNames = map[log.LeaseState]string{log.Held: "held", log.Stopped: "stopped", log.Released: "released"}

// Owners describes every shard on a NATS.
func Owners(ctx context.Context, conn *nats.Conn) ([]Ownership, error) {
	names, err := within(ctx, callTimeout, func(ctx context.Context) ([]string, error) { return log.Shards(ctx, conn) })
	owners := make([]Ownership, len(names))
	for i, name := range names {
		owners[i], _ = within(ctx, callTimeout, func(ctx context.Context) (Ownership, error) { return ownerOf(ctx, conn, name) })
	}
	return owners, err
}

func ownerOf(ctx context.Context, conn *nats.Conn, name string) (Ownership, error) {
	o := Ownership{Shard: name, Lease: "unknown"}
	stream, err := log.Open(conn, name)
	if err != nil {
		return o, err
	}
	tail, err := stream.Tail(ctx)
	if err != nil {
		return o, err
	}
	o.Owner = tail.Lease.Owner
	o.Term = tail.Lease.Term
	o.Lease = leaseNames[tail.Lease.State]
	if o.Term == 0 {
		o.Lease = "none"
	}
	last, err := stream.Last(ctx)
	o.LastBeat = last.Beat.Time
	return o, err
}
