package admin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/replay"
)

// ReplayJobs is the reply of GET /admin/replays.
type ReplayJobs struct {
	// Jobs are newest first.
	Jobs []ReplayJob `json:"jobs"`
}

func (c Config) routeReplays(r router) {
	if c.Replays == nil {
		return
	}
	r.handle("POST /admin/replays", c.startReplay)
	r.handle("GET /admin/replays", c.listReplays)
	r.handle("GET /admin/replays/{id}", c.withReplay(func(w http.ResponseWriter, _ *http.Request, job *replayJob) {
		httpx.JSON(w, http.StatusOK, c.Replays.view(job))
	}))
	r.handle("DELETE /admin/replays/{id}", c.withReplay(c.cancelReplay), "by")
	r.stream("GET /admin/replays/{id}/results", c.withReplay(c.replayResults))
}

func (c Config) startReplay(w http.ResponseWriter, r *http.Request) {
	var order Replay
	if !readBody(w, r, &order) {
		return
	}
	order.By = caller(r, order.By)
	err := order.Validate()
	if order.At.Time > c.Replays.now().Add(time.Second).UnixMilli() {
		err = Mistake{fmt.Errorf("%s is still to come", order.At)}
	}
	var job ReplayJob
	if err == nil {
		job, err = c.Replays.start(&order, func(id string) error {
			return c.note(r.Context(), order.By, "replay", "job "+id+": "+order.String())
		})
	}
	switch {
	case errors.Is(err, errTooManyReplays):
		httpx.Problem(w, http.StatusTooManyRequests, err.Error())
	case err != nil:
		refuse(w, err)
	default:
		w.Header().Set("Location", "/admin/replays/"+job.ID)
		httpx.JSON(w, http.StatusAccepted, job)
	}
}

func (c Config) listReplays(w http.ResponseWriter, _ *http.Request) {
	list := ReplayJobs{Jobs: []ReplayJob{}}
	c.Replays.locked(func() {
		for _, job := range slices.Backward(c.Replays.jobs) {
			list.Jobs = append(list.Jobs, job.ReplayJob)
		}
	})
	httpx.JSON(w, http.StatusOK, list)
}

func (c Config) withReplay(route func(http.ResponseWriter, *http.Request, *replayJob)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var found *replayJob
		c.Replays.locked(func() {
			if i := slices.IndexFunc(c.Replays.jobs, func(job *replayJob) bool { return job.ID == r.PathValue("id") }); i >= 0 {
				found = c.Replays.jobs[i]
			}
		})
		if found == nil {
			httpx.Problem(w, http.StatusNotFound, fmt.Sprintf("there is no replay %.40q: 'oddspine replay --jobs' lists them", r.PathValue("id")))
			return
		}
		route(w, r, found)
	}
}

// cancelReplay leaves a job that has ended as it is.
func (c Config) cancelReplay(w http.ResponseWriter, r *http.Request, job *replayJob) {
	by := caller(r, r.URL.Query().Get("by"))
	c.abandon(job, by, by+" cancelled it")
	select {
	case <-job.done:
	case <-r.Context().Done():
	}
	httpx.JSON(w, http.StatusOK, c.Replays.view(job))
}

// abandon stops a job even if the writer cannot put that on record.
func (c Config) abandon(job *replayJob, by, why string) {
	first := false
	c.Replays.locked(func() {
		first = job.State == ReplayRunning && job.ctx.Err() == nil
		job.cancel(errors.New(why))
	})
	if !first {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), writerTimeout)
	defer cancel()
	if err := c.note(ctx, by, "cancel replay", "job "+job.ID+": "+why); err != nil {
		c.Replays.logger.Warn("a cancelled replay is not on the audit list", "job", job.ID, "cause", err)
	}
}

var resultTypes = map[replay.Output]string{replay.CSV: "text/csv; charset=utf-8", replay.Parquet: "application/vnd.apache.parquet"}

// replayResults sends results as they are made. A job that fails on the way cuts the
// connection, so that a part cannot pass for the whole.
func (c Config) replayResults(w http.ResponseWriter, r *http.Request, job *replayJob) {
	if r.Method == http.MethodHead || job.Request.Kind == ReplayVerify || !c.Replays.claim(job) {
		httpx.Problem(w, http.StatusConflict, "this replay has no results to read: they can be read once, and a verification has only its report")
		return
	}
	leave := func() { c.abandon(job, job.Request.By, "its reader left") }
	defer context.AfterFunc(r.Context(), leave)()
	connection, buffer := http.NewResponseController(w), make([]byte, 64<<10)
	defer func() { _ = connection.SetWriteDeadline(time.Time{}) }()
	for begun := false; ; begun = true {
		n, err := job.results.Read(buffer)
		if err != nil && !errors.Is(err, io.EOF) {
			if begun {
				panic(http.ErrAbortHandler)
			}
			refuseReplay(w, err)
			return
		}
		if !begun {
			w.Header().Set("Content-Type", cmp.Or(resultTypes[job.Request.Output], "application/x-ndjson"))
			w.Header().Set("X-Content-Type-Options", "nosniff")
			w.Header().Set("Cache-Control", "no-store")
		}
		_ = connection.SetWriteDeadline(time.Now().Add(readerPatience)) // It fails only with no connection to time out.
		if _, failure := w.Write(buffer[:n]); failure != nil {
			leave()
			return
		}
		if err != nil {
			return
		}
	}
}

func refuseReplay(w http.ResponseWriter, err error) {
	switch {
	case errors.Is(err, replay.ErrNotFound):
		httpx.Problem(w, http.StatusNotFound, err.Error())
	case errors.Is(err, archive.ErrTrimmed):
		httpx.Problem(w, http.StatusGone, err.Error())
	default:
		refuse(w, err)
	}
}
