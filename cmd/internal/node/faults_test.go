package node_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market"
)

func shown(q *market.Quote) string {
	text := q.Status.String()
	for _, s := range q.Selections {
		text += fmt.Sprint(" ", s.ID, s.Status, s.Back, s.Lay)
	}
	return text
}

func truth(m simfeed.Market) string {
	text := m.Status
	for _, s := range m.Selections {
		text += fmt.Sprint(" ", s.ID, s.Status, " ", s.Back, s.Lay)
	}
	return text
}

func TestAnOpenQuoteIsTheProvidersWhateverItDoes(t *testing.T) {
	for _, transport := range []string{"tcp", "ws"} {
		t.Run(transport, func(t *testing.T) {
			t.Parallel()
			provider, feed := simulate(t, "acme", simfeed.ServerConfig{
				World: simfeed.Config{Seed: 7, Markets: 12, PartSize: 5, History: true}, Rate: 1000, Heartbeat: 50 * time.Millisecond,
				Faults: simfeed.Faults{Drop: 0.002, Repeat: 0.01, Reorder: 0.01, NewEpoch: 0.001, Disconnect: 0.001},
			})
			if transport == "ws" {
				server := httptest.NewServer(provider)
				t.Cleanup(server.Close)
				feed.Target = "ws" + strings.TrimPrefix(server.URL, "http")
			}
			cfg := configFor(t, feed)
			cfg.Depth = 0
			_, sub := subscribe(t, start(t, cfg), client.Config{EveryRevision: true})

			open, seen, revisions := 0, market.Reasons(0), map[string]uint64{}
			judge := func(event client.Event) {
				q := event.Quote
				if must(t, event.Err); q == nil {
					return
				}
				if q.Revision <= revisions[q.Market] {
					t.Fatalf("%s went from revision %d to %d", q.Market, revisions[q.Market], q.Revision)
				}
				if revisions[q.Market], seen = q.Revision, seen|q.Reasons; q.Status != market.Open {
					return
				}
				open++
				if want, _ := provider.TruthAt(strings.TrimPrefix(q.Market, "acme:"), q.Epoch, q.Seq); shown(q) != truth(want) {
					t.Fatalf("%s at %d/%d is\n%s, want\n%s", q.Market, q.Epoch, q.Seq, shown(q), truth(want))
				}
			}
			until(t, sub, "open quotes among gaps, epochs and disconnects", func(event client.Event) bool {
				judge(event)
				return open > 2000 && seen.Has(market.ReasonGap) && seen.Has(market.ReasonDisconnected) && event.Quote != nil && event.Quote.Epoch > 1
			})

			must(t, provider.SetFaults(simfeed.Faults{}))
			provider.Pause()
			provider.Disconnect() // So that there is an event to wait for.
			until(t, sub, "every market right again", func(event client.Event) bool {
				judge(event)
				for _, want := range provider.Markets() {
					if shown(sub.Quote("acme:"+want.ID)) != truth(want) {
						return false
					}
				}
				return true
			})
		})
	}
}

// awaitReasons waits for a market to have exactly the given reasons.
func awaitReasons(t *testing.T, sub *client.Subscription, id string, want market.Reasons) (q *market.Quote) {
	t.Helper()
	until(t, sub, fmt.Sprintf("%s with reasons %q", id, want), func(event client.Event) bool {
		q = event.Quote
		return event.Market == id && q != nil && q.Reasons == want
	})
	return q
}

func TestSilenceSuspendsAndALaterEpochWaitsForHandoff(t *testing.T) {
	t.Parallel()
	provider, feed := simulate(t, "acme", simfeed.ServerConfig{
		World: simfeed.Config{Markets: 1, Plain: true}, Heartbeat: 20 * time.Millisecond,
	})
	feed.TTL, feed.NewEpoch = config.Duration(time.Second), "handoff"
	n := start(t, configFor(t, feed))
	c, sub := subscribe(t, n, client.Config{EveryRevision: true})
	first := awaitReasons(t, sub, "acme:m1", 0)

	provider.NewEpoch()
	awaitReasons(t, sub, "acme:m1", market.ReasonGap|market.ReasonStale)
	ops, err := admin.NewClient(n.OpsURL())
	must(t, err)
	if status, err := ops.Status(t.Context()); err != nil || !status.Feeds[0].Streams[0].AwaitsHandoff || status.Feeds[0].Suspended != 1 {
		t.Fatalf("status %+v, %v", status, err)
	}
	if _, err := ops.Handoff(t.Context(), admin.Handoff{Feed: "nobody"}); err == nil || !strings.Contains(err.Error(), `no such feed: "nobody"`) {
		t.Errorf("a handoff of no feed gave %v", err)
	}
	receipt, err := ops.Handoff(t.Context(), admin.Handoff{Feed: "acme"})
	must(t, err)
	if q := awaitReasons(t, sub, "acme:m1", 0); q.Epoch != 2 || q.Generation != 2 || q.Revision <= receipt.Position {
		t.Errorf("after the handoff at %d: %+v %+v", receipt.Position, q.Stamp, q.State)
	}
	verdict, err := c.Check(t.Context(), market.Check{Market: "acme:m1", Selection: "h", Policy: market.Any, Revision: first.Revision})
	if err != nil || verdict.Accepted {
		t.Errorf("a check from the old epoch got %+v, %v", verdict, err)
	}
}

const oneMarket = `{"type":"snapshot","seq":%d,"markets":[{"id":"m1","selections":[{"id":"h","price":"2"}]}]}` + "\n"

// scripted returns a feed, and a function that waits for its next connection.
func scripted(t *testing.T, name string) (node.Feed, func() net.Conn) {
	listener := listen(t)
	return node.Feed{Name: name, Kind: "native", Target: "tcp://" + listener.Addr().String()}, func() net.Conn {
		conn, err := listener.Accept()
		must(t, err)
		t.Cleanup(func() { conn.Close() })
		must(t, conn.SetDeadline(time.Now().Add(waitTimeout)))
		request, err := bufio.NewReader(conn).ReadString('\n')
		if must(t, err); request != `{"type":"snapshot_request"}`+"\n" {
			t.Fatalf("the service opened with %q", request)
		}
		return conn
	}
}

func TestAProviderPastALimitSuspendsOnlyItself(t *testing.T) {
	t.Parallel()
	_, quiet := simulate(t, "quiet", simfeed.ServerConfig{World: simfeed.Config{Markets: 1, Plain: true}, Rate: 50})
	loud, accept := scripted(t, "loud")
	cfg := configFor(t, quiet, loud)
	cfg.Limits.Message, cfg.Limits.Queue = 256<<10, 512<<10
	_, sub := subscribe(t, start(t, cfg), client.Config{})
	conn := accept()
	fmt.Fprintf(conn, oneMarket, 0)
	awaitReasons(t, sub, "loud:m1", 0)

	for _, refused := range []string{strings.Repeat("x", 300<<10), `{"a":` + strings.Repeat("[", 100_000)} {
		fmt.Fprintln(conn, refused)
		awaitReasons(t, sub, "loud:m1", market.ReasonGap)
		fmt.Fprintln(conn, `{"type":"heartbeat","seq":0}`)
		awaitReasons(t, sub, "loud:m1", 0)
	}

	// Each of these takes far longer to apply than to read.
	selections := strings.Repeat(`{"id":"h","price":"2.5"},`, 8000) + `{"id":"h","price":"2"}`
	var err error
	for seq := 1; err == nil && seq < 5000; seq++ {
		_, err = fmt.Fprintf(conn, `{"type":"delta","seq":%d,"markets":[{"id":"m1","selections":[%s]}]}`+"\n", seq, selections)
	}
	if err == nil {
		t.Fatal("the service never dropped the link")
	}
	until(t, sub, "the flood's markets suspended", func(client.Event) bool {
		return sub.Quote("loud:m1").Reasons.Has(market.ReasonDisconnected)
	})
	fmt.Fprintf(accept(), oneMarket, 5000)
	awaitReasons(t, sub, "loud:m1", 0)
	if q := awaitReasons(t, sub, "quiet:m1", 0); q.Generation != 1 {
		t.Errorf("the other feed is in generation %d", q.Generation)
	}
}

func TestOperatorsPort(t *testing.T) {
	t.Parallel()
	_, feed := simulate(t, "acme", simfeed.ServerConfig{World: simfeed.Config{Markets: 1, Plain: true}})
	n := start(t, configFor(t, feed))
	_, sub := subscribe(t, n, client.Config{})
	awaitReasons(t, sub, "acme:m1", 0)
	fetch := func(method, path, body, header, value string) (int, string) {
		request, err := http.NewRequestWithContext(t.Context(), method, n.OpsURL()+path, strings.NewReader(body))
		must(t, err)
		if request.Header.Set(header, value); header == "Host" {
			request.Host = value
		}
		response, err := http.DefaultClient.Do(request)
		must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		must(t, err)
		return response.StatusCode, string(text)
	}
	for _, c := range []struct {
		method, path, body, header, value string
		status                            int
		want                              string
	}{
		{"GET", "/healthz", "", "Host", "pod.internal", 200, "ok"},
		{"GET", "/readyz", "", "Accept", "*/*", 200, "ok"},
		{"GET", "/metrics", "", "Accept", "*/*", 200, `oddspine_feed_notices_total{feed="acme",kind="snapshot"}`},
		{"GET", "/admin/status", "", "Host", "rebound.example", 403, "host name"},
		{"POST", "/admin/handoff", `{"feed":"acme"}`, "Origin", "https://elsewhere.example", 403, "origin"},
		{"POST", "/admin/handoff", `{"feed":"acme","from":"acme"}`, "Accept", "*/*", 400, "either"},
		{"POST", "/admin/map/unlink", `{"source":"acme:e9"}`, "Accept", "*/*", 404, "acme:e9"},
		{"POST", "/admin/map/import", "source,target,ruling", "Origin", "https://elsewhere.example", 403, "origin"},
		{"GET", "/admin/map/export", "", "Accept", "*/*", 200, "source,target,ruling"},
		{"POST", "/admin/handoff", `{"feed":"acme","epohc":3}`, "Accept", "*/*", 400, "epohc"},
	} {
		if status, text := fetch(c.method, c.path, c.body, c.header, c.value); status != c.status || !strings.Contains(text, c.want) {
			t.Errorf("%s %s: %d %.200s", c.method, c.path, status, text)
		}
	}
	_, metrics := fetch("GET", "/metrics", "", "Accept", "*/*")
	for line := range strings.Lines(metrics) {
		if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "oddspine_") {
			t.Errorf("a metric without the prefix: %s", line)
		}
	}
}
