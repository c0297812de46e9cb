package admin

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
	"github.com/oddspine/oddspine/replay"
)

const (
	// Each running job holds a copy of the markets, and keeps what retention trims on disk.
	maxRunningReplays = 2
	keptReplays       = 50
	// readerPatience is how long results wait for their reader to come, or to take more.
	readerPatience = time.Minute
	// While input has waited yieldAbove for the writer, a job rests up to longestYield for
	// every few milliseconds that it works.
	yieldAbove, longestYield = 10 * time.Millisecond, 250 * time.Millisecond
)

// The states of a ReplayJob.
const (
	ReplayRunning   = "running"
	ReplayDone      = "done"
	ReplayFailed    = "failed"
	ReplayCancelled = "cancelled"
)

var errTooManyReplays = errors.New("too many replays are running")

// ReplayJob is a job as operators see it. Times are Unix milliseconds.
type ReplayJob struct {
	ID       string          `json:"id,omitempty"`
	Request  Replay          `json:"request"`
	State    string          `json:"state"`
	Started  int64           `json:"started"`
	Ended    int64           `json:"ended,omitempty"`
	Progress replay.Progress `json:"progress"`
	// Error says why it failed or was cancelled. A job that finds a difference is done.
	Error string `json:"error,omitempty"`
	ReplayOutcome
	Resyncs []ReplayResync `json:"resyncs,omitempty"`
}

// ReplayResync is a stream that a job asked for a snapshot.
type ReplayResync struct {
	Stream string `json:"stream"`
	// Position is that of the command, unless Error says why it was refused.
	Position uint64 `json:"position,omitempty"`
	Error    string `json:"error,omitempty"`
}

// Replays runs the replay jobs.
type Replays struct {
	shard  *shard.Shard
	logger *slog.Logger
	now    func() time.Time

	mu sync.Mutex
	// jobs are oldest first.
	jobs    []*replayJob
	closed  bool
	running sync.WaitGroup
}

type replayJob struct {
	// ReplayJob and claimed are guarded by Replays.mu.
	ReplayJob
	claimed bool
	ctx     context.Context
	cancel  context.CancelCauseFunc
	// results end with the job's error, if it has one. Done is closed just before.
	results *io.PipeReader
	done    chan struct{}
}

// NewReplays takes the writer's clock. It must be closed before the shard is.
func NewReplays(s *shard.Shard, now func() time.Time, logger *slog.Logger) *Replays {
	return &Replays{shard: s, logger: logger, now: now}
}

// Close cancels the jobs and waits for them.
func (r *Replays) Close() {
	r.mu.Lock()
	r.closed = true
	for _, job := range r.jobs {
		job.cancel(errors.New("the service stopped"))
	}
	r.mu.Unlock()
	r.running.Wait()
}

// start runs a job once admit, which is given its ID, has put it on record.
func (r *Replays) start(order *Replay, admit func(id string) error) (ReplayJob, error) {
	job := &replayJob{done: make(chan struct{}), ReplayJob: ReplayJob{
		ID: strings.ToLower(rand.Text()[:8]), Request: *order, State: ReplayRunning, Started: r.now().UnixMilli(),
	}}
	var out *io.PipeWriter
	job.results, out = io.Pipe()
	job.ctx, job.cancel = context.WithCancelCause(context.Background())
	if err := r.enrol(job); err != nil {
		return ReplayJob{}, err
	}
	if err := admit(job.ID); err != nil {
		r.finish(job, out, err)
		return ReplayJob{}, err
	}
	go func() { r.finish(job, out, r.run(job, out)) }()
	return r.view(job), nil
}

func (r *Replays) enrol(job *replayJob) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var running []string
	for _, other := range r.jobs {
		if other.State == ReplayRunning {
			running = append(running, other.ID)
		}
	}
	switch {
	case r.closed:
		return shard.ErrClosed
	case len(running) >= maxRunningReplays:
		return fmt.Errorf("%w: wait for %s, or cancel one with 'oddspine replay --cancel ID'", errTooManyReplays, strings.Join(running, " or "))
	case len(r.jobs) >= keptReplays:
		i := slices.IndexFunc(r.jobs, func(old *replayJob) bool { return old.State != ReplayRunning })
		r.jobs = slices.Delete(r.jobs, i, i+1)
	}
	r.jobs = append(r.jobs, job)
	r.running.Add(1)
	return nil
}

func (r *Replays) run(job *replayJob, out *io.PipeWriter) (err error) {
	// A damaged store must not take live traffic down with the job that reads it.
	defer func() {
		if cause := recover(); cause != nil {
			r.logger.Error("a replay broke down", "job", job.ID, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("the replay broke down, perhaps on a damaged store: %v", cause)
		}
	}()
	defer context.AfterFunc(job.ctx, func() { out.CloseWithError(context.Cause(job.ctx)) })()
	if job.Request.Kind != ReplayVerify {
		defer time.AfterFunc(readerPatience, func() {
			if r.claim(job) {
				job.cancel(errors.New("nobody read its results"))
			}
		}).Stop()
	}
	runningAt := r.now().UnixMilli()
	archive, err := r.shard.Archive.OpenSettled(job.ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, archive.Close()) }()
	outcome, err := job.Request.Run(job.ctx, replay.Journal{Archive: archive, RunningAt: runningAt, Progress: func(p replay.Progress) {
		r.locked(func() { job.Progress = p })
		r.yield(job.ctx)
	}}, out)
	var resyncs []ReplayResync
	if err == nil && job.Request.Resync {
		resyncs = r.resync(job, outcome.Report.Streams)
	}
	r.locked(func() { job.ReplayOutcome, job.Resyncs = outcome, resyncs })
	return err
}

func (r *Replays) yield(ctx context.Context) {
	runtime.Gosched()
	for rested := time.Duration(0); rested < longestYield && ctx.Err() == nil && r.shard.Behind() >= yieldAbove; rested += yieldAbove {
		time.Sleep(yieldAbove)
	}
}

func (r *Replays) resync(job *replayJob, streams []string) (asked []ReplayResync) {
	for _, id := range streams {
		ctx, cancel := context.WithTimeout(job.ctx, writerTimeout)
		feedName, stream, _ := strings.Cut(id, "/")
		position, err := r.shard.Order(ctx, feedName, engine.Command{By: job.Request.By, Resync: &engine.Resync{Stream: stream}})
		cancel()
		if asked = append(asked, ReplayResync{Stream: id, Position: position}); err != nil {
			asked[len(asked)-1].Error = err.Error()
		}
	}
	return asked
}

func (r *Replays) finish(job *replayJob, out *io.PipeWriter, err error) {
	r.locked(func() {
		switch job.Ended = r.now().UnixMilli(); {
		case err == nil:
			job.State, job.Progress.Share = ReplayDone, 1
		case job.ctx.Err() != nil:
			job.State, job.Error = ReplayCancelled, context.Cause(job.ctx).Error()
		default:
			job.State, job.Error = ReplayFailed, err.Error()
		}
	})
	close(job.done)
	out.CloseWithError(err)
	job.cancel(nil)
	r.running.Done()
}

func (r *Replays) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

func (r *Replays) view(job *replayJob) (view ReplayJob) {
	r.locked(func() { view = job.ReplayJob })
	return view
}

// claim reports whether the caller is the first to want a job's results.
func (r *Replays) claim(job *replayJob) (first bool) {
	r.locked(func() { first, job.claimed = !job.claimed, true })
	return first
}
