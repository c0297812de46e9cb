package node_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/internal/testenv"
	"github.com/oddspine/oddspine/market"
)

// cutWitness keeps the writer's side of the last cut that went through it.
type cutWitness struct {
	reconcile.Writer
	side bytes.Buffer
}

func (w *cutWitness) Open(ctx context.Context, cut reconcile.Cut) (io.ReadCloser, error) {
	body, err := w.Writer.Open(ctx, cut)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	w.side.Reset()
	_, err = w.side.ReadFrom(body)
	return io.NopCloser(bytes.NewReader(w.side.Bytes())), err
}

// cutTally is what the cuts that agreed have shown.
type cutTally struct {
	sync.Mutex
	// prices has an entry for each different set of ladders.
	prices, markets, sources map[string]bool
	reasons                  market.Reasons
	most, runs, failed       int
}

func (c *cutTally) add(t *testing.T, side []byte) {
	lines := slices.Collect(bytes.Lines(side))
	var ladders []byte
	for _, line := range lines[1 : len(lines)-1] {
		q, err := market.ParseQuote(line, odds.Fractional)
		if err != nil {
			t.Error(err)
			return
		}
		c.markets[q.Market], c.reasons = true, c.reasons|q.Reasons
		if q.Source != "" {
			c.sources[q.Feed] = true
		}
		for _, s := range q.Selections {
			for _, level := range s.Back {
				ladders = level.Price.Pack(ladders)
			}
		}
	}
	c.prices[string(ladders)], c.most = true, max(c.most, len(lines)-2)
}

func (c *cutTally) eventful() bool {
	return c.reasons.Has(market.ReasonGap) && c.reasons.Has(market.ReasonDisconnected) && len(c.sources) == 2 && len(c.markets) > c.most
}

func startBusyNode(t *testing.T, rate float64) *node.Node {
	provider := simfeed.ServerConfig{
		World: simfeed.Config{Seed: 5, Markets: 12, PartSize: 5, LifeCycle: true, MatchLength: time.Second},
		Rate:  rate, Heartbeat: 50 * time.Millisecond,
		Faults: simfeed.Faults{Drop: 2 / rate, Repeat: 0.01, Reorder: 0.002, NewEpoch: 0.5 / rate, Disconnect: 0.5 / rate},
	}
	first, acme := simulate(t, "acme", provider)
	second, err := first.Rival(provider)
	must(t, err)
	cfg := configFor(t, acme, run(t, "zenith", second))
	for i := range cfg.Feeds {
		cfg.Feeds[i].DropAfter = config.Duration(100 * time.Millisecond)
	}
	cfg.Reconcile.Every, cfg.Failover.Quiet = node.NoTimer, config.Duration(100*time.Millisecond)
	return start(t, cfg)
}

// A round counts only if its prices are those of no other, so that none is a repeat.
func TestAThousandReconciliationsUnderLoadFindNoFalseDifference(t *testing.T) {
	rounds, rate := 1000, 10_000.0
	if testenv.UnderRace() {
		rounds, rate = 100, 1000
	}
	n := startBusyNode(t, rate)
	subscribe(t, n, client.Config{})
	ops, err := admin.NewClient(n.OpsURL())
	must(t, err)
	gateway, err := reconcile.NewGateway(n.URL())
	must(t, err)

	// The load takes both of two cores, so beside other tests this needs longer than most.
	ctx, cancel := context.WithTimeout(t.Context(), 3*waitTimeout)
	defer cancel()
	tally := cutTally{prices: map[string]bool{}, markets: map[string]bool{}, sources: map[string]bool{}}
	round := func(w *cutWitness) (more bool) {
		result := reconcile.Run(ctx, w, []*reconcile.Gateway{gateway}, false).Gateways[0]
		tally.Lock()
		defer tally.Unlock()
		switch tally.runs++; {
		case result.Outcome == reconcile.Agreed:
			tally.add(t, w.side.Bytes())
		case strings.Contains(result.Problem, "was loading"): // A relay that is starved of time skips ahead.
			tally.failed++
		default:
			t.Errorf("run %d: %s %+v", tally.runs, result.Problem, result.Comparison)
		}
		return !t.Failed() && (len(tally.prices) < rounds || !tally.eventful())
	}
	var operators sync.WaitGroup
	for i := range 3 {
		operators.Go(func() {
			for w := (&cutWitness{Writer: ops.Writer(fmt.Sprint("job ", i))}); round(w); {
			}
		})
	}
	operators.Wait()
	status, err := ops.Status(t.Context())
	must(t, err)
	t.Logf("%d runs (%d not compared) over %d inputs saw %d sets of prices, %d markets (%d at once) and the reasons %s",
		tally.runs, tally.failed, status.Position-status.Term, len(tally.prices), len(tally.markets), tally.most, tally.reasons)
}
