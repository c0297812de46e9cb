// Package relay is the writer's side of NATS. It takes the shard's lease, moves
// the durable outbox and the control state to the log, and answers gateways' requests
// for as long as the log acknowledges it.
//
// One message is in flight at a time, published on condition that the lease is
// still ours. A writer that has been replaced therefore changes nothing.
package relay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market/shard"
)

var (
	// ErrFenced means that another writer has taken the shard over.
	ErrFenced = errors.New("another writer has taken the shard over")
	// ErrOwned means that the shard belongs to another store.
	ErrOwned = errors.New("another writer owns it")
	// ErrStalled means that the shard's writer has been stuck for longer than a lease lasts.
	ErrStalled = errors.New("the writer is stalled")
)

// Config says what a relay connects.
type Config struct {
	// Shard is open and has not begun.
	Shard *shard.Shard
	// Name is the shard's name on NATS.
	Name string
	NATS *nats.Conn
	// Replicas is how many copies a new log has. 0 means 3 on a cluster, and else 1.
	Replicas int
	// Embedded is set if NATS runs in this process, on files that no other writer has.
	Embedded bool
	// Owner says where this writer runs, for the errors of those that meet it.
	Owner string
	// OnHandoff is told that an operator wants the shard handed off, and must not block. It is to
	// stop the shard and the relay, and call Release. Nil refuses handoffs.
	OnHandoff func(by string)
	// Log replaces Name and NATS in a simulation.
	Log Log
	// KeepFor and KeepBytes bound the records that the log keeps. 0 means a minute and 128 MiB.
	KeepFor   time.Duration
	KeepBytes int
	// Now is the clock. Nil means time.Now.
	Now func() time.Time
	// Logger and Metrics may be nil.
	Logger  *slog.Logger
	Metrics prometheus.Registerer
}

func (c *Config) complete() (err error) {
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	if c.Now == nil {
		c.Now = time.Now
	}
	if c.Log == nil {
		c.Log, err = log.Open(c.NATS, c.Name)
	}
	return err
}

// Log is a shard's stream and request subjects, as a simulation within this module provides them.
type Log interface {
	Create(ctx context.Context, replicas int) error
	Tail(ctx context.Context) (log.Tail, error)
	Last(ctx context.Context) (log.Message, error)
	ControlEntries(ctx context.Context) ([]log.Entry, error)
	TakeLease(ctx context.Context, lease log.Lease, sequence uint64) (fence uint64, err error)
	ReplaceLease(ctx context.Context, lease log.Lease, fence uint64) (newFence uint64, err error)
	Append(ctx context.Context, topic log.Topic, message []byte, fence uint64) (sequence uint64, err error)
	Trim(ctx context.Context, topic log.Topic, below uint64) error
	Answer(w log.Writer) (stop func(), err error)
}

// Relay is a running term's link to the log. Step, Run and Release are for one goroutine.
type Relay struct {
	cfg     Config
	metrics *metrics
	lease   log.Lease
	// fence is the lease's sequence in the stream, and sequence that of our last message.
	fence, sequence uint64
	// needsRecovery is set after an error, until the stream has been looked at.
	needsRecovery bool
	// sent is the position that the log is known to have reached.
	sent uint64
	// sentAt is when the last acknowledged record was sent, and caughtUpAt the last
	// that reached the watermark.
	sentAt, caughtUpAt time.Time
	updates            []byte
	control            control
	trimmer            trimmer

	// foreignControl says how new the last control state was that we found from another writer. It has no rows.
	foreignControl shard.ControlState

	// leaseEnds is nil while we hold no lease. Acknowledgements give none before muteUntil, or once releasing is set.
	leaseEnds     atomic.Pointer[time.Time]
	muteUntil     time.Time
	releasing     bool
	stopAnswering func()
}

// Close stops answering requests.
func (r *Relay) Close() {
	r.leaseEnds.Store(nil)
	r.stopAnswering()
}

// Leads reports whether no standby can have taken over yet, and is safe for concurrent use. It asks
// both clocks, since the monotonic one stops while a machine sleeps and the other can be set back.
func (r *Relay) Leads() bool {
	ends := r.leaseEnds.Load()
	now := r.cfg.Now()
	return ends != nil && now.Before(*ends) && now.Round(0).Before(ends.Round(0))
}

// Health returns ErrStalled while the relay leaves its lease to lapse, and else nil. It is safe for
// concurrent use.
func (r *Relay) Health() error {
	age := r.cfg.Shard.WatermarkAge()
	if age <= leaseFor {
		return nil
	}
	return fmt.Errorf("%w: it has finished no commit for %s, so its lease is not renewed: check its disk", ErrStalled, age.Round(time.Second))
}
