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
	"github.com/oddspine/oddspine/market/internal/shardtest"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/market/shard"
)

func TestACheckWaitsBehindWhatItsFeedHasSent(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.Connect("acme")
	before := r.Ask("2")
	r.Send("acme", shardtest.PriceDelta(1, "3"))
	after := r.Ask("2")
	r.Drain()
	if before.Reason != market.OK || after.Reason != market.PriceChanged || after.Price != "3" {
		t.Errorf("before the delta %+v, after it %+v", *before, *after)
	}
}

func TestAnOverflowSuspendsThatFeedAlone(t *testing.T) {
	r := newRig(t, vfs.NewMem(), func(c *shard.Config) { c.QueueBytes = 4 << 10 })
	r.Connect("acme")
	r.Connect("other")
	r.Send("acme", shardtest.PriceDelta(1, "3"))
	waiting := r.Ask("2")
	var err error
	for seq := 2; err == nil && seq < 100; seq++ {
		err = r.Sink("acme").Deliver(&feed.Payload{Data: []byte(shardtest.PriceDelta(seq, "3"))})
	}
	if err == nil || !strings.Contains(err.Error(), "faster than the writer commits") {
		t.Fatalf("got %v, want an overflow", err)
	}
	if r.Sink("acme").Deliver(&feed.Payload{Data: []byte(shardtest.PriceDelta(1, "3"))}) == nil {
		t.Error("a payload was taken before the link had come up again")
	}
	r.Drain()
	if waiting.Reason != market.MarketSuspended {
		t.Errorf("a check behind the discarded payloads got %+v", *waiting)
	}
	r.WantReasons("acme:m1", market.ReasonDisconnected)
	r.WantReasons("other:m1", 0)
	r.Connect("acme")
	r.WantReasons("acme:m1", 0)
}

func TestInputThatWaitedTooLongIsNeverServedOpen(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.Connect("acme")
	r.Send("acme", shardtest.PriceDelta(1, "3"))
	r.Now = r.Now.Add(1001 * time.Millisecond)
	_, err := r.Step()
	r.Must(err)
	r.WantReasons("acme:m1", market.ReasonStale)
	r.Drain()
	r.WantReasons("acme:m1", market.ReasonStale)
	r.Now = r.Now.Add(2 * time.Second)
	r.Drain() // A tick shows that the queue has stayed short.
	r.WantReasons("acme:m1", 0)
}

func TestABusyFeedDelaysOthersByOneCommitAndShortensOnlyItsOwnValidity(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.Connect("acme")
	r.Connect("other")
	for seq := 1; seq <= 10_000; seq++ {
		r.Send("acme", shardtest.PriceDelta(seq, "3"))
	}
	r.Now = r.Now.Add(700 * time.Millisecond)
	r.Send("other", shardtest.PriceDelta(1, "3"))
	_, err := r.Step()
	r.Must(err)
	if seq := r.Quotes()["other:m1"].Seq; seq != 1 {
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
		r.Connect("acme")
		ctx, stop := context.WithCancel(t.Context())
		stopped := make(chan error)
		go func() { stopped <- r.Run(ctx) }()
		time.Sleep(5 * time.Second)
		calm := r.Ask("2")
		synctest.Wait()

		paused.Store(int64(2 * time.Second))
		late := r.Ask("2")
		synctest.Wait()
		err := r.Sink("acme").Deliver(&feed.Payload{Data: []byte(shardtest.PriceDelta(1, "3"))})
		if !calm.Accepted || late.Reason != market.MarketSuspended || err == nil || !strings.Contains(err.Error(), "stood still") {
			t.Errorf("before the pause %+v, after it %+v, and a payload got %v", *calm, *late, err)
		}
		r.Sink("acme").Up("")
		r.Send("acme", `{"type":"snapshot","epoch":1,"seq":0,"markets":[{"id":"m1"}]}`)
		time.Sleep(3 * time.Second)
		synctest.Wait()
		r.WantReasons("acme:m1", 0)

		stop()
		r.Must(<-stopped)
		r.WantReasons("acme:m1", market.ReasonDisconnected)
	})
}

func TestACheckOfACanonicalMarketWaitsBehindItsSource(t *testing.T) {
	r := newRig(t, vfs.NewMem(), func(c *shard.Config) { c.Matching = &engine.Matching{Shard: "main"} })
	r.Send("acme", `{"type":"snapshot","epoch":1,"seq":0,"markets":[{"id":"m1","market_type":"moneyline",
		"event":{"id":"e","sport":"tennis","home":"Ito","away":"Abe"},"selections":[{"id":"h","price":"2"},{"id":"a"}]}]}`)
	r.Drain()
	check := market.Check{Market: "c:main:tennis.ito.abe:moneyline2", Selection: "home", Price: "2", Revision: r.Watermark().Position}
	for seq := 1; seq <= 10_000; seq++ { // More than one commit takes.
		r.Send("acme", shardtest.PriceDelta(seq, fmt.Sprint(2+seq/10_000)))
	}
	var verdict market.Verdict
	r.Check(check, func(v market.Verdict, err error) { r.Must(err); verdict = v })
	if r.Drain(); verdict.Reason != market.PriceChanged || verdict.Price != "3" {
		t.Errorf("got %+v", verdict)
	}
}

func TestTicksAreJournaledOnlyWhenDue(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.Connect("acme")
	position := r.Watermark().Position
	r.Now = r.Now.Add(9 * time.Second)
	r.Drain()
	if mark := r.Watermark(); mark.Position != position || mark.ValidForMS["acme"] != 1000 {
		t.Errorf("after 9 s: %+v, want position %d", mark, position)
	}
	r.Now = r.Now.Add(time.Second)
	r.Drain()
	r.WantReasons("acme:m1", market.ReasonStale)
	if got := r.Watermark().Position; got != position+1 {
		t.Errorf("silence took %d positions", got-position)
	}
}

func TestSnapshotRequestsReachTheirConnection(t *testing.T) {
	r := newRig(t, vfs.NewMem())
	r.Connect("other")
	r.Send("other", shardtest.PriceDelta(2, "3"))
	r.Drain()
	r.Now = r.Now.Add(50 * time.Millisecond)
	r.Drain()
	if want := []string{"other", "other"}; !slices.Equal(r.Requests, want) {
		t.Errorf("requests %v, want one on connecting and one for the hole", r.Requests)
	}
}

func TestARecordingWaitsForRoomAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, vfs.NewMem(), func(c *shard.Config) { c.Feeds[0].Recorded = true })
		r.Connect("acme")
		const deltas = 40
		sink, delivered := r.Sink("acme"), make(chan error, deltas)
		go func() {
			for seq := 1; seq <= deltas; seq++ {
				padded := shardtest.PriceDelta(seq, fmt.Sprint(seq+2)) + strings.Repeat(" ", 256<<10)
				delivered <- sink.Deliver(&feed.Payload{Data: []byte(padded)})
			}
		}()
		if synctest.Wait(); len(delivered) == deltas {
			t.Fatal("10 MiB were queued with no step")
		}
		for range deltas {
			r.Drain()
			r.Must(<-delivered)
			synctest.Wait()
		}
		r.Drain()
		if seq := r.Quotes()["acme:m1"].Seq; seq != deltas {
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
	r.Reopen(vfs.NewMem())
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
	r.Send("acme", `{"type":"snapshot","epoch":1,"seq":0,"markets":[`+strings.Join(list, ",")+`]}`)
	r.Drain()
	r.Now = r.Now.Add(time.Second)
	r.Drain()
	load := func() (kinds map[record.Kind]int, ids map[string]bool, last record.Page) {
		kinds, ids = map[record.Kind]int{}, map[string]bool{}
		for more := true; more; more = last.Next != 0 {
			r.Page(last.Next, func(page record.Page, err error) { r.Must(err); last = page })
			r.Drain()
			r.EachUpdate(last.Updates, func(u *record.Update) {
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
	r.Now = r.Now.Add(11 * time.Minute)
	r.Drain()
	if kinds, _, last = load(); kinds[record.QuoteRemoved] != 0 || last.Forgotten != removedAt {
		t.Errorf("after 11 minutes pages hold %v, forgotten %d, want %d", kinds, last.Forgotten, removedAt)
	}
}
