package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

const hostilePayload = "\x1b[2J\xff{"

// pastStore leaves a store of two terms, each with a snapshot, deltas and an unreadable payload.
func pastStore(t *testing.T, deltas int) (data string, lastTerm uint64) {
	data, now := t.TempDir(), time.UnixMilli(1_700_000_000_000)
	world, err := simfeed.NewWorld(simfeed.Config{Markets: 5}, now)
	mustSucceed(t, err)
	for range 2 {
		now = now.Add(time.Hour)
		s, err := shard.Open(shard.Config{
			Dir: filepath.Join(data, "store"), Depth: 3, Decoders: providers.NewDecoder, Now: func() time.Time { return now },
			Feeds: []engine.FeedSettings{{Name: "acme", Kind: "native", TTLMS: 10_000, MaxWaitMS: 1000}},
		})
		mustSucceed(t, err)
		lastTerm, err = s.Begin(0)
		mustSucceed(t, err)
		sink, err := s.Sink("acme")
		mustSucceed(t, err)
		mustSucceed(t, sink.Deliver(&feed.Payload{Data: world.AppendSnapshot(nil, now)}))
		for range deltas {
			mustSucceed(t, sink.Deliver(&feed.Payload{Data: world.AppendDelta(nil, now)}))
		}
		mustSucceed(t, sink.Deliver(&feed.Payload{Data: []byte(hostilePayload)}))
		for worked := true; worked; {
			worked, err = s.Step()
			mustSucceed(t, err)
		}
		mustSucceed(t, s.Close())
	}
	return data, lastTerm
}

func runReplay(t *testing.T, args ...string) (stdout, stderr string, status int) {
	var out, complaints strings.Builder
	cmd := exec.CommandContext(t.Context(), "oddspine", append([]string{"replay"}, args...)...)
	cmd.Stdout, cmd.Stderr, cmd.Env = &out, &complaints, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return out.String(), complaints.String(), cmd.ProcessState.ExitCode()
}

func TestReplayOfAStoppedStore(t *testing.T) {
	t.Parallel()
	data, term := pastStore(t, 20)
	file := filepath.Join(t.TempDir(), "prices.csv")
	for _, c := range []struct {
		args   string
		status int
		want   string
	}{
		{"--verify", 0, `^Verified: (?s).*46 inputs.*the stored state`},
		{"--verify --json --from " + fmt.Sprint(term), 0, `"inputs":23,.*"differences":0`},
		{"--at 2023-11-15T00:00:00Z --market acme:m1", 0, `^acme:m1: suspended \(gap\); NOT USABLE: the service was not running`},
		{fmt.Sprint("--market acme:m1 --json --at ", term+1), 0, `"status":"open".*"usable":true}\n$`},
		{fmt.Sprint("--raw --revision ", term+1), 0, `^# \d+ .* role: revision\n\{"provider":"sim".*"snapshot"`},
		{fmt.Sprint("--revision ", term-1), 1, `no input has had position`},
		{"--unreadable", 0, `\(quoted\)\n"\\x1b\[2J\\xff\{"\n`},
		{"--unreadable --json", 0, `"data_base64":"G1sySv97"`},
		{"--check nothing", 1, `no check with the ref "nothing"`},
		{"--export " + file + " --market acme:m1", 0, `^Wrote \d+ quotes to`},
		{"--export " + file + " --market acme:none", 1, `never had market "acme:none"`},
		{"--export - --feed acme", 0, `^\{"time":1700003600000,.*"selection":"h"`},
		{"--raw", 2, `--raw needs --revision`},
		{"--serve --listen :0", 2, `beyond loopback.*--allow-anonymous`},
		{"--allow-anonymous", 2, `needs --serve`},
		{"--verify --resync", 2, `data resync`},
		{"--at now --from -1h", 2, `takes no from or to`},
		{"--from yesterday", 2, `invalid position or time`},
	} {
		stdout, stderr, status := runReplay(t, append(strings.Fields(c.args), "--data", data)...)
		if status != c.status || !regexp.MustCompile(c.want).MatchString(stdout+stderr) {
			t.Errorf("replay %s: exit %d\n%.1000s%s", c.args, status, stdout, stderr)
		}
	}
	// The export that failed has left the one before it alone.
	text, err := os.ReadFile(file)
	if left, _ := os.ReadDir(filepath.Dir(file)); err != nil || len(left) != 1 || !strings.Contains(string(text), ",acme:m1,") {
		t.Errorf("%v, %v: %.300s", left, err, text)
	}
}

func TestABackTestGetsEveryRevisionAndNoBet(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	data, _ := pastStore(t, 1500)
	history, _, _ := runReplay(t, "--data", data, "--json")
	var want []string
	for line := range strings.Lines(history) {
		q := new(market.Quote)
		mustSucceed(t, json.Unmarshal([]byte(line), q))
		_, state := stateOf(q)
		want = append(want, state)
	}

	serving := exec.CommandContext(ctx, "oddspine", "replay", "--data", data, "--serve", "--speed", "max", "--listen", "127.0.0.1:0")
	stderr, err := serving.StderrPipe()
	mustSucceed(t, err)
	mustSucceed(t, serving.Start())
	greeting, err := bufio.NewReader(stderr).ReadString('\n')
	mustSucceed(t, err)
	go func() { _, _ = io.Copy(io.Discard, stderr) }() // It ends with the process.
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(greeting)

	ws, reply, err := websocket.DefaultDialer.DialContext(ctx, "ws://"+address+"/v1/stream", nil)
	mustSucceed(t, err)
	defer reply.Body.Close()
	if _, frame, err := ws.ReadMessage(); err != nil || string(frame) != `[{"type":"replay"}]` || reply.Header.Get("Oddspine-Replay") != "true" {
		t.Errorf("a socket opens with %s and %v: %v", frame, reply.Header, err)
	}
	ws.Close()

	c, err := client.New(client.Config{URLs: []string{"http://" + address}, EveryRevision: true})
	mustSucceed(t, err)
	sub, err := c.Subscribe(ctx, client.Filter{})
	mustSucceed(t, err)
	defer sub.Close()
	var got []string
	for event := range sub.Events() {
		if mustSucceed(t, event.Err); event.Quote != nil {
			_, state := stateOf(event.Quote)
			if got = append(got, state); len(got) == len(want) {
				break
			}
		}
	}
	slices.Sort(want)
	if slices.Sort(got); len(want) < 3000 || !slices.Equal(got, want) {
		t.Errorf("got %d revisions, which are not the journal's %d", len(got), len(want))
	}
	verdict, err := c.Check(ctx, market.Check{Market: "acme:m1", Selection: "h", Policy: market.Any})
	if refusal, ok := errors.AsType[*client.Refusal](err); verdict.Accepted || !ok || refusal.Status != http.StatusForbidden {
		t.Errorf("a check got %+v, %v", verdict, err)
	}
	mustSucceed(t, serving.Process.Signal(os.Interrupt))
	mustSucceed(t, serving.Wait())
}
