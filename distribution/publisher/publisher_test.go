package publisher

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market"
)

func TestAnIDIsOneTokenAndComesBack(t *testing.T) {
	for id, want := range map[string]string{
		"acme:m1": "acme.m1", "bf:1.23": "bf.1%2E23", "c:main:a_b-C": "c.main%3Aa_b-C",
		"f:* >\t\r\n\x00%é": "f.%2A%20%3E%09%0D%0A%00%25%C3%A9",
	} {
		subject, possible := subjectOf(id)
		if back, _ := idOf(subject); !possible || subject != quotesPrefix+want || back != id {
			t.Errorf("%q gave %q and then %q", id, subject, back)
		}
	}
}

func TestNothingOlderGetsIn(t *testing.T) {
	for replicas, connect := range map[int]func(testing.TB) *nats.Conn{1: single, 3: cluster} {
		t.Run(map[int]string{1: "single", 3: "cluster"}[replicas], func(t *testing.T) {
			t.Parallel()
			conn := connect(t)
			old := newRig(t, conn, "main", scripted.New(10, "f"))
			old.set(200, "f:a", "f:b")
			old.flush()
			if got := old.handle().CachedInfo().Config.Replicas; got != replicas {
				t.Errorf("the stream has %d replicas", got)
			}
			losesBatches(old)
			isTakenOver(old, conn)
		})
	}
}

func losesBatches(r *rig) {
	r.set(210, "f:a")
	if err := r.stall()(); err != nil { // Stored, but not acknowledged.
		r.Fatal(err)
	}
	r.set(220, "f:b")
	r.flush()
	r.expectCurrent()

	r.set(230, "f:a", "f:b")
	late := r.stall()
	r.set(240, "f:a")
	if r.flush(); late() == nil {
		r.Error("a batch was stored after its repeat")
	}
	if r.expectCurrent(); r.fills.Load() != 1 {
		r.Errorf("%d fills", r.fills.Load())
	}
}

func isTakenOver(old *rig, conn *nats.Conn) {
	old.set(250, "f:a", "f:b")
	late := old.stall()
	old.writer.Restart()
	next := newRig(old.TB, conn, "main", old.writer)
	next.leads = false
	before := next.lastBeat()
	if next.flush(); next.lastBeat().Time != before.Time {
		old.Error("a publisher that does not lead has published")
	}
	next.leads = true
	next.set(260, "f:a")
	if next.flush(); late() == nil {
		old.Error("the old writer's batch was stored")
	}
	// The old one wakes, and thinks that it still leads.
	_, _ = old.step(old.Context())
	if _, err := old.step(old.Context()); err == nil || !strings.Contains(err.Error(), "the replica is at") {
		old.Errorf("an old replica filled the stream: %v", err)
	}
	next.expectCurrent()
}

func TestAFillClearsOnlyTheShardsOwn(t *testing.T) {
	t.Parallel()
	conn := single(t)
	first, other := newRig(t, conn, "main", scripted.New(10, "f")), newRig(t, conn, "other", scripted.New(10, "g", "moved"))
	first.set(200, "f:stays", "f:goes.1")
	other.set(200, "g:a", "moved:a")
	first.flush()
	other.flush()

	second := newRig(t, conn, "main", scripted.New(100, "f", "moved"))
	second.set(300, "f:stays")
	must(second.step(t.Context()))
	if b := second.lastBeat(); len(b.Expires) > 0 {
		t.Errorf("%+v renews the old quotes", b)
	}
	second.flush()
	second.expectCurrent()
	for id, want := range map[string]string{"f:goes.1": "removed", "moved:a": "removed", "g:a": ""} {
		if e := second.last(id); e.Type != want || e.Market != id || e.Revision < 11 {
			t.Errorf("%s is %+v", id, e)
		}
	}
	tombstone := second.message("oddspine.quotes.f.goes%2E1")
	if ttl := must(time.ParseDuration(tombstone.Header.Get("Nats-TTL"))); ttl <= 10*time.Minute {
		t.Errorf("a tombstone stays for %s, and a horizon promises 10 minutes", ttl)
	}
	newRig(t, conn, "main", second.writer).flush()
	if second.message(tombstone.Subject).Sequence != tombstone.Sequence {
		t.Error("a restart prolonged a tombstone")
	}
}

func TestAWipedStreamIsFilledAgain(t *testing.T) {
	t.Parallel()
	r := newRig(t, single(t), "main", scripted.New(10, "f"))
	r.set(200, "f:a", "f:b")
	r.flush()
	for _, wipe := range []func() error{
		func() error { return r.handle().Purge(t.Context()) },
		func() error { return r.js.DeleteStream(t.Context(), streamName) },
	} {
		fence, position := r.fence, r.writer.Position
		if err := wipe(); err != nil {
			t.Fatal(err)
		}
		r.set(200+position, "f:a")
		r.flush()
		if r.expectCurrent(); r.handle().CachedInfo().State.FirstSeq <= fence || r.lastBeat().Horizon <= position {
			t.Errorf("a consumer would not notice: %+v, %+v", r.handle().CachedInfo().State, r.lastBeat())
		}
	}
}

func TestAStreamThatCouldDropQuotesIsRefused(t *testing.T) {
	t.Parallel()
	r := newRig(t, single(t), "main", scripted.New(10, "f"))
	config := r.stream.config()
	config.MaxMsgs = 100
	must(r.js.CreateStream(t.Context(), config))
	if _, err := r.step(t.Context()); err == nil || !strings.Contains(err.Error(), "drop no other") {
		t.Errorf("got %v", err)
	}
}

func TestWhatNATSCannotCarryLeavesNoOldQuote(t *testing.T) {
	t.Parallel()
	r := newRig(t, single(t), "main", scripted.New(10, "f"))
	r.set(200, "f:a")
	r.flush()
	huge := scripted.Quote("f:a", 300)
	huge.Name = strings.Repeat("x", 1<<20)
	r.writer.Next().Set(huge)
	r.set(200, "f:"+strings.Repeat(".", 2000))
	r.flush()
	if e := r.last("f:a"); e.Type != "removed" || e.Cause != "too_large" || e.Revision != huge.Revision || r.tooLarge.Load() != 2 {
		t.Errorf("got %+v, with %d unfit", e, r.tooLarge.Load())
	}
	r.set(210, "f:a")
	if r.flush(); r.last("f:a").Status != "open" {
		t.Error("the quote did not come back")
	}
}

// Every price moves between any two batches, and three are needed to send them.
func TestUnderLoadSuspensionsGoFirstAndBeatsKeepComing(t *testing.T) {
	t.Parallel()
	r, ids := newRig(t, single(t), "main", scripted.New(10, "f")), names("f", 5*batchMarkets/2)
	r.ledger.open(beat{Shard: "main"}, nil)
	sent, covered := map[string]uint64{}, uint64(0)
	for round := range int64(12) {
		r.set(200+uint64(round), ids...)
		suspended := r.writer.Own(ids[len(ids)-1-int(round)])
		suspended.Status = market.Suspended
		r.writer.Next().Set(suspended)
		r.follow()
		b := r.ledger.take(round*beatGapMS, 1<<20)
		r.ledger.settle(b, true)
		if e := parse(b.messages[0].Data); e.Market != suspended.Market || e.Status != "suspended" || !b.more {
			t.Fatalf("round %d opens with %+v", round, e)
		}
		for _, m := range b.messages {
			e := parse(m.Data)
			sent[e.Market] = e.Revision
		}
		covered = b.after.Position
		for _, id := range ids {
			if covered > 0 && sent[id] < covered-1 {
				t.Fatalf("a beat at %d overtook %s, which is at %d", covered, id, sent[id])
			}
		}
	}
	if _, owed := r.ledger.status(); covered < r.writer.Position-2*3 || owed > len(ids) {
		t.Errorf("at %d the beat is at %d, and %d are owed", r.writer.Position, covered, owed)
	}
}

// The consumer takes one message at a time, so the stream replaces many that it has yet to read.
func TestAConsumerThatLagsIsNeverRenewedWrongly(t *testing.T) {
	t.Parallel()
	r, random := newRig(t, single(t), "main", scripted.New(10, "f", "g")), rand.New(rand.NewPCG(1, 2))
	r.flush()
	messages := must(must(r.handle().OrderedConsumer(t.Context(), jetstream.OrderedConsumerConfig{})).Messages(jetstream.PullMaxMessages(1)))
	defer messages.Stop()
	const rounds = 150
	end, read := r.writer.Position+3*rounds, make(chan []entry)
	go func() {
		var entries []entry
		for m, err := messages.Next(); err == nil; m, err = messages.Next(jetstream.NextMaxWait(longest)) {
			if entries = append(entries, parse(m.Data())); entries[len(entries)-1].Position == end {
				break
			}
		}
		read <- entries
	}()
	truth := map[uint64]map[string]*market.Quote{}
	for range rounds {
		for range 3 {
			r.writer.Improvise(random)
		}
		truth[r.writer.Position] = r.writer.Served()
		r.follow()
		r.flush()
	}
	held, last := map[string]entry{}, entry{}
	for _, last = range <-read {
		if err := judge(held, last, truth); err != nil {
			t.Fatalf("%v: %+v", err, last)
		}
	}
	if last.Position != end {
		t.Fatalf("ended with %+v", last)
	}
}

// Consumers read while a batch is being stored, so each step of it has to be safe.
func TestNoQuoteIsReplacedWhileABeatRenewsIt(t *testing.T) {
	t.Parallel()
	conn := single(t)
	r, sent := newRig(t, conn, "main", scripted.New(10, "f")), must(conn.SubscribeSync("oddspine.>"))
	for price := range uint64(3) {
		r.set(200+price, "f:a", "f:b")
		r.flush()
	}
	for quotes, renewing := 0, false; quotes < 6; {
		e := parse(must(sent.NextMsg(longest)).Data)
		if e.Market == "" {
			renewing = len(e.Expires) > 0
		} else if quotes++; renewing {
			t.Fatalf("%+v was sent while the last beat stood", e)
		}
	}
}

func TestANewFeedOrAnEndlessBacklogStartsAFill(t *testing.T) {
	t.Parallel()
	r := newRig(t, single(t), "main", scripted.New(10, "f"))
	r.flush()
	r.writer, r.logged = scripted.New(100, "f", "g"), 0
	r.set(200, "g:a")
	r.flush()
	for _, id := range names("gone", maxOwedRemovals+2) {
		r.ledger.account.backlog.add(id, false)
	}
	r.set(210, "g:a")
	r.flush()
	if r.expectCurrent(); r.fills.Load() != 3 || r.quotes.Load() != 2 {
		t.Errorf("%d fills, and %d quotes", r.fills.Load(), r.quotes.Load())
	}
}

func judge(held map[string]entry, e entry, truth map[uint64]map[string]*market.Quote) error {
	if e.Market != "" {
		if e.Revision < held[e.Market].Revision {
			return errors.New("a revision went back")
		}
		held[e.Market] = e
	}
	for id, has := range held {
		want := truth[e.Position][id]
		if len(e.Expires) > 0 && has.Type != "removed" && (want == nil || want.Revision != has.Revision) {
			return errors.New("a beat renews an old quote of " + id)
		}
	}
	return nil
}

func BenchmarkPublish(b *testing.B) {
	r, ids := newRig(b, single(b), "main", scripted.New(10, "f")), names("f", 10_000)
	for price := uint64(200); b.Loop(); price++ {
		b.StopTimer()
		r.set(price, ids...)
		b.StartTimer()
		r.flush()
	}
	b.ReportMetric(float64(r.quotes.Load())/b.Elapsed().Seconds(), "quotes/s")
}
