package shard_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/market/shard"
)

func TestACheckWaitsBehindWhatItsFeedHasSent(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.connect("acme")
	before := r.ask("2")
	r.send("acme", priceDelta(1, "3"))
	after := r.ask("2")
	r.drain()
	if before.Reason != market.OK || after.Reason != market.PriceChanged || after.Price != "3" {
		t.Errorf("before the delta %+v, after it %+v", *before, *after)
	}
}

func TestAnOverflowSuspendsThatFeedAlone(t *testing.T) {
	r := newRig(t, vfs.NewMem(), func(c *shard.Config) { c.QueueBytes = 4 << 10 })
	r.connect("acme")
	r.connect("other")
	r.send("acme", priceDelta(1, "3"))
	waiting := r.ask("2")
	var err error
	for seq := 2; err == nil && seq < 100; seq++ {
		err = r.sink("acme").Deliver(&feed.Payload{Data: []byte(priceDelta(seq, "3"))})
	}
	if err == nil || !strings.Contains(err.Error(), "faster than the writer commits") {
		t.Fatalf("got %v, want an overflow", err)
	}
	if r.sink("acme").Deliver(&feed.Payload{Data: []byte(priceDelta(1, "3"))}) == nil {
		t.Error("a payload was taken before the link had come up again")
	}
	r.drain()
	if waiting.Reason != market.MarketSuspended {
		t.Errorf("a check behind the discarded payloads got %+v", *waiting)
	}
	r.wantReasons("acme:m1", market.ReasonDisconnected)
	r.wantReasons("other:m1", 0)
	r.connect("acme")
	r.wantReasons("acme:m1", 0)
}

func TestInputThatWaitedTooLongIsNeverServedOpen(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.connect("acme")
	r.send("acme", priceDelta(1, "3"))
	r.now = r.now.Add(1001 * time.Millisecond)
	_, err := r.Step()
	r.must(err)
	r.wantReasons("acme:m1", market.ReasonStale)
	r.drain()
	r.wantReasons("acme:m1", market.ReasonStale)
	r.now = r.now.Add(2 * time.Second)
	r.drain() // A tick shows that the queue has stayed short.
	r.wantReasons("acme:m1", 0)
}

func TestABusyFeedDelaysOthersByOneCommitAndShortensOnlyItsOwnValidity(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.connect("acme")
	r.connect("other")
	for seq := 1; seq <= 10_000; seq++ {
		r.send("acme", priceDelta(seq, "3"))
	}
	r.now = r.now.Add(700 * time.Millisecond)
	r.send("other", priceDelta(1, "3"))
	_, err := r.Step()
	r.must(err)
	if seq := r.quotes()["other:m1"].Seq; seq != 1 {
		t.Errorf("the quiet feed is at seq %d after one commit", seq)
	}
	if valid := r.Watermark().ValidForMS; valid["acme"] != 300 || valid["other"] != 3000 {
		t.Errorf("valid for %v", valid)
	}
}

func TestAPauseOfTheProcessSuspendsBeforeAnyCheck(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var paused atomic.Int64
		r := newRig(t, vfs.NewMem(), func(c *shard.Config) {
			c.Now = func() time.Time { return time.Now().Add(time.Duration(paused.Load())) }
		})
		r.connect("acme")
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- r.Run(ctx) }()
		time.Sleep(5 * time.Second)
		calm := r.ask("2")
		synctest.Wait()

		paused.Store(int64(2 * time.Second))
		late := r.ask("2")
		synctest.Wait()
		err := r.sink("acme").Deliver(&feed.Payload{Data: []byte(priceDelta(1, "3"))})
		if !calm.Accepted || late.Reason != market.MarketSuspended || err == nil || !strings.Contains(err.Error(), "stood still") {
			t.Errorf("before the pause %+v, after it %+v, and a payload got %v", *calm, *late, err)
		}
		r.sink("acme").Up("")
		r.send("acme", `{"type":"snapshot","epoch":1,"seq":0,"markets":[{"id":"m1"}]}`)
		time.Sleep(3 * time.Second)
		synctest.Wait()
		r.wantReasons("acme:m1", 0)

		stop()
		r.must(<-stopped)
		r.wantReasons("acme:m1", market.ReasonDisconnected)
	})
}

func TestACheckOfACanonicalMarketWaitsBehindItsSource(t *testing.T) {
	r := newRig(t, vfs.NewMem(), func(c *shard.Config) { c.Matching = &engine.Matching{Shard: "main"} })
	r.send("acme", `{"type":"snapshot","epoch":1,"seq":0,"markets":[{"id":"m1","market_type":"moneyline",
		"event":{"id":"e","sport":"tennis","home":"Ito","away":"Abe"},"selections":[{"id":"h","price":"2"},{"id":"a"}]}]}`)
	r.drain()
	check := market.Check{Market: "c:main:tennis.ito.abe:moneyline2", Selection: "home", Price: "2", Revision: r.Watermark().Position}
	for seq := 1; seq <= 10_000; seq++ { // More than one commit takes.
		r.send("acme", priceDelta(seq, fmt.Sprint(2+seq/10_000)))
	}
	var verdict market.Verdict
	r.Check(check, func(v market.Verdict, err error) { r.must(err); verdict = v })
	if r.drain(); verdict.Reason != market.PriceChanged || verdict.Price != "3" {
		t.Errorf("got %+v", verdict)
	}
}

func TestTicksAreJournaledOnlyWhenDue(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.connect("acme")
	position := r.Watermark().Position
	r.now = r.now.Add(9 * time.Second)
	r.drain()
	if mark := r.Watermark(); mark.Position != position || mark.ValidForMS["acme"] != 1000 {
		t.Errorf("after 9 s: %+v, want position %d", mark, position)
	}
	r.now = r.now.Add(time.Second)
	r.drain()
	r.wantReasons("acme:m1", market.ReasonStale)
	if got := r.Watermark().Position; got != position+1 {
		t.Errorf("silence took %d positions", got-position)
	}
}

func TestSnapshotRequestsReachTheirConnection(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.connect("other")
	r.send("other", priceDelta(2, "3"))
	r.drain()
	r.now = r.now.Add(50 * time.Millisecond)
	r.drain()
	if want := []string{"other", "other"}; !slices.Equal(r.requests, want) {
		t.Errorf("requests %v, want one on connecting and one for the hole", r.requests)
	}
}

func TestARecordingWaitsForRoomAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, vfs.NewMem(), func(c *shard.Config) { c.Feeds[0].Recorded = true })
		r.connect("acme")
		const deltas = 40
		sink, delivered := r.sink("acme"), make(chan error, deltas)
		go func() {
			for seq := 1; seq <= deltas; seq++ {
				padded := priceDelta(seq, fmt.Sprint(seq+2)) + strings.Repeat(" ", 256<<10)
				delivered <- sink.Deliver(&feed.Payload{Data: []byte(padded)})
			}
		}()
		if synctest.Wait(); len(delivered) == deltas {
			t.Fatal("10 MiB were queued with no step")
		}
		for range deltas {
			r.drain()
			r.must(<-delivered)
			synctest.Wait()
		}
		r.drain()
		if seq := r.quotes()["acme:m1"].Seq; seq != deltas {
			t.Errorf("reached seq %d", seq)
		}
	})
}

func TestRequestsAreRefusedWhenTooManyWaitAndAfterClose(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	outcomes := map[error]int{}
	ask := func() {
		r.Check(market.Check{Market: "acme:m1", Selection: "h", Price: "2"}, func(_ market.Verdict, err error) { outcomes[err]++ })
	}
	for range 65_536 + 5 {
		ask()
	}
	closed := r.Shard
	r.reopen(vfs.NewMem())
	if outcomes[shard.ErrBusy] != 5 || outcomes[shard.ErrClosed] != 65_536 || len(outcomes) != 2 {
		t.Errorf("outcomes %v", outcomes)
	}
	if _, err := closed.Order(t.Context(), "acme", engine.Command{}); !errors.Is(err, shard.ErrClosed) {
		t.Errorf("an order after Close got %v", err)
	}
}

func TestPagesHoldEveryMarketAndRemovalOnce(t *testing.T) {
	const markets = 30_000
	r := newRig(t, vfs.NewMem())
	var list []string
	for i := range markets {
		list = append(list, fmt.Sprintf(`{"id":"m%d","status":%q}`, i, []string{"open", "closed"}[i%2]))
	}
	r.send("acme", `{"type":"snapshot","epoch":1,"seq":0,"markets":[`+strings.Join(list, ",")+`]}`)
	r.drain()
	r.now = r.now.Add(time.Second)
	r.drain()
	load := func() (kinds map[record.Kind]int, ids map[string]bool, last shard.Page) {
		kinds, ids = map[record.Kind]int{}, map[string]bool{}
		for more := true; more; more = last.Next != 0 {
			r.Page(last.Next, func(page shard.Page, err error) { r.must(err); last = page })
			r.drain()
			r.eachUpdate(last.Updates, func(u *record.Update) {
				if kinds[u.Kind]++; u.Quote != nil {
					ids[u.Quote.Market] = true
				}
			})
		}
		return kinds, ids, last
	}
	kinds, ids, last := load()
	if kinds[record.QuoteReplaced] != markets/2 || kinds[record.QuoteRemoved] != markets/2 || len(ids) != markets || last.Forgotten != 0 {
		t.Errorf("pages hold %v for %d markets, forgotten %d", kinds, len(ids), last.Forgotten)
	}
	removedAt := r.Watermark().Position
	r.now = r.now.Add(11 * time.Minute)
	r.drain()
	if kinds, _, last = load(); kinds[record.QuoteRemoved] != 0 || last.Forgotten != removedAt {
		t.Errorf("after 11 minutes pages hold %v, forgotten %d, want %d", kinds, last.Forgotten, removedAt)
	}
}
