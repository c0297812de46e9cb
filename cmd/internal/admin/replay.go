package admin

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/replay/export"
	"github.com/oddspine/oddspine/replay/jobs"
)

// ReplayJobs is the reply of GET /admin/replays.
type ReplayJobs struct {
	// Jobs are newest first.
	Jobs []jobs.Status `json:"jobs"`
}

func (c Config) routeReplays(r router) {
	r.handle("POST /admin/replays", c.startReplay)
	r.handle("GET /admin/replays", c.listReplays)
	r.handle("GET /admin/replays/{id}", c.withReplay(func(w http.ResponseWriter, _ *http.Request, job *jobs.Job) {
		httpx.JSON(w, http.StatusOK, job.Status())
	}))
	r.handle("DELETE /admin/replays/{id}", c.withReplay(cancelReplay), "by")
	r.stream("GET /admin/replays/{id}/results", c.withReplay(replayResults))
}

func (c Config) startReplay(w http.ResponseWriter, r *http.Request) {
	var order jobs.Request
	if !readBody(w, r, &order) {
		return
	}
	order.By = caller(r, order.By)
	job, err := c.Replays.Start(r.Context(), &order)
	if err != nil {
		refuse(w, err)
		return
	}
	w.Header().Set("Location", "/admin/replays/"+job.ID)
	httpx.JSON(w, http.StatusAccepted, job)
}

func (c Config) listReplays(w http.ResponseWriter, _ *http.Request) {
	httpx.JSON(w, http.StatusOK, ReplayJobs{c.Replays.List()})
}

func (c Config) withReplay(route func(http.ResponseWriter, *http.Request, *jobs.Job)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if job := c.Replays.Find(r.PathValue("id")); job != nil {
			route(w, r, job)
		} else {
			httpx.Problem(w, http.StatusNotFound, fmt.Sprintf("there is no replay %.40q: 'oddspine replay --jobs' lists them", r.PathValue("id")))
		}
	}
}

// cancelReplay leaves a job that has ended as it is.
func cancelReplay(w http.ResponseWriter, r *http.Request, job *jobs.Job) {
	by := caller(r, r.URL.Query().Get("by"))
	job.Cancel(by, by+" cancelled it")
	select {
	case <-job.Done():
	case <-r.Context().Done():
	}
	httpx.JSON(w, http.StatusOK, job.Status())
}

var resultTypes = map[export.Output]string{export.CSV: "text/csv; charset=utf-8", export.Parquet: "application/vnd.apache.parquet"}

// replayResults sends results as they are made. A job that fails on the way cuts the
// connection, so that a part cannot pass for the whole.
func replayResults(w http.ResponseWriter, r *http.Request, job *jobs.Job) {
	var results io.Reader
	if r.Method != http.MethodHead {
		results = job.Results()
	}
	if results == nil {
		httpx.Problem(w, http.StatusConflict, "this replay has no results to read: they can be read once, and a verification has only its report")
		return
	}
	request := job.Status().Request
	leave := func() { job.Cancel(request.By, "its reader left") }
	defer context.AfterFunc(r.Context(), leave)()
	buffered := bufio.NewReaderSize(results, 64<<10)
	if _, err := buffered.Peek(1); err != nil && !errors.Is(err, io.EOF) {
		refuse(w, err)
		return
	}
	out := httpx.Lines(w, jobs.ReaderTimeout)
	if contentType, table := resultTypes[request.Output]; table {
		w.Header().Set("Content-Type", contentType)
	}
	if _, err := io.Copy(out, buffered); err != nil {
		leave()
		panic(http.ErrAbortHandler)
	}
}
