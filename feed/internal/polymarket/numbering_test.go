package polymarket

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed/odds"
	quotes "github.com/oddspine/oddspine/market"
)

// counting is one plausible way for Polymarket to number its messages.
type counting struct {
	// series names the counter of a market's token.
	series func(market, token int) int
	// perEntry gives each entry of a change its own number, and booksCount each book.
	perEntry, booksCount bool
}

func countings() map[string]counting {
	token := func(market, token int) int { return 2*market + token }
	market := func(market, _ int) int { return market }
	link := func(int, int) int { return 0 }
	return map[string]counting{
		"token":                            {token, true, false},
		"token, with books":                {token, true, true},
		"market, by frame":                 {market, false, false},
		"market, by entry":                 {market, true, false},
		"market, by entry, with books":     {market, true, true},
		"connection, by frame":             {link, false, false},
		"connection, by entry":             {link, true, false},
		"connection, by frame, with books": {link, false, true},
		"connection, by entry, with books": {link, true, true},
	}
}

const simulatedMarkets = 3

// exchange plays markets on one link. Each change adds a bid, so a book that misses one has too few.
type exchange struct {
	*rig
	counting
	random   *rand.Rand
	counters map[int]int
	bids     [simulatedMarkets]int
	resyncs  int
}

func newExchange(t *testing.T, c counting, seed uint64) *exchange {
	x := &exchange{rig: newRig(t, false), counting: c, random: rand.New(rand.NewPCG(seed, 1)), counters: map[int]int{}}
	x.hasty = seed > 0
	for m := range simulatedMarkets {
		// Odd seeds start every series at 0, where one is most easily taken for another.
		for token := range 2 * int(1-seed%2) {
			x.counters[c.series(m, token)] = x.random.IntN(5000)
		}
		x.play(strings.Replace(trading, "0x1", fmt.Sprint("0x", m), 1))
	}
	x.play(`poll {"markets":["0x0","0x1","0x2"],"valid_ms":120000}`)
	for m := range simulatedMarkets {
		x.sendBooks(m)
	}
	x.requests = nil
	return x
}

func (x *exchange) number(m, token int, advance bool) string {
	if advance {
		x.counters[x.series(m, token)]++
	}
	return numbered("a", x.counters[x.series(m, token)])
}

func bidAt(token, n int) string {
	return fmt.Sprintf(`"price":"0.%04d","size":"1"`, []int{n + 10, 10_000 - n - 10}[token])
}

func (x *exchange) sendBooks(m int) {
	for token, sides := range []string{`"asset_id":"Y","asks":[],"bids"`, `"asset_id":"N","bids":[],"asks"`} {
		var levels []string
		for n := range x.bids[m] {
			levels = append(levels, "{"+bidAt(token, n)+"}")
		}
		x.send("", fmt.Sprintf(`{"market":"0x%d",%s:[%s],"event_type":"book"%s}`, m, sides, strings.Join(levels, ","), x.number(m, token, x.booksCount)))
	}
}

// change returns the frame that adds a market's next bid.
func (x *exchange) change(m int) string {
	var entries []string
	for i, token := range x.random.Perm(2) {
		whose := []string{`"asset_id":"Y","side":"BUY"`, `"asset_id":"N","side":"SELL"`}[token]
		entries = append(entries, "{"+whose+","+bidAt(token, x.bids[m])+x.number(m, token, i == 0 || x.perEntry)+"}")
	}
	x.bids[m]++
	return fmt.Sprintf(`{"market":"0x%d","price_changes":[%s],"event_type":"price_change"}`, m, strings.Join(entries, ","))
}

// run delivers changes to any market, and the books that are asked for.
func (x *exchange) run(changes int) {
	for range changes {
		x.send("", x.change(x.random.IntN(simulatedMarkets)))
		x.wait(200)
		x.answer()
	}
}

func (x *exchange) answer() {
	asked := strings.Join(x.requests, "")
	x.requests = nil
	for m := range simulatedMarkets {
		if strings.Contains(asked, "[]") || strings.Contains(asked, fmt.Sprint("0x", m)) {
			x.resyncs++
			x.sendBooks(m)
		}
	}
}

// state is right or wrong by an open market's two best bids, or else its status.
func (x *exchange) state(m int) string {
	for q := range x.engine.Quotes() {
		switch {
		case q.Market != fmt.Sprint("p:0x", m):
		case q.Status != quotes.Open:
			return q.Status.String()
		default:
			for i := range min(x.bids[m], 2) {
				lay := q.Selections[0].Lay
				if i >= len(lay) || lay[i].Price.Text(odds.Probability) != strings.TrimRight(fmt.Sprintf("0.%04d", x.bids[m]+9-i), "0") {
					return "wrong"
				}
			}
			return "right"
		}
	}
	return "absent"
}

func (x *exchange) wantAllRight() {
	x.tb.Helper()
	for m := range simulatedMarkets {
		if state := x.state(m); state != "right" {
			x.tb.Fatalf("at input %d, market %d is %s after %q", x.position, m, state, x.notices)
		}
	}
}

// loseOne drops a change, and wants the market suspended by its next.
func (x *exchange) loseOne() {
	x.tb.Helper()
	m := x.random.IntN(simulatedMarkets)
	x.change(m)
	x.send("", x.change(m))
	if state := x.state(m); state != "suspended" {
		x.tb.Fatalf("at input %d, market %d is %s after a hole", x.position, m, state)
	}
	x.answer()
}

func TestMarketsOpenAndAHoleShowsUnderEveryRuleForSeq(t *testing.T) {
	for name, c := range countings() {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(12) {
				x := newExchange(t, c, seed)
				x.wantAllRight()
				x.run(int(seed / 2))
				x.loseOne() // The rule is not known yet.
				x.run(60)
				learning := x.resyncs
				x.run(60)
				x.wantAllRight()
				if x.resyncs > learning || learning > 40 {
					t.Fatalf("seed %d: learning took %d books, and a sound link then %d", seed, learning, x.resyncs-learning)
				}
				for range 20 {
					x.loseOne()
				}
				x.run(3)
				x.wantAllRight()
			}
		})
	}
}

func TestNumbersThatFitNoRuleAreDisregardedAndThatIsSaidOnce(t *testing.T) {
	x := newExchange(t, countings()["connection, by frame"], 0)
	before := 0
	for i := range 60 {
		if i == 20 {
			before = x.resyncs
		}
		x.counters[0] += 2 + x.random.IntN(90) // Other links' changes.
		x.run(1)
	}
	x.wantAllRight()
	if said := strings.Count(strings.Join(x.notices, ""), "fits no rule"); said != 1 || x.resyncs != before {
		t.Errorf("it was said %d times, and %d more books were fetched", said, x.resyncs-before)
	}
}
