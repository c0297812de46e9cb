package rest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oddspine/oddspine/feed/internal/link"
)

const key = "s3cret key/with+marks"

// serve answers each call with the next status, and the last one from then on.
func serve(t *testing.T, statuses ...int) (*Client, *httptest.Server, *atomic.Int64) {
	t.Helper()
	var calls atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(statuses[min(int(calls.Add(1)), len(statuses))-1])
		fmt.Fprint(w, r.RequestURI)
	}))
	t.Cleanup(server.Close)
	base, err := link.ParseTarget(server.URL+"/v1/?a=b", "http")
	if err != nil {
		t.Fatal(err)
	}
	secrets := &link.Secrets{}
	secrets.Add(key)
	return New(Config{Base: base, PerSecond: 1000, MaxBodyBytes: 100, Secrets: secrets}), server, &calls
}

func TestOnlyPassingFailuresAreRetried(t *testing.T) {
	for _, c := range []struct {
		statuses    []int
		once        bool
		want, calls int
	}{
		{[]int{429, 503, 200}, false, 200, 3}, {[]int{500}, false, 500, 3}, {[]int{500}, true, 500, 1},
		{[]int{401}, false, 401, 1}, {[]int{302}, false, 302, 1},
	} {
		t.Run(fmt.Sprint(c.statuses, c.once), func(t *testing.T) {
			t.Parallel()
			client, _, calls := serve(t, c.statuses...)
			reply, err := client.Do(t.Context(), Request{Once: c.once})
			if err != nil || reply.Status != c.want || int(calls.Load()) != c.calls || (reply.Err() == nil) != (c.want == 200) {
				t.Errorf("got %+v, %v after %d calls", reply, err, calls.Load())
			}
		})
	}
}

func TestTheBreakerSparesAnAPIThatKeepsFailing(t *testing.T) {
	client, _, calls := serve(t, 503)
	var err error
	for range breakAfter + 1 {
		_, err = client.Do(t.Context(), Request{Once: true})
	}
	if err == nil || !strings.Contains(err.Error(), "not tried") || calls.Load() != breakAfter {
		t.Errorf("got %v after %d calls", err, calls.Load())
	}
}

func TestAProvidersTextStaysOnePathElement(t *testing.T) {
	client, _, _ := serve(t, 200)
	body, err := client.Get(t.Context(), Request{Path: []string{"events", "..", "a/b?c"}, Query: url.Values{"q": {"x&y"}}})
	if want := "/v1/events/%2E%2E/a%2Fb%3Fc?a=b&q=x%26y"; err != nil || string(body) != want {
		t.Errorf("asked for %s (%v), want %s", body, err, want)
	}
	if _, err := client.Get(t.Context(), Request{Path: []string{strings.Repeat("x", 100)}, Once: true}); err == nil ||
		!strings.Contains(err.Error(), "longer than the limit of 100 bytes") {
		t.Errorf("a long reply gave %v", err)
	}
}

func TestANetworkErrorHoldsNoKey(t *testing.T) {
	client, server, _ := serve(t, 200)

	server.Config.Handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	_, err := client.Do(t.Context(), Request{Path: []string{"odds"}, Query: url.Values{"apiKey": {key}}, Once: true})
	if err == nil || strings.Contains(err.Error(), "s3cret") || !strings.Contains(err.Error(), "/***/odds") {
		t.Errorf("got %v", err)
	}
}

func TestAKeyInTheBasePathReachesNoError(t *testing.T) {
	_, server, _ := serve(t, 401)
	base, err := link.ParseTarget(server.URL+"/pathkey/v1", "http")
	if err != nil {
		t.Fatal(err)
	}
	_, err = New(Config{Base: base, PerSecond: 1000, MaxBodyBytes: 100}).Get(t.Context(), Request{Path: []string{"sports"}})
	if err == nil || !strings.Contains(err.Error(), "/***/sports: HTTP 401") || strings.Contains(err.Error(), "pathkey") {
		t.Errorf("got %v", err)
	}
}
