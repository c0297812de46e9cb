package relay_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/relay"
)

// loseTerm has the log forget its last lease and all that followed, so that the one before stands again.
func (w *writer) loseTerm(conn *nats.Conn) {
	w.t.Helper()
	_, s := stream(w.t, conn)
	tail, err := w.Tail(w.t.Context())
	must(w.t, err)
	for sequence := tail.Fence; sequence <= tail.Sequence; sequence++ {
		must(w.t, s.DeleteMsg(w.t.Context(), sequence))
	}
}

func TestASuccessorWithASlowClockUsesNoRevisionTwice(t *testing.T) {
	conn := connect(t)
	old := startWriter(t, conn)
	old.changePrice()
	old.changePrice() // Neither gets to the log.
	var terms []uint64
	for i := range time.Duration(2) {
		successor := openWriter(t, conn)
		successor.now = successor.now.Add(-time.Hour + i*time.Millisecond)
		after := successor.standBy()
		if after(0); !after(4 * time.Second) {
			t.Fatal("it did not take over")
		}
		terms = append(terms, successor.shard.Watermark().Term)
		successor.loseTerm(conn)
	}
	if used := old.shard.Watermark().Position; terms[0] <= used || terms[0] == terms[1] {
		t.Errorf("the old writer got to %d, and successors that did not know of each other began at %d", used, terms)
	}
}

func TestAStandbyRemembersALeaseThatTheLogHasLost(t *testing.T) {
	conn := connect(t)
	first, second, third := startWriter(t, conn), openWriter(t, conn), openWriter(t, conn)
	must(t, first.relay.Release(t.Context(), true))
	second.now = second.now.Add(time.Hour)
	second.start()
	after := third.standBy()
	after(0)
	second.loseTerm(conn)
	if after(time.Second) || !after(4*time.Second) {
		t.Fatal("it did not wait for the lost lease to lapse")
	}
	if third.wantHolds("everything"); third.shard.Watermark().Term <= second.shard.Watermark().Position {
		t.Error("its term is below the one that was lost")
	}
}

func TestAWriterThatWritesItsLeaseAgainWaitsOutAnyOther(t *testing.T) {
	conn := connect(t)
	w := startWriter(t, conn)
	js, _ := stream(t, conn)
	must(t, js.DeleteStream(t.Context(), "ODDSPINE_LOG_main"))
	w.changePrice()
	_, _ = w.relay.Step(t.Context()) // It finds out.
	for beat := range 7 {
		if w.publish(); (w.check() == nil) != (beat == 6) {
			t.Fatalf("after %d beats, a check gets %v", beat, w.check())
		}
		w.now = w.now.Add(500 * time.Millisecond)
	}
}

// After a rewind a fence can fit another writer's lease, and so proves nothing by itself.
func TestAWriterLooksAtTheLeaseAfterAStrangeMessageOrAPause(t *testing.T) {
	conn := connect(t)
	w := startWriter(t, conn)
	tail, err := w.Tail(t.Context())
	must(t, err)
	_, err = w.Shard.Append(t.Context(), log.Records, new(log.Record).Messages()[0], tail.Fence)
	must(t, err)
	w.changePrice()
	if _, err := w.relay.Step(t.Context()); err == nil || w.check() == nil {
		t.Errorf("it went on behind another's message: %v", err)
	}
	w.now = w.now.Add(time.Second)
	if w.publish(); w.check() != nil {
		t.Error("it did not carry on under a lease that was its own")
	}

	tail, err = w.Tail(t.Context())
	must(t, err)
	_, err = w.TakeLease(t.Context(), log.Lease{Term: 1 << 52, Store: "other"}, tail.Sequence)
	must(t, err)
	w.now = w.now.Add(3 * time.Second)
	if _, err := w.relay.Step(t.Context()); !errors.Is(err, relay.ErrFenced) {
		t.Errorf("its first step after a pause gives %v", err)
	}
}

func TestNoTrimmingOutlivesTheMessagesThatItWasMeantFor(t *testing.T) {
	conn := connect(t)
	w := startWriter(t, conn) // Its base makes a trimming of each control topic due.
	js, _ := stream(t, conn)
	must(t, js.DeleteStream(t.Context(), "ODDSPINE_LOG_main"))
	w.changePrice()
	_, _ = w.relay.Step(t.Context()) // It finds out.
	w.publish()
	trims := 0
	for w.relay.Trim(t.Context()) {
		trims++
	}
	if trims != 2 {
		t.Errorf("%d trimmings were due, want only the new base's two", trims)
	}
}

// rewinding is a log that ends as the test says.
type rewinding struct {
	*writer
	tail log.Tail
}

func (l *rewinding) Tail(context.Context) (log.Tail, error) { return l.tail, nil }

func TestALogThatEndsAtTheSameSequenceUnderAnotherLeaseHasNotStoodStill(t *testing.T) {
	conn := connect(t)
	startWriter(t, conn)
	w := &rewinding{writer: openWriter(t, conn)}
	cfg := w.config()
	cfg.Log = w
	standby, err := relay.NewStandby(cfg)
	must(t, err)
	w.tail, err = w.writer.Tail(t.Context())
	must(t, err)
	for range 2 {
		if r, err := standby.Step(t.Context()); r != nil || err != nil {
			t.Fatalf("it did not wait: %v", err)
		}
		w.tail.Lease.Term++
		w.now = w.now.Add(4 * time.Second)
	}
}

func TestAWriterThatWasSupplantedHoldsEverything(t *testing.T) {
	for _, want := range []string{"", "everything"} {
		conn := connect(t)
		old, successor := startWriter(t, conn), openWriter(t, conn)
		after := successor.standBy()
		if after(0); !after(4 * time.Second) {
			t.Fatal("it did not take over")
		}
		if successor.loseTerm(conn); want != "" {
			old.changePrice()
			_, _ = old.relay.Step(t.Context()) // It finds that sequences were used.
			old.order(holdOn("acme:m1"))
		}
		successor.now = successor.now.Add(3 * time.Second)
		successor.publish()
		successor.wantHolds(want)
	}
}
