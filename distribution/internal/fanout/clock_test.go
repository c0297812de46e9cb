package fanout

import (
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/internal/testenv/splittime"
)

func TestAClockThatIsSetBackLengthensNoPrice(t *testing.T) {
	const startMS = 1_000_000
	r, _ := loadedRig(t, "f:1")
	var elapsed time.Duration
	r.now = func() time.Time { return splittime.New(time.UnixMilli(r.nowMS), elapsed) }
	r.nowMS = startMS
	r.publish()
	waiting := r.connect(protocol.Options{})
	waiting.subscribe("a", "", "f:1")

	// The writer has died. A second later the clock is set back by a minute, so two seconds are left.
	elapsed = time.Second
	r.nowMS = startMS + 1000 - 60_000
	late := r.connect(protocol.Options{})
	late.subscribe("a", "", "f:1")
	for _, p := range []*peer{late, waiting} {
		p.expect("quote f:1@11; synced a false; heartbeat [{f 943000}]")
	}
	r.hub.Beat()
	late.expect("heartbeat [{f 943000}]")

	// A beat after the step is dated by the new time, and is not moved again.
	r.nowMS -= 10_000
	r.publish()
	r.hub.Beat()
	late.expect("heartbeat [{f 934000}]")
}
