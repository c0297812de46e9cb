package oddsapi

import (
	"log/slog"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
)

func TestNoMonthSpendsMoreThanTheBudget(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct{ credits, cost int }{{4, 1}, {500, 3}, {20_000, 45}} {
		var (
			a      account
			paidAt []int64
			oldest int
		)
		b := newBudget(c.credits, c.cost)
		for now := monthMS; now < 4*monthMS; now += random.Int64N(60_000) {
			if a.apply(charge{budget: b, Cost: int64(c.cost)}, now); a.Last.WaitMS > 0 {
				continue
			}
			for paidAt = append(paidAt, now); paidAt[oldest] < now-monthMS; {
				oldest++
			}
			if spent := (len(paidAt) - oldest) * c.cost; spent > c.credits {
				t.Fatalf("%d of %d credits went in one month", spent, c.credits)
			}
		}
		if want := int(3 * month / b.interval(c.cost)); len(paidAt) < want {
			t.Errorf("%d credits paid for %d polls, and the interval promises %d", c.credits, len(paidAt), want)
		}
	}
}

func TestWaitAndRefund(t *testing.T) {
	var a account
	b := newBudget(34, 1) // 3 in reserve, and one a day.
	const dayMS = monthMS / 31
	for i, step := range []struct{ cost, now, wait int64 }{
		{3, dayMS, 0}, {1, dayMS, dayMS}, {-1, dayMS, 0}, {1, dayMS, 0}, {1, 0, dayMS}, {1, 2*dayMS - 1, 1}, {1, 2 * dayMS, 0},
	} {
		if a.apply(charge{budget: b, Cost: step.cost}, step.now); a.Last.WaitMS != step.wait {
			t.Errorf("step %d waits %d ms, want %d", i, a.Last.WaitMS, step.wait)
		}
	}
}

func TestConfig(t *testing.T) {
	for given, want := range map[string]string{
		"monthly_credits=100000":                                         "2m15s",
		"monthly_credits=747":                                            "2h0m",
		"monthly_credits=747 markets=h2h,totals":                         "4h1m",
		"monthly_credits=747 bookmakers=a,b,c,d,e,f,g,h,i,j,k":           "4h1m",
		"monthly_credits=40 props=batter_hits,batter_rbis":               "costs 11, so it must be at least 44",
		"monthly_credits=747 markets=batter_hits":                        "list any other under props",
		"monthly_credits=4 scores=true":                                  "costs 2,",
		"monthly_credits=4 sports=a,b markets=h2h,a/totals props=b/btts": "costs 8,",
		"monthly_credits=747 props=soccer_elp/btts":                      "a sport that is listed under sports",
		"monthly_credits=747 props=h2h":                                  "belongs under markets",
		"monthly_credits=747 sports=upcoming,soccer_epl":                 "upcoming goes with no other sport",
		"monthly_credits=747 regions=us bookmakers=a odds_format=any":    "not both",
	} {
		options := adapter.NewOptions(optionValues(given), &link.Secrets{})
		live, err := connect(adapter.Config{Target: "http://127.0.0.1:1", Options: options, Logger: slog.Default()})
		got := "a TTL of " + live.TTL.Round(time.Second).String()
		if options.Err() != nil {
			got = options.Err().Error()
		}
		if err != nil || !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s (%v)", given, got, want, err)
		}
	}
}
