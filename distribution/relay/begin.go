package relay

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/market/shard"
)

const (
	// startTries, at about a second each, outlast the election of a new cluster.
	startTries = 30
	// controlTimeout is for reading the whole control state.
	controlTimeout = 30 * time.Second
)

// fatalError is one that trying again cannot mend.
type fatalError struct{ error }

func (e fatalError) Unwrap() error { return e.error }

func isFatal(err error) bool {
	_, fatal := errors.AsType[fatalError](err)
	return fatal || errors.Is(err, log.ErrNewerFormat)
}

// Start takes the shard's lease, which fences any earlier writer, and begins a term above all that
// the log holds. It fails with ErrOwned unless the shard is new, was last this store's, or has
// been handed off.
func Start(ctx context.Context, cfg Config) (r *Relay, err error) {
	if err := cfg.complete(); err != nil {
		return nil, err
	}
	for try := 1; ; try++ {
		nextTry := time.Now().Add(callTimeout)
		if r, err = start(ctx, cfg); err == nil {
			return r, nil
		}
		if isFatal(err) || try == startTries || ctx.Err() != nil {
			break
		}
		if try == 3 {
			cfg.Logger.Warn("cannot take the shard's lease; still trying", "cause", err)
		}
		if !backoff.Sleep(ctx, time.Until(nextTry)) {
			break
		}
	}
	return nil, fmt.Errorf("start shard %s: %w", cfg.Name, err)
}

func start(ctx context.Context, cfg Config) (*Relay, error) {
	tail, err := openTail(ctx, &cfg)
	if err != nil {
		return nil, err
	}
	if l := tail.Lease; l.Term != 0 && l.Store != cfg.Shard.StoreID() && l.State != log.Released && (!l.Embedded || !cfg.Embedded) {
		return nil, fatalError{fmt.Errorf("%w (%s, since term %d): to replace that one, run 'oddspine handoff --shard %s --nats URL' "+
			"and start again; to wait for it to fail, start with --role standby", ErrOwned, l.Owner, l.Term, cfg.Name)}
	}
	return take(ctx, cfg, tail, 0)
}

// openTail makes the stream if there is none.
func openTail(ctx context.Context, cfg *Config) (log.Tail, error) {
	tail, err := within(ctx, callTimeout, cfg.Log.Tail)
	if err != nil || !tail.Missing {
		return tail, err
	}
	return within(ctx, 5*callTimeout, func(ctx context.Context) (log.Tail, error) {
		if err := cfg.Log.Create(ctx, cfg.Replicas); err != nil {
			return log.Tail{}, err
		}
		return cfg.Log.Tail(ctx)
	})
}

func within[T any](ctx context.Context, limit time.Duration, call func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return call(ctx)
}

// take replaces the lease if the stream still ends at tail. Only then does it read the control
// state, to which the old writer can add no more, and only then does the store get the term: so a
// store's last term is always one in which it led. lostTerm is that of another store's lease which
// the caller has seen and the log has since lost, or 0.
func take(ctx context.Context, cfg Config, tail log.Tail, lostTerm uint64) (*Relay, error) {
	last, err := within(ctx, callTimeout, cfg.Log.Last)
	if err != nil {
		return nil, err
	}
	old := tail.Lease
	store := cfg.Shard.StoreID()
	floor := max(old.Term, last.Position, lostTerm)
	hasPredecessor := lostTerm != 0 || old.Term != 0 && old.Store != store
	if hasPredecessor {
		floor = positionAbove(floor, lostTerm == 0 && old.State != log.Held, cfg.Now())
	}
	lease := log.Lease{
		Term: cfg.Shard.NextTerm(floor), Store: store, Owner: cfg.Owner, Embedded: cfg.Embedded,
		HasPredecessor: hasPredecessor || old.HasPredecessor && old.Term > cfg.Shard.LastTerm(),
	}
	fence, err := within(ctx, callTimeout, func(ctx context.Context) (uint64, error) { return cfg.Log.TakeLease(ctx, lease, tail.Sequence) })
	if err != nil {
		return nil, fmt.Errorf("the lease was not taken, perhaps because another writer is still at work: %w", err)
	}
	logged, err := readControlState(ctx, cfg.Log, lease.HasPredecessor)
	if err != nil {
		return nil, err
	}
	logged.Lost = logged.Lost || logged.Term < lostTerm
	// A store that has lost commits may have lost the start of its last term too, which the lease still names.
	ownTerm := cfg.Shard.LastTerm()
	if old.Store == store && (last.Term == old.Term || logged.Term == old.Term) {
		ownTerm = old.Term
	}
	if last.Term == ownTerm {
		logged.Published = last.Position
	}
	if logged.Term == ownTerm {
		logged.Published = max(logged.Published, logged.Position)
	}
	if err := cfg.Shard.BeginTerm(lease.Term, logged); err != nil {
		return nil, fatalError{err}
	}
	cfg.Shard.Control.SetLogged(0)
	// Replicas load each term afresh, so nothing older need be sent.
	r := &Relay{
		cfg: cfg, metrics: newMetrics(cfg.Metrics), trimmer: newTrimmer(cfg),
		lease: lease, fence: fence, sequence: fence, sent: lease.Term, caughtUpAt: cfg.Now(),
		foreignControl: shard.ControlState{Term: logged.Term, Position: logged.Position},
	}
	if r.stopAnswering, err = cfg.Log.Answer(answerer{r}); err != nil {
		return nil, fatalError{err}
	}
	return r, nil
}

// positionAbove returns a position above all that another writer may have used, given the last that it
// logged. A clock that is right is above that anyway.
func positionAbove(logged uint64, drained bool, now time.Time) uint64 {
	if !drained {
		// It ran on while its lease lapsed, at less than an input a microsecond, and verdicts name those revisions.
		logged += uint64(lapseAfter.Microseconds())
	}
	if clock := uint64(max(now.UnixMicro(), 0)); clock <= logged {
		// Should the log lose our lease, the next successor must not work out the same term.
		logged += clock % uint64(time.Second.Microseconds())
	}
	return logged
}

func readControlState(ctx context.Context, from Log, hasPredecessor bool) (shard.ControlState, error) {
	entries, err := within(ctx, controlTimeout, from.ControlEntries)
	if err != nil {
		return shard.ControlState{}, err
	}
	state, whole, err := log.FoldControl(entries)
	if errors.Is(err, log.ErrNewerFormat) {
		return shard.ControlState{}, err
	}
	// A copy that cannot be read is as good as none.
	return shard.ControlState{Term: state.Term, Position: state.Position, Rows: state.Updates, Lost: hasPredecessor && !whole}, nil
}
