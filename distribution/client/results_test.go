package client

import (
	"errors"
	"net/http"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/oddspine/oddspine/internal/httpx"
)

func TestFollowResultsKeepsItsCursorThroughAFailure(t *testing.T) {
	var failed atomic.Bool
	url := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch after := r.URL.Query().Get("after"); {
		case after == "":
			httpx.EncodedJSON(w, http.StatusOK, []byte(`{"results":[{"id":"1","market":"f:m","supersedes":null}],"next":"a"}`))
		case after == "a" && !failed.Swap(true):
			httpx.Problem(w, http.StatusServiceUnavailable, "NATS has no leader")
		case after == "a":
			httpx.EncodedJSON(w, http.StatusOK, []byte(`{"results":[{"id":"2","market":"f:m","supersedes":"1"}],"next":"b"}`))
		default:
			httpx.Problem(w, http.StatusGone, "too old")
		}
	})
	var got []string
	for page, err := range newClient(t, Config{URLs: []string{url}}).FollowResults(t.Context(), "") {
		switch {
		case errors.Is(err, ErrCursorExpired):
			got = append(got, "expired")
		case err != nil:
			got = append(got, "failed")
		default:
			got = append(got, page.Results[0].Supersedes+">"+page.Results[0].ID+" "+page.Next)
		}
	}
	if want := []string{">1 a", "failed", "1>2 b", "expired"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
