package gateway

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market"
)

func TestRoutes(t *testing.T) {
	r := newRig(t, Config{Depth: 1})
	r.expect("GET /v1/markets", nil, 503, "not yet loaded")
	r.expect("GET /", http.Header{"Accept": {"application/json"}}, 200, "/v1/stream")
	r.serve(scripted.Quote("f:a//b c|%", 250))
	path := "/v1/markets/" + url.PathEscape("f:a//b c|%")
	for _, c := range []struct {
		request string
		status  int
		part    string
	}{
		{"GET " + path, 200, `"expires_at":1003000`},
		{"GET " + path, 200, `"back":[["2.5","25"]]`},
		{"GET " + path + "?format=fractional&depth=all", 200, `"back":[["3/2","25"],["149/100","25"]]`},
		{"GET /v1/markets?format=american&feed=&limit=", 200, `"back":[["+150","25"]]`},
		{"GET /v1/markets/f:other", 404, "f:other"},
		{"GET /v2", 404, "no route"},
		{"GET /v1/check", 405, "POST"},
		{"GET " + path + "?format=roman", 400, "roman"},
		{"GET /v1/markets?depth=-1", 400, "depth"},
		{"GET /v1/markets?limit=1001", 400, "1 to 1000"},
		{"GET /v1/markets?status=ajar", 400, "ajar"},
		{"GET /v1/markets?in_play=maybe", 400, "in_play"},
		{"GET /v1/markets?feed=%zz", 400, "unreadable query"},
		{"GET /v1/stream?in_play=maybe", 400, "in_play"},
		{"GET /v1/stream?interval_ms=60001", 400, "interval_ms"},
		{"GET /v1/stream?interval_ms=5&conflate=false", 400, "conflate=false"},
	} {
		r.expect(c.request, nil, c.status, c.part)
	}
	r.awaitMetric("connections 0")
}

func TestListFiltersAndPagesAcrossShards(t *testing.T) {
	r := newRig(t, Config{Shards: []string{"one", "two"}})
	tennis, live := scripted.Quote("f:2", 200), scripted.Quote("g:1", 200)
	tennis.Event, tennis.Status = market.Event{ID: "f:e2", ProviderID: "e2", Sport: "tennis", League: "ATP, doubles"}, market.Closed
	live.InPlay, live.MarketType = true, "total"
	r.startWriter("one", scripted.New(10, "f", "h"), scripted.Quote("h:1", 200), tennis, scripted.Quote("f:1", 200))
	r.startWriter("two", scripted.New(20, "g"), live, scripted.Quote("g:2", 200))
	eventually(t, "the gateway is ready", r.gateway.Ready)
	for query, want := range map[string]string{
		"": "f:1 f:2 g:1 g:2 h:1", "feed=f,h&sport=soccer": "f:1 h:1", "feed=g&feed=h&in_play=false": "g:2 h:1",
		"event=e2": "f:2", "event=g:e1": "g:1 g:2", "status=closed": "f:2", "market_types=total": "g:1",
		"leagues=ATP,+doubles": "f:2", "canonical=true": "",
	} {
		var ids []string
		for after := new(""); after != nil; {
			var page struct {
				Markets []market.Quote
				Next    *string
			}
			body := r.expect("GET /v1/markets?limit=2&after="+*after+"&"+query, nil, 200, `"markets":[`)
			if err := json.Unmarshal([]byte(body), &page); err != nil || len(page.Markets) > 2 {
				t.Fatalf("%v: %s", err, body)
			}
			for _, q := range page.Markets {
				ids = append(ids, q.Market)
			}
			after = page.Next
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("%q lists %q, want %q", query, got, want)
		}
	}
}

func TestCheck(t *testing.T) {
	r := newRig(t, Config{Shards: []string{"one", "two"}})
	r.startWriter("one", scripted.New(10, "f"))
	r.startWriter("two", scripted.New(20, "g"))
	eventually(t, "the gateway is ready", r.gateway.Ready)
	const post = "POST /v1/check "
	r.expect(post+`{"market":"g:1","selection":"h","price":2.5}`, nil, 200, `"revision":20,"price":"2.5"`)
	r.expect(post+`{"market":"c:two:new","selection":"h","policy":"any"}`, nil, 200, `"revision":20`)
	r.expect(post+`{"market":"x:1","selection":"h","policy":"any"}`, nil, 200, `"revision":10`)
	r.expect(post+`{"market":"g:1","selection":"unanswered","price":"2"}`, nil, 503, "no verdict")
	r.expect(post+`{"market":"g:1","selection":"h"}`, nil, 400, "price is missing")
	r.expect(post+`{"market":"g:1","revision":-1}`, nil, 400, "revision: found number -1 in place of a whole number")
	r.expect(post+`{"market":`, nil, 400, "not valid JSON")
	r.expect(post+strings.Repeat(" ", maxCheckBytes+1), nil, 413, "bytes")
	r.awaitMetric(`checks_total{outcome="ok"} 3`)
	r.awaitMetric(`checks_total{outcome="unavailable"} 1`)
	r.awaitMetric(`checks_total{outcome="invalid"} 4`)
}

func TestForeignOriginsAreRefusedOnEveryRoute(t *testing.T) {
	r := newRig(t, Config{AllowedOrigins: []string{"https://friend.test"}})
	for _, request := range []string{"GET /", "GET /v1/markets", "GET /v1/markets/f:1", "POST /v1/check", "GET /v1/stream"} {
		r.expect(request, http.Header{"Origin": {"https://stranger.test"}}, 403, "stranger.test")
	}
	r.expect("GET /", http.Header{"Origin": {"https://friend.test"}}, 200, "Oddspine")
	r.expect("GET /", http.Header{"Origin": {r.url}}, 200, "Oddspine")
}

func TestBadConfigNamesItsFault(t *testing.T) {
	conn, main := new(nats.Conn), []string{"main"}
	for want, cfg := range map[string]Config{
		"NATS": {Shards: main}, "no shard": {NATS: conn}, `"a.b"`: {NATS: conn, Shards: []string{"a.b"}},
		"twice": {NATS: conn, Shards: []string{"a", "a"}}, "depth": {NATS: conn, Shards: main, Depth: -1},
		"negative":         {NATS: conn, Shards: main, Limits: Limits{FrameBytes: -1}},
		"is not an origin": {NATS: conn, Shards: main, AllowedOrigins: []string{"friend.test"}},
	} {
		if _, err := New(cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
