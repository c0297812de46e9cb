package engine_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/engine"
)

// madeUpName returns a word that no other number has.
func madeUpName(n int) string {
	name := ""
	for n += 1e6; n > 0; n /= 10 {
		name += []string{"ba", "do", "fi", "gu", "ka", "lo", "mi", "pu", "sa", "to"}[n%10]
	}
	return name
}

func gameMarket(feedNumber, i int) string {
	home, away := madeUpName(2*i)+[]string{" United", " Utd"}[feedNumber], madeUpName(2*i+1)
	return fmt.Sprintf(`{"id":"m%d","market_type":"moneyline","event":{"id":"e%[1]d","sport":"soccer","home":%q,"away":%q,"start":1798200000000},`+
		`"selections":[{"id":"1","name":%[2]q,"price":"2"},{"id":"x","name":"Draw","price":"3.5"},{"id":"2","name":%[3]q,"price":"4"}]}`, i, home, away)
}

func propMarket(feedNumber, i int) string {
	player := fmt.Sprintf([]string{"Ann %s", "%s, Ann"}[feedNumber], madeUpName(i/10))
	return expand(fmt.Sprintf(`{"id":"m%d","market_type":"player_total","stat":"shots","line":%d.5,"participant":%q,@Leeds~Hull~0,`+
		`"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]}`, i, i%10, player))
}

// listTwice has two feeds list the same markets, a hundred in each message. It returns the time for each market.
func listTwice(tb testing.TB, count int, describe func(feedNumber, i int) string) time.Duration {
	const perMessage = 100
	r := matchingRig(tb, &engine.Matching{Shard: "main", DelayMS: 100, QuietMS: 30_000})
	r.start()
	var spent time.Duration
	// The rig's own step audits every market each time.
	step := func(in engine.Input) {
		r.position++
		in.Position = r.position
		in.Time = startTime
		in.Uptime = r.uptime()
		began := time.Now()
		r.engine.Step(&in)
		if err := r.engine.Save(func(_, _ []byte) error { return nil }); err != nil {
			tb.Fatal(err)
		}
		spent += time.Since(began)
	}
	send := func(name, kind string, seq int, markets []string) {
		data := fmt.Appendf(nil, `{"type":%q,"seq":%d,"markets":[%s]}`, kind, seq, strings.Join(markets, ","))
		step(engine.Input{Kind: engine.Message, Feed: name, Payload: feed.Payload{Data: data}})
	}
	for feedNumber, name := range []string{"a", "b"} {
		step(engine.Input{Kind: engine.LinkUp, Feed: name})
		send(name, "snapshot", 0, nil)
		for message := range count / perMessage {
			var markets []string
			for i := range perMessage {
				markets = append(markets, describe(feedNumber, message*perMessage+i))
			}
			send(name, "delta", message+1, markets)
		}
	}
	canonical := 0
	for q := range r.engine.Quotes() {
		if q.Source != "" {
			canonical++
		}
	}
	if canonical != count {
		tb.Fatalf("%d markets in each of two feeds make %d canonical ones", count, canonical)
	}
	return spent / time.Duration(2*count)
}

// BenchmarkMatchingAtScale compares the cost of a market among many with that among a tenth as many.
func BenchmarkMatchingAtScale(b *testing.B) {
	for _, c := range []struct {
		name     string
		count    int
		describe func(feedNumber, i int) string
	}{{"events", 100_000, gameMarket}, {"props", 20_000, propMarket}} {
		b.Run(c.name, func(b *testing.B) {
			var few, many time.Duration
			for b.Loop() {
				few += listTwice(b, c.count/10, c.describe)
				many += listTwice(b, c.count, c.describe)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(many.Microseconds())/float64(b.N), "µs/market")
			b.ReportMetric(many.Seconds()/few.Seconds(), "x-a-tenth")
		})
	}
}
