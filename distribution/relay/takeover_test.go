package relay_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// drive steps the shard, and the relay if asked, until a call that waits for them has returned.
func (w *writer) drive(withRelay bool, call func()) {
	done := make(chan struct{})
	go func() { defer close(done); call() }()
	for {
		_, err := w.shard.Step()
		if must(w.t, err); withRelay {
			w.publish()
		}
		select {
		case <-done:
			return
		case <-time.After(50 * time.Microsecond):
		}
	}
}

func holdOn(id string) engine.Command {
	return engine.Command{Hold: &engine.Hold{Scope: market.Scope{Market: id}, Reason: id}}
}

func (w *writer) order(command engine.Command) {
	var err error
	w.drive(true, func() { _, err = w.shard.OrderHold(w.t.Context(), command) })
	must(w.t, err)
}

func (w *writer) wantHolds(want string) {
	w.t.Helper()
	var scopes []string
	w.drive(false, func() {
		holds, _ := w.shard.Holds(w.t.Context(), "")
		for _, h := range holds {
			scopes = append(scopes, h.String())
		}
	})
	if got := strings.Join(scopes, ", "); got != want {
		w.t.Fatalf("it holds %q, want %q", got, want)
	}
}

// standBy returns what lets time pass for a standby, looks at the log, and reports a takeover.
func (w *writer) standBy() (after func(time.Duration) bool) {
	standby, err := relay.NewStandby(w.config())
	must(w.t, err)
	return func(d time.Duration) bool {
		w.t.Helper()
		w.now = w.now.Add(d)
		if w.relay, err = standby.Step(w.t.Context()); w.relay != nil {
			w.publish()
		}
		if w.beforeLease == nil {
			must(w.t, err)
		}
		return w.relay != nil
	}
}

func TestAnotherStoreNeedsAHandoff(t *testing.T) {
	conn := connect(t)
	first, second := startWriter(t, conn), openWriter(t, conn)
	first.order(holdOn("acme:m1"))
	for _, stopped := range []bool{false, true} {
		if stopped {
			must(t, first.relay.Release(t.Context(), false))
		}
		if _, err := relay.Start(t.Context(), second.config()); !errors.Is(err, relay.ErrOwned) || !strings.Contains(err.Error(), "oddspine handoff --shard main") {
			t.Fatalf("a second writer got %v", err)
		}
	}
	if _, err := relay.Handoff(t.Context(), conn, "other", "ann"); !errors.Is(err, relay.ErrUnknownShard) {
		t.Errorf("an unknown shard gives %v", err)
	}
	_, err := relay.Handoff(t.Context(), conn, "main", "ann")
	must(t, err)
	second.start()
	second.wantHolds("market acme:m1")
}

// A writer that is told to hand off closes its connection, and a reply after that would be lost.
func TestAHandoffIsAnsweredBeforeTheWriterStops(t *testing.T) {
	w := openWriter(t, connect(t))
	events := make(chan string, 2)
	cfg := w.config()
	cfg.OnHandoff = func(by string) { events <- "stopped by " + by }
	var err error
	w.relay, err = relay.Start(t.Context(), cfg)
	must(t, err)
	w.publish()

	var first, second string
	w.drive(true, func() {
		order := fmt.Appendf(nil, `{"term":%d,"handoff_by":"ann"}`, w.shard.Watermark().Term)
		w.answers.Order(order, func(_ []byte, err error) { events <- fmt.Sprint("answered with ", err) })
		first, second = <-events, <-events
	})
	if first != "answered with <nil>" || second != "stopped by ann" {
		t.Errorf("it %s, and then %s", first, second)
	}
}

func TestAStandbyWaitsOutTheLeaseAndTheOldWriterChangesNothing(t *testing.T) {
	conn := connect(t)
	successor := openWriter(t, conn) // Its clock is the same, and its store empty.
	after := successor.standBy()
	if after(0) || after(time.Hour) {
		t.Fatal("the standby took a shard that never had a writer")
	}
	successor.now = successor.now.Add(-time.Hour)
	old := startWriter(t, conn)
	old.order(holdOn("acme:m1"))
	if after(0) || after(3999*time.Millisecond) {
		t.Fatal("it took a lease that had not lapsed")
	}
	old.changePrice()
	successor.beforeLease = old.publish // A record comes after the standby's last look.
	if after(time.Millisecond) || old.check() != nil {
		t.Fatal("an unseen record did not defeat the standby")
	}
	successor.beforeLease, successor.now = nil, old.now.Add(-time.Minute)
	if after(0) || !after(4*time.Second) {
		t.Fatal("it did not take over after four seconds")
	}
	successor.wantHolds("market acme:m1")
	if term := successor.shard.Watermark().Term; term <= old.shard.Watermark().Position {
		t.Errorf("term %d is not above the log", term)
	}
	before := len(records(t, conn))
	old.changePrice()
	if err := old.relay.Run(t.Context()); !errors.Is(err, relay.ErrFenced) {
		t.Errorf("the old writer ended with %v", err)
	}
	if now := len(records(t, conn)); now != before || old.check() == nil || successor.check() != nil {
		t.Errorf("it added %d records; its check got %v, and its successor's %v", now-before, old.check(), successor.check())
	}
}

func TestAReleaseDrainsTheOutboxAndNobodyWaits(t *testing.T) {
	conn := connect(t)
	first, second := startWriter(t, conn), openWriter(t, conn)
	first.order(holdOn("acme:old"))
	first.addMegabytes(5)
	first.changePrice()
	must(t, first.relay.Release(t.Context(), true))
	if first.wantChain(records(t, conn)); first.check() == nil {
		t.Error("it answered a check after it had let go")
	}
	if !second.standBy()(0) {
		t.Fatal("the standby waited")
	}
	second.order(engine.Command{Release: &engine.Release{Scope: market.Scope{Market: "acme:old"}}})
	second.order(holdOn("acme:new"))
	must(t, second.relay.Release(t.Context(), false))

	first.reopen()
	if !first.standBy()(0) {
		t.Fatal("the standby waited for a writer that had stopped")
	}
	first.wantHolds("market acme:new")
}

func TestATakeoverThatFindsNoControlStateHoldsEverything(t *testing.T) {
	conn := connect(t)
	startWriter(t, conn).order(holdOn("acme:m1"))
	second := openWriter(t, conn)
	after := second.standBy()
	after(0)
	js, _ := stream(t, conn)
	must(t, js.DeleteStream(t.Context(), "ODDSPINE_LOG_main"))
	if after(time.Minute) || !after(4*time.Second) {
		t.Fatal("the writer of a wiped log did not get four seconds")
	}
	second.wantHolds("everything")
}

func TestACommandIsAcknowledgedOnlyOnceTheLogHasIt(t *testing.T) {
	w := startWriter(t, connect(t))
	ctx, cancel := context.WithCancel(t.Context())
	answer := make(chan error, 1)
	before := w.shard.Watermark().Control
	go func() { _, err := w.shard.OrderHold(ctx, holdOn("acme:m1")); answer <- err }()
	for w.shard.Watermark().Control == before {
		_, err := w.shard.Step()
		must(t, err)
	}
	if cancel(); <-answer == nil {
		t.Error("it was acknowledged with the relay standing still")
	}
	w.wantHolds("market acme:m1")
}

func TestTheControlStateIsCompactedAndSurvivesAWipe(t *testing.T) {
	conn := connect(t)
	w := startWriter(t, conn)
	for i := range 150 {
		id := fmt.Sprint("acme:", i)
		if w.order(holdOn(id)); i != 7 {
			w.order(engine.Command{Release: &engine.Release{Scope: market.Scope{Market: id}}})
		}
	}
	entries, err := w.ControlEntries(t.Context())
	must(t, err)
	if entries[258].Topic != log.ControlBases {
		t.Errorf("after 257 changes came %s", entries[258].Topic)
	}
	js, _ := stream(t, conn)
	must(t, js.DeleteStream(t.Context(), "ODDSPINE_LOG_main"))
	w.changePrice()
	_, _ = w.relay.Step(t.Context()) // It finds out.
	if w.publish(); w.check() == nil {
		t.Error("a check was answered right after the wipe")
	}
	brief, cancel := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer cancel()
	if w.relay.Release(brief, true) == nil {
		t.Error("the lease was given up right after the wipe")
	}
	w.now = w.now.Add(10 * time.Second)
	must(t, w.relay.Release(t.Context(), true))
	successor := openWriter(t, conn)
	successor.start()
	successor.wantHolds("market acme:7")
}
