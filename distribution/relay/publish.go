package relay

import (
	"context"
	"errors"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
)

const (
	beatEvery = 500 * time.Millisecond
	// leaseFor is how long an acknowledged record lets us answer, from when it was
	// sent.
	leaseFor = 3 * time.Second
	// callTimeout is how long any one call to the log may take.
	callTimeout = time.Second
	retryAfter  = 100 * time.Millisecond
	// recordBytes is where a record stops taking further commits.
	recordBytes = 4 << 20
	// farBehind is how long the relay chases the watermark before it skips to it.
	// Replicas then load the state, which is quicker than living through its past.
	farBehind = 5 * time.Second
)

// Run steps the relay until ctx is done, and then once more so that the shard's
// last commit gets out. It rides out a log that fails, and returns an error only
// once another writer has taken over.
func (r *Relay) Run(ctx context.Context) error {
	r.measureLag()
	trimmed := make(chan struct{})
	ctx, cancel := context.WithCancel(ctx)
	go func() { defer close(trimmed); r.trim(ctx) }()
	defer func() { cancel(); <-trimmed }()

	timer := time.NewTimer(beatEvery)
	defer timer.Stop()
	var failure error
	for {
		stopping := ctx.Err() != nil
		worked, err := r.Step(context.WithoutCancel(ctx))
		if errors.Is(err, ErrFenced) || errors.Is(err, log.ErrNewerFormat) {
			return err
		}
		r.report(failure, err)
		failure = err
		if stopping {
			return nil
		}
		advanced := r.cfg.Shard.Advanced()
		switch {
		case err != nil:
			advanced = nil
			timer.Reset(retryAfter)
		case worked:
			continue
		default:
			timer.Reset(beatEvery - r.cfg.Now().Sub(r.sentAt))
		}
		select {
		case <-advanced:
			r.metrics.clearAt.Store(new(r.cfg.Now())) // Until now, nothing waited.
		case <-timer.C:
		case <-ctx.Done():
		}
	}
}

// report logs the start and the end of a run of failures.
func (r *Relay) report(previous, err error) {
	wasStalled := errors.Is(previous, ErrStalled)
	stalled := errors.Is(err, ErrStalled)
	switch {
	case stalled && !wasStalled:
		r.cfg.Logger.Error("quotes have expired, and a standby may take over", "cause", err)
	case wasStalled && !stalled:
		r.cfg.Logger.Info("the writer commits again")
	}
	logHadFailed := previous != nil && !wasStalled
	switch {
	case err != nil && !stalled && !logHadFailed:
		r.cfg.Logger.Warn("the log takes no records: quotes will expire, and checks fail, until it does", "cause", err)
	case err == nil && logHadFailed:
		r.cfg.Logger.Info("the log takes records again")
	}
}

// Step publishes any change to the control state, and one record if there are new updates or a
// beat is due. It reports whether there may be more to do.
//
// While the writer is stalled it sends nothing, since any message would keep a standby waiting.
func (r *Relay) Step(ctx context.Context) (worked bool, err error) {
	if err := r.Health(); err != nil {
		return false, err
	}
	return r.publish(ctx)
}

func (r *Relay) publish(ctx context.Context) (worked bool, err error) {
	// After a pause, anything may have become of the log.
	if r.needsRecovery || r.leaseEnds.Load() != nil && !r.Leads() {
		err = r.recover(ctx)
	}
	if err == nil {
		worked, err = r.publishNext(ctx)
	}
	if err == nil {
		var compacted bool
		compacted, err = r.compactControl(ctx)
		worked = worked || compacted
	}
	if err != nil {
		r.needsRecovery = true
		r.metrics.failures.Inc()
	}
	return worked, err
}

func (r *Relay) publishNext(ctx context.Context) (worked bool, err error) {
	mark := r.cfg.Shard.Watermark()
	if err := r.publishControl(ctx, mark.Control); err != nil {
		return false, err
	}
	now := r.cfg.Now()
	if mark.Updated <= r.sent && now.Sub(r.sentAt) < beatEvery {
		return false, nil
	}
	record := log.Record{Term: mark.Term, Prev: r.sent}
	if record.Updates, record.Position, err = r.cfg.Shard.AppendOutbox(r.updates[:0], r.sent, mark, recordBytes); err != nil {
		return false, err
	}
	if cap(record.Updates) <= 2*recordBytes {
		r.updates = record.Updates
	}
	if record.Position < mark.Position && now.Sub(r.caughtUpAt) > farBehind {
		r.cfg.Logger.Warn("the log is far behind the store: skipping to its head", "from", r.sent, "to", mark.Position)
		r.metrics.skips.Inc()
		record = log.Record{Term: mark.Term, Prev: mark.Position, Position: mark.Position}
	}
	if record.Position == mark.Position {
		record.Beat = log.Beat{Time: mark.Time, ValidForMS: mark.ValidForMS}
	}
	for _, message := range record.Messages() {
		if err := r.append(ctx, log.Records, message); err != nil {
			return false, err
		}
		r.trimmer.note(r.sequence, len(message), now)
	}
	r.sent = record.Position
	r.sentAt = now
	if record.Position == mark.Position {
		r.caughtUpAt = now
	}
	r.noteProgress()
	return true, nil
}

func (r *Relay) append(ctx context.Context, topic log.Topic, message []byte) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	now := r.cfg.Now()
	sequence, err := r.cfg.Log.Append(ctx, topic, message, r.fence)
	if err != nil {
		return err
	}
	// Only we write, so a sequence that does not rise shows a rewind. The message then follows a hole.
	if sequence <= r.sequence {
		r.resetAfterLoss()
		return errLostMessages
	}
	// One that skips may show a rewind too, after which another's lease has the sequence of ours.
	if sequence > r.sequence+1 {
		r.leaseEnds.Store(nil)
		return errUnknownMessages
	}
	r.sequence = sequence
	if !r.releasing && !now.Before(r.muteUntil) {
		r.leaseEnds.Store(new(now.Add(leaseFor)))
	}
	r.metrics.bytes.Add(float64(len(message)))
	return nil
}
