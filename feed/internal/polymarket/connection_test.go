package polymarket

import (
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/rest"
)

func TestOptions(t *testing.T) {
	for want, values := range map[string]map[string][]string{
		"25s":                          {"tags": {"nba"}},
		"no markets are chosen":        {},
		"from 1 to 500":                {"tags": {"nba"}, "assets_per_connection": {"501"}},
		"at least twice poll_interval": {"tags": {"nba"}, "gamma_max_age": {"40s"}},
		"none of check, ignore":        {"slugs": {"a"}, "sequence": {"off"}},
	} {
		options := adapter.NewOptions(values, &link.Secrets{})
		live, err := connect(adapter.Config{Options: options})
		if got := fmt.Sprint(live.TTL, err, options.Err()); !strings.Contains(got, want) {
			t.Errorf("%v gives %s, want %s", values, got, want)
		}
	}
}

func TestOddRepliesFromGamma(t *testing.T) {
	for reply, want := range map[string]string{
		`{"events":[]}`: "0 <nil>",
		`{"events":[{"title":7,"markets":[{"question":[]},{"clobTokenIds":"["}]}]}`: "2 <nil>",
		`{"events":[],"next_cursor":"x"}`:                                           "same cursor",
		`{"error":"busy"}`:                                                          "is not a list of events",
		`[]`:                                                                        "is not a list of events",
		`<html>`:                                                                    "is not a list of events",
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, reply) }))
		t.Cleanup(server.Close)
		base, err := link.ParseTarget(server.URL, "http")
		if err != nil {
			t.Fatal(err)
		}
		found, err := gamma{rest.New(rest.Config{Base: base, PerSecond: 100, MaxBodyBytes: 1 << 10})}.tagged(t.Context(), "nba")
		if got := fmt.Sprint(len(found), err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", reply, got, want)
		}
	}
}

func TestResyncsArePaced(t *testing.T) {
	start := time.UnixMilli(startTime)
	subs, all := newSubscriptions(&config{}, start), []feed.Request{{}}
	if _, err := subs.follow(map[string]target{"Y": {"0x1", true}}, start); err != nil {
		t.Fatal(err)
	}
	if p := subs.resync(all, start.Add(time.Second)); len(p.subscribe) > 0 {
		t.Error("a book that was under way was asked for again")
	}
	books, now := 0, start
	subs.observe([]byte(bookAt("")), now)
	for range 120 {
		now = now.Add(500 * time.Millisecond)
		if len(subs.resync(all, now).subscribe) > 0 {
			books++
			subs.observe([]byte(bookAt("")), now)
		}
	}
	if books != 14 {
		t.Errorf("a minute of requests fetched %d books, want 3 at once and 11 more", books)
	}
}

// overflowedSink is the writer's queue after an overflow: it takes nothing until a link
// has come up.
type overflowedSink struct {
	calls []string
}

func (s *overflowedSink) Up(string)           { s.calls = append(s.calls, "up") }
func (s *overflowedSink) Down(string, string) { s.calls = append(s.calls, "down") }

func (s *overflowedSink) Deliver(p *feed.Payload) error {
	if !slices.Contains(s.calls, "up") {
		return errors.New("the queue overflowed")
	}
	s.calls = append(s.calls, p.Topic)
	return nil
}

func TestPollsGetThroughAfterAnOverflowWithNoMarketLeft(t *testing.T) {
	c, sink := newConnection(config{logger: slog.New(slog.DiscardHandler)}, gamma{}), &overflowedSink{}
	c.sink = sink
	c.publish(t.Context(), nil, time.Minute)
	c.publish(t.Context(), nil, time.Minute)
	if got := strings.Join(sink.calls, " "); got != "up down poll" {
		t.Errorf("the sink saw %q", got)
	}
}
