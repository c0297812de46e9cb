package relay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/internal/backoff"
)

// errRivalMayLead holds a release back, because whoever takes a free lease answers at once.
var errRivalMayLead = errors.New("the log has just lost a lease, whose writer may still be answering")

// Release stops answering, sends what the shard has committed, and gives up the lease, so that a
// standby need not wait for it to lapse. After a handoff any other writer may take it too. The
// shard and Run must have stopped. It tries until ctx is done.
func (r *Relay) Release(ctx context.Context, handoff bool) error {
	r.Close()
	r.releasing = true
	given := r.lease
	given.State = log.Stopped
	if handoff {
		given.State = log.Released
	}
	for attempted := false; ; {
		worked, err := r.publish(ctx) // The shard has stopped, so its watermark is bound to age.
		if err == nil && !worked && r.cfg.Now().Before(r.muteUntil) {
			err = errRivalMayLead
		}
		if err == nil && !worked {
			_, err = within(ctx, callTimeout, func(ctx context.Context) (uint64, error) { return r.cfg.Log.ReplaceLease(ctx, given, r.fence) })
			attempted = true
			r.needsRecovery = true
		}
		switch {
		case err == nil && worked:
			continue
		case err == nil, attempted && errors.Is(err, ErrFenced):
			return nil
		case errors.Is(err, ErrFenced):
			return err
		case ctx.Err() != nil:
			return fmt.Errorf("release the lease of shard %s: %w", r.cfg.Name, err)
		}
		backoff.Sleep(ctx, retryAfter)
	}
}

// HandedOff says how a handoff went.
type HandedOff struct {
	Shard string `json:"shard"`
	// From is where the writer ran. Lapsed is set if it did not answer, and its lease ran out.
	From   string `json:"from"`
	Lapsed bool   `json:"lapsed"`
}

// Handoff makes a shard free for another writer. It asks the one that has it to stop and release
// it, and if that has died it waits for the lease to lapse.
func Handoff(ctx context.Context, conn *nats.Conn, name, by string) (HandedOff, error) {
	stream, err := log.Open(conn, name)
	if err != nil {
		return HandedOff{}, err
	}
	first, err := within(ctx, 5*callTimeout, stream.Tail)
	result := HandedOff{Shard: name, From: first.Lease.Owner}
	old := first.Lease
	switch {
	case err != nil:
		return result, err
	case old.Term == 0:
		return result, fmt.Errorf("%w: %.80q", ErrUnknownShard, name)
	case old.Embedded:
		return result, errors.New("the shard's NATS runs inside its writer, so no other can take over: run both with --nats")
	case old.State == log.Held:
		// If no answer comes, the writer has died or cannot use the log, and the lease will lapse.
		if _, err := send(ctx, stream, order{HandoffBy: by, Term: old.Term}); errors.Is(err, log.ErrRefused) {
			return result, err
		}
	}
	var w watch
	for {
		tail, err := within(ctx, callTimeout, stream.Tail)
		lapsed := w.lapsed(tail, err, time.Now())
		lease := tail.Lease
		if err == nil && lease.Term != 0 && (lease.State == log.Released || lease.Store != old.Store) {
			return result, nil
		}
		result.Lapsed = lapsed
		if lease.Term != 0 && (lapsed || lease.State == log.Stopped) {
			lease.State = log.Released
			// The next look shows whether it was stored.
			_, _ = within(ctx, callTimeout, func(ctx context.Context) (uint64, error) { return stream.TakeLease(ctx, lease, tail.Sequence) })
		}
		if !backoff.Sleep(ctx, pollEvery/4) {
			return result, fmt.Errorf("the writer of shard %s (%s) has not let go: %w", name, old.Owner, errors.Join(err, ctx.Err()))
		}
	}
}
