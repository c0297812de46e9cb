package main

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"github.com/gorilla/websocket"
)

func TestAKeyInTheURLsPathIsShownNowhere(t *testing.T) {
	const key = "k3y-in-the-path"
	dialled := make(chan struct{}, 2)
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case dialled <- struct{}{}:
		default:
		}
		if conn, err := new(websocket.Upgrader).Upgrade(w, r, nil); err == nil {
			_ = conn.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(websocket.ClosePolicyViolation, "unknown key "+key))
			_, _, _ = conn.ReadMessage() // It waits for the other side to hang up.
			conn.Close()
		}
	}))
	defer provider.Close()
	address := strings.TrimPrefix(provider.URL, "http://") + "/feed/" + key

	var log strings.Builder
	data := t.TempDir()
	serve := exec.CommandContext(t.Context(), "oddspine", "serve", "--data", data, "--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0",
		"--log-level", "debug", "--feed", "a=native:ws://"+address)
	serve.Stderr = &log
	mustSucceed(t, serve.Start())
	<-dialled
	<-dialled // The first link's end has been reported by now.
	mustSucceed(t, serve.Process.Signal(syscall.SIGTERM))
	mustSucceed(t, serve.Wait())
	if text := log.String(); strings.Contains(text, key) || !strings.Contains(text, "unknown key ***") {
		t.Errorf("the log is:\n%s", text)
	}

	for _, mistyped := range []string{address, "ws:/" + address, "http://" + address, "odds.example.com/" + key} {
		output, err := exec.CommandContext(t.Context(), "oddspine", "validate", "--feed", "a=native:"+mistyped).CombinedOutput()
		if err == nil || strings.Contains(string(output), key) {
			t.Errorf("%s gave %v: %s", mistyped, err, output)
		}
	}
}
