package admin

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"sync"
	"time"

	"github.com/oddspine/oddspine/internal/httpx"
)

const (
	dumpType = "application/vnd.oddspine.backup"
	// dumpPatience is how long a caller may take over one block. Until it has gone, what
	// retention trims stays on disk.
	dumpPatience = time.Minute
)

// BackupOrder is the body of POST /admin/backup.
type BackupOrder struct {
	By string `json:"by,omitempty"`
}

func (c Config) routeBackups(r router) {
	var running sync.Mutex
	r.stream("POST /admin/backup", func(w http.ResponseWriter, request *http.Request) {
		var order BackupOrder
		if !readBody(w, request, &order) {
			return
		}
		if !running.TryLock() {
			httpx.Problem(w, http.StatusConflict, "another backup is running: wait for it to end")
			return
		}
		defer running.Unlock()
		order.By = caller(request, order.By)
		c.backup(w, request, order)
	})
}

// backup is noted first, so that no copy leaves unrecorded.
func (c Config) backup(w http.ResponseWriter, r *http.Request, order BackupOrder) {
	ctx, cancel := context.WithTimeout(r.Context(), writerTimeout)
	defer cancel()
	if err := c.note(ctx, order.By, "backup", "asked for from "+httpx.HostOf(r.RemoteAddr)); err != nil {
		refuse(w, err)
		return
	}
	archive, err := c.Shard.Archive.Open()
	if err != nil {
		refuse(w, err)
		return
	}
	defer archive.Close()
	w.Header().Set("Content-Type", dumpType)
	if err := archive.Dump(impatientWriter{w}, time.Now()); err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), writerTimeout)
		defer cancel()
		// The caller sees that the stream lacks its end, but not why.
		_ = c.note(ctx, order.By, "backup failed", err.Error())
	}
}

type impatientWriter struct{ to http.ResponseWriter }

func (w impatientWriter) Write(data []byte) (int, error) {
	control := http.NewResponseController(w.to)
	_ = control.SetWriteDeadline(time.Now().Add(dumpPatience)) // Only a test's recorder has none.
	defer func() { _ = control.SetWriteDeadline(time.Time{}) }()
	return w.to.Write(data)
}

// Backup returns a stream for archive.SaveBackup, which the caller closes.
func (c *Client) Backup(ctx context.Context, order BackupOrder) (io.ReadCloser, error) {
	body, err := json.Marshal(order)
	if err != nil {
		return nil, err
	}
	response, err := c.send(ctx, query{method: http.MethodPost, route: "backup", contentType: "application/json", body: body})
	if err != nil {
		return nil, err
	}
	if response.Header.Get("Content-Type") != dumpType {
		defer response.Body.Close()
		return nil, c.wrongPort(response)
	}
	return response.Body, nil
}
