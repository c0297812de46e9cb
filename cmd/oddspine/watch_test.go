package main

import (
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/cli"
)

// losingGateway syncs one market and closes with 4008, and has another from then on.
func losingGateway() http.HandlerFunc {
	var again atomic.Bool
	return func(w http.ResponseWriter, r *http.Request) {
		ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer ws.Close()
		frame := `[{"type":"quote","market":"f:a","revision":1,"selections":[{"id":"h","back":[["-110",null]]}]},` +
			`{"type":"synced","resumed":false},{"type":"heartbeat","time":1,"expires":{"f":3600000}}]`
		first := !again.Swap(true)
		if !first {
			frame = `[{"type":"removed","market":"f:a","revision":2},` + strings.Replace(frame[1:], "f:a", "f:b", 1)
		}
		if err = ws.WriteMessage(websocket.TextMessage, []byte(frame)); err == nil && first {
			err = ws.WriteMessage(websocket.CloseMessage, websocket.FormatCloseMessage(4008, "too slow"))
		}
		for err == nil {
			_, _, err = ws.ReadMessage()
		}
	}
}

func TestWatchPrintsLinesThroughALostConnection(t *testing.T) {
	out, notes, err := runClient(t, newWatchCommand(), losingGateway(), "--every-revision --format american --count 2")
	lines := strings.Split(strings.TrimSpace(out), "\n")
	if err != nil || len(lines) != 3 || !strings.Contains(lines[0], `"back":[["-110",null]]`) ||
		lines[1] != `{"type":"removed","market":"f:a","revision":2}` || !strings.HasPrefix(lines[2], `{"market":"f:b"`) {
		t.Errorf("got %v and\n%s", err, out)
	}
	for _, want := range []string{"connected to http://", "revisions were lost: too slow (close code 4008)", "feed f expired"} {
		if !strings.Contains(notes, want) {
			t.Errorf("%q is missing from\n%s", want, notes)
		}
	}
}

func TestWatchOnceNamesAMissingMarket(t *testing.T) {
	out, notes, err := runClient(t, newWatchCommand(), losingGateway(), "--once --format american f:x")
	if !errors.Is(err, cli.ErrNo) || !strings.Contains(notes, `"f:x"`) || strings.Count(out, "\n") != 1 {
		t.Errorf("got %v, %q and %q", err, notes, out)
	}
}

func TestWatchSaysThatItShowsAReplay(t *testing.T) {
	replay := func(w http.ResponseWriter, r *http.Request) {
		ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
		if err != nil {
			return
		}
		defer ws.Close()
		err = ws.WriteMessage(websocket.TextMessage, []byte(`[{"type":"replay"},{"type":"synced"},{"type":"heartbeat","time":1},`+
			`{"type":"quote","market":"f:a","revision":1}]`))
		for err == nil {
			_, _, err = ws.ReadMessage()
		}
	}
	for args, want := range map[string]string{"--once": "this is a replay", "--count 1": "which plays a replay"} {
		if _, notes, err := runClient(t, newWatchCommand(), http.HandlerFunc(replay), args); err != nil || !strings.Contains(notes, want) {
			t.Errorf("%s gives %q and %v", args, notes, err)
		}
	}
	if _, notes, _ := runClient(t, newWatchCommand(), losingGateway(), "--count 2 --format american"); strings.Contains(notes, "replay") {
		t.Errorf("a live gateway gives %q", notes)
	}
}

func TestWatchAsksForCanonicalMarketsOrSources(t *testing.T) {
	for flag, want := range map[string]string{"--canonical": `"canonical":true`, "--sources": `"canonical":false`} {
		requests := make(chan string, 1)
		gateway := func(w http.ResponseWriter, r *http.Request) {
			ws, err := new(websocket.Upgrader).Upgrade(w, r, nil)
			if err != nil {
				return
			}
			defer ws.Close()
			_, request, _ := ws.ReadMessage()
			requests <- string(request)
			_ = ws.WriteMessage(websocket.TextMessage, []byte(`[{"type":"synced"},{"type":"heartbeat","time":1}]`))
			_, _, _ = ws.ReadMessage()
		}
		if _, _, err := runClient(t, newWatchCommand(), http.HandlerFunc(gateway), "--once "+flag); err != nil {
			t.Fatal(err)
		}
		if request := <-requests; !strings.Contains(request, want) {
			t.Errorf("%s sends %s", flag, request)
		}
	}
}

func TestWatchTellsMisuseFromNoAnswer(t *testing.T) {
	for args, want := range map[string]bool{
		"--depth 0": true, "--format hex": true, "--count 0": true, "--interval 1s --every-revision": true,
		"--market=": true, "--url ftp://gw": true, "--canonical --sources": true, "--once": false,
	} {
		_, _, err := runClient(t, newWatchCommand(), http.NotFoundHandler(), args)
		if err == nil || badinput.Is(err) != want {
			t.Errorf("%s gives %v", args, err)
		}
	}
}
