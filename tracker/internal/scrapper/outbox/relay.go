// Package outbox sends the updates that polls have saved, in order for each link.
//
// An update is deleted only once the sender has accepted it, so it can be sent twice but is
// never lost. One that is rejected or damaged is kept aside, and does not hold up its link.
package outbox

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/tracker/internal/scrapper/workerpool"
	"github.com/oddspine/oddspine/tracker/internal/store"
	"github.com/oddspine/oddspine/tracker/internal/transport"
)

// Relay is safe for concurrent use.
type Relay struct {
	cfg    Config
	store  *store.Store
	sender transport.Sender
	pool   *workerpool.Pool
	logger *slog.Logger

	sent, failed, rejected prometheus.Counter
}

// New returns a Relay that has yet to be run.
func New(cfg Config, st *store.Store, sender transport.Sender, logger *slog.Logger, registry prometheus.Registerer) (*Relay, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	sends := promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "linktracker_outbox_sends_total", Help: "Attempts to send an update, by result: sent, failed or rejected.",
	}, []string{"result"})
	return &Relay{
		cfg: cfg, store: st, sender: sender, pool: workerpool.New(int(cfg.Workers), time.Duration(cfg.Idle)), logger: logger,
		sent: sends.WithLabelValues("sent"), failed: sends.WithLabelValues("failed"), rejected: sends.WithLabelValues("rejected"),
	}, nil
}

// Run sends until ctx ends, and then hands back the updates that it holds.
func (r *Relay) Run(ctx context.Context) { r.pool.Run(ctx, func() func() { return r.take(ctx) }) }

// Wake says that the outbox has gained an update.
func (r *Relay) Wake() { r.pool.Wake() }

func (r *Relay) take(ctx context.Context) (job func()) {
	lease := time.Duration(r.cfg.Lease)
	deadline := time.Now().Add(lease - lease/4)
	// A claim broken off by a shutdown could take effect unseen, and cost its link a lease.
	parcel, found, err := r.store.ClaimParcel(context.WithoutCancel(ctx), lease)
	if err != nil {
		r.logger.Error("cannot read the outbox", "error", err)
	}
	if !found {
		return nil
	}
	return func() {
		if err := r.settle(ctx, parcel, r.send(ctx, deadline, parcel)); err != nil {
			r.logger.Error("cannot record a send, so it will be repeated when its lease ends", "row", parcel.ID, "error", err)
		}
	}
}

func (r *Relay) send(ctx context.Context, deadline time.Time, parcel store.Parcel) error {
	update, err := parcel.Update()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	return r.sender.Send(ctx, update)
}

// settle records how a send ended, even during a shutdown.
func (r *Relay) settle(ctx context.Context, parcel store.Parcel, failure error) error {
	var delay time.Duration
	switch {
	case failure == nil:
		r.sent.Inc()
		return r.store.Delivered(context.WithoutCancel(ctx), parcel)
	case errors.Is(failure, transport.ErrRejected), errors.Is(failure, store.ErrDamaged):
		r.rejected.Inc()
		parcel.Rejected = true
		delay = time.Duration(r.cfg.RetryRejected)
		r.logger.Error("an update is kept aside", "row", parcel.ID, "link", parcel.LinkID, "retry", delay, "error", failure)
	case ctx.Err() == nil:
		r.failed.Inc()
		delay = backoff.Delay(time.Duration(r.cfg.Backoff), time.Duration(r.cfg.MaxBackoff), parcel.Attempts-1)
		r.logger.Warn("a send failed", "row", parcel.ID, "link", parcel.LinkID, "attempts", parcel.Attempts, "retry", delay, "error", failure)
	}
	return r.store.Postpone(context.WithoutCancel(ctx), parcel, delay)
}
