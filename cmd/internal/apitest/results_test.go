package apitest

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/distribution/gateway"
	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/archive"
)

// book is a service with one feed, and a client.
type book struct {
	caller
	*provider
	cfg    node.Config
	node   *node.Node
	client *client.Client
}

func startBook(t *testing.T, retention node.Retention) *book {
	t.Parallel()
	listener := listen(t)
	b := &book{cfg: configFor(t, feedAt("exchange", listener))}
	b.cfg.Feeds[0].TTL = config.Duration(2 * waitTimeout)
	b.cfg.Retention = retention
	b.node = start(t, b.cfg)
	b.provider = &provider{Conn: must(listener.Accept())}
	t.Cleanup(func() { b.Close() })
	b.caller = caller{documents: load(t, b.node.URL()), url: b.node.URL(), answered: map[string]bool{}}
	b.client = must(client.New(client.Config{URLs: []string{b.node.URL()}}))
	return b
}

// awaitResults returns the first pages that hold so many results.
func awaitResults(t *testing.T, c *client.Client, count int) (results []market.Result) {
	t.Helper()
	var cursor string
	eventually(t, func() error {
		page, err := c.Results(t.Context(), cursor)
		if err != nil {
			return err
		}
		results = append(results, page.Results...)
		cursor = page.Next
		if len(results) < count {
			return fmt.Errorf("%d results of %d", len(results), count)
		}
		return nil
	})
	return results
}

func (b *book) awaitQuote(id string, status market.Status) (q *market.Quote) {
	eventually(b.T, func() (err error) {
		if q, err = b.client.Market(b.Context(), id); err == nil && q.Status != status {
			return fmt.Errorf("%s is %s", id, q.Status)
		}
		return err
	})
	return q
}

func TestResultsAreCorrectedAndRolledBack(t *testing.T) {
	b := startBook(t, node.Retention{})
	b.send("snapshot", `{"id":"m",`+event+`,"market_type":"moneyline","selections":[{"id":"h","name":"Leeds","price":"2"},{"id":"a","name":"Hull","price":"1.9"}]}`)
	eventually(t, func() error {
		if b.awaitQuote("exchange:m", market.Open).Canonical == "" {
			return errors.New("the market is not matched")
		}
		return nil
	})
	for _, change := range []string{
		`"status":"closed"`,
		`"certainty":1,"selections":[{"id":"h","status":"won"},{"id":"a","status":"lost"}]`,
		`"name":"Another name","selections":[{"id":"h","price":"2.1"}]`,
		`"selections":[{"id":"h","void_factor":"0.5"}]`,
		`"status":"suspended","certainty":0,"selections":[{"id":"h","status":"active"},{"id":"a","status":"active"}]`,
		`"cancels":[{"start":1}]`,
	} {
		b.send("delta", `{"id":"m",`+change+`}`)
	}
	results := awaitResults(t, b.client, 7)
	var own, canonical []string
	for _, r := range results {
		text := fmt.Sprint(r.Selections[0].Status, r.Selections[0].VoidFactor, len(r.Cancels), r.Supersedes != "")
		if market.IsCanonical(r.Market) {
			canonical = append(canonical, text)
		} else {
			own = append(own, text)
		}
	}
	if want := []string{"won  0 false", "won 0.5 0 true", "active 0.5 0 true", "active 0.5 1 true"}; !slices.Equal(own, want) || !slices.Equal(canonical[:2], want[:2]) {
		t.Errorf("the market has %q and the canonical one %q, want %q", own, canonical, want)
	}
}

func TestOldResultsAreTrimmedAndATokenLimitsThePage(t *testing.T) {
	b := startBook(t, node.Retention{Results: node.KeptFor{Age: node.Age(time.Second)}})
	settle := func(id, sport string) string {
		return fmt.Sprintf(`{"id":%q,"status":"closed","event":{"id":%[1]q,"sport":%q},"selections":[{"id":"h","status":"won"}]}`, id, sport)
	}
	b.send("snapshot", settle("first", "soccer"))
	awaitResults(t, b.client, 1)
	b.send("delta", settle("second", "soccer")+","+settle("third", "tennis"))
	eventually(t, func() error {
		if kept := awaitResults(t, b.client, 1); kept[0].Market != "exchange:third" {
			return fmt.Errorf("the oldest kept is %s", kept[0].Market)
		}
		return nil
	})
	b.call("GET /v1/results?after=nonsense", 400)

	server := httptest.NewServer(must(gateway.New(gateway.Config{NATS: connect(t, b.cfg).Conn(), Shards: []string{"main"}, Auth: &access})))
	t.Cleanup(server.Close)
	for sport, want := range map[string]int{"soccer": 0, "tennis": 1} {
		token := must(access.Mint(auth.Rights{Subject: "app", Sports: []string{sport}}, time.Now().Add(time.Hour)))
		page := must(must(client.New(client.Config{URLs: []string{server.URL}, Token: token})).Results(t.Context(), ""))
		if len(page.Results) != want {
			t.Errorf("a token for %s reads %+v", sport, page.Results)
		}
	}
}

func TestACheckThatWaitsIsJudgedTwice(t *testing.T) {
	b := startBook(t, node.Retention{})
	b.send("snapshot", `{"id":"m","bet_delay_ms":50,"selections":[{"id":"h","price":"2"}]},{"id":"slow","bet_delay_ms":3000,"selections":[{"id":"h","price":"2"}]}`)
	meta := json.RawMessage(`"` + strings.Repeat("<", 1022) + `"`)
	bet := func(id string) market.Check {
		q := b.awaitQuote("exchange:"+id, market.Open)
		return market.Check{Market: q.Market, Selection: "h", Price: "2", Revision: q.Revision, Ref: id, Meta: meta, Wait: true}
	}
	if verdict := must(b.client.Check(t.Context(), bet("m"))); !verdict.Accepted {
		t.Errorf("a price that held is refused: %+v", verdict)
	}
	b.call(`POST /v1/check {"market":"exchange:m","selection":"h","price":"2","meta":"`+strings.Repeat("x", 1023)+`"}`, 400)

	// The price moves once the first verdict is on record.
	slow, verdicts := bet("slow"), make(chan market.Verdict, 1)
	go func() { verdicts <- must(b.client.Check(t.Context(), slow)) }()
	checks := must(connect(t, b.cfg).Stream(t.Context(), "ODDSPINE_CHECKS"))
	eventually(t, func() error {
		if n := must(checks.Info(t.Context())).State.Msgs; n < 3 {
			return fmt.Errorf("%d checks are on record", n)
		}
		return nil
	})
	b.send("delta", `{"id":"slow","selections":[{"id":"h","price":"1.9"}]}`)
	if verdict := <-verdicts; verdict.Reason != market.PriceChanged {
		t.Errorf("a price that moved during the delay gives %+v", verdict)
	}

	check(b.node.Close())
	past := must(archive.Open(b.cfg.Data))
	defer past.Close()
	kept := must(past.Checks("slow"))
	if len(kept) != 2 || !kept[0].Record.Check.Wait || kept[1].Record.Verdict.Accepted ||
		!strings.Contains(string(kept[1].Record.Quotes[0]), `"1.9"`) || decode(kept[1].Record.Check.Meta) != decode(meta) {
		t.Errorf("on record: %+v", kept)
	}
}

func TestAJobReconcilesThroughTheOperatorsPort(t *testing.T) {
	b := startBook(t, node.Retention{})
	b.send("snapshot", bookmaker)
	b.awaitQuote(id, market.Open)
	writer := must(reconcile.NewRemoteWriter(b.node.OpsURL()))
	gateways := []*reconcile.Gateway{must(reconcile.NewGateway(b.node.URL()))}
	report := reconcile.Run(t.Context(), writer, gateways, false)
	if report.Outcome != reconcile.Agreed {
		t.Fatalf("%+v", report)
	}
	if position := must(writer.Reload(t.Context(), []string{report.Gateways[0].Comparison.Instance})); position <= report.Position {
		t.Errorf("the reload is at %d, and the cut at %d", position, report.Position)
	}
	if _, err := must(reconcile.NewRemoteWriter(b.node.URL())).Cut(t.Context()); err == nil || !strings.Contains(err.Error(), "operators' port") {
		t.Errorf("the gateway's port gives %v", err)
	}
}
