package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/internal/httpx"
)

func TestReadySaysYesOnlyToAServiceThatIsReady(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/readyz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("/loading/readyz", func(w http.ResponseWriter, _ *http.Request) {
		httpx.Problem(w, http.StatusServiceUnavailable, "it is loading")
	})
	mux.HandleFunc("/other/readyz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "<html>") })
	plain, secure, gone := httptest.NewServer(mux), httptest.NewTLSServer(mux), httptest.NewServer(mux)
	defer plain.Close()
	defer secure.Close()
	gone.Close()
	for flags, want := range map[string]string{
		plain.URL: "ready\n<nil>", plain.Listener.Addr().String(): "ready\n<nil>", secure.URL + " --insecure": "ready\n<nil>",
		plain.URL + "/loading": "not ready: it is loading", plain.URL + "/other": "is that the operators' port",
		secure.URL: "certificate", gone.URL: "no service answers", "ftp://127.0.0.1": "invalid --ops address",
	} {
		out, err := runInProcess(t, strings.Fields("ready --ops "+flags)...)
		if got := fmt.Sprint(out, err); !strings.Contains(got, want) {
			t.Errorf("--ops %s gave %q, want %q", flags, got, want)
		}
	}
}
