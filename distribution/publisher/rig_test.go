package publisher

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market"
)

// longest only ends a test that has already failed.
const longest = time.Minute

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func single(t testing.TB) *nats.Conn {
	b := must(broker.Start(broker.Config{Dir: t.TempDir()}))
	t.Cleanup(b.Close)
	conn := must(b.Connect("test"))
	t.Cleanup(conn.Close)
	return conn
}

func cluster(t testing.TB) *nats.Conn {
	var routes []*url.URL
	for range 3 {
		routes = append(routes, must(url.Parse("nats://127.0.0.1:"+testenv.Port(t))))
	}
	var s *server.Server
	for i, route := range routes {
		options := &server.Options{
			ServerName: fmt.Sprint("n", i), Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: t.TempDir(),
			NoSigs: true, Routes: routes, Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1"},
		}
		must(fmt.Sscan(route.Port(), &options.Cluster.Port))
		s = must(server.NewServer(options))
		s.Start()
		t.Cleanup(s.Shutdown)
	}
	s.ReadyForConnections(longest)
	conn := must(nats.Connect(s.ClientURL()))
	t.Cleanup(conn.Close)
	for look, deadline := time.Tick(10*time.Millisecond), time.Now().Add(longest); !s.JetStreamIsCurrent() && time.Now().Before(deadline); {
		<-look
	}
	return conn
}

// rig is a publisher that a test hands its log and tells when to send.
type rig struct {
	testing.TB
	*Publisher
	writer *scripted.Writer
	logged uint64
	leads  bool
	js     jetstream.JetStream
}

func newRig(t testing.TB, conn *nats.Conn, shard string, writer *scripted.Writer) *rig {
	r := &rig{TB: t, writer: writer, leads: true, js: must(jetstream.New(conn))}
	r.Publisher = must(New(Config{
		NATS: conn, Shard: shard, Leads: func() bool { return r.leads }, Logger: slog.New(slog.DiscardHandler),
	}))
	r.logEnd = func(context.Context) (uint64, error) { return writer.Position, nil }
	r.follow()
	return r
}

// follow brings the replica to the writer's position.
func (r *rig) follow() {
	now := time.Now().UnixMilli()
	_ = r.ledger.Record(r.writer.Record(r.logged, now)) // A new term is an error.
	r.logged = r.writer.Position
	for request, wants := r.ledger.Want(); wants; request, wants = r.ledger.Want() {
		if err := r.ledger.Page(request, r.writer.Page(request.Token)); err != nil {
			r.Fatal(err)
		}
	}
}

func (r *rig) set(hundredths uint64, ids ...string) {
	r.writer.Next()
	for _, id := range ids {
		r.writer.Set(scripted.Quote(id, hundredths))
	}
	r.follow()
}

// flush sends, through failures, until nothing is left.
func (r *rig) flush() {
	r.Helper()
	for deadline := time.Now().Add(longest); ; {
		more, err := r.step(r.Context())
		if !more && err == nil {
			return
		} else if time.Now().After(deadline) {
			r.Fatal(err)
		}
	}
}

// entry is any message of the stream.
type entry struct {
	Type, Market, Status, Cause string
	Revision                    uint64
	beat
}

func parse(data []byte) (e entry) {
	if err := json.Unmarshal(data, &e); err != nil {
		panic(err)
	}
	return e
}

func (r *rig) handle() jetstream.Stream { return must(r.js.Stream(r.Context(), streamName)) }

func (r *rig) message(subject string) *jetstream.RawStreamMsg {
	return must(r.handle().GetLastMsgForSubject(r.Context(), subject))
}

func (r *rig) last(id string) entry {
	subject, _ := subjectOf(id)
	return parse(r.message(subject).Data)
}

func (r *rig) lastBeat() beat { return parse(r.message(beatsPrefix + r.cfg.Shard).Data).beat }

// expectCurrent checks that the stream has the writer's quotes, and a beat that renews them.
func (r *rig) expectCurrent() {
	r.Helper()
	for id, want := range r.writer.Served() {
		subject, _ := subjectOf(id)
		got := must(market.ParseQuote(r.message(subject).Data, 0))
		if got.ExpiresAt = 0; string(must(got.MarshalJSON())) != string(must(want.MarshalJSON())) {
			r.Fatalf("the stream has %+v, want %+v", got, want)
		}
	}
	if b := r.lastBeat(); b.Position != r.writer.Position || len(b.Expires) == 0 {
		r.Fatalf("the beat is %+v at position %d", b, r.writer.Position)
	}
}

// lossy fails the next commit, and keeps it for the test to deliver.
type lossy struct {
	jetstream.JetStream
	lose    bool
	deliver func() error
}

func (l *lossy) PublishMsg(ctx context.Context, m *nats.Msg, options ...jetstream.PublishOpt) (*jetstream.PubAck, error) {
	if !l.lose {
		return l.JetStream.PublishMsg(ctx, m, options...)
	}
	l.lose, l.deliver = false, func() error {
		_, err := l.JetStream.PublishMsg(context.WithoutCancel(ctx), m, options...)
		return err
	}
	return nil, nats.ErrTimeout
}

// stall sends a batch whose end does not arrive until the returned function is called.
func (r *rig) stall() (deliver func() error) {
	link := &lossy{JetStream: r.js, lose: true}
	r.stream.js = link
	if _, err := r.step(r.Context()); err == nil {
		r.Fatal("a lost batch went unnoticed")
	}
	return link.deliver
}

func names(feed string, n int) (ids []string) {
	for i := range n {
		ids = append(ids, fmt.Sprint(feed, ":", i))
	}
	return ids
}
