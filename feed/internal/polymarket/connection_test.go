package polymarket

import (
	"encoding/json"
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
	standin "github.com/oddspine/oddspine/internal/standin/polymarket"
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
		g := &gamma{api: rest.New(rest.Config{Base: base, PerSecond: 100, MaxBodyBytes: 1 << 10})}
		found, err := g.tagged(t.Context(), "nba", new(pageSize))
		if got := fmt.Sprint(len(found.listings), err); !strings.Contains(got, want) {
			t.Errorf("%s gives %s, want %s", reply, got, want)
		}
	}
}

func TestResyncsArePaced(t *testing.T) {
	start := time.UnixMilli(startTime)
	subs, all := newSubscriptions(&config{}, start), []feed.Request{{}}
	if _, err := subs.follow(map[string]target{"Y": {"0x1", true, "N"}}, start); err != nil {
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
	c, sink := newConnection(config{logger: slog.New(slog.DiscardHandler)}, &gamma{}), &overflowedSink{}
	c.sink = sink
	c.publish(t.Context(), nil, &feed.Report{})
	c.publish(t.Context(), nil, &feed.Report{})
	if got := strings.Join(sink.calls, " "); !strings.HasPrefix(got, "up down") || !strings.Contains(got, " poll") {
		t.Errorf("the sink saw %q", got)
	}
}

func gammaOf(t *testing.T, maxBodyBytes int, events ...*standin.Event) *gamma {
	server := standin.Start(standin.Unnumbered)
	t.Cleanup(server.Close)
	for _, e := range events {
		server.Add(e)
	}
	base, err := link.ParseTarget(server.GammaURL(), "http")
	if err != nil {
		t.Fatal(err)
	}
	return &gamma{api: rest.New(rest.Config{Base: base, PerSecond: 1000, MaxBodyBytes: maxBodyBytes})}
}

func TestAPageThatIsTooLargeIsHalved(t *testing.T) {
	var events []*standin.Event
	for n := range 3 {
		events = append(events, &standin.Event{Tags: []string{"nfl"}, Description: strings.Repeat("x", 5000), Markets: []*standin.Market{standin.NewMarket(n)}})
	}
	found, err := gammaOf(t, 8000, events...).tagged(t.Context(), "nfl", new(pageSize))
	if len(found.listings) != 3 || err != nil {
		t.Errorf("found %d markets: %v", len(found.listings), err)
	}
	if _, err := gammaOf(t, 4000, events...).tagged(t.Context(), "nfl", new(pageSize)); !errors.Is(err, rest.ErrTooLarge) {
		t.Errorf("an event that is too large by itself gives %v", err)
	}
}

func TestTheListOfSportsGivesAnUnknownLeagueItsSportAndSides(t *testing.T) {
	g := gammaOf(t, 1<<20, &standin.Event{Slug: "xsl-ava-bel-2031-01-09", Title: "Avalon vs. Belmont", Markets: []*standin.Market{standin.NewMarket(1)}})
	if err := g.refreshLeagues(t.Context()); err != nil {
		t.Fatal(err)
	}
	found, err := g.named(t.Context(), "question-1", new(pageSize))
	if err != nil {
		t.Fatal(err)
	}
	if d := found.listings[0].details(&feed.Report{}); d.Sport.Value != soccer || d.League.Value != "xsl" || d.Home.Value != "Avalon" {
		t.Errorf("the sport is %q, the league %q and the home side %q", d.Sport.Value, d.League.Value, d.Home.Value)
	}
}

func TestEachMarketThatIsLeftOutIsCountedOnce(t *testing.T) {
	var p page
	err := json.Unmarshal([]byte(`{"markets":[{"slug":"early"},{"slug":"wide","outcomes":["a","b","c"]},`+
		`{"conditionId":"0x1","slug":"later","version":"v3","outcomes":["a","b"],"clobTokenIds":["1","2"]}]}`), &p)
	if err != nil {
		t.Fatal(err)
	}
	c := newConnection(config{logger: slog.New(slog.DiscardHandler)}, &gamma{})
	var report feed.Report
	for range 2 {
		c.countOmitted(c.gamma.listings(&p), nil, &report)
	}
	if got := fmt.Sprint(report.Omissions); got != "[{no_tokens 1 early} {not_two_outcomes 1 wide} {unknown_market_version 1 later}]" {
		t.Errorf("the omissions are %s", got)
	}
}
