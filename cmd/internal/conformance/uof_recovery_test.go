package conformance

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/standin/uof"
	"github.com/oddspine/oddspine/market"
)

func uofWantOneRecoveryEach(t *testing.T, p *uofProvider, producers int) {
	t.Helper()
	if asked := p.Recoveries(); len(asked) != producers {
		t.Errorf("%d producers had the recoveries %v", producers, asked)
	}
}

func uofTwelveProducers(t *testing.T, p *uofProvider) {
	p.AddProducers(10)
	p.options["alive_interval"] = []string{"10s"} // So that a busy machine causes no second recovery.
	serve(t, p).awaitRight()
	uofWantOneRecoveryEach(t, p, 12)
}

func uofLateAlives(t *testing.T, p *uofProvider) {
	s := serve(t, p)
	s.awaitRight()
	p.HoldAlives(true)
	s.awaitSuspended()
	s.change(delivered)
	p.HoldAlives(false)
	s.awaitRight()
	uofWantOneRecoveryEach(t, p, 2)
}

func uofRefusedRecovery(t *testing.T, p *uofProvider) {
	p.options["producers"] = []string{"1"}
	p.Refuse(uof.RecoveryHanging)
	s := serve(t, p)
	for asked := 1; asked <= 2; asked++ {
		s.await("a full recovery", func() bool { return len(p.Recoveries()) >= asked })
		p.Disconnect()
	}
	s.await("the refusal in the log", func() bool { return strings.Contains(s.logged(), "will be tried again: POST") && p.Refusals() > 1 })
}

// uofAliveSink ends at the second copy of an alive.
type uofAliveSink struct {
	uofFullSink
	topics map[string]string
}

func (s *uofAliveSink) Deliver(p *feed.Payload) error {
	if alive := string(p.Data); strings.Contains(alive, "<alive") {
		if first := s.topics[alive]; first != "" && first != p.Topic {
			s.enough()
		}
		s.topics[alive] = p.Topic
	}
	return nil
}

func uofAliveQueue(t *testing.T, p *uofProvider) {
	opened, err := providers.Open(providers.Config{Kind: "uof", Target: p.BrokerURL, Options: p.options})
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), waitTimeout)
	defer cancel()
	must(t, opened.Connection.Run(ctx, &uofAliveSink{uofFullSink{enough: cancel}, map[string]string{}}))
	if !errors.Is(ctx.Err(), context.Canceled) {
		t.Error("no alive came by two queues")
	}
}

func uofLargeRecovery(t *testing.T, p *uofProvider) {
	const queueBytes = 2 << 20
	uofRecover(t, p, uof.Bulk{Matches: 400, MarketsEach: 10, Bytes: 8 * queueBytes, BytesPerSecond: 100e6}, queueBytes, waitTimeout)
}

// TestUOFRecoveryOfAGigabyte takes minutes, so it runs only when ODDSPINE_FULL_SIZE is set.
func TestUOFRecoveryOfAGigabyte(t *testing.T) {
	if os.Getenv("ODDSPINE_FULL_SIZE") == "" {
		t.Skip("ODDSPINE_FULL_SIZE is not set")
	}
	p := uofStart(t, uof.StartBroker(t, 1))
	uofRecover(t, p, uof.Bulk{Matches: 2000, MarketsEach: 100, Bytes: 1e9, BytesPerSecond: 12e6}, 0, 30*time.Minute)
}

// uofRecover checks a price of another feed, and one of the live producer, for as long as the pre-match one recovers.
func uofRecover(t *testing.T, p *uofProvider, bulk uof.Bulk, queueBytes int, timeout time.Duration) {
	p.Enlarge(bulk)
	p.options["alive_interval"] = []string{"10s"}
	s := &service{t: t, provider: p, cfg: node.Defaults()}
	s.cfg.Data = t.TempDir()
	s.cfg.Listen = "127.0.0.1:0"
	s.cfg.OpsListen = "127.0.0.1:0"
	s.cfg.Limits.Queue = config.Bytes(queueBytes)
	s.cfg.Feeds = []node.Feed{p.feed(), startBystander(t)}
	var err error
	s.node, err = node.Start(t.Context(), s.cfg, slog.New(slog.NewTextHandler(t.Output(), nil)))
	must(t, err)
	t.Cleanup(s.stop)
	s.client, err = client.New(client.Config{URLs: []string{s.node.URL()}})
	must(t, err)
	const otherMarket, firstBulk = bystander + ":m1", feedName + ":sr:match:1000/18/total=0.5"
	s.sub, err = s.client.Subscribe(t.Context(), client.Filter{Markets: []string{otherMarket, uofLive, firstBulk}})
	must(t, err)
	isOpen := func(id string) bool { q := s.sub.Quote(id); return q != nil && q.Status == market.Open }
	s.await("the other feed and the live producer", func() bool { return isOpen(otherMarket) && isOpen(uofLive) })

	began := time.Now()
	rounds, accepted := 0, map[string]int{}
	var memory, peak runtime.MemStats
	for done := false; !done; time.Sleep(100 * time.Millisecond) {
		done = isOpen(firstBulk)
		rounds++
		for _, id := range []string{otherMarket, uofLive} {
			q := s.sub.Quote(id)
			verdict, err := s.client.Check(t.Context(), market.Check{Market: id, Selection: q.Selections[0].ID, Policy: market.Any, Revision: q.Revision})
			if err == nil && verdict.Accepted {
				accepted[id]++
			}
		}
		runtime.ReadMemStats(&memory)
		peak.HeapAlloc = max(peak.HeapAlloc, memory.HeapAlloc)
		if time.Since(began) > timeout || len(p.Recoveries()) > 2 {
			t.Fatalf("the recovery did not complete; the requests are %v", p.Recoveries())
		}
	}
	t.Logf("%d bytes were sent in %v and open after %v; the heap's peak was %d MB; of %d checks each, these were accepted: %v",
		bulk.Bytes, p.BulkTook(), time.Since(began), peak.HeapAlloc/1e6, rounds, accepted)
	if accepted[otherMarket] == 0 || accepted[uofLive] == 0 {
		t.Errorf("the checks that were accepted meanwhile are %v", accepted)
	}
	s.await("every market open", func() bool { return s.status().Open == bulk.Matches*bulk.MarketsEach+len(p.truth()) })
	last := fmt.Sprintf("%s:sr:match:%d/18/total=0.5", feedName, 1000+bulk.Matches-1)
	s.await("the last match's names", func() bool { q, err := s.client.Market(t.Context(), last); return err == nil && q.Event.Home != "" })
	if calls := p.FixtureCalls(); calls > bulk.Matches/2 {
		t.Errorf("%d of %d fixtures were fetched singly", calls, bulk.Matches)
	}
}
