package gateway

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

const subscribeToAll = `{"op":"subscribe","id":"a"}`

func TestStreamFromLoadToShutdown(t *testing.T) {
	r := newRig(t, Config{})
	c := r.dial("depth=1")
	c.send(subscribeToAll)
	w := r.serve(scripted.Quote("f:1", 200))
	c.expect("quote", `"market":"f:1","revision":11`, `"back":[["2","25"]]`)
	c.expect("synced", `"id":"a","resumed":false`)
	cursor := c.expect("heartbeat", `"time":1000000`, `"expires":{"f":1003000}`).Cursor
	c.expect("heartbeat")

	w.publish(func(s *scripted.Writer) {
		s.Next().Set(scripted.Quote("f:1", 210))
		s.Next().SetStream("f", func(s *record.Stream) { s.Reasons = market.ReasonGap })
	})
	c.expect("delta", `"revision":12,"prev":11`, `"back":[["2.1","25"]]`)
	c.expect("delta", `"revision":13,"prev":12`, `"status":"suspended","reasons":["gap"]`)

	again := r.dial("depth=1")
	again.send(`{"op":"subscribe","id":"b","cursor":"` + cursor + `"}`)
	again.expect("quote", `"revision":13`)
	again.expect("synced", `"resumed":true`)
	again.ws.Close()
	r.awaitMetric("connections 1")

	w.publish(func(s *scripted.Writer) {
		s.Restart()
		s.Next().Remove("f:1")
	})
	c.expect("removed", `"market":"f:1","revision":114`)
	r.awaitMetric(`reloads_total{shard="main"} 1`)
	r.awaitMetric(`replica_position{shard="main"} 114`)

	go r.stop()
	c.expectClose(protocol.CloseRestart)
	r.expect("GET /v1/stream", nil, 503, "stopping")
}

func TestLastSuspensionArrivesBeforeTheClose(t *testing.T) {
	r := newRig(t, Config{})
	w := r.serve(scripted.Quote("f:1", 200))
	c := r.dial("")
	c.send(subscribeToAll)
	c.expect("quote")
	c.expect("synced")
	// The other markets keep the gateway busy with this record when it is stopped.
	w.publish(func(s *scripted.Writer) {
		s.Next().SetStream("f", func(s *record.Stream) { s.Reasons = market.ReasonDisconnected })
		for i := range 300 {
			s.Set(scripted.Quote(fmt.Sprint("g:", i), 200))
		}
	})
	go r.stop()
	for range 300 {
		c.expect("quote", `"feed":"g"`)
	}
	c.expect("delta", `"market":"f:1"`, `"status":"suspended"`)
	c.expectClose(protocol.CloseRestart)
}

func TestLimitsRefuseOnlyWhatExceedsThem(t *testing.T) {
	r := newRig(t, Config{Limits: Limits{Connections: 2, Subscriptions: 2, ListEntries: 2, IDBytes: 2, FrameBytes: 200}})
	r.serve()
	c, other := r.dial(""), r.dial("")
	r.expect("GET /v1/stream", nil, 503, "limit of 2 connections")
	for _, step := range [][3]string{
		{`nonsense`, "error", "bad_request"},
		{`{"op":"dance","id":"a"}`, "error", "unknown_op"},
		{`{"op":"unsubscribe","id":"a"}`, "error", "unknown_id"},
		{`{"op":"subscribe","id":"abc"}`, "error", "2 bytes"},
		{`{"op":"subscribe","id":"a","feeds":["f","g"]}`, "synced", `"a"`},
		{`{"op":"subscribe","id":"b","feeds":["h"]}`, "error", "2 entries"},
		{`{"op":"subscribe","id":"b"}`, "synced", `"b"`},
		{`{"op":"subscribe","id":"c"}`, "error", "2 subscriptions"},
		{`{"op":"subscribe","id":"a","feeds":["h"]}`, "synced", `"a"`},
	} {
		c.send(step[0])
		c.expect(step[1], step[2])
	}
	c.send(strings.Repeat(" ", 100_000))
	c.expectClose(protocol.CloseTooBig)
	other.send(subscribeToAll)
	other.expect("synced")
	r.awaitMetric("connections 1")
	other.ws.Close()
}

// bulky is a whole quote of 64 KiB, so that a few fill a socket's buffers.
func bulky(n int) *market.Quote {
	q := scripted.Quote("f:1", 200)
	q.Name = fmt.Sprint(n, strings.Repeat("x", 64<<10))
	return q
}

// flood publishes bulky quotes until done, and sees a reader get every one.
func (r *rig) flood(w *writer, done func() bool) {
	r.Helper()
	reader := r.dial("conflate=false")
	defer reader.ws.Close()
	reader.send(subscribeToAll)
	reader.expect("synced")
	for n := 0; !done(); n++ {
		if n == 2000 {
			r.Fatal("the stalled client is still connected")
		}
		w.publish(func(s *scripted.Writer) { s.Next().Set(bulky(n)) })
		reader.expect("quote", fmt.Sprintf(`"name":"%dx`, n))
	}
}

func (r *rig) dialStalled(query string) *socketClient {
	c := r.dial(query)
	c.send(subscribeToAll)
	c.expect("synced")
	return c
}

func TestClientThatNeverReadsTimesOutAndSlowsNoOther(t *testing.T) {
	r := newRig(t, Config{Limits: Limits{WriteTimeout: time.Second}})
	w := r.serve()
	r.dialStalled("")
	// Conflation may begin before the socket's buffers are full, but a frame then
	// waits for room in the end.
	sent := 0
	r.flood(w, func() bool { sent++; return sent > 300 || r.gateway.metrics.timeouts.Load() > 0 })
	r.awaitMetric(`slow_clients_total{outcome="timed_out"} 1`)
	r.awaitMetric("connections 0")
}

func TestLosslessClientThatFallsBehindLearnsWhy(t *testing.T) {
	r := newRig(t, Config{Limits: Limits{TotalBacklogBytes: 1 << 20, WriteTimeout: timeout}})
	w := r.serve()
	stalled := r.dialStalled("conflate=false")
	r.flood(w, func() bool { return r.gateway.hub.Stats().Dropped > 0 })
	stalled.expectClose(protocol.CloseLostRevisions)
}
