package admin

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/simfeed"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/shard"
)

// consoleRoutes serves a running shard whose one feed, acme, is never connected.
func consoleRoutes(t *testing.T, cfg Config) http.Handler {
	t.Helper()
	s, err := shard.Open(shard.Config{
		Dir: "store", FS: vfs.NewMem(), Decoders: providers.NewDecoder,
		Feeds: []engine.FeedSettings{{Name: "acme", Kind: "native", TTLMS: 10_000, MaxWaitMS: 1000}},
	})
	if err == nil {
		_, err = s.Begin(0)
	}
	if err != nil {
		t.Fatal(err)
	}
	ended := make(chan error)
	go func() { ended <- s.Run(t.Context()) }()
	t.Cleanup(func() {
		if runErr, closeErr := <-ended, s.Close(); runErr != nil || closeErr != nil {
			t.Error(runErr, closeErr)
		}
	})
	cfg.Shard, cfg.Ready, cfg.Metrics = s, func() bool { return true }, prometheus.NewRegistry()
	return Handler(cfg)
}

func wantReply(t *testing.T, h http.Handler, status int, request, body string, headers ...string) []byte {
	t.Helper()
	method, target, _ := strings.Cut(request, " ")
	r, w := httptest.NewRequest(method, target, strings.NewReader(body)), httptest.NewRecorder()
	if r.RemoteAddr = "127.0.0.1:50000"; r.URL.Host == "" {
		r.Host = "localhost:7411"
	}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	if h.ServeHTTP(w, r); w.Code != status {
		t.Errorf("%s %s: got %d, want %d: %.200s", request, body, w.Code, status, w.Body)
	}
	return w.Body.Bytes()
}

func TestThePageOpensFromALinkAndItsDataNeedsTheToken(t *testing.T) {
	h := consoleRoutes(t, Config{Access: Access{Token: "0123456789abcdef", Hosts: []string{"ops.example.com"}}})
	for _, path := range []string{"/", "/assets/main.js"} {
		wantReply(t, h, http.StatusOK, "GET http://ops.example.com"+path, "", "Sec-Fetch-Site", "cross-site")
		wantReply(t, h, http.StatusForbidden, "GET http://other.example"+path, "")
	}
	for _, route := range []string{"overview", "trends", "events"} {
		wantReply(t, h, http.StatusUnauthorized, "GET /admin/"+route, "")
		wantReply(t, h, http.StatusOK, "GET /admin/"+route, "", "Authorization", "Bearer 0123456789abcdef")
	}
}

func TestAnOverviewListsTheWidestHoldsAndCountsAll(t *testing.T) {
	h := consoleRoutes(t, Config{})
	for i := range 25 {
		wantReply(t, h, http.StatusOK, "POST /admin/hold", fmt.Sprintf(`{"market":"acme:m%d","reason":"test"}`, i))
	}
	wantReply(t, h, http.StatusOK, "POST /admin/hold", `{"everything":true,"reason":"test"}`)
	var seen overview
	err := json.Unmarshal(wantReply(t, h, http.StatusOK, "GET /admin/overview", ""), &seen)
	if err != nil || seen.HoldCount != 26 || len(seen.Holds) != overviewHolds || !seen.Holds[0].Everything || seen.Demo != nil {
		t.Errorf("got %+v, %v", seen, err)
	}
	wantReply(t, h, http.StatusBadRequest, "GET /admin/events?limit=501", "")
	wantReply(t, h, http.StatusBadRequest, "GET /admin/trends?after=noon", "")
}

func TestOnlyADemoBreaksProviders(t *testing.T) {
	wantReply(t, consoleRoutes(t, Config{}), http.StatusNotFound, "POST /admin/demo", `{"feed":"acme","action":"kill"}`)

	var faults []string
	provider, err := simfeed.NewServer(simfeed.ServerConfig{World: simfeed.Config{Markets: 2}, OnFault: func(what string) { faults = append(faults, what) }})
	if err != nil {
		t.Fatal(err)
	}
	h := consoleRoutes(t, Config{Demo: &Demo{Providers: map[string]*simfeed.Server{"acme": provider}}})
	for _, step := range [][2]string{{"stall", "stalled"}, {"kill", "killed"}, {"revive", "running"}, {"drop", "running"}} {
		state := wantReply(t, h, http.StatusOK, "POST /admin/demo", fmt.Sprintf(`{"feed":"acme","action":%q}`, step[0]))
		if !strings.Contains(string(state), `"acme":"`+step[1]) {
			t.Errorf("after %s: %s", step[0], state)
		}
	}
	if provider.Step(2); len(faults) != 2 || faults[1] != "dropped delta 1" {
		t.Errorf("the faults were %q", faults)
	}
	wantReply(t, h, http.StatusBadRequest, "POST /admin/demo", `{"feed":"acme","action":"melt"}`)
	wantReply(t, h, http.StatusNotFound, "POST /admin/demo", `{"feed":"zenith","action":"kill"}`)
}

func TestTrendsKeepTheLastMinutesInOrder(t *testing.T) {
	kept := new(trends)
	for second := range int64(keptSamples + 50) {
		kept.add(shard.Sample{Time: 1000 * second})
	}
	if len(kept.samples) != keptSamples || kept.samples[0].Time != 50_000 {
		t.Errorf("%d are kept, from %d", len(kept.samples), kept.samples[0].Time)
	}
	kept.add(shard.Sample{Time: 52_500}) // The clock was set back.
	var page trendPage
	err := json.Unmarshal(wantReply(t, http.HandlerFunc(kept.send), http.StatusOK, "GET /?after=51000", ""), &page)
	if err != nil || len(page.Samples) != 2 || page.Samples[1].Time != 52_500 {
		t.Errorf("got %+v, %v", page, err)
	}
}

func TestARepeatedStopMakesNoSecondHoldButAnotherOperatorsDoes(t *testing.T) {
	h := consoleRoutes(t, Config{Name: "main"})
	for _, step := range []struct {
		by, reason string
		holds      int
	}{{"night shift", "first", 1}, {"night shift", "again", 1}, {"day shift", "mine", 2}, {"oddspine", "a full disk", 3}, {"oddspine", "a restore", 4}} {
		wantReply(t, h, 200, "POST /admin/hold", fmt.Sprintf(`{"everything":true,"by":%q,"reason":%q}`, step.by, step.reason))
		var got stops
		if err := json.Unmarshal(wantReply(t, h, 200, "GET /admin/stops", ""), &got); err != nil || len(got.Shards[0].Holds) != step.holds {
			t.Errorf("after %v: %+v, %v", step, got, err)
		}
	}
	wantReply(t, h, 400, "POST /admin/hold", `{"feed":"acme","reason":"x","shards":["main"]}`)
	if got := wantReply(t, h, 200, "POST /admin/hold", `{"everything":true,"reason":"x","shards":["eats"]}`); !strings.Contains(string(got), `"unconfirmed":[{"shard":"eats"`) {
		t.Errorf("a stop of a misspelt shard gave %s", got)
	}
}
