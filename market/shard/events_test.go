package shard_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/market/internal/shardtest"
	"github.com/oddspine/oddspine/market/shard"
)

func (r *rig) wantEvents(want ...string) {
	r.T.Helper()
	var got []string
	for _, e := range slices.Backward(r.Monitor.Events(100)) {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s x%d %s", e.Feed, e.Kind, e.Count, e.Detail)))
	}
	if !slices.Equal(got, want) {
		r.T.Errorf("the events are\n%s", strings.Join(got, "\n"))
	}
}

// stepFor plays the writer until a question is answered.
func stepFor[T any](r *rig, ask func(context.Context) (T, error)) (answer T) {
	r.T.Helper()
	done := make(chan error, 1)
	go func() {
		var err error
		answer, err = ask(r.T.Context())
		done <- err
	}()
	for len(done) == 0 {
		r.Drain()
	}
	r.Must(<-done)
	return answer
}

func TestRecentEventsTellOfFaultsAndNotOfRoutine(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	pass := func() { r.Drain(); r.Now = r.Now.Add(2 * time.Second) }
	snapshot := func(seq int) {
		r.Send("acme", fmt.Sprintf(`{"type":"snapshot","epoch":1,"seq":%d,"markets":[{"id":"m1"}]}`, seq))
	}
	r.Sink("acme").Down("", "refused")
	pass()
	r.Sink("acme").Down("", "refused")
	r.Connect("acme")
	pass()
	r.Send("acme", shardtest.PriceDelta(1, "3"))
	r.Send("acme", shardtest.PriceDelta(1, "3"))
	snapshot(2)
	r.Send("acme", shardtest.PriceDelta(4, "3"))
	snapshot(5)
	r.Send("acme", shardtest.PriceDelta(7, "3"))
	r.Sink("acme").Down("", "refused")
	r.Drain()
	r.wantEvents("acme link_down x1 refused", "acme link_up x1", "acme snapshot x1",
		"acme snapshot x1", "acme gap x2 seq 7 came after 5", "acme link_down x1 refused")
}

func TestAFloodIsOneEventAndTheOldestAreForgotten(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.Connect("acme")
	for range 1000 {
		r.Send("acme", "junk")
	}
	r.Drain()
	if events := r.Monitor.Events(500); len(events) > 4 || !slices.ContainsFunc(events, func(e shard.Event) bool { return e.Count == 1000 }) {
		t.Fatalf("a flood left %+v", events)
	}
	for range 600 {
		r.Now = r.Now.Add(2 * time.Second)
		r.Sink("other").Up("")
		r.Drain()
	}
	events := r.Monitor.Events(1000)
	if len(events) != 500 || events[0].ID-events[499].ID != 499 || events[0].Time != r.Now.UnixMilli() {
		t.Errorf("%d are kept, the newest being %+v", len(events), events[0])
	}
}

func TestASampleHasTheWorstLagSinceTheLast(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.Connect("acme")
	before := stepFor(r, r.Monitor.Sample).Feeds["acme"].Inputs
	for _, lag := range []int64{20, 250, 30} {
		r.Now = r.Now.Add(time.Millisecond)
		r.Send("acme", fmt.Sprintf(`{"type":"heartbeat","epoch":1,"seq":0,"time":%d}`, r.Now.UnixMilli()-lag))
	}
	r.Drain()
	feeds := stepFor(r, r.Monitor.Sample).Feeds
	if f := feeds["acme"]; f.LagMS == nil || *f.LagMS != 250 || f.Inputs != before+3 || !f.InSync || feeds["other"].InSync {
		t.Errorf("got %+v", feeds)
	}
	r.Send("acme", shardtest.PriceDelta(2, "3"))
	r.Drain()
	if f := stepFor(r, r.Monitor.Sample).Feeds["acme"]; f.LagMS != nil || f.InSync {
		t.Errorf("after a gap with no date: %+v", f)
	}
}

func TestAnOverviewHasFreshFeedsAndCountsMarketsSeldom(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.Connect("acme")
	// The census may outlast the patience of the call that starts it.
	overview := func() shard.Overview { stepFor(r, r.Monitor.Overview); return stepFor(r, r.Monitor.Overview) }
	if o := overview(); o.Feeds[0].Open != 1 || o.CountedMS != 0 {
		t.Errorf("at first: %+v", o)
	}
	r.Send("acme", shardtest.PriceDelta(2, "3"))
	r.Drain()
	r.Now = r.Now.Add(100 * time.Millisecond)
	if o := overview(); o.Feeds[0].Streams[0].Reasons == 0 || o.Feeds[0].Open != 1 || o.CountedMS != 100 {
		t.Errorf("just after a gap: %+v", o)
	}
	r.Now = r.Now.Add(time.Second)
	if o := overview(); o.Feeds[0].Suspended != 1 || o.Faulted["acme"] != 1 || o.CountedMS != 0 {
		t.Errorf("a second later: %+v", o)
	}
}
