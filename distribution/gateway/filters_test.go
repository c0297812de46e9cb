package gateway

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

func detailed(id, bookmaker, stat, period string, isMain bool) *market.Quote {
	q := scripted.Quote(id, 200)
	q.Bookmaker = bookmaker
	q.Stat = stat
	q.Period = period
	q.Main = isMain
	return q
}

func serveDetails(t *testing.T) (*rig, *writer) {
	r := newRig(t, Config{})
	w := r.startWriter("main", scripted.New(10, "f", "g"),
		detailed("f:1", "acme", "", "", true), detailed("f:2", "zen", "hits", "", false), detailed("g:1", "acme", "", "first_half", false))
	eventually(t, "the gateway is ready", r.gateway.Ready)
	return r, w
}

func TestListsFilterByBookmakerStatPeriodAndMain(t *testing.T) {
	r, _ := serveDetails(t)
	for query, want := range map[string]string{
		"bookmakers=f": "f:1 f:2", "bookmakers=f/acme": "f:1", "bookmaker=f/zen,g": "f:2 g:1", "bookmakers=acme": "",
		"stats=hits": "f:2", "periods=first_half": "g:1", "periods=full_time": "f:1 f:2", "main=true": "f:1", "main=false&bookmakers=f": "f:2",
	} {
		var page struct{ Markets []market.Quote }
		if err := json.Unmarshal([]byte(r.expect("GET /v1/markets?"+query, nil, 200, "markets")), &page); err != nil {
			t.Fatal(err)
		}
		var ids []string
		for _, q := range page.Markets {
			ids = append(ids, q.Market)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("%s lists %q, want %q", query, got, want)
		}
	}
}

// There are enough subscribers for the gateway to remember who wants which kind of market.
func TestEachSubscriberGetsOnlyItsBookmakersMainLines(t *testing.T) {
	r, w := serveDetails(t)
	const subscribers = 20
	var checks []func()
	for i := range subscribers {
		c := r.dial("")
		c.send(fmt.Sprintf(`{"op":"subscribe","id":"a","where":{"bookmakers":["f/b%d"],"main":true}}`, i))
		c.expect("synced")
		checks = append(checks, func() {
			c.expect("quote", fmt.Sprintf(`"market":"f:b%d"`, i))
			c.expect("removed", fmt.Sprintf(`"market":"f:b%d"`, i))
		})
	}
	for _, isMain := range []bool{true, false} {
		w.publish(func(s *scripted.Writer) {
			s.Next()
			for i := range subscribers {
				s.Set(detailed(fmt.Sprint("f:b", i), fmt.Sprint("b", i), "", "", isMain))
			}
		})
	}
	for _, check := range checks {
		check()
	}
}

func TestARecordedFeedSaysSo(t *testing.T) {
	r, w := serveDetails(t)
	header := func() string {
		reply := httptest.NewRecorder()
		r.gateway.ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/v1/events", nil))
		return reply.Header().Get(recordedHeader)
	}
	for i, want := range []string{"g", ""} {
		w.publish(func(s *scripted.Writer) {
			s.Next().SetStream("g", func(s *record.Stream) { s.Recorded = want != "" })
		})
		r.awaitMetric(fmt.Sprintf(`replica_position{shard="main"} %d`, 12+i))
		if got := header(); got != want {
			t.Errorf("the header is %q, want %q", got, want)
		}
		for _, feed := range []string{"f", "g"} {
			body := r.expect("GET /v1/markets/"+feed+":1", nil, 200, feed)
			if strings.Contains(body, `"recorded":true`) != (feed == want) {
				t.Errorf("with %q recorded: %s", want, body)
			}
		}
	}
}
