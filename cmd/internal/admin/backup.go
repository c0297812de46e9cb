package admin

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/oddspine/oddspine/internal/httpx"
)

const (
	dumpType = "application/vnd.oddspine.backup"
	// dumpTimeout is how long a caller may take over one block. Until it has gone, what
	// retention trims stays on disk.
	dumpTimeout = time.Minute
)

func (c Config) routeBackups(r router) {
	var running sync.Mutex
	r.stream("POST /admin/backup", func(w http.ResponseWriter, request *http.Request) {
		var order signed
		if !readBody(w, request, &order) {
			return
		}
		if !running.TryLock() {
			httpx.Problem(w, http.StatusConflict, "another backup is running: wait for it to end")
			return
		}
		defer running.Unlock()
		c.backup(w, request, caller(request, order.By))
	})
}

// backup is noted first, so that no copy leaves unrecorded.
func (c Config) backup(w http.ResponseWriter, r *http.Request, by string) {
	if err := c.Stored.Note(r.Context(), by, "backup", "asked for from "+httpx.HostOf(r.RemoteAddr)); err != nil {
		refuse(w, err)
		return
	}
	archive, err := c.Stored.Archive.Open()
	if err != nil {
		refuse(w, err)
		return
	}
	defer archive.Close()
	out := httpx.Lines(w, dumpTimeout)
	w.Header().Set("Content-Type", dumpType)
	if err := archive.Dump(out, time.Now()); err != nil {
		// The caller sees that the stream lacks its end, but not why.
		_ = c.Stored.Note(context.WithoutCancel(r.Context()), by, "backup failed", err.Error())
	}
}

// Backup returns a stream for archive.SaveBackup, which the caller closes.
func (c *Client) Backup(ctx context.Context, by string) (io.ReadCloser, error) {
	response, err := c.send(ctx, query{method: http.MethodPost, route: "backup", order: signed{by}})
	if err != nil {
		return nil, err
	}
	if response.Header.Get("Content-Type") != dumpType {
		defer response.Body.Close()
		return nil, c.wrongPort(response)
	}
	return response.Body, nil
}
