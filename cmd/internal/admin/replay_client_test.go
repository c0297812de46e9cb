package admin

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/jobs"
)

func TestAReplayThatLosesItsServiceSaysWhy(t *testing.T) {
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method == http.MethodPost:
			httpx.JSON(w, http.StatusAccepted, jobs.Status{ID: "j", State: jobs.Running})
		case strings.HasSuffix(r.URL.Path, "/results"):
			<-r.Context().Done()
		default:
			httpx.Problem(w, http.StatusServiceUnavailable, "the service is stopping")
		}
	}))
	defer service.Close()
	client, err := NewClient(service.URL)
	if err == nil {
		_, err = client.Replay(t.Context(), jobs.Request{Kind: jobs.Quotes}, func(io.Reader) error { return nil }, func(replay.Progress) {})
	}
	if err == nil || !strings.Contains(err.Error(), "the service is stopping") {
		t.Errorf("got %v", err)
	}
}
