package relay_test

import (
	"errors"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/relay"
)

func TestAStalledWriterLetsAStandbyTakeOver(t *testing.T) {
	conn := connect(t)
	stalled := startWriter(t, conn)
	successor := openWriter(t, conn)
	standby, err := relay.NewStandby(successor.config())
	must(t, err)
	// The stalled writer's relay runs on, and its shard takes no step.
	for began := stalled.now; successor.relay == nil; {
		if stalled.now.Sub(began) > 8*time.Second {
			t.Fatal("the standby has not taken over")
		}
		stalled.now = stalled.now.Add(500 * time.Millisecond)
		successor.now = stalled.now
		_, err := stalled.relay.Step(t.Context())
		if overdue := stalled.now.Sub(began) > 3*time.Second; errors.Is(err, relay.ErrStalled) != overdue {
			t.Fatalf("after %s, a step gave %v", stalled.now.Sub(began), err)
		}
		successor.relay, err = standby.Step(t.Context())
		must(t, err)
	}
	if stalled.relay.Leads() {
		t.Error("the stalled writer still leads")
	}
}
