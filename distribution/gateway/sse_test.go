package gateway

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
)

func (r *rig) listen(query string, header http.Header) *socketClient {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	r.Cleanup(cancel)
	request := must(http.NewRequestWithContext(ctx, http.MethodGet, r.url+"/v1/stream?"+query, nil))
	request.Header = header
	response := must(http.DefaultClient.Do(request)) //nolint:bodyclose // The cleanup closes it.
	r.Cleanup(func() { response.Body.Close() })
	if response.StatusCode != http.StatusOK || response.Header.Get("Content-Type") != "text/event-stream" {
		r.Fatal(response.Status, response.Header)
	}
	return &socketClient{T: r.T, events: bufio.NewReader(response.Body)}
}

func (c *socketClient) readEvent() (data []byte, err error) {
	for {
		line, err := c.events.ReadBytes('\n')
		switch field, value, _ := bytes.Cut(bytes.TrimSuffix(line, []byte("\n")), []byte(": ")); string(field) {
		case "":
			return data, err
		case "data":
			data = value
		case "id":
			c.lastID = string(value)
		default:
			c.Fatalf("a stray line: %q", line)
		}
	}
}

// expectEnd checks how a stream of either kind ends.
func (c *socketClient) expectEnd(closeCode int, errorCode string) {
	c.Helper()
	if c.ws != nil {
		c.expectClose(closeCode)
		return
	}
	c.expect("error", `"code":"`+errorCode+`"`)
	if m, err := c.read(); !errors.Is(err, io.EOF) {
		c.Fatalf("the reply goes on: %s, %v", m.Raw, err)
	}
}

func TestEventsResumeByTheirIDAndEndWithARestart(t *testing.T) {
	r := newRig(t, Config{})
	const query = "markets=f:1&market=f:2&in_play=false&format=american&depth=1"
	c := r.listen(query, nil)
	tricky := scripted.Quote("f:1", 200)
	tricky.Name = "a\n\nid: 1\r" + `{"type":"heartbeat","time":1,"cursor":"x"}`
	w := r.serve(tricky, scripted.Quote("f:2", 200), scripted.Quote("f:3", 200))
	c.expect("quote", `"f:1"`, `"back":[["+100","25"]]`)
	c.expect("quote", `"f:2"`)
	c.expect("synced", `"id":"sse","resumed":false`)
	cursor := c.expect("heartbeat").Cursor
	if c.lastID != cursor {
		t.Fatalf("the event's ID is %q, and the cursor %q", c.lastID, cursor)
	}
	w.publish(func(s *scripted.Writer) { s.Next().Set(scripted.Quote("f:2", 300)) })
	c.expect("delta", `"f:2"`, "+200")

	for _, again := range []*socketClient{
		r.listen(query+"&cursor=older", http.Header{"Last-Event-ID": {cursor}}), r.listen(query+"&cursor="+cursor, nil),
	} {
		again.expect("quote", `"f:2"`)
		again.expect("synced", `"resumed":true`)
	}
	go r.stop()
	c.expectEnd(protocol.CloseRestart, "restart")
}

func TestEventsEndWhenTheirSubscriptionIsRefused(t *testing.T) {
	r := newRig(t, Config{Limits: Limits{ListEntries: 2}})
	r.serve()
	r.expect("GET /v1/stream?feeds=a,b,c", nil, 400, "2 entries")
	ahead := protocol.Cursor{Shards: []protocol.Progress{{Shard: "main", Term: 10, From: 99, Reached: 99}}}
	r.listen("cursor="+string(ahead.Append(nil)), nil).expectEnd(0, "behind")
	r.awaitMetric("connections 0")
}

func TestLosslessEventsThatFallBehindLearnWhy(t *testing.T) {
	r := newRig(t, Config{Limits: Limits{TotalBacklogBytes: 1 << 20, WriteTimeout: timeout}})
	w := r.serve()
	stalled := r.listen("conflate=false", nil)
	stalled.expect("synced")
	r.flood(w, func() bool { return r.gateway.hub.Stats().Dropped > 0 })
	var last protocol.Message
	for m, err := stalled.read(); err == nil; m, err = stalled.read() {
		last = m
	}
	if last.Code != "too_slow" {
		t.Fatalf("the last message is %.200s", last.Raw)
	}
}
