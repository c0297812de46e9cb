package main

import (
	"bufio"
	"context"
	"encoding/json"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

func mustSucceed(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// process is the real program, serving on ports of its own choice.
type process struct {
	*exec.Cmd
	URL, Ops, Data string
	stdout         strings.Builder
	logged         chan struct{}
}

func startProcess(ctx context.Context, t testing.TB, args ...string) *process {
	t.Helper()
	args = append(args, "--listen", "127.0.0.1:0", "--ops-listen", "127.0.0.1:0", "--log-format", "json")
	p := &process{Cmd: exec.CommandContext(ctx, "oddspine", args...), logged: make(chan struct{})}
	p.Stdout = &p.stdout
	stderr, err := p.StderrPipe()
	mustSucceed(t, err)
	mustSucceed(t, p.Start())
	t.Cleanup(func() { _ = p.stop(os.Kill) }) // It has usually ended already.
	lines := bufio.NewScanner(stderr)
	for p.URL == "" && lines.Scan() {
		t.Log(lines.Text())
		_ = json.Unmarshal(lines.Bytes(), p) // Only the line "serving" has these fields.
	}
	go func() {
		defer close(p.logged)
		for lines.Scan() {
			t.Log(lines.Text())
		}
	}()
	if p.URL == "" {
		t.Fatal("it never began to serve")
	}
	return p
}

func (p *process) stop(signal os.Signal) error {
	if err := p.Process.Signal(signal); err != nil {
		return err
	}
	<-p.logged
	return p.Wait()
}

func (p *process) subscribe(ctx context.Context, t *testing.T, filter client.Filter) *client.Subscription {
	t.Helper()
	c, err := client.New(client.Config{URLs: []string{p.URL}, EveryRevision: true})
	mustSucceed(t, err)
	sub, err := c.Subscribe(ctx, filter)
	mustSucceed(t, err)
	t.Cleanup(sub.Close)
	return sub
}

// revision names one state of one market.
type revision struct {
	market string
	number uint64
}

func stateOf(q *market.Quote) (revision, string) {
	state := *q
	state.ExpiresAt = 0
	return revision{q.Market, q.Revision}, string(state.AppendJSON(nil, market.View{}))
}

func TestAKillUnderLoadLosesAndReusesNoRevision(t *testing.T) {
	const markets, kills = 200, 3
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	provider, err := simfeed.NewServer(simfeed.ServerConfig{World: simfeed.Config{Markets: markets, Plain: true}, Rate: 3000})
	mustSucceed(t, err)
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	mustSucceed(t, err)
	go func() { _ = provider.Serve(ctx, listener) }() // A failure shows as a feed that never opens.
	// Nobody answers here, so a service that reads it gets no snapshot.
	mute, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	mustSucceed(t, err)
	defer mute.Close()

	data, seen, newest := t.TempDir(), map[revision]string{}, uint64(0)
	serveFrom := func(l net.Listener) *process {
		return startProcess(ctx, t, "serve", "--data", data, "--ttl", "1h", "--feed", "acme=native:tcp://"+l.Addr().String())
	}
	for kill := range kills {
		p, before, count := serveFrom(listener), newest, 0
		for event := range p.subscribe(ctx, t, client.Filter{}).Events() {
			if q := event.Quote; q != nil {
				if q.Revision <= before {
					t.Fatalf("%s came back at revision %d, but %d had been served", q.Market, q.Revision, before)
				}
				key, state := stateOf(q)
				seen[key], newest, count = state, max(newest, q.Revision), count+1
				if count == 1500+137*kill {
					_ = p.stop(os.Kill) // What is already on its way counts too.
				}
			} else if event.Kind == client.Disconnected {
				break
			}
		}
		if count < 1500 {
			t.Fatalf("only %d quotes came", count)
		}
	}

	p := serveFrom(mute)
	quotes := p.subscribe(ctx, t, client.Filter{}).Quotes()
	for _, q := range quotes {
		if q.Status != market.Suspended || !q.Reasons.Has(market.ReasonRestart) || q.Revision <= newest {
			t.Fatalf("with no snapshot, %s is %s (%s) at revision %d", q.Market, q.Status, q.Reasons, q.Revision)
		}
	}
	if len(quotes) != 2*markets { // Each has a canonical one.
		t.Errorf("%d markets are left", len(quotes))
	}
	second, err := exec.CommandContext(ctx, "oddspine", p.Args[1:]...).CombinedOutput()
	if err == nil || !strings.Contains(string(second), "in use by another oddspine process") {
		t.Errorf("a second process on the folder: %v, %s", err, second)
	}
	mustSucceed(t, p.stop(syscall.SIGTERM))
	wantJournaled(t, data, seen)
}

// wantJournaled replays the store's journal, which must give every state seen.
func wantJournaled(t *testing.T, data string, seen map[revision]string) {
	t.Helper()
	s, err := shard.Open(shard.Config{Dir: filepath.Join(data, "store"), Decoders: providers.NewDecoder})
	mustSucceed(t, err)
	defer s.Close()
	_, err = s.Begin(0)
	mustSucceed(t, err)
	e, total := engine.New(providers.NewDecoder), len(seen)
	mustSucceed(t, s.Archive.Journal(0, func(in *engine.Input) error {
		e.Step(in)
		for q := range e.Revised() {
			if key, state := stateOf(q); seen[key] == state {
				delete(seen, key)
			}
		}
		return nil
	}))
	if len(seen) > 0 {
		t.Errorf("%d of the %d revisions that were served are not in the journal", len(seen), total)
	}
}

func TestDemoServesMovingQuotesAndCleansUp(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	p := startProcess(ctx, t, "demo")
	sub, moves := p.subscribe(ctx, t, client.Filter{Canonical: new(false)}), 0
	for event := range sub.Events() {
		if event.Quote != nil && event.Quote.Seq > 0 {
			if _, usable := sub.Usable(event.Market, event.Quote.Selections[0].ID); usable {
				moves++
			}
		}
		if moves == 30 {
			break
		}
	}
	status, err := exec.CommandContext(ctx, "oddspine", "status", "--ops", p.Ops).Output()
	if moves < 30 || err != nil || !strings.Contains(string(status), "acme    native") {
		t.Errorf("%d usable moves; status gave %v, %s", moves, err, status)
	}
	mustSucceed(t, p.stop(os.Interrupt))
	if tour := p.stdout.String(); !strings.Contains(tour, "watch --url "+p.URL) {
		t.Errorf("it printed %q", tour)
	}
	if _, err := os.Stat(p.Data); !os.IsNotExist(err) {
		t.Errorf("its store %s is still there", p.Data)
	}
}
