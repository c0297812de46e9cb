package client

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
)

func TestGatewayURLs(t *testing.T) {
	for text, want := range map[string]string{
		"gw:7410": "http://gw:7410", "[::1]:7410": "http://[::1]:7410", "ws://gw/": "http://gw",
		"WSS://gw/odds/v1/stream": "https://gw/odds", "https://gw/a%2Fb/": "https://gw/a%2Fb",
		"": "", "ftp://gw": "", "gw:port": "", "http://": "", "http://me:secret@gw": "", "gw?token=secret": "",
	} {
		got, err := parseGateway(text)
		if got != want || (err == nil) != (want != "") || strings.Contains(fmt.Sprint(err), "secret") {
			t.Errorf("%q gives %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestBadConfigsAreRefused(t *testing.T) {
	urls := []string{"gw:1"}
	for _, cfg := range []Config{
		{}, {URLs: urls, Depth: 1001}, {URLs: urls, Interval: time.Hour}, {URLs: urls, Interval: 1, EveryRevision: true},
		{URLs: urls, Token: "a b"}, {URLs: urls, Token: "a", TokenFunc: inTurn([]string{"b"})},
	} {
		if _, err := New(cfg); err == nil {
			t.Errorf("%+v was taken", cfg)
		}
	}
}

func TestMarketTellsAMissingMarketFromAWrongURL(t *testing.T) {
	const id = "f:a/b c?"
	mux := http.NewServeMux()
	mux.HandleFunc("GET /v1/markets/{id}", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("id") != id {
			httpx.Problem(w, http.StatusNotFound, "there is no market of that name")
			return
		}
		fmt.Fprint(w, quote(id, 1, "2"))
	})
	url := serve(t, httpx.WithProblems(mux).ServeHTTP)
	c := newClient(t, Config{URLs: []string{url}})
	if q, err := c.Market(t.Context(), id); err != nil || q.Market != id {
		t.Errorf("got %+v, %v", q, err)
	}
	if _, err := c.Market(t.Context(), "f:x"); !errors.Is(err, ErrNotFound) {
		t.Errorf("a missing market gives %v", err)
	}
	if got := listIDs(t, c, Filter{Markets: []string{"f:x", id}}); got != id {
		t.Errorf("listed %q", got)
	}
	_, err := newClient(t, Config{URLs: []string{url + "/wrong"}}).Market(t.Context(), id)
	if err == nil || errors.Is(err, ErrNotFound) {
		t.Errorf("a wrong URL gives %v", err)
	}
}

func listIDs(t *testing.T, c *Client, filter Filter) string {
	var ids []string
	for q, err := range c.Markets(t.Context(), filter) {
		if err != nil {
			return "error"
		}
		ids = append(ids, q.Market)
	}
	return strings.Join(ids, " ")
}

func TestMarketsFollowsPagesAndAddsListsUp(t *testing.T) {
	c := newClient(t, Config{URLs: []string{serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch query := r.URL.Query(); {
		case query.Get("feed") == "stuck":
			fmt.Fprint(w, `{"markets":[],"next":"a"}`)
		case query.Has("sport"):
			t.Error("the gateway would have narrowed by a list that was meant to add")
		case query.Get("after") == "":
			fmt.Fprintf(w, `{"markets":[%s,%s],"next":"b"}`, quote("a", 1, "2"), quote("b", 1, "2"))
		default:
			fmt.Fprint(w, `{"markets":[{"market":"c","event":{"sport":"golf"}}],"next":null}`)
		}
	})}})
	for want, filter := range map[string]Filter{
		"a b c": {}, "a c": {Markets: []string{"a"}, Sports: []string{"golf"}}, "error": {Feeds: []string{"stuck"}},
	} {
		if got := listIDs(t, c, filter); got != want {
			t.Errorf("%+v lists %q, want %q", filter, got, want)
		}
	}
}

func TestCheckAcceptsOnlyOnAVerdict(t *testing.T) {
	answer := func(body string) string {
		return serve(t, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, body) })
	}
	down := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		httpx.Problem(w, http.StatusServiceUnavailable, "no writer")
	})
	check := market.Check{Market: "a", Selection: "h", Price: "2"}
	for want, url := range map[string]string{
		"no writer (HTTP 503)": down, "is not a verdict": answer(`{"accepted":true,"reason":7}`),
		"contradicts itself": answer(`{"accepted":true,"reason":"ok","legs":[{"accepted":false}]}`),
	} {
		v, err := newClient(t, Config{URLs: []string{url}}).Check(t.Context(), check)
		if v.Accepted || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %+v, %v; want %q", v, err, want)
		}
	}
	c := newClient(t, Config{URLs: []string{down, answer(`{"accepted":true,"reason":"ok"}`)}})
	if v, err := c.Check(t.Context(), check); err != nil || !v.Accepted {
		t.Errorf("the second gateway gave %+v, %v", v, err)
	}
}
