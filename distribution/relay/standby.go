package relay

import (
	"context"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	// lapseAfter is how long a log must be seen to stand still for its lease to have lapsed. The
	// writer stopped answering a second earlier, by a clock that need only run at about our pace.
	lapseAfter = leaseFor + time.Second
	pollEvery  = 100 * time.Millisecond
	// quietPolls is how many looks in a row fail, or find no writer, before that is logged.
	quietPolls = 20
)

// watch times how long a log has stood still.
type watch struct {
	// tail has the lease too, since a log that is rewound comes to the same sequence twice.
	tail  log.Tail
	since time.Time
}

// lapsed takes a look at the log. After one that failed, the writer gets its whole time again,
// since it could not reach the log either.
func (w *watch) lapsed(tail log.Tail, err error, now time.Time) bool {
	switch {
	case err != nil:
		*w = watch{}
	case w.since.IsZero() || tail != w.tail:
		*w = watch{tail, now}
	default:
		return now.Sub(w.since) >= lapseAfter
	}
	return false
}

// Standby waits for a shard's writer to fail or to hand off. It is for one goroutine.
type Standby struct {
	cfg   Config
	watch watch
	// known is set once a writer has been seen.
	known bool
	// otherTerm is the highest in which another store has been seen to have the lease.
	otherTerm uint64
}

// NewStandby does no I/O.
func NewStandby(cfg Config) (*Standby, error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	return &Standby{cfg: cfg}, nil
}

// Wait steps the standby until it has taken over, or ctx is done. It rides out a log that fails.
func (s *Standby) Wait(ctx context.Context) (*Relay, error) {
	for failures := 0; ; {
		r, err := s.Step(ctx)
		switch {
		case r != nil:
			return r, nil
		case isFatal(err):
			return nil, fmt.Errorf("take over shard %s: %w", s.cfg.Name, err)
		case err == nil && s.known:
			failures = 0
		default:
			failures++
			if failures == quietPolls && err != nil {
				s.cfg.Logger.Warn("the standby cannot use the log; still trying", "cause", err)
			} else if failures == quietPolls {
				s.cfg.Logger.Warn("the shard has had no writer yet: a standby waits for one with --role all or writer")
			}
		}
		if !backoff.Sleep(ctx, pollEvery) {
			return nil, ctx.Err()
		}
	}
}

// Step looks at the log once. It returns a Relay if it has taken over.
func (s *Standby) Step(ctx context.Context) (r *Relay, err error) {
	tail, err := within(ctx, callTimeout, s.cfg.Log.Tail)
	lapsed := s.watch.lapsed(tail, err, s.cfg.Now())
	lease := tail.Lease
	s.known = s.known || lease.Term != 0
	// Our own store's lease is ours at once, unless we gave it up: then the others come first.
	free := lease.State != log.Held
	if lease.Store == s.cfg.Shard.StoreID() {
		free = lease.State != log.Released
	}
	// The writer of a lease that the log has lost may still lead, whatever the lease before it says.
	lostTerm := s.lostTerm(lease)
	if free = free && lostTerm == 0; err != nil || !s.known || !lapsed && !free {
		return nil, err
	}
	if tail.Missing {
		if tail, err = openTail(ctx, &s.cfg); err != nil || tail.Lease.Term != 0 {
			return nil, err
		}
	}
	if r, err = take(ctx, s.cfg, tail, lostTerm); err == nil {
		s.cfg.Logger.Warn("took the shard over", "from", lease.Owner, "term", r.lease.Term, "lapsed", !free)
	}
	return r, err
}

// lostTerm returns the term of a later writer than the log or our own store knows of, or 0.
func (s *Standby) lostTerm(lease log.Lease) uint64 {
	if lease.Store != s.cfg.Shard.StoreID() {
		s.otherTerm = max(s.otherTerm, lease.Term)
	}
	if s.otherTerm <= max(lease.Term, s.cfg.Shard.LastTerm()) {
		return 0
	}
	return s.otherTerm
}
