package replay_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
	"github.com/oddspine/oddspine/replay"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// writer is a shard with the feed acme, which the test steps on a clock that it moves.
type writer struct {
	*shard.Shard
	t    testing.TB
	cfg  shard.Config
	now  time.Time
	sink feed.Sink
	// fillers are the inputs that only served to bring a checkpoint about.
	fillers []uint64
}

func newWriter(t testing.TB, retention archive.Retention) *writer {
	w := &writer{t: t, now: time.UnixMilli(1_800_000_000_000)}
	w.cfg = shard.Config{
		Dir: t.TempDir(), Depth: 3, Decoders: providers.NewDecoder, Now: func() time.Time { return w.now }, Retention: retention,
		Feeds: []engine.FeedSettings{{Name: "acme", Kind: "native", TTLMS: 10_000, MaxWaitMS: 1000, ProviderEpochs: true}},
	}
	w.restart(0)
	t.Cleanup(w.stop)
	return w
}

// stop journals nothing, like a crash.
func (w *writer) stop() {
	if w.Shard != nil {
		check(w.t, w.Close())
		w.Shard = nil
	}
}

func (w *writer) restart(after time.Duration) {
	w.stop()
	w.now = w.now.Add(after)
	var err error
	w.Shard, err = shard.Open(w.cfg)
	check(w.t, err)
	_, err = w.Begin(0)
	check(w.t, err)
	w.sink, err = w.Sink("acme")
	check(w.t, err)
}

func (w *writer) deliver(message string) {
	check(w.t, w.sink.Deliver(&feed.Payload{Data: []byte(message)}))
}

// send commits a message, and returns its position.
func (w *writer) send(message string) uint64 {
	position := w.Watermark().Position + 1
	w.deliver(message)
	w.pass(0)
	return position
}

func (w *writer) pass(d time.Duration) {
	w.now = w.now.Add(d)
	for worked := true; worked; {
		var err error
		worked, err = w.Step()
		check(w.t, err)
	}
}

// checkpoint lets an hour pass, and journals enough besides for one to be due.
func (w *writer) checkpoint() {
	w.maintain()
	from := w.Watermark().Position
	w.now = w.now.Add(time.Hour)
	w.send(`{"type":"heartbeat","epoch":0,"seq":0}` + strings.Repeat(" ", 64<<10))
	w.maintain()
	for position := from + 1; position <= w.Watermark().Position; position++ {
		w.fillers = append(w.fillers, position)
	}
	archive, err := w.Archive.Open()
	check(w.t, err)
	defer archive.Close()
	if all := archive.Checkpoints(); all[len(all)-1].Position <= from {
		w.t.Fatal("no checkpoint was made")
	}
}

func (w *writer) maintain() {
	for worked := true; worked; {
		var err error
		worked, err = w.Maintainer.Step(w.t.Context())
		check(w.t, err)
	}
}

func (w *writer) journal() replay.Journal {
	archive, err := w.Archive.Open()
	check(w.t, err)
	w.t.Cleanup(func() { check(w.t, archive.Close()) })
	return replay.Journal{Archive: archive}
}

// verify reads the stopped store.
func (w *writer) verify() replay.Report {
	archive, err := archive.Open(w.cfg.Dir)
	check(w.t, err)
	defer archive.Close()
	report, err := replay.Journal{Archive: archive}.Verify(w.t.Context(), replay.Selection{})
	check(w.t, err)
	return report
}

// priceAt reads acme:m1 from the stopped store.
func (w *writer) priceAt(position uint64) (price string) {
	past, err := archive.Open(w.cfg.Dir)
	check(w.t, err)
	defer past.Close()
	_, err = replay.Journal{Archive: past}.At(w.t.Context(), replay.Mark{Position: position}, replay.Selection{Market: "acme:m1"},
		func(q *market.Quote, _ replay.Unusable) error {
			price = q.Selections[0].Back[0].Price.String()
			return nil
		})
	check(w.t, err)
	return price
}

// tamper edits the first row under a prefix that holds old, or with "" deletes it.
func (w *writer) tamper(prefix byte, old, with string) {
	db, err := pebble.Open(w.cfg.Dir, &pebble.Options{Logger: quiet{pebble.DefaultLogger}})
	check(w.t, err)
	defer db.Close()
	rows, err := db.NewIter(&pebble.IterOptions{LowerBound: []byte{prefix}, UpperBound: []byte{prefix + 1}})
	check(w.t, err)
	defer rows.Close()
	for rows.First(); rows.Valid() && !bytes.Contains(rows.Value(), []byte(old)); {
		rows.Next()
	}
	switch {
	case !rows.Valid():
		w.t.Fatalf("no row under %c holds %s", prefix, old)
	case with == "":
		check(w.t, db.Delete(rows.Key(), pebble.Sync))
	default:
		check(w.t, db.Set(rows.Key(), bytes.Replace(rows.Value(), []byte(old), []byte(with), 1), pebble.Sync))
	}
}

type quiet struct{ pebble.Logger }

func (quiet) Infof(string, ...any) {}

func snapshotOf(seq int, ids ...string) string {
	var markets []string
	for _, id := range ids {
		markets = append(markets, fmt.Sprintf(`{"id":%q,"selections":[{"id":"h","name":"Leeds","price":"2"}]}`, id))
	}
	return fmt.Sprintf(`{"type":"snapshot","epoch":1,"seq":%d,"markets":[%s]}`, seq, strings.Join(markets, ","))
}

func deltaOf(seq int, id, price string) string {
	return fmt.Sprintf(`{"type":"delta","epoch":1,"seq":%d,"markets":[{"id":%q,"selections":[{"id":"h","price":%q}]}]}`, seq, id, price)
}

// BenchmarkVerify sets Verify, from opening the stopped store on, against the durable ingest of the
// same inputs. That is a writer at its best: its groups are full, and nothing is relayed.
func BenchmarkVerify(b *testing.B) {
	const deltas, group = 200_000, 8192
	now := time.UnixMilli(1_800_000_000_000)
	world, err := simfeed.NewWorld(simfeed.Config{Markets: 10_000}, now)
	check(b, err)
	text := world.AppendSnapshot(nil, now)
	for range deltas {
		text = world.AppendDelta(text, now)
	}
	var ingest, verify time.Duration
	var inputs int64
	for b.Loop() {
		w := newWriter(b, archive.Retention{})
		began, n := time.Now(), 0
		for line := range bytes.Lines(text) {
			check(b, w.sink.Deliver(&feed.Payload{Data: line}))
			if n++; n%group == 0 {
				w.pass(0)
			}
		}
		w.pass(0)
		ingest += time.Since(began)
		w.stop()

		began = time.Now()
		report := w.verify()
		verify, inputs = verify+time.Since(began), inputs+report.Inputs
		if report.Differences != 0 || report.Updates < deltas {
			b.Fatalf("%+v", report)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(inputs)/verify.Seconds(), "inputs/s")
	b.ReportMetric(float64(inputs)/ingest.Seconds(), "ingest-inputs/s")
	b.ReportMetric(ingest.Seconds()/verify.Seconds(), "x-ingest")
}
