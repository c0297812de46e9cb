package oddspine

import (
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/httpx"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/tracker/internal/resilient"
	"github.com/oddspine/oddspine/tracker/internal/source/sourcetest"
)

const (
	board    = "https://odds.test/live"
	marketID = "acme:m/1"
	debounce = 10 * time.Second
)

// world is a gateway with one market, and someone who follows it.
type world struct {
	*sourcetest.Follower
	t     *testing.T
	quote *market.Quote
	// skew is how far the gateway's clock is ahead, and life how long its prices last.
	skew, life time.Duration
	fault      http.HandlerFunc
	requests   int
}

func (w *world) ServeHTTP(reply http.ResponseWriter, r *http.Request) {
	w.requests++
	if r.Host != "inside.test" || r.URL.EscapedPath() != "/v1/markets/acme:m%2F1" || r.Header.Get("Authorization") != "Bearer SECRET" {
		w.t.Errorf("it asked for %s with %v", r.URL, r.Header)
	}
	now := time.Now().Add(w.skew)
	reply.Header().Set("Date", now.UTC().Format(http.TimeFormat))
	switch {
	case w.fault != nil:
		w.fault(reply, r)
	case w.quote == nil:
		httpx.Problem(reply, http.StatusNotFound, "there is no market of that name")
	default:
		w.quote.ExpiresAt = now.Add(w.life).UnixMilli()
		httpx.JSON(reply, http.StatusOK, w.quote)
	}
}

// story runs on a fake clock, after the baseline of an open market.
func story(t *testing.T, run func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, life: 3 * time.Second, quote: &market.Quote{Market: marketID}}
		w.quote.Revision, w.quote.Status = 1, market.Open
		w.quote.Description = market.Description{Feed: "acme", Name: "Winner", Event: market.Event{Name: "Leeds v Hull"}}
		w.price("Leeds", "2")
		w.price("Hull", "3")
		cfg := Defaults()
		cfg.Debounce = config.Duration(debounce)
		cfg.Gateways = []Gateway{{URL: board, APIURL: "inside.test", Token: "SECRET"}}
		s, err := New(cfg, slog.New(slog.DiscardHandler), nil, resilient.Through(httpx.Local(w).Transport))
		if err != nil {
			t.Fatal(err)
		}
		w.Follower = sourcetest.Follow(t, s, []string{board}, board+"/#market="+marketID)
		w.Want()
		run(t, w)
	})
}

func (w *world) price(name, text string) {
	price, err := odds.Parse(text, odds.Decimal)
	if err != nil {
		w.t.Fatal(err)
	}
	if w.quote.Selection(name) == nil {
		w.quote.Selections = append(w.quote.Selections, market.Selection{ID: name, Name: name, Status: market.SelectionActive})
	}
	w.quote.Selection(name).Back = []market.Level{{Price: price}}
}

// alerts wants one event, neither before the debounce is over nor again after.
func (w *world) alerts(eventType, preview string) {
	w.t.Helper()
	w.Want()
	time.Sleep(debounce - time.Second)
	w.Want()
	time.Sleep(time.Second)
	w.Want(eventType + "|Leeds v Hull: Winner|acme|" + preview)
	w.quiet()
}

func (w *world) quiet() {
	w.t.Helper()
	w.Want()
	time.Sleep(debounce)
	w.Want()
}

func TestLifeOfAMarket(t *testing.T) {
	story(t, func(_ *testing.T, w *world) {
		w.quote.Status, w.quote.Reasons = market.Suspended, market.ReasonGap|market.ReasonOperator
		w.price("Leeds", "9")
		w.alerts("suspended", "gap, operator")
		w.quote.Status, w.quote.Reasons = market.Open, 0
		w.alerts("reopened", "Leeds 9; Hull 3")
		w.quote.Status = market.Closed
		w.alerts("suspended", "closed, with no result yet")
		leeds, hull := w.quote.Selection("Leeds"), w.quote.Selection("Hull")
		leeds.Status, hull.Status = market.SelectionLost, market.SelectionWon
		w.alerts("settled", "Hull: won; Leeds: lost")
		leeds.Status, hull.Status = market.SelectionVoid, market.SelectionVoid
		w.alerts("settled", "Leeds: void; Hull: void")
		w.quote = nil
		w.quiet()
	})
}

func TestAGatewayThatLagsIsNoNews(t *testing.T) {
	story(t, func(_ *testing.T, w *world) {
		w.quote.Revision, w.quote.Status, w.quote.Reasons = 3, market.Suspended, market.ReasonOperator
		w.alerts("suspended", "operator")
		w.quote.Revision, w.quote.Status, w.quote.Reasons = 2, market.Open, 0
		w.quiet()
		w.quote.Revision = 4
		w.alerts("reopened", "Leeds 2; Hull 3")
	})
}

func TestFlickerIsNoNews(t *testing.T) {
	story(t, func(_ *testing.T, w *world) {
		for range 3 {
			for _, status := range []market.Status{market.Suspended, market.Open} {
				w.quote.Status = status
				w.Want()
				time.Sleep(debounce)
			}
			for _, price := range []string{"5", "2"} {
				w.price("Leeds", price)
				w.Want()
				time.Sleep(debounce)
			}
		}
	})
}

func TestMovesAddUpFromThePriceLastReported(t *testing.T) {
	story(t, func(_ *testing.T, w *world) {
		w.price("Leeds", "2.19")
		w.quiet()
		w.price("Leeds", "2.2")
		w.price("Hull", "2.8")
		w.alerts("price", "Leeds 2 → 2.2")
		w.price("Hull", "2.7")
		w.quiet()
		time.Sleep(5 * time.Minute)
		w.Want("price|Leeds v Hull: Winner|acme|Hull 3 → 2.7")

		time.Sleep(5 * time.Minute)
		w.quote.Line = "1.5"
		w.price("Leeds", "7")
		w.quiet()
	})
}

func TestUnusablePricesAreNeverReported(t *testing.T) {
	for _, skew := range []time.Duration{0, time.Hour, -time.Hour} {
		story(t, func(_ *testing.T, w *world) {
			w.skew = skew + 700*time.Millisecond
			w.quote.Selection("Leeds").Status = market.SelectionSuspended
			w.price("Leeds", "9")
			w.quiet()
			// Expired, though within the second that the Date names.
			w.life = -100 * time.Millisecond
			w.price("Hull", "8")
			w.quiet()
			w.life = -time.Second
			w.alerts("suspended", "the prices have expired")
			w.life = 3 * time.Second
			w.alerts("reopened", "Hull 8")
		})
	}
}

func TestPreviewNeverCutsAPrice(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.quote.Selections = nil
		for _, price := range []string{"2", "12.75"} {
			for i := range 30 {
				w.price(fmt.Sprint("Runner ", i), price)
			}
			w.Want()
		}
		time.Sleep(debounce)
		if events := w.Events(); len(events) != 1 || !strings.HasSuffix(events[0].Preview, "2 → 12.75; …") {
			t.Errorf("got %+v", events)
		}
	})
}

func TestMarketGoesAndComesBack(t *testing.T) {
	story(t, func(_ *testing.T, w *world) {
		quote := w.quote
		w.quote = nil
		w.Want()
		time.Sleep(debounce)
		w.Want("gone|Leeds v Hull: Winner||")
		w.quiet()
		w.quote = quote
		w.alerts("reopened", "Leeds 2; Hull 3")
	})
}

func TestGatewayTroubleIsNoNewsOfTheMarket(t *testing.T) {
	story(t, func(t *testing.T, w *world) {
		w.fault = http.NotFound
		w.WantError("404", 0)
		w.fault = http.RedirectHandler("http://other.test/", http.StatusFound).ServeHTTP
		w.WantError("302", 0)
		w.fault = func(reply http.ResponseWriter, _ *http.Request) {
			reply.Header().Del("Date")
			httpx.JSON(reply, http.StatusOK, w.quote)
		}
		w.WantError("no Date", 0)
		w.fault = func(reply http.ResponseWriter, _ *http.Request) {
			reply.Header().Set("Retry-After", "30")
			httpx.Problem(reply, http.StatusTooManyRequests, "slow down")
		}
		before := w.requests
		w.WantError("slow down", 30*time.Second)
		w.WantError("slow down", 30*time.Second)
		sourcetest.Follow(t, w.Source, []string{"former.test"}, "former.test/#market=a:b").WantError("not a configured gateway", 0)
		if n := w.requests - before; n != 1 {
			t.Errorf("%d requests, want 1", n)
		}
		w.fault = nil
		time.Sleep(30 * time.Second)
		w.quiet()
	})
}

func TestWhatTheStreamSawBetweenPollsIsReportedOnce(t *testing.T) {
	story(t, func(_ *testing.T, w *world) {
		const suspension = "suspended|Leeds v Hull: Winner|acme|operator"
		journal := w.Source.(*Source).gateways[board].stream.journal
		stay := func(status market.Status, reasons market.Reasons, lasting time.Duration) {
			w.quote.Revision++
			w.quote.Status, w.quote.Reasons = status, reasons
			journal.note(w.quote.Clone())
			time.Sleep(lasting)
		}
		stay(market.Suspended, market.ReasonOperator, debounce-time.Second)
		stay(market.Open, 0, debounce)
		w.quiet()

		for range 2 {
			stay(market.Suspended, market.ReasonOperator, debounce)
			stay(market.Open, 0, debounce)
		}
		w.Want(suspension, "reopened|Leeds v Hull: Winner|acme|", suspension)
		w.alerts("reopened", "Leeds 2; Hull 3")

		// Both the polls and the stream see this one.
		stay(market.Suspended, market.ReasonOperator, 0)
		w.alerts("suspended", "operator")
		stay(market.Open, 0, 0)
		w.alerts("reopened", "Leeds 2; Hull 3")
	})
}
