package relay_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func connect(t *testing.T) *nats.Conn {
	t.Helper()
	b, err := broker.Start(broker.Config{Dir: t.TempDir()})
	must(t, err)
	t.Cleanup(b.Close)
	conn, err := b.Connect("test")
	must(t, err)
	t.Cleanup(conn.Close)
	return conn
}

// writer is a shard and a relay that the test steps, on a real stream whose
// acknowledgements it can lose.
type writer struct {
	*log.Shard
	t       *testing.T
	shard   *shard.Shard
	relay   *relay.Relay
	answers log.Writer
	now     time.Time
	seq     int
	// loseAck is how many appends from now one is stored and reported as failed.
	loseAck int
	// beforeLease, if set, runs just before the lease is taken.
	beforeLease func()
	files       vfs.FS
}

func (w *writer) Append(_ context.Context, topic log.Topic, message []byte, fence uint64) (uint64, error) {
	sequence, err := w.Shard.Append(w.t.Context(), topic, message, fence)
	if w.loseAck--; w.loseAck == 0 {
		return 0, errors.New("acknowledgement lost")
	}
	return sequence, err
}

func (w *writer) Answer(answers log.Writer) (func(), error) {
	w.answers = answers
	return func() {}, nil
}

func (w *writer) TakeLease(_ context.Context, lease log.Lease, sequence uint64) (uint64, error) {
	if w.beforeLease != nil {
		w.beforeLease()
	}
	return w.Shard.TakeLease(w.t.Context(), lease, sequence)
}

func openWriter(t *testing.T, conn *nats.Conn) *writer {
	t.Helper()
	w := &writer{t: t, now: time.UnixMilli(1_800_000_000_000), files: vfs.NewMem()}
	var err error
	w.Shard, err = log.Open(conn, "main")
	must(t, err)
	w.reopen()
	t.Cleanup(func() { must(t, w.shard.Close()) })
	return w
}

func (w *writer) reopen() {
	if w.shard != nil {
		must(w.t, w.shard.Close())
	}
	var err error
	w.shard, err = shard.Open(shard.Config{
		Dir: "store", FS: w.files, Now: func() time.Time { return w.now }, Decoders: providers.NewDecoder,
		Feeds: []engine.FeedSettings{{Name: "acme", Kind: "native", Recorded: true}},
	})
	must(w.t, err)
}

func (w *writer) config() relay.Config {
	return relay.Config{Shard: w.shard, Name: "main", Log: w, Now: func() time.Time { return w.now }}
}

func (w *writer) start() {
	var err error
	w.relay, err = relay.Start(w.t.Context(), w.config())
	must(w.t, err)
	w.publish()
}

func startWriter(t *testing.T, conn *nats.Conn) *writer {
	t.Helper()
	w := openWriter(t, conn)
	var err error
	w.relay, err = relay.Start(t.Context(), w.config())
	must(t, err)
	w.commit("snapshot", `{"id":"m1","selections":[{"id":"h","price":"2"}]}`)
	w.publish()
	return w
}

func (w *writer) commit(kind, markets string) {
	w.t.Helper()
	sink, err := w.shard.Sink("acme")
	must(w.t, err)
	must(w.t, sink.Deliver(&feed.Payload{Data: fmt.Appendf(nil, `{"type":%q,"seq":%d,"markets":[%s]}`, kind, w.seq, markets)}))
	w.seq++
	_, err = w.shard.Step()
	must(w.t, err)
}

func TestHistoryIsAnsweredWithoutAStepOfTheWriter(t *testing.T) {
	w := startWriter(t, connect(t))
	w.changePrice()
	replies := make(chan string)
	w.answers.History(market.HistoryQuery{Market: "acme:m1"}, func(h *market.History, err error) {
		if err != nil {
			replies <- err.Error()
			return
		}
		replies <- fmt.Sprint(h.Opening.Selections[0].Back, h.Points[len(h.Points)-1].Selections[0].Back)
	})
	if got := <-replies; got != "2 3" {
		t.Errorf("the opening and latest prices are %s", got)
	}
}

func (w *writer) changePrice() {
	w.commit("delta", fmt.Sprintf(`{"id":"m1","selections":[{"id":"h","price":%d}]}`, w.seq+2))
}

// addMegabytes commits about that much in updates.
func (w *writer) addMegabytes(n int) {
	var markets []string
	for i := range n * 1000 {
		markets = append(markets, fmt.Sprintf(`{"id":"%d-%d","name":%q}`, w.seq, i, strings.Repeat("x", 1000)))
	}
	w.commit("delta", strings.Join(markets, ","))
}

// publish first lets the shard look at the clock, as its own loop would have done.
func (w *writer) publish() {
	w.t.Helper()
	_, err := w.shard.Step()
	must(w.t, err)
	for worked := true; worked; {
		var err error
		worked, err = w.relay.Step(w.t.Context())
		must(w.t, err)
	}
}

func (w *writer) check() error {
	err := errors.New("no answer")
	w.answers.Check(market.Check{Market: "acme:m1", Selection: "h", Price: "2"}, func(_ market.Verdict, e error) { err = e })
	_, stepErr := w.shard.Step()
	must(w.t, stepErr)
	return err
}

func stream(t *testing.T, conn *nats.Conn) (jetstream.JetStream, jetstream.Stream) {
	t.Helper()
	js, err := jetstream.New(conn)
	must(t, err)
	s, err := js.Stream(t.Context(), "ODDSPINE_LOG_main")
	must(t, err)
	return js, s
}

// records returns the whole records that the stream holds.
func records(t *testing.T, conn *nats.Conn) (all []*log.Record) {
	t.Helper()
	_, s := stream(t, conn)
	var assembler log.Assembler
	for seq := s.CachedInfo().State.FirstSeq; seq <= s.CachedInfo().State.LastSeq; seq++ {
		m, err := s.GetMsg(t.Context(), seq)
		must(t, err)
		if strings.HasSuffix(m.Subject, ".record") {
			record, err := assembler.Add(m.Data)
			if must(t, err); record != nil {
				all = append(all, record)
			}
		}
	}
	return all
}

// wantChain checks that the log holds the whole outbox, each update once.
func (w *writer) wantChain(all []*log.Record) {
	w.t.Helper()
	mark := w.shard.Watermark()
	position, logged := mark.Term, ""
	for _, r := range all {
		if r.Term != mark.Term || r.Prev != position {
			w.t.Fatalf("a record of term %d leads from %d, but the log was at %d", r.Term, r.Prev, position)
		}
		position, logged = r.Position, logged+string(r.Updates)
	}
	outbox, _, err := w.shard.AppendOutbox(nil, mark.Term, mark, 1<<30)
	if must(w.t, err); position != mark.Position || logged != string(outbox) {
		w.t.Fatalf("the log has %d bytes up to %d, the outbox %d up to %d", len(logged), position, len(outbox), mark.Position)
	}
}

func TestRecordsFormAChainAndOnlyTheHeadRenews(t *testing.T) {
	conn := connect(t)
	w := startWriter(t, conn)
	w.addMegabytes(5)
	w.changePrice()
	w.publish()
	w.now = w.now.Add(500 * time.Millisecond)
	_, err := w.shard.Step()
	must(t, err)
	w.publish()
	all := records(t, conn)
	w.wantChain(all)
	if len(all) != 4 || all[1].Beat.Time != 0 || all[2].Beat.ValidForMS["acme"] != 3000 {
		t.Fatalf("%d records; the one short of the head has beat %+v", len(all), all[1].Beat)
	}
	if beat := all[3]; beat.Prev != beat.Position || beat.Beat.Time != w.now.UnixMilli() {
		t.Errorf("after half a second came %+v", *beat)
	}
}

func TestALostAcknowledgementRepeatsAndLosesNothing(t *testing.T) {
	for name, megabytes := range map[string]int{"of a whole record": 0, "within a record": 2} {
		t.Run(name, func(t *testing.T) {
			conn := connect(t)
			w := startWriter(t, conn)
			w.changePrice()
			w.addMegabytes(megabytes)
			w.loseAck = 1
			if _, err := w.relay.Step(t.Context()); err == nil {
				t.Fatal("the step did not fail")
			}
			w.changePrice()
			w.publish()
			w.wantChain(records(t, conn))
		})
	}
}

func TestChecksAreAnsweredForThreeSecondsFromTheLastRecord(t *testing.T) {
	w := startWriter(t, connect(t))
	w.now = w.now.Add(2999 * time.Millisecond)
	must(t, w.check())
	w.now = w.now.Add(time.Millisecond)
	if w.check() == nil {
		t.Error("a check was answered after the lease had lapsed")
	}
	w.publish()
	must(t, w.check())
}

func TestAWipedStreamIsMadeAnew(t *testing.T) {
	conn := connect(t)
	w := startWriter(t, conn)
	js, _ := stream(t, conn)
	must(t, js.DeleteStream(t.Context(), "ODDSPINE_LOG_main"))
	w.changePrice()
	if _, err := w.relay.Step(t.Context()); err == nil {
		t.Fatal("a publish to no stream succeeded")
	}
	w.publish()
	if all := records(t, conn); len(all) != 1 || all[0].Position != w.shard.Watermark().Position {
		t.Errorf("the new stream has %d records", len(all))
	}
}

func TestARelayFarBehindSkipsToTheHead(t *testing.T) {
	conn := connect(t)
	w := startWriter(t, conn)
	w.addMegabytes(5)
	w.changePrice()
	w.now = w.now.Add(6 * time.Second)
	w.publish()
	all, head := records(t, conn), w.shard.Watermark().Position
	if last := all[len(all)-1]; len(all) != 2 || last.Prev != head || last.Position != head || len(last.Updates) > 0 {
		t.Errorf("%d records, the last from %d to %d, want a beat at %d", len(all), last.Prev, last.Position, head)
	}
}

func TestTrimmingKeepsTheLease(t *testing.T) {
	conn := connect(t)
	w := startWriter(t, conn)
	for range 3 {
		w.changePrice()
		w.publish()
	}
	_, s := stream(t, conn)
	must(t, w.Trim(t.Context(), log.Records, s.CachedInfo().State.LastSeq))
	w.changePrice()
	w.publish()
	if _, s = stream(t, conn); s.CachedInfo().State.Msgs != 4 {
		t.Errorf("%d messages remain, want the lease, the control state and two records", s.CachedInfo().State.Msgs)
	}
}
