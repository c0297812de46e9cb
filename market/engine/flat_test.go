package engine_test

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market/engine"
)

// bare is an engine with no audit, for timing.
type bare struct {
	*engine.Engine
	tb            testing.TB
	position, seq uint64
	elapsedMS     int64
}

// newBare lists so many markets, each with the selections h and a.
func newBare(tb testing.TB, markets int, prices func(market int) string) *bare {
	e := &bare{Engine: engine.New(providers.NewDecoder), tb: tb}
	settings := liveFeed("native")
	settings.DropAfterMS = 1000
	e.step(engine.Input{Kind: engine.Start, Settings: &engine.Settings{Version: engine.Version, Depth: 3, Feeds: []engine.FeedSettings{settings}}})
	e.step(engine.Input{Kind: engine.LinkUp, Feed: feedName})
	e.send("snapshot", `"markets":[]`)
	for i := range markets {
		e.send("delta", fmt.Sprintf(`"markets":[{"id":"m%d","selections":[{"id":"h",%s},{"id":"a","price":2}]}]`, i, prices(i)))
	}
	return e
}

func (e *bare) step(in engine.Input) *engine.Output {
	e.position++
	in.Position = e.position
	in.Time = startTime + e.elapsedMS
	in.Uptime = e.elapsedMS
	return e.Step(&in)
}

// send returns how long the message took, with the look at the timers that the writer takes after it.
func (e *bare) send(kind, fields string) time.Duration {
	data := fmt.Appendf(nil, `{"type":%q,"seq":%d,%s}`, kind, e.seq, fields)
	e.seq++
	began := time.Now()
	out := e.step(engine.Input{Kind: engine.Message, Feed: feedName, Payload: feed.Payload{Data: data}})
	e.Due(feedName)
	took := time.Since(began)
	if slices.ContainsFunc(out.Notices, func(n feed.Notice) bool { return n.Kind != feed.NoticeSnapshot }) {
		e.tb.Fatalf("%s gave %v", data, out.Notices)
	}
	return took
}

func soundPrices(int) string { return `"price":2` }

func keysetOf(lines []string) string {
	slices.Sort(lines)
	return fmt.Sprintf(`"keyset":"%08x"`, crc32.ChecksumIEEE([]byte(strings.Join(lines, ""))))
}

func TestAKeysetSortsTheLinesOfIDsWithTabs(t *testing.T) {
	e := newBare(t, 0, soundPrices)
	e.send("delta", `"markets":[{"id":"a","selections":[{"id":"a"},{"id":"x"}]}],`+keysetOf([]string{"a\ta\n", "a\tx\n"}))
	e.send("delta", `"markets":[{"id":"a\tb","selections":[{"id":"s"}]}],`+keysetOf([]string{"a\ta\n", "a\tx\n", "a\tb\ts\n"}))
	e.send("delta", `"markets":[{"id":"a\tb","status":"closed"}],`+keysetOf([]string{"a\ta\n", "a\tx\n"}))
}

func TestAKeysetIsRightAfterThousandsOfMarketsHaveComeAndGoneWithoutOne(t *testing.T) {
	e := newBare(t, 2, soundPrices)
	e.send("delta", `"markets":[],`+keysetOf([]string{"m0\ta\n", "m0\th\n", "m1\ta\n", "m1\th\n"}))
	e.send("delta", `"markets":[{"id":"m1","selections":[{"id":"h","status":"suspended"}]}]`)
	for i := range 3000 {
		e.send("delta", fmt.Sprintf(`"markets":[{"id":"brief%d","status":"closed","selections":[{"id":"h"}]}]`, i))
		e.elapsedMS += 100
		e.step(engine.Input{Kind: engine.Tick, Feed: feedName})
	}
	e.send("delta", `"markets":[],`+keysetOf([]string{"m0\ta\n", "m0\th\n", "m1\ta\n"}))
}

// compareCosts runs two kinds of work in turn, and reports the second's time beside the first's.
func compareCosts(b *testing.B, few, many func(round int) time.Duration) {
	var fewTime, manyTime time.Duration
	few(0)
	many(0)
	for round := 1; b.Loop(); round++ {
		fewTime += few(round)
		manyTime += many(round)
	}
	b.ReportMetric(float64(manyTime.Nanoseconds())/float64(b.N), "ns/op")
	b.ReportMetric(manyTime.Seconds()/fewTime.Seconds(), "x-few")
}

// BenchmarkStatusChangeWithKeyset compares 100,000 markets with 1,000.
func BenchmarkStatusChangeWithKeyset(b *testing.B) {
	toggle := func(markets int) func(int) time.Duration {
		e := newBare(b, markets, soundPrices)
		var others []string
		for i := range markets {
			others = append(others, fmt.Sprintf("m%d\ta\n", i), fmt.Sprintf("m%d\th\n", i))
		}
		others = slices.DeleteFunc(others, func(line string) bool { return line == "m500\th\n" })
		changes := [2]string{
			`"markets":[{"id":"m500","selections":[{"id":"h","status":"suspended"}]}],` + keysetOf(others),
			`"markets":[{"id":"m500","selections":[{"id":"h","status":"active"}]}],` + keysetOf(append(others, "m500\th\n")),
		}
		return func(round int) time.Duration { return e.send("delta", changes[round%2]) }
	}
	compareCosts(b, toggle(1000), toggle(100_000))
}

// BenchmarkDeltaAmongCrossedBooks compares 10,000 crossed books with none.
func BenchmarkDeltaAmongCrossedBooks(b *testing.B) {
	reprice := func(prices string) func(int) time.Duration {
		e := newBare(b, 10_001, func(market int) string { return []string{`"price":2`, prices}[min(market, 1)] })
		return func(round int) time.Duration {
			return e.send("delta", fmt.Sprintf(`"markets":[{"id":"m0","selections":[{"id":"h","price":2.%d}]}]`, round%2))
		}
	}
	compareCosts(b, reprice(`"price":2`), reprice(`"back":[[2.1,5]],"lay":[[2,5]]`))
}
