// Package jobs runs replays for operators, beside a live writer or on a stopped store.
//
// It is public only so that other folders of this module can import it, and may change.
package jobs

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

	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
	"github.com/oddspine/oddspine/replay"
)

const (
	// Each running job holds a copy of the markets, and keeps what retention trims on disk.
	maxRunning = 2
	maxKept    = 50
	// ReaderTimeout is how long results wait for their reader to come, or to take more.
	ReaderTimeout = time.Minute
	// While input has waited yieldAbove for the writer, a job rests up to longestYield for
	// every few milliseconds that it works.
	yieldAbove, longestYield = 10 * time.Millisecond, 250 * time.Millisecond
)

// The states of a Status.
const (
	Running   = "running"
	Done      = "done"
	Failed    = "failed"
	Cancelled = "cancelled"
)

// ErrTooMany refuses a job while the most that may run are running.
var ErrTooMany = errors.New("too many replays are running")

// Status is a job as operators see it. Times are Unix milliseconds.
type Status struct {
	ID       string          `json:"id,omitempty"`
	Request  Request         `json:"request"`
	State    string          `json:"state"`
	Started  int64           `json:"started"`
	Ended    int64           `json:"ended,omitempty"`
	Progress replay.Progress `json:"progress"`
	// Error says why it failed or was cancelled. A job that finds a difference is done.
	Error string `json:"error,omitempty"`
	Outcome
	Resyncs []Resync `json:"resyncs,omitempty"`
}

// Resync is a stream that a job asked for a snapshot.
type Resync struct {
	Stream string `json:"stream"`
	// Position is that of the command, unless Error says why it was refused.
	Position uint64 `json:"position,omitempty"`
	Error    string `json:"error,omitempty"`
}

// Runner runs the replay jobs.
type Runner struct {
	shard  *shard.Shard
	logger *slog.Logger
	now    func() time.Time

	mu sync.Mutex
	// jobs are oldest first.
	jobs    []*Job
	closed  bool
	running sync.WaitGroup
}

// Job is a replay that runs or has run.
type Job struct {
	runner *Runner
	// status and claimed are guarded by the runner's mutex.
	status  Status
	claimed bool
	ctx     context.Context
	cancel  context.CancelCauseFunc
	// results end with the job's error, if it has one. done is closed just before.
	results *io.PipeReader
	done    chan struct{}
}

// NewRunner takes the writer's clock, or nil for the system's. It must be closed before the shard is.
func NewRunner(s *shard.Shard, now func() time.Time, logger *slog.Logger) *Runner {
	if now == nil {
		now = time.Now
	}
	return &Runner{shard: s, logger: logger, now: now}
}

// Close cancels the jobs and waits for them.
func (r *Runner) Close() {
	r.mu.Lock()
	r.closed = true
	for _, job := range r.jobs {
		job.cancel(errors.New("the service stopped"))
	}
	r.mu.Unlock()
	r.running.Wait()
}

// Start puts a job on the audit list, and runs it.
func (r *Runner) Start(ctx context.Context, request *Request) (Status, error) {
	if err := request.Validate(r.now()); err != nil {
		return Status{}, err
	}
	if request.Resync && !r.shard.Begun() {
		return Status{}, errors.New("a standby has no feeds to ask for snapshots: leave out --resync, or ask the writer")
	}
	id := strings.ToLower(rand.Text()[:8])
	job := &Job{runner: r, done: make(chan struct{}), status: Status{ID: id, Request: *request, State: Running, Started: r.now().UnixMilli()}}
	var out *io.PipeWriter
	job.results, out = io.Pipe()
	job.ctx, job.cancel = context.WithCancelCause(context.Background())
	if err := r.register(job); err != nil {
		return Status{}, err
	}
	if err := r.shard.Note(ctx, request.By, "replay", "job "+id+": "+request.String()); err != nil {
		r.finish(job, out, err)
		return Status{}, err
	}
	go func() { r.finish(job, out, r.run(job, out)) }()
	return job.Status(), nil
}

// List returns the jobs that are kept, newest first.
func (r *Runner) List() []Status {
	r.mu.Lock()
	defer r.mu.Unlock()
	list := []Status{}
	for _, job := range slices.Backward(r.jobs) {
		list = append(list, job.status)
	}
	return list
}

// Find returns a job, or nil.
func (r *Runner) Find(id string) *Job {
	r.mu.Lock()
	defer r.mu.Unlock()
	if i := slices.IndexFunc(r.jobs, func(job *Job) bool { return job.status.ID == id }); i >= 0 {
		return r.jobs[i]
	}
	return nil
}

func (r *Runner) register(job *Job) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var running []string
	for _, other := range r.jobs {
		if other.status.State == Running {
			running = append(running, other.status.ID)
		}
	}
	switch {
	case r.closed:
		return shard.ErrClosed
	case len(running) >= maxRunning:
		return fmt.Errorf("%w: wait for %s, or cancel one with 'oddspine replay --cancel ID'", ErrTooMany, strings.Join(running, " or "))
	case len(r.jobs) >= maxKept:
		i := slices.IndexFunc(r.jobs, func(old *Job) bool { return old.status.State != Running })
		r.jobs = slices.Delete(r.jobs, i, i+1)
	}
	r.jobs = append(r.jobs, job)
	r.running.Add(1)
	return nil
}

func (r *Runner) run(job *Job, out *io.PipeWriter) (err error) {
	// A damaged store must not take live traffic down with the job that reads it.
	defer func() {
		if cause := recover(); cause != nil {
			r.logger.Error("a replay broke down", "job", job.status.ID, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("the replay broke down, perhaps on a damaged store: %v", cause)
		}
	}()
	defer context.AfterFunc(job.ctx, func() { out.CloseWithError(context.Cause(job.ctx)) })()
	defer time.AfterFunc(ReaderTimeout, func() {
		if job.Results() != nil {
			job.cancel(errors.New("nobody read its results"))
		}
	}).Stop()
	var runningAt int64
	if r.shard.Begun() {
		runningAt = r.now().UnixMilli()
	}
	past, err := r.open(job)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, past.Close()) }()
	outcome, err := job.status.Request.Run(job.ctx, replay.Journal{Archive: past, RunningAt: runningAt, Progress: func(p replay.Progress) {
		r.locked(func() { job.status.Progress = p })
		r.yield(job.ctx)
	}}, out)
	var resyncs []Resync
	if err == nil && job.status.Request.Resync {
		resyncs = r.resync(job, outcome.Report.Streams)
	}
	r.locked(func() {
		job.status.Outcome = outcome
		job.status.Resyncs = resyncs
	})
	return err
}

func (r *Runner) open(job *Job) (*archive.Archive, error) {
	if job.status.Request.Kind == Check {
		// The job's own entry on the audit list has made all earlier checks durable.
		return r.shard.Archive.OpenLedgers(), nil
	}
	return r.shard.Archive.OpenSettled(job.ctx)
}

func (r *Runner) yield(ctx context.Context) {
	runtime.Gosched()
	for rested := time.Duration(0); rested < longestYield && ctx.Err() == nil && r.shard.Behind() >= yieldAbove; rested += yieldAbove {
		time.Sleep(yieldAbove)
	}
}

func (r *Runner) resync(job *Job, streams []string) (asked []Resync) {
	for _, id := range streams {
		ctx, cancel := context.WithTimeout(job.ctx, shard.OrderTimeout)
		feedName, stream, _ := strings.Cut(id, "/")
		position, err := r.shard.Order(ctx, feedName, engine.Command{By: job.status.Request.By, Resync: &engine.Resync{Stream: stream}})
		cancel()
		asked = append(asked, Resync{Stream: id, Position: position})
		if err != nil {
			asked[len(asked)-1].Error = err.Error()
		}
	}
	return asked
}

func (r *Runner) finish(job *Job, out *io.PipeWriter, err error) {
	r.locked(func() {
		job.status.Ended = r.now().UnixMilli()
		switch {
		case err == nil:
			job.status.State = Done
			job.status.Progress.Share = 1
		case job.ctx.Err() != nil:
			job.status.State = Cancelled
			job.status.Error = context.Cause(job.ctx).Error()
		default:
			job.status.State = Failed
			job.status.Error = err.Error()
		}
	})
	close(job.done)
	out.CloseWithError(err)
	job.cancel(nil)
	r.running.Done()
}

func (r *Runner) locked(do func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	do()
}

// Status describes the job as it stands.
func (j *Job) Status() (status Status) {
	j.runner.locked(func() { status = j.status })
	return status
}

// Done is closed once the job has ended.
func (j *Job) Done() <-chan struct{} { return j.done }

// Results returns them to the first caller only, and otherwise nil. A verification has none.
func (j *Job) Results() (results io.Reader) {
	j.runner.locked(func() {
		if !j.claimed && j.status.Request.Kind != Verify {
			results = j.results
		}
		j.claimed = true
	})
	return results
}

// Cancel stops a running job, even if the writer cannot put that on record.
func (j *Job) Cancel(by, why string) {
	first := false
	j.runner.locked(func() {
		first = j.status.State == Running && j.ctx.Err() == nil
		j.cancel(errors.New(why))
	})
	if !first {
		return
	}
	if err := j.runner.shard.Note(context.Background(), by, "cancel replay", "job "+j.status.ID+": "+why); err != nil {
		j.runner.logger.Warn("a cancelled replay is not on the audit list", "job", j.status.ID, "cause", err)
	}
}
