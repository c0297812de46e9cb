package node_test

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
)

// awaitStatus asks until a route gives a status, and returns the body.
func awaitStatus(t *testing.T, url string, status int) string {
	t.Helper()
	for ctx := bounded(t); ; time.Sleep(20 * time.Millisecond) {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
		must(t, err)
		reply, err := http.DefaultClient.Do(request)
		must(t, err)
		body, err := io.ReadAll(reply.Body)
		must(t, err)
		must(t, reply.Body.Close())
		if reply.StatusCode == status {
			return string(body)
		}
	}
}

func TestHealthFailsWhileTheDiskHangs(t *testing.T) {
	t.Parallel()
	acme, accept := scripted(t, "acme")
	cfg := configFor(t, acme)
	var hang sync.RWMutex
	cfg.WriterFS = errorfs.Wrap(vfs.Default, errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileSyncData || op.Kind == errorfs.OpFileSync {
			hang.RLock()
			defer hang.RUnlock()
		}
		return nil
	}))
	n := start(t, cfg)
	provider := accept()
	awaitStatus(t, n.OpsURL()+"/healthz", http.StatusOK)

	hang.Lock()
	resume := sync.OnceFunc(hang.Unlock)
	defer resume()
	_, err := io.WriteString(provider, `{"type":"snapshot","seq":1,"markets":[]}`+"\n")
	must(t, err)
	for _, route := range []string{"/healthz", "/admin/status"} {
		if body := awaitStatus(t, n.OpsURL()+route, http.StatusServiceUnavailable); !strings.Contains(body, "check its disk") {
			t.Errorf("%s does not give the cause: %s", route, body)
		}
	}
	resume()
	awaitStatus(t, n.OpsURL()+"/healthz", http.StatusOK)
}
