package archive_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

// BenchmarkHistory indexes updates of random markets, and then asks for one's history before and
// after. The baseline is the time that the writer took to commit the same updates.
func BenchmarkHistory(b *testing.B) {
	for _, markets := range []int{1, 10_000, 300_000} {
		b.Run(fmt.Sprint(markets, "markets"), func(b *testing.B) { benchmarkHistory(b, markets) })
	}
}

func benchmarkHistory(b *testing.B, markets int) {
	const updates = 300_000
	timed := func(total *time.Duration, work func() error) {
		began := time.Now()
		if err := work(); err != nil {
			b.Fatal(err)
		}
		*total += time.Since(began)
	}
	var setup, commit, index, inTail, fromRows time.Duration
	s, sink := openForBench(b)
	seq, random := 0, rand.New(rand.NewPCG(1, 1))
	send := func(total *time.Duration, kind, markets string) {
		if err := sink.Deliver(&feed.Payload{Data: fmt.Appendf(nil, `{"type":%q,"seq":%d,"markets":[%s]}`, kind, seq, markets)}); err != nil {
			b.Fatal(err)
		}
		if seq++; seq%500 == 0 {
			timed(total, func() error { _, err := s.Step(); return err })
		}
	}
	send(&setup, "snapshot", "")
	for i := 0; i < markets || seq%500 != 0; i++ {
		send(&setup, "delta", strings.ReplaceAll(`{"id":"m#","selections":[{"id":"h","price":2},{"id":"d","price":3},{"id":"a","price":4}]}`, "#", fmt.Sprint(i)))
	}
	s.History.CatchUp()
	ask := func() error {
		_, err := s.History.Query(b.Context(), market.HistoryQuery{Market: "f:m0", Newest: true, Limit: 200})
		return err
	}
	for b.Loop() {
		for range updates {
			send(&commit, "delta", fmt.Sprintf(`{"id":"m%d","selections":[{"id":"h","price":2.%03d}]}`, random.IntN(markets), random.IntN(1000)))
		}
		timed(&inTail, ask)
		timed(&index, func() error { s.History.CatchUp(); return nil })
		timed(&fromRows, ask)
	}
	b.ReportMetric(float64(index.Nanoseconds())/float64(b.N*updates), "ns/op")
	b.ReportMetric(index.Seconds()/commit.Seconds(), "x-commit")
	b.ReportMetric(inTail.Seconds()*1000/float64(b.N), "ms/tail-query")
	b.ReportMetric(fromRows.Seconds()*1000/float64(b.N), "ms/query")
}

// BenchmarkLastPoint asks for the last point of a market with 2,500,000, and of one with 10,000.
func BenchmarkLastPoint(b *testing.B) {
	const few, many, spanPoints, lengths = 10_000, 2_500_000, 500, 20
	s, sink := openForBench(b)
	seq := 0
	send := func(kind, markets string) {
		if err := sink.Deliver(&feed.Payload{Data: fmt.Appendf(nil, `{"type":%q,"seq":%d,"markets":[%s]}`, kind, seq, markets)}); err != nil {
			b.Fatal(err)
		}
		seq++
	}
	grow := func(id string, points int) {
		for range points / spanPoints {
			for range spanPoints {
				send("delta", fmt.Sprintf(`{"id":%q,"selections":[{"id":"h","price":2.%d}]}`, id, seq%10))
			}
			if _, err := s.Step(); err != nil {
				b.Fatal(err)
			}
			s.History.CatchUp()
		}
	}
	send("snapshot", "")
	grow("many", many)
	grow("few", few)
	took := map[string]time.Duration{}
	for b.Loop() {
		// The cost depends on where the last bookmark has fallen, so it is taken at several lengths.
		for range lengths {
			for _, id := range []string{"few", "many"} {
				grow(id, spanPoints)
				began := time.Now()
				if h, err := s.History.Query(b.Context(), market.HistoryQuery{Market: "f:" + id, Newest: true, Limit: 1}); err != nil || len(h.Points) != 1 {
					b.Fatal(h, err)
				}
				took[id] += time.Since(began)
			}
		}
	}
	b.ReportMetric(float64(took["many"].Nanoseconds())/float64(b.N*lengths), "ns/op")
	b.ReportMetric(took["many"].Seconds()/took["few"].Seconds(), "x-few")
}

func openForBench(b *testing.B) (s *shard.Shard, sink feed.Sink) {
	feeds := []engine.FeedSettings{{Name: "f", Kind: "native", Recorded: true}}
	s, err := shard.Open(shard.Config{Dir: b.TempDir(), Depth: 3, Decoders: providers.NewDecoder, Feeds: feeds})
	if err == nil {
		b.Cleanup(func() { s.Close() })
		_, err = s.Begin(0)
	}
	if err == nil {
		sink, err = s.Sink("f")
	}
	if err != nil {
		b.Fatal(err)
	}
	return s, sink
}
