package conformance

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"math/big"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/standin/kalshi"
	"github.com/oddspine/oddspine/market"
)

const (
	kalshiKeyID = "0b7c1f52-key-of-the-stand-in"
	kalshiEvent = "KXMLBGAME-31AUG071910BOSSEA"
	kalshiAway  = kalshiEvent + "-BOS"
	kalshiHome  = kalshiEvent + "-SEA"
	// kalshiSecond is the same teams' second game of the day, on the listing's second page.
	kalshiSecond = "KXMLBGAME-31AUG072230BOSSEA"
)

var kalshiStart = time.Date(2031, 8, 7, 23, 15, 0, 0, time.UTC)

type kalshiProvider struct {
	*kalshi.Server
	pem     string
	options map[string][]string
	// only narrows the truth to the tickers with this prefix.
	only    string
	changes int
}

func kalshiGame(ticker string, start time.Time) *kalshi.Event {
	e := &kalshi.Event{Ticker: ticker, Title: "Boston vs Seattle", Start: start}
	for _, team := range []string{"Boston", "Seattle"} {
		e.Markets = append(e.Markets, &kalshi.Market{
			Ticker: ticker + "-" + strings.ToUpper(team[:3]), Team: team, Status: "active", Close: time.Now().Add(time.Hour),
			Yes: map[int]int{40: 10, 39: 20, 37: 30, 5: 40}, No: map[int]int{58: 11, 55: 21, 50: 31},
		})
	}
	return e
}

func startKalshi(t *testing.T) *kalshiProvider {
	_, key, err := ed25519.GenerateKey(rand.Reader)
	must(t, err)
	der, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	return startKalshiWith(t, key.Public(), &pem.Block{Type: "PRIVATE KEY", Bytes: der})
}

func startKalshiWith(t *testing.T, public crypto.PublicKey, private *pem.Block) *kalshiProvider {
	p := &kalshiProvider{pem: string(pem.EncodeToMemory(private)), Server: kalshi.Start(
		kalshi.Config{KeyID: kalshiKeyID, Key: public, PingEvery: 200 * time.Millisecond},
		kalshiGame(kalshiEvent, kalshiStart), kalshiGame(kalshiSecond, time.Time{}),
	)}
	t.Cleanup(p.Close)
	p.options = map[string][]string{
		"key_id": {kalshiKeyID}, "private_key": {p.pem}, "series": {"KXMLBGAME"}, "rest_url": {p.RESTURL()},
		"rest_rate": {"100"}, "poll_interval": {"1s"}, "status_interval": {"200ms"},
	}
	return p
}

func (p *kalshiProvider) feed() node.Feed {
	return node.Feed{Name: feedName, Kind: "kalshi", Target: p.SocketURL(), TTL: config.Duration(2 * time.Second), Options: p.options}
}

func (p *kalshiProvider) truth() map[string]book {
	// best lists a side's bids at what a contract costs: the bid, or a dollar less it.
	best := func(bids map[int]int, opposite bool) (levels [][2]string) {
		for _, cents := range slices.Backward(slices.Sorted(maps.Keys(bids))) {
			size := strconv.Itoa(bids[cents])
			if opposite {
				cents = 100 - cents
			}
			price := strings.TrimSuffix(strings.TrimRight(big.NewRat(100, int64(cents)).FloatString(6), "0"), ".")
			levels = append(levels, [2]string{price, size})
		}
		return levels[:min(len(levels), 3)]
	}
	books := map[string]book{}
	for _, m := range p.Active() {
		if strings.HasPrefix(m.Ticker, p.only) {
			books[feedName+":"+m.Ticker] = book{
				"yes": {back: best(m.No, true), lay: best(m.Yes, false)}, "no": {back: best(m.Yes, true), lay: best(m.No, false)},
			}
		}
	}
	return books
}

func (p *kalshiProvider) secrets() []string {
	return []string{kalshiKeyID, strings.Split(p.pem, "\n")[1]}
}

func (p *kalshiProvider) change(f fate) {
	fates := map[fate]kalshi.Fate{delivered: kalshi.Delivered, lost: kalshi.Lost, doubled: kalshi.Doubled, garbled: kalshi.Garbled}
	p.changes++
	side, cents := []string{"yes", "no"}[p.changes%2], []int{40, 58, 39, 55, 37, 50}[p.changes%6]
	p.Bid(kalshiAway, side, cents, []int{7, 5, -1}[p.changes%3], fates[f])
}

func (p *kalshiProvider) silence(on bool) { p.Silence(on) }
func (p *kalshiProvider) disconnect()     { p.Disconnect() }
func (p *kalshiProvider) refusals() int   { return p.Refusals() }

func (p *kalshiProvider) refuse(how refusal) {
	p.Refuse(map[refusal]int{
		rateLimited: http.StatusTooManyRequests, loginFailing: http.StatusUnauthorized, wrongKey: http.StatusUnauthorized,
	}[how])
}

func (p *kalshiProvider) pauseBehindCache() string {
	p.Cache("/events")
	p.Deactivate(kalshiAway, kalshi.Delivered)
	return feedName + ":" + kalshiAway
}

// cachedReplies counts one for every two polls, of two pages each, so that the cache outlasts the
// time for which an event outranks any reply.
func (p *kalshiProvider) cachedReplies() int { return p.Count("cached") / 4 }

func (p *kalshiProvider) addBadPart() string {
	p.options["series"] = []string{"KXTYPO", "KXMLBGAME"}
	p.options["unknown_after"] = []string{"0s"}
	return "series: KXTYPO: not known to Kalshi"
}

func TestKalshi(t *testing.T) {
	t.Parallel()
	conform(t, "check key_id and private_key", func(t *testing.T) provider { return startKalshi(t) })
}

func kalshiAwait(s *service, ticker string, status market.Status, holds func(*market.Quote) bool) (q *market.Quote) {
	s.t.Helper()
	s.await(ticker+" "+status.String(), func() bool {
		q = s.sub.Quote(feedName + ":" + ticker)
		return q != nil && q.Status == status && (holds == nil || holds(q))
	})
	return q
}

func kalshiServe(t *testing.T, p *kalshiProvider) *service {
	s := serve(t, p)
	s.awaitRight()
	return s
}

func TestKalshiWithAnRSAKeyAndWithoutYesPrices(t *testing.T) {
	t.Parallel()
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	must(t, err)
	p := startKalshiWith(t, key.Public(), &pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
	p.options["use_yes_price"] = []string{"false"}
	s := kalshiServe(t, p)
	s.change(delivered)
	s.awaitRight()
	s.wantNoSecret()
	if text := s.sub.Quote(feedName+":"+kalshiAway).AppendJSON(nil, market.View{}); strings.Contains(string(text), kalshi.OwnOrder) {
		t.Errorf("our own order shows in %s", text)
	}
}

func TestKalshiMendsAGapOnTheSameLink(t *testing.T) {
	t.Parallel()
	p := startKalshi(t)
	s := kalshiServe(t, p)
	before := s.sub.Quote(feedName + ":" + kalshiAway)
	s.change(lost)
	s.change(delivered)
	s.awaitRight()
	if q := s.sub.Quote(before.Market); p.Count("get_snapshot") == 0 || q.Generation <= before.Generation {
		t.Errorf("generation %d after %d, with %d get_snapshot", q.Generation, before.Generation, p.Count("get_snapshot"))
	}
	if n := p.Count("subscribe"); n != 3 {
		t.Errorf("%d subscriptions, not one for each channel", n)
	}
}

func TestKalshiFollowsTheExchange(t *testing.T) {
	t.Parallel()
	p := startKalshi(t)
	s := kalshiServe(t, p)

	t.Log("two games of one day are two events, dated by milestone and by ticker")
	first, second := kalshiAwait(s, kalshiHome, market.Open, nil), kalshiAwait(s, kalshiSecond+"-SEA", market.Open, nil)
	if first.Event.ID == second.Event.ID || first.Event.Start != kalshiStart.UnixMilli() ||
		second.Event.Start != kalshiStart.Add(195*time.Minute).UnixMilli() {
		t.Errorf("the events are %+v and %+v", first.Event, second.Event)
	}

	t.Log("the exchange pauses")
	p.Pause(true)
	s.awaitSuspended()
	p.Pause(false)
	s.awaitRight()

	t.Log("its status cannot be read, while pings go on")
	p.Refuse(http.StatusForbidden)
	s.awaitSuspended()
	p.Refuse(0)
	s.awaitRight()

	t.Log("a new game is listed, and a slow reader's subscription is ended")
	s.alter(func() { p.Add(kalshiGame("KXMLBGAME-31AUG081910BOSSEA", time.Time{})) })
	s.awaitRight()
	p.EndBooks(25, "Subscription buffer overflow")
	s.change(delivered)
	s.awaitRight()

	t.Log("a market closes on schedule, and settles after its event has left the listing")
	p.Settle(kalshiAway, "scalar", "0.2500")
	p.MoveClose(kalshiHome, time.Now().Add(time.Second))
	kalshiAwait(s, kalshiHome, market.Closed, nil)
	kalshiAwait(s, kalshiAway, market.Closed, func(q *market.Quote) bool { return q.Selections[1].DeadHeatFactor.String() == "0.75" })
	s.await("the settled market unsubscribed", func() bool { return p.Count("delete_markets") > 0 })
	s.stop()
	p.Settle(kalshiHome, "no", "0.0000")
	s.start()
	kalshiAwait(s, kalshiHome, market.Closed, func(q *market.Quote) bool { return q.Selections[0].Status == market.SelectionLost })
	s.awaitRight()
}

func TestKalshiRereadsRESTAfterALostLifecycleEvent(t *testing.T) {
	t.Parallel()
	p := startKalshi(t)
	p.options["poll_interval"] = []string{"1h"}
	s := kalshiServe(t, p)
	p.Deactivate(kalshiHome, kalshi.Lost)
	p.Deactivate(kalshiAway, kalshi.Delivered)
	kalshiAwait(s, kalshiAway, market.Suspended, nil)
	s.awaitRight()
	kalshiAwait(s, kalshiHome, market.Suspended, nil)
	// Its orders are cancelled without a delta, so the old book must not come back.
	s.alter(func() { p.Activate(kalshiHome) })
	s.awaitRight()
}

func TestKalshiFollowsOnlyWhatIsNamed(t *testing.T) {
	t.Parallel()
	for option, name := range map[string]string{"events": kalshiEvent, "tickers": kalshiAway} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			p := startKalshi(t)
			s := kalshiServe(t, p)
			s.stop()
			delete(p.options, "series")
			p.options[option], p.only = []string{name}, name
			s.start()
			kalshiAwait(s, kalshiSecond+"-SEA", market.Closed, nil)
			s.awaitRight()
			s.wantUsable()
			if option == "tickers" {
				kalshiAwait(s, kalshiHome, market.Closed, nil)
			}
		})
	}
}

func TestKalshiNamesAnUnknownID(t *testing.T) {
	t.Parallel()
	for _, option := range []string{"series", "events", "tickers"} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			p := startKalshi(t)
			delete(p.options, "series")
			p.options[option] = []string{"KXTYPO", "KXMVECOMBO"}
			p.options["unknown_after"] = []string{"500ms"}
			stoppedByWrongKey(serve(t, p), option+": KXMVECOMBO: combination markets (KXMVE and KXRFQ) are not supported: remove it; "+option+": KXTYPO: not known to Kalshi")
		})
	}
}

func TestKalshiKeepsItsLinkWhenCallsFail(t *testing.T) {
	t.Parallel()
	p := startKalshi(t)
	p.options["series"] = []string{"KXMLBGAME", "KXMLBHR"}
	p.Fail("cursor=", 4)
	p.Fail("KXMLBHR", 3000)
	s := kalshiServe(t, p)
	s.await("the failed series counted", func() bool {
		omissions := s.status().Omissions
		return len(omissions) == 1 && strings.Contains(omissions[0].Example, "series: KXMLBHR: GET")
	})
	if n := p.Count("subscribe"); n != 3 {
		t.Errorf("%d subscriptions, not one for each channel", n)
	}
}

func TestKalshiTakesACachedStatusForAPause(t *testing.T) {
	t.Parallel()
	p := startKalshi(t)
	s := kalshiServe(t, p)
	p.Cache("/status")
	p.Pause(true)
	s.awaitSuspended()
}

func TestKalshiQuoteHasTradesFeeAndLink(t *testing.T) {
	t.Parallel()
	p := startKalshi(t)
	p.options["poll_interval"] = []string{"1h"}
	s := kalshiServe(t, p)
	q := kalshiAwait(s, kalshiHome, market.Open, nil)
	got := fmt.Sprint(q.Selections[0].Last, " ", q.Selections[0].Volume, " ", q.Fee.Rate, " ", q.Link)
	if want := "2.5 12.5 0.035 https://kalshi.com/markets/kxmlbgame/baseball-game/" + strings.ToLower(kalshiEvent); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	p.Trade(kalshiHome, 80)
	kalshiAwait(s, kalshiHome, market.Open, func(q *market.Quote) bool { return q.Selections[1].Last.String() == "5" })
}

func TestKalshiFollowsAStrikeThatMoves(t *testing.T) {
	t.Parallel()
	p := startKalshi(t)
	total := kalshiGame("KXMLBTOTAL-31AUG071910BOSSEA", time.Time{})
	total.Markets = total.Markets[:1]
	m := total.Markets[0]
	m.Team = ""
	m.Strike = 8.5
	p.Add(total)
	p.options["tickers"] = []string{m.Ticker}
	p.options["poll_interval"] = []string{"1h"}
	s := kalshiServe(t, p)
	// The total has no milestone of its own, and takes the game's.
	kalshiAwait(s, m.Ticker, market.Open, func(q *market.Quote) bool { return q.Line == "8.5" && q.Event.Start == kalshiStart.UnixMilli() })
	p.MoveStrike(m.Ticker, 9.5)
	kalshiAwait(s, m.Ticker, market.Open, func(q *market.Quote) bool { return q.Line == "9.5" })
}

func TestKalshiFetchesAResultThatComesAfterItsMarketWasDropped(t *testing.T) {
	t.Parallel()
	p := startKalshi(t)
	s := kalshiServe(t, p)
	s.stop()
	s.cfg.Feeds[0].DropAfter = config.Duration(2 * time.Second)
	p.MoveClose(kalshiAway, time.Now())
	p.MoveClose(kalshiHome, time.Now())
	s.start()
	kalshiAwait(s, kalshiHome, market.Closed, nil)
	s.await("the market dropped", func() bool { return s.sub.Quote(feedName+":"+kalshiHome) == nil })
	p.Settle(kalshiHome, "yes", "1.0000")
	kalshiAwait(s, kalshiHome, market.Closed, func(q *market.Quote) bool {
		return q.Selections[0].Status == market.SelectionWon && q.Event.Home == "Seattle"
	})
}

func TestKalshiKeepsAURLsKeyOutOfNetworkErrors(t *testing.T) {
	t.Parallel()
	p := startKalshi(t)
	hangsUp := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
	t.Cleanup(hangsUp.Close)
	p.options["rest_url"] = []string{hangsUp.URL + "?key=" + kalshiKeyID}
	s := serve(t, p)
	s.await("the failed call named", func() bool { return strings.Contains(s.status().Cause, "exchange/status") })
	s.wantNoSecret()
}

// wantMoneyline waits for the canonical market of a source, and checks its ID and the
// name and best back price of each selection.
func wantMoneyline(s *service, source, wantID, wantSelections string) {
	s.t.Helper()
	sub, err := s.client.Subscribe(s.t.Context(), client.Filter{Canonical: new(true)})
	must(s.t, err)
	defer sub.Close()
	var q *market.Quote
	s.await("an open canonical market", func() bool {
		q = sub.Quote(s.sub.Quote(feedName + ":" + source).Canonical)
		return q != nil && q.Status == market.Open
	})
	var selections []string
	for _, selection := range q.Selections {
		if len(selection.Back) > 0 {
			selections = append(selections, selection.ID+" "+selection.Name+" "+selection.Back[0].Price.String())
		}
	}
	if got := strings.Join(selections, ", "); q.Market != wantID || got != wantSelections {
		s.t.Errorf("%s has %s, want %s with %s", q.Market, got, wantID, wantSelections)
	}
}

func TestKalshiGameIsACanonicalMoneyline(t *testing.T) {
	t.Parallel()
	p := startKalshi(t)
	p.Bid(kalshiHome, "no", 59, 1, kalshi.Delivered)
	wantMoneyline(kalshiServe(t, p), kalshiHome,
		"c:main:baseball.seattle.boston.20310807T2315:moneyline2", "home Seattle 2.439024, away Boston 2.380952")
}
