package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/jobs"
)

const longestPoll = 200 * time.Millisecond

// StartReplay starts a job and leaves it running.
func (c *Client) StartReplay(ctx context.Context, order jobs.Request) (jobs.Status, error) {
	return post[jobs.Status](ctx, c, "replays", order)
}

// Replays lists the recent jobs.
func (c *Client) Replays(ctx context.Context) (ReplayJobs, error) {
	return get[ReplayJobs](ctx, c, "replays")
}

// CancelReplay returns the job as it ended.
func (c *Client) CancelReplay(ctx context.Context, id, by string) (jobs.Status, error) {
	return call[jobs.Status](ctx, c, query{method: http.MethodDelete, route: "replays/" + url.PathEscape(id), parameters: url.Values{"by": {by}}})
}

// Replay runs a job to its end, and hands its results to read, if it has any. It cancels the
// job if ctx ends or read fails. Progress may be called while read runs.
func (c *Client) Replay(ctx context.Context, order jobs.Request, read func(io.Reader) error, progress func(replay.Progress)) (jobs.Status, error) {
	job, err := c.StartReplay(ctx, order)
	if err != nil {
		return job, err
	}
	id := job.ID
	reading := make(chan error, 1)
	readCtx, stopReading := context.WithCancel(context.WithoutCancel(ctx))
	defer stopReading()
	watchCtx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	go func() {
		err := c.readResults(readCtx, &order, id, read)
		reading <- err
		if err != nil {
			stopWatching()
		}
	}()
	if job, err = c.watchReplay(watchCtx, id, progress); err != nil {
		// The job may also have ended by itself, which is then why its results did.
		var lost error
		if job, lost = c.CancelReplay(context.WithoutCancel(ctx), id, order.By); lost != nil {
			stopReading()
			if errors.Is(err, context.Canceled) {
				err = lost // The reader stopped the watch.
			}
			if readErr := <-reading; readErr != nil && !errors.Is(readErr, errResults) {
				err = readErr
			}
			return job, cmp.Or(ctx.Err(), err)
		}
	}
	defer context.AfterFunc(ctx, stopReading)()
	switch readErr := <-reading; {
	case job.State == jobs.Failed:
		return job, errors.New(job.Error)
	case job.State == jobs.Cancelled && (readErr == nil || ctx.Err() != nil || errors.Is(readErr, errResults)):
		return job, fmt.Errorf("replay %s did not finish: %s", id, job.Error)
	default:
		return job, readErr
	}
}

func (c *Client) watchReplay(ctx context.Context, id string, progress func(replay.Progress)) (job jobs.Status, err error) {
	err = backoff.Poll(ctx, 2*time.Millisecond, longestPoll, func() (done bool, err error) {
		job, err = get[jobs.Status](ctx, c, "replays/"+id)
		if err != nil || job.State != jobs.Running {
			return true, err
		}
		progress(job.Progress)
		return false, nil
	})
	return job, err
}

// errResults tells a failure to get the results from a failure of whoever reads them.
var errResults = errors.New("the results did not arrive whole")

func (c *Client) readResults(ctx context.Context, order *jobs.Request, id string, read func(io.Reader) error) error {
	if order.Kind == jobs.Verify {
		return nil
	}
	response, err := c.send(ctx, query{method: http.MethodGet, route: "replays/" + id + "/results"})
	if err != nil {
		return fmt.Errorf("%w: %w", errResults, err)
	}
	defer response.Body.Close()
	return read(resultsReader{response.Body})
}

type resultsReader struct{ body io.Reader }

func (r resultsReader) Read(into []byte) (int, error) {
	n, err := r.body.Read(into)
	if err != nil && !errors.Is(err, io.EOF) {
		err = fmt.Errorf("%w: %w", errResults, err)
	}
	return n, err
}
