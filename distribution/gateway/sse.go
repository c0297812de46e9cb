package gateway

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/fanout"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/internal/httpx"
)

// sseID names the one subscription of a reply of server-sent events.
const sseID = "sse"

// farewells are the error codes that stand in for close codes.
var farewells = map[int]string{
	protocol.CloseRestart: protocol.CodeRestart, protocol.CloseUnauthorized: protocol.CodeUnauthorized,
	protocol.CloseLostRevisions: protocol.CodeTooSlow,
}

// sse carries one connection of the hub as server-sent events, on its request's goroutine.
type sse struct {
	*pass
	w      http.ResponseWriter
	woken  chan struct{}
	closed chan protocol.Refusal
}

func (g *Gateway) serveSSE(w http.ResponseWriter, r *http.Request, query url.Values, options protocol.Options) {
	filter, filterErr := parseSSEFilter(query, g.cfg.Limits.ListEntries)
	settings, settingsErr := protocol.ParseSettings(query, query.Get("view"))
	request := &protocol.Request{Op: protocol.OpSubscribe, ID: sseID, Filter: filter, Settings: settings}
	if err := cmp.Or(filterErr, settingsErr, request.Complete()); err != nil {
		httpx.Problem(w, http.StatusBadRequest, err.Error())
		return
	}
	s := &sse{pass: g.newPass(r), w: w, woken: make(chan struct{}, 1), closed: make(chan protocol.Refusal, 1)}
	conn := s.begin(w, options, s)
	if conn == nil {
		return
	}
	g.sockets.Add(1)
	defer g.sockets.Add(-1)
	defer s.end()
	h := w.Header()
	h.Set("Content-Type", "text/event-stream")
	h.Set("Cache-Control", "no-store, no-transform")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Accel-Buffering", "no") // Or nginx would hold the events back.
	if r.Method == http.MethodHead || s.write() != nil || g.replaying() && s.send([]byte(replayGreeting)) != nil {
		return
	}
	// An EventSource comes back with the URL that it began with, so its header is the newer.
	request.Cursor = cmp.Or(r.Header.Get("Last-Event-ID"), query.Get("cursor"))
	conn.Do(request)
	s.run(r.Context(), conn)
}

func parseSSEFilter(query url.Values, maxEntries int) (protocol.Filter, error) {
	where, whereErr := parseWhere(query)
	f := protocol.Filter{
		Markets: values(query, "market"), Events: values(query, "event"),
		Sports: protocol.SplitAtCommas(values(query, "sport")), Feeds: protocol.SplitAtCommas(values(query, "feed")),
		Where: where,
	}
	if f.Entries() > maxEntries {
		return f, fmt.Errorf("the lists may have %d entries in all", maxEntries)
	}
	return f, whereErr
}

func (s *sse) run(ctx context.Context, conn *fanout.Conn) {
	for {
		select {
		case <-ctx.Done():
			return
		case farewell := <-s.closed:
			_ = s.send(append(protocol.AppendError([]byte{'['}, &farewell), ']')) // The reply ends either way.
			return
		case <-s.woken:
		}
		for frame := conn.Next(); frame != nil; frame = conn.Next() {
			if err := s.send(frame); err != nil {
				s.gateway.metrics.failedToWrite(err)
				return
			}
			// An error comes before any quote, and means that there is no subscription.
			s.gateway.metrics.wrote(conn)
			if bytes.HasPrefix(frame, []byte(`[{"type":"error"`)) {
				return
			}
		}
	}
}

var dataField, idField, eventEnd = []byte("data: "), []byte("\nid: "), []byte("\n\n")

// send makes an event of a frame, which as JSON holds no line break.
func (s *sse) send(frame []byte) error {
	if cursor := protocol.LastCursor(frame); cursor != nil {
		return s.write(dataField, frame, idField, cursor, eventEnd)
	}
	return s.write(dataField, frame, eventEnd)
}

func (s *sse) write(parts ...[]byte) error {
	// A deadline fails only on a ResponseWriter that has no connection to time out. It is
	// lifted again because, under HTTP/2, it would also end a reply that is idle.
	reply := http.NewResponseController(s.w)
	_ = reply.SetWriteDeadline(time.Now().Add(s.gateway.cfg.Limits.WriteTimeout))
	for _, part := range parts {
		if _, err := s.w.Write(part); err != nil {
			return err
		}
	}
	err := reply.Flush()
	if err == nil {
		_ = reply.SetWriteDeadline(time.Time{})
	}
	return err
}

// Wake implements fanout.Peer. The hub does not call it again before run has taken the signal.
func (s *sse) Wake() { s.woken <- struct{}{} }

// Close implements fanout.Peer. The hub calls it once.
func (s *sse) Close(code int, reason string) {
	s.closed <- protocol.Refusal{ID: sseID, Code: cmp.Or(farewells[code], protocol.CodeTooSlow), Message: reason}
}
