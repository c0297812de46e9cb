package relay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
)

// muteFor is how long we answer no check once the log has lost what it had acknowledged. An earlier
// writer may have had its lease back meanwhile, and that takes this long to run out.
const muteFor = leaseFor

const overriddenReason = "NATS lost this writer's lease, and another writer led meanwhile: " +
	"place the holds and mappings made since then again, then release this"

var (
	errLostMessages    = errors.New("the log has lost messages that it had acknowledged")
	errUnknownMessages = errors.New("the log has messages that this writer does not know of")
)

// recover looks at what the stream really holds. A failed publish may have been
// stored, and an acknowledged one lost.
func (r *Relay) recover(ctx context.Context) error {
	tail, err := openTail(ctx, &r.cfg)
	switch {
	case err != nil:
		return err
	case tail.Lease != r.lease && tail.Lease.Term >= r.lease.Term:
		r.leaseEnds.Store(nil)
		if tail.Lease.Store == r.lease.Store && tail.Lease.State == log.Released {
			return fmt.Errorf("%w: it was handed off while this one could not be reached", ErrFenced)
		}
		return fmt.Errorf("%w: %s, in term %d", ErrFenced, tail.Lease.Owner, tail.Lease.Term)
	case tail.Lease != r.lease:
		r.resetAfterLoss()
		tail.Fence, err = within(ctx, callTimeout, func(ctx context.Context) (uint64, error) { return r.cfg.Log.ReplaceLease(ctx, r.lease, tail.Fence) })
		tail.Sequence = tail.Fence
	default:
		if tail.Sequence < r.sequence {
			r.resetAfterLoss()
		}
		err = r.findSent(ctx)
	}
	if err == nil && tail.Fence != r.fence {
		err = r.holdIfOverridden(ctx)
	}
	if err != nil {
		return err
	}
	if until := r.cfg.Now().Add(muteFor); tail.Fence != r.fence && until.After(r.muteUntil) {
		r.leaseEnds.Store(nil)
		r.muteUntil = until // Only now is it certain that no other writer is acknowledged.
	}
	r.fence = tail.Fence
	r.sequence = tail.Sequence
	r.needsRecovery = false
	r.control.base = nil
	r.control.needsBase = true
	r.skipTrimmed()
	return nil
}

// holdIfOverridden follows the loss of our lease. An earlier writer may have had its own back
// meanwhile and acknowledged holds, which our control state is about to replace.
func (r *Relay) holdIfOverridden(ctx context.Context) error {
	found, err := readControlState(ctx, r.cfg.Log, false)
	known := &r.foreignControl
	if err != nil || found.Term == r.lease.Term || found.Term < known.Term || found.Term == known.Term && found.Position <= known.Position {
		return err
	}
	known.Term, known.Position = found.Term, found.Position
	r.cfg.Logger.Error("holding everything: " + overriddenReason)
	hold := engine.Hold{Scope: market.Scope{Everything: true}, Reason: overriddenReason}
	r.cfg.Shard.Submit("", engine.Command{By: engine.SelfOperator, Hold: &hold}, func(_ uint64, err error) {
		if err != nil {
			r.cfg.Logger.Error("could not hold everything", "cause", err)
		}
	})
	return nil
}

func (r *Relay) findSent(ctx context.Context) error {
	switch last, err := within(ctx, callTimeout, r.cfg.Log.Last); {
	case err != nil:
		return err
	case last.Term == r.lease.Term && last.More:
		r.sent = last.Prev
	case last.Term == r.lease.Term:
		r.sent = last.Position
	}
	return nil
}

// resetAfterLoss follows a stream that was wiped or rewound.
func (r *Relay) resetAfterLoss() {
	if !r.cfg.Now().Before(r.muteUntil) {
		r.cfg.Logger.Warn(errLostMessages.Error() + ": writing the lease and the control state again")
	}
	r.leaseEnds.Store(nil)
	r.muteUntil = r.cfg.Now().Add(muteFor)
	r.control = control{}
	r.trimmer.forget()
	r.cfg.Shard.Control.SetLogged(0)
}

// skipTrimmed gives up on updates that retention has removed. The gap in the chain has
// replicas load afresh.
func (r *Relay) skipTrimmed() {
	mark := r.cfg.Shard.Watermark()
	if _, _, err := r.cfg.Shard.AppendOutbox(nil, r.sent, mark, 1); errors.Is(err, archive.ErrTrimmed) {
		r.cfg.Logger.Warn("the outbox no longer holds what the log lacks: skipping to its head", "from", r.sent, "to", mark.Position)
		r.metrics.skips.Inc()
		r.sent = mark.Position
		r.sentAt = time.Time{}
	}
}
