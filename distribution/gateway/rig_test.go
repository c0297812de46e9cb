package gateway

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

const (
	// timeout only ends a test that has already failed.
	timeout = 30 * time.Second
	nowMS   = 1_000_000
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	deadline := time.Now().Add(timeout)
	for range time.Tick(2 * time.Millisecond) {
		if holds() {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

// rig is a running gateway on a real broker, whose shards have no writers yet.
type rig struct {
	*testing.T
	gateway *Gateway
	nats    *nats.Conn
	url     string
	metrics *prometheus.Registry
	stop    func()
}

func newRig(t *testing.T, cfg Config) *rig {
	t.Parallel()
	b := must(broker.Start(broker.Config{Dir: t.TempDir()}))
	t.Cleanup(b.Close)
	r := &rig{T: t, nats: must(b.Connect("test")), metrics: prometheus.NewRegistry()}
	t.Cleanup(r.nats.Close)
	cfg.NATS, cfg.Metrics, cfg.Now = r.nats, r.metrics, func() time.Time { return time.UnixMilli(nowMS) }
	if cfg.Shards == nil {
		cfg.Shards = []string{"main"}
	}
	r.gateway = must(New(cfg))
	server := httptest.NewServer(r.gateway)
	t.Cleanup(server.Close)
	r.url = server.URL

	ctx, cancel := context.WithCancel(context.Background())
	stopped := make(chan error)
	go func() { stopped <- r.gateway.Run(ctx) }()
	r.stop = sync.OnceFunc(func() {
		if cancel(); <-stopped != nil {
			t.Error("Run failed")
		}
	})
	t.Cleanup(r.stop)
	return r
}

// writer puts a scripted writer on a shard's log. Its verdicts carry its term.
type writer struct {
	mu            sync.Mutex
	script        *scripted.Writer
	shard         *log.Shard
	fence, logged uint64
	// judge and history, if set, replace the usual answers.
	judge   func(market.Check) market.Verdict
	history *market.History
}

func (r *rig) startWriter(shard string, script *scripted.Writer, quotes ...*market.Quote) *writer {
	w := &writer{script: script, shard: must(log.Open(r.nats, shard))}
	if err := w.shard.Create(context.Background(), 0); err != nil {
		r.Fatal(err)
	}
	w.fence = must(w.shard.ReplaceLease(context.Background(), log.Lease{Term: script.Term}, 0))
	r.Cleanup(must(w.shard.Answer(w)))
	w.publish(func(s *scripted.Writer) {
		s.Next()
		for _, q := range quotes {
			s.Set(q)
		}
	})
	return w
}

// serve starts the shard main, with the feed f, and waits for the gateway to load it.
func (r *rig) serve(quotes ...*market.Quote) *writer {
	w := r.startWriter("main", scripted.New(10, "f"), quotes...)
	eventually(r.T, "the gateway is ready", r.gateway.Ready)
	return w
}

func (*writer) Order([]byte, func([]byte, error)) {}

func (w *writer) publish(change func(*scripted.Writer)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change(w.script)
	for _, message := range w.script.Record(w.logged, nowMS).Messages() {
		must(w.shard.Append(context.Background(), log.Records, message, w.fence))
	}
	w.logged = w.script.Position
}

func (w *writer) Page(token uint64, reply func(*record.Page, error)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	reply(w.script.Page(token), nil)
}

func (w *writer) Check(check market.Check, reply func(market.Verdict, error)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.judge != nil {
		reply(w.judge(check), nil)
	} else if check.Selection != "unanswered" {
		reply(market.Verdict{Accepted: true, Reason: market.OK, Revision: w.script.Term, Price: check.Price}, nil)
	}
}

// History gives a live market one point, whose line is the query.
func (w *writer) History(query market.HistoryQuery, reply func(*market.History, error)) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.history != nil {
		reply(w.history, nil)
		return
	}
	q := w.script.Own(query.Market)
	if q == nil {
		reply(nil, market.ErrNoHistory)
		return
	}
	reply(&market.History{Market: q.Market, Points: []market.Point{{
		Revision: q.Revision, Line: fmt.Sprint(query), Selections: []market.BestPrices{{Back: q.Selections[0].Back[0].Price}},
	}}}, nil)
}

// expect makes a request, written as "METHOD PATH BODY", and checks the reply's
// status and a part of its body, which it returns.
func (r *rig) expect(request string, header http.Header, status int, part string) string {
	r.Helper()
	words := append(strings.SplitN(request, " ", 3), "")
	ctx, cancel := context.WithTimeout(r.Context(), timeout)
	defer cancel()
	req := must(http.NewRequestWithContext(ctx, words[0], r.url+words[1], strings.NewReader(words[2])))
	req.Header = header
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		r.Fatal(err)
	}
	defer response.Body.Close()
	body := string(must(io.ReadAll(response.Body)))
	if response.StatusCode != status || !strings.Contains(body, part) ||
		(status >= 400) != (response.Header.Get("Content-Type") == "application/problem+json") ||
		(status == 503 || status == 429) != (response.Header.Get("Retry-After") != "") {
		r.Errorf("%.100s: %d %v %.600s, want %d with %s", request, response.StatusCode, response.Header, body, status, part)
	}
	return body
}

func (r *rig) awaitMetric(line string) {
	r.Helper()
	eventually(r.T, line, func() bool {
		page := httptest.NewRecorder()
		promhttp.HandlerFor(r.metrics, promhttp.HandlerOpts{}).ServeHTTP(page, httptest.NewRequest("GET", "/", nil))
		return strings.Contains(page.Body.String(), "\n"+metricPrefix+line+"\n")
	})
}

type socketClient struct {
	*testing.T
	ws *websocket.Conn
	// events stands in for ws on server-sent events, and lastID is their newest ID.
	events *bufio.Reader
	lastID string
	unread []protocol.Message
}

func (r *rig) dial(query string) *socketClient { return r.dialWith(query, nil) }

func (r *rig) dialWith(query string, header http.Header) *socketClient {
	r.Helper()
	ws, response, err := websocket.DefaultDialer.Dial("ws"+strings.TrimPrefix(r.url, "http")+"/v1/stream?"+query, header)
	if err != nil {
		r.Fatal(err)
	}
	response.Body.Close()
	r.Cleanup(func() { ws.Close() })
	return &socketClient{T: r.T, ws: ws}
}

func (c *socketClient) send(frame string) {
	c.Helper()
	if err := c.ws.WriteMessage(websocket.TextMessage, []byte(frame)); err != nil {
		c.Fatal(err)
	}
}

func (c *socketClient) readFrame() (frame []byte, err error) {
	if c.ws == nil {
		return c.readEvent()
	}
	_ = c.ws.SetReadDeadline(time.Now().Add(timeout))
	_, frame, err = c.ws.ReadMessage()
	return frame, err
}

func (c *socketClient) read() (m protocol.Message, err error) {
	if len(c.unread) == 0 {
		frame, err := c.readFrame()
		if err != nil {
			return m, err
		}
		c.unread = must(protocol.ParseFrame(nil, frame))
	}
	m, c.unread = c.unread[0], c.unread[1:]
	return m, nil
}

// expect checks the next message, passing over heartbeats unless it wants one.
func (c *socketClient) expect(kind string, parts ...string) protocol.Message {
	c.Helper()
	m, err := c.read()
	for err == nil && m.Type == protocol.TypeHeartbeat && kind != m.Type {
		m, err = c.read()
	}
	for _, part := range append(parts, `"type":"`+kind+`"`) {
		if err != nil || !strings.Contains(string(m.Raw), part) {
			c.Fatalf("got %.600s, %v; want %s", m.Raw, err, part)
		}
	}
	return m
}

func (c *socketClient) expectClose(code int) {
	c.Helper()
	var err error
	for err == nil {
		_, err = c.read()
	}
	if closed, ok := errors.AsType[*websocket.CloseError](err); !ok || closed.Code != code {
		c.Fatalf("got %v, want close code %d", err, code)
	}
}
