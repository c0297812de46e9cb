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
	var (
		s                                      *shard.Shard
		sink                                   feed.Sink
		setup, commit, index, inTail, fromRows time.Duration
	)
	timed(&setup, func() (err error) {
		feeds := []engine.FeedSettings{{Name: "f", Kind: "native", Recorded: true}}
		if s, err = shard.Open(shard.Config{Dir: b.TempDir(), Depth: 3, Decoders: providers.NewDecoder, Feeds: feeds}); err == nil {
			b.Cleanup(func() { s.Close() })
			_, err = s.Begin(0)
		}
		if err == nil {
			sink, err = s.Sink("f")
		}
		return err
	})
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
