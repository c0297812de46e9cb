package rest

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"
)

func TestAReplyIsDatedByItsCallLessItsAge(t *testing.T) {
	asked := time.Unix(1e9, 0)
	for age, want := range map[string]time.Duration{
		"": 0, "0": time.Second, "299": 300 * time.Second, "5, 20": 21 * time.Second, "-4": time.Second,
		"99999999999999999999": maxAge + time.Second,
	} {
		reply := Reply{Asked: asked, Header: http.Header{"Age": {age}}}
		if got := asked.Sub(reply.AsOf()); got != want {
			t.Errorf("Age %q dates it %v back, want %v", age, got, want)
		}
	}
}

func TestALongReplyIsNotFetchedAgain(t *testing.T) {
	client, _, calls := serve(t, 200)
	_, err := client.Do(t.Context(), Request{Path: []string{strings.Repeat("x", 100)}})
	if !errors.Is(err, ErrTooLarge) || calls.Load() != 1 {
		t.Errorf("got %v after %d calls", err, calls.Load())
	}
}

func TestRedirectsAreFollowedOnlyOnTheSameOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("the other server was called") }))
	defer other.Close()
	client, server, _ := serve(t, 200)
	client.cfg.FollowRedirects = true
	server.Config.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			fmt.Fprint(w, r.Header.Get("Token"))
			return
		}
		w.Header().Set("Location", r.URL.Query().Get("to"))
		w.WriteHeader(http.StatusMovedPermanently)
	})
	for to, want := range map[string]string{
		"/moved": "abc", server.URL + "/moved": "abc", other.URL: "HTTP 301", "#again": "more than 3 redirects",
		strings.Replace(server.URL, "http", "https", 1) + "/moved": "HTTP 301",
	} {
		body, err := client.Get(t.Context(), Request{Query: url.Values{"to": {to}}, Header: http.Header{"Token": {"abc"}}})
		if got := fmt.Sprint(string(body), err); !strings.Contains(got, want) {
			t.Errorf("a redirect to %s gave %s, want %s", to, got, want)
		}
	}
}
