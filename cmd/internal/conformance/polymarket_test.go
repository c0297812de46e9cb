package conformance

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/standin/polymarket"
	"github.com/oddspine/oddspine/market"
)

// polymarketProvider has five events of one market each, which takes three pages of
// Gamma and three connections.
type polymarketProvider struct {
	*polymarket.Server
	markets []*polymarket.Market
	options map[string][]string
	ttl     time.Duration
	changes int
}

func startPolymarket(t *testing.T, numbering polymarket.Numbering) *polymarketProvider {
	p := &polymarketProvider{Server: polymarket.Start(numbering), ttl: 2 * time.Second}
	p.options = map[string][]string{
		"gamma_url": {p.GammaURL()}, "tags": {"nba"}, "assets_per_connection": {"4"},
		"poll_interval": {"300ms"}, "ping_interval": {"200ms"}, "snapshot_timeout": {"2s"},
	}
	for range 5 {
		p.list("nba")
	}
	t.Cleanup(func() {
		if p.Close(); p.Counts().Malformed > 0 {
			t.Errorf("%d requests were malformed", p.Counts().Malformed)
		}
	})
	return p
}

func (p *polymarketProvider) list(tag string) *polymarket.Market {
	n := len(p.markets) + 1
	m := polymarket.NewMarket(n)
	p.markets = append(p.markets, m)
	p.Add(&polymarket.Event{Slug: "game-" + strconv.Itoa(n), Title: "Game " + strconv.Itoa(n), Tags: []string{tag}, Markets: []*polymarket.Market{m}})
	return m
}

func (p *polymarketProvider) feed() node.Feed {
	return node.Feed{Name: feedName, Kind: "polymarket", Target: p.SocketURL(), TTL: config.Duration(p.ttl), Options: p.options}
}

func (p *polymarketProvider) truth() map[string]book {
	truth := map[string]book{}
	for _, m := range p.Tradable() {
		truth[feedName+":"+m.ID] = book{
			m.Tokens[0]: {polymarketSide(m.Asks, false, false), polymarketSide(m.Bids, true, false)},
			m.Tokens[1]: {polymarketSide(m.Bids, true, true), polymarketSide(m.Asks, false, true)},
		}
	}
	return truth
}

func polymarketSide(levels map[int]int, highestFirst, complement bool) (side [][2]string) {
	prices := slices.Sorted(maps.Keys(levels))
	if highestFirst {
		slices.Reverse(prices)
	}
	for _, price := range prices[:min(len(prices), 3)] {
		size := strconv.Itoa(levels[price])
		if complement {
			price = 1000 - price
		}
		decimal, _ := odds.Ratio(1000, uint64(price)) // Every price is from 1 to 999.
		side = append(side, [2]string{decimal.String(), size})
	}
	return side
}

func (p *polymarketProvider) secrets() []string { return nil }
func (p *polymarketProvider) disconnect()       { p.Disconnect() }
func (p *polymarketProvider) refusals() int     { return p.Counts().Refusals }

func (p *polymarketProvider) change(f fate) {
	fates := map[fate]polymarket.Fate{lost: polymarket.Lost, doubled: polymarket.Doubled, garbled: polymarket.Garbled}
	p.changes++
	p.SetBid(p.markets[0], 400+p.changes, p.changes, fates[f])
}

func (p *polymarketProvider) silence(on bool) {
	p.Misbehave(func(f *polymarket.Faults) { f.Silent = on })
}

func (p *polymarketProvider) refuse(how refusal) {
	status := map[refusal]int{rateLimited: http.StatusTooManyRequests, loginFailing: http.StatusForbidden}[how]
	p.Misbehave(func(f *polymarket.Faults) { f.SocketStatus, f.GammaStatus = status, status })
}

func (p *polymarketProvider) pauseBehindCache() string {
	p.Misbehave(func(f *polymarket.Faults) {
		f.CacheIgnoresBuster = true
		p.markets[0].Paused = true
	})
	return feedName + ":" + p.markets[0].ID
}

// cachedReplies counts polls, which take three pages each.
func (p *polymarketProvider) cachedReplies() int { return p.Counts().Cached / 3 }

func (p *polymarketProvider) addBadPart() string {
	p.options["tags"] = []string{"nbaa", "nba"}
	return `tags: Gamma has no event with the tag "nbaa"`
}

func TestPolymarket(t *testing.T) {
	t.Parallel()
	for name, numbering := range map[string]polymarket.Numbering{"sequenced": polymarket.PerToken, "unsequenced": polymarket.Unnumbered} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conform(t, "", func(t *testing.T) provider {
				p := startPolymarket(t, numbering)
				p.options["gamma_max_age"] = []string{"5s"}
				return p
			})
		})
	}
}

// polymarketAwait waits for a market's status, its reasons and its selections' statuses.
func polymarketAwait(s *service, m *polymarket.Market, want string) {
	s.t.Helper()
	s.await(m.Slug+" as "+want, func() bool {
		q := s.sub.Quote(feedName + ":" + m.ID)
		if q == nil {
			return false
		}
		got := q.Status.String() + "(" + q.Reasons.String() + ")"
		for _, selection := range q.Selections {
			got += " " + selection.Status.String() + selection.DeadHeatFactor.String()
		}
		return got == want
	})
}

func polymarketServe(t *testing.T, prepare func(*polymarketProvider)) (*polymarketProvider, *service) {
	t.Parallel()
	p := startPolymarket(t, polymarket.PerToken)
	prepare(p)
	return p, serve(t, p)
}

func polymarketAsItIs(*polymarketProvider) {}

// polymarketPatient keeps quiet links from being refreshed, so that books and links
// can be counted.
func polymarketPatient(p *polymarketProvider) {
	p.ttl, p.options["snapshot_timeout"] = 10*time.Minute, []string{"1m"}
}

func TestPolymarketPongsWithoutDataSuspendAndThenReconnect(t *testing.T) {
	p, s := polymarketServe(t, func(p *polymarketProvider) { p.options["snapshot_timeout"] = []string{"3s"} })
	s.awaitRight()
	p.Freeze()
	pongs := p.Counts().Pongs
	s.change(delivered)
	polymarketAwait(s, p.markets[0], "suspended(stale) active active")
	s.awaitRight()
	if p.Counts().Pongs == pongs || !strings.Contains(s.logged(), "no new book came within 3s") {
		t.Error("the link was not dropped for its lack of books while it answered pings")
	}
}

func TestPolymarketQuietMarketsStayOpenOnTheSameLinks(t *testing.T) {
	p, s := polymarketServe(t, func(p *polymarketProvider) { p.options["snapshot_timeout"] = []string{"1m"} })
	s.await("three more rounds of books", func() bool { return p.Counts().Books >= 4*2*len(p.markets) })
	s.awaitRight()
	if links := p.Counts().Links; links != 3 {
		t.Errorf("five markets, at two to a connection, took %d links", links)
	}
}

// alternate changes two markets of one link by turns, which shows what seq counts.
func (p *polymarketProvider) alternate(s *service) {
	s.awaitRight()
	for i := range 90 {
		s.alter(func() { p.SetBid(p.markets[min(i%3, 1)], 100, i+1, polymarket.Delivered) })
	}
	s.awaitRight()
}

func TestPolymarketLearnsWhatSeqCounts(t *testing.T) {
	t.Parallel()
	for fact, numbering := range map[string]polymarket.Numbering{
		"per token": polymarket.PerToken, "per market": polymarket.PerMarket,
		"per connection": polymarket.PerConnection, "fits no rule": polymarket.PerExchange,
	} {
		t.Run(fact, func(t *testing.T) {
			t.Parallel()
			p := startPolymarket(t, numbering)
			polymarketPatient(p)
			s := serve(t, p)
			p.alternate(s)
			s.await("the rule in the status", func() bool { return strings.Contains(fmt.Sprint(s.status().Facts), fact) })
			if numbering != polymarket.PerExchange {
				s.change(lost)
			}
			s.change(delivered)
			s.awaitRight()
		})
	}
}

func TestPolymarketAHoleCostsOneBookAndNoLink(t *testing.T) {
	p, s := polymarketServe(t, polymarketPatient)
	p.alternate(s)
	neighbour := s.sub.Quote(feedName + ":" + p.markets[1].ID).Revision
	s.change(lost)
	s.change(delivered)
	s.awaitRight()
	if now := s.sub.Quote(feedName + ":" + p.markets[1].ID).Revision; now != neighbour || p.Counts().Links != 3 {
		t.Errorf("its neighbour went from revision %d to %d, after %+v", neighbour, now, p.Counts())
	}
}

func TestPolymarketReconnectsIfSubscribingAgainBringsNoBook(t *testing.T) {
	p, s := polymarketServe(t, func(p *polymarketProvider) { p.ttl = 10 * time.Minute })
	s.awaitRight()
	p.Misbehave(func(f *polymarket.Faults) { f.NoSecondBook = true })
	s.change(lost)
	s.change(delivered)
	s.awaitRight()
}

func TestPolymarketABookThatStaysCrossedIsFetchedAgain(t *testing.T) {
	p, s := polymarketServe(t, polymarketPatient)
	s.awaitRight()
	m := p.markets[0]
	s.alter(func() {
		p.Edit(func() { delete(m.Asks, 500) })
		p.SetBid(m, 500, 7, polymarket.Delivered)
	})
	s.awaitRight()
}

func TestPolymarketFollowsGammaFromListingToResult(t *testing.T) {
	p, s := polymarketServe(t, polymarketAsItIs)
	s.awaitRight()
	s.alter(func() { p.list("nba"); p.list("nba") })
	s.awaitRight()

	m := p.markets
	p.Edit(func() { m[0].Paused, m[1].Closed, m[2].Unlisted = true, true, true })
	p.AnnounceWinner(m[3], 1)
	polymarketAwait(s, m[0], "suspended(provider) active active")
	polymarketAwait(s, m[1], "closed(provider) suspended suspended")
	polymarketAwait(s, m[2], "suspended(provider) active active")
	polymarketAwait(s, m[3], "closed(provider) lost won")

	p.Edit(func() {
		m[0].Paused, m[1].Payouts, m[2].Unlisted, m[3].Closed = false, []string{"0.5", "0.5"}, false, true
	})
	polymarketAwait(s, m[1], "closed(provider) won0.5 won0.5")
	s.awaitRight()
}

func TestPolymarketSettlesWhatResolvedWhileWeWereDown(t *testing.T) {
	p, s := polymarketServe(t, polymarketAsItIs)
	s.awaitRight()
	s.stop()
	m := p.markets[0]
	p.Edit(func() { m.Closed, m.Payouts = true, []string{"1", "0"} })
	s.start()
	polymarketAwait(s, m, "closed(provider) won lost")
	s.awaitRight() // Every other market has moved up a place, some to another stream.
}

func TestPolymarketGoesStaleWithoutGamma(t *testing.T) {
	p, s := polymarketServe(t, func(p *polymarketProvider) {
		polymarketPatient(p)
		p.options["gamma_max_age"] = []string{"2s"}
	})
	s.awaitRight()
	p.Misbehave(func(f *polymarket.Faults) { f.GammaStatus = http.StatusForbidden })
	polymarketAwait(s, p.markets[0], "suspended(stale) active active")
	p.refuse(welcome)
	s.awaitRight()
}

func TestPolymarketSlugsChooseEventsOrMarkets(t *testing.T) {
	p, s := polymarketServe(t, func(p *polymarketProvider) {
		p.options["slugs"], p.options["tags"] = []string{"game-1,question-2"}, []string{"nhl"}
		p.list("nhl").Closed = true // A tag that is out of season is no mistake.
	})
	polymarketAwait(s, p.markets[0], "open() active active")
	polymarketAwait(s, p.markets[1], "open() active active")
	if q, status := s.sub.Quote(feedName+":"+p.markets[1].ID), s.status(); q.Event.Name != "Game 2" || q.Event.League != "NBA" || status.Open+status.Suspended+status.Closed != 2 {
		t.Errorf("the second market's event is %+v, and the feed has %+v", q.Event, status)
	}
}

func TestPolymarketReadsAV2MarketByItsPositions(t *testing.T) {
	p, s := polymarketServe(t, func(p *polymarketProvider) {
		p.markets[0].V2 = true
		p.markets[0].ID = "0x" + strings.Repeat("ab", 31) + "00"
	})
	s.awaitRight()
	m := p.markets[0]
	p.Edit(func() {
		m.Closed = true
		m.Payouts = []string{"0.5", "0.5"}
	})
	polymarketAwait(s, m, "closed(provider) won0.5 won0.5")
}

func TestPolymarketQuoteHasEitherTokensTradeAndItsFeeAndLink(t *testing.T) {
	p, s := polymarketServe(t, polymarketPatient)
	s.awaitRight()
	id := feedName + ":" + p.markets[0].ID
	p.Trade(p.markets[0], 1, "0.6")
	s.await("the second token's trade", func() bool { return s.sub.Quote(id).Selections[0].Last.String() == "2.5" })
	if q := s.sub.Quote(id); q.Fee.Rate.String() != "0.05" || q.Link != "https://polymarket.com/event/game-1/question-1" {
		t.Errorf("the fee is %v, and the link %q", q.Fee, q.Link)
	}
}

func TestPolymarketWorksIfGammaRefusesAUniqueURL(t *testing.T) {
	p, s := polymarketServe(t, func(p *polymarketProvider) { p.Misbehave(func(f *polymarket.Faults) { f.StrictQuery = true }) })
	s.awaitRight()
	if refusals := p.refusals(); refusals != 1 {
		t.Errorf("%d calls were refused", refusals)
	}
}

func TestPolymarketStopsAtMaxMarkets(t *testing.T) {
	_, s := polymarketServe(t, func(p *polymarketProvider) { p.options["max_markets"] = []string{"3"} })
	s.await("three markets and a warning", func() bool { return s.status().Open == 3 && strings.Contains(s.logged(), "left_out=2") })
	s.await("a count by cause", func() bool {
		return strings.Contains(fmt.Sprint(s.status().Omissions), "over_max_markets 2 question-5")
	})
}

func TestPolymarketNamesAFilterThatGammaDoesNotHave(t *testing.T) {
	t.Parallel()
	for option, message := range map[string]string{
		"slugs": `slugs: Gamma has no event or market "nbaa"`, "tags": `tags: Gamma has no event with the tag "nbaa"`,
	} {
		t.Run(option, func(t *testing.T) {
			_, s := polymarketServe(t, func(p *polymarketProvider) {
				delete(p.options, "tags")
				p.options[option] = []string{"nbaa"}
			})
			stoppedByWrongKey(s, message)
		})
	}
}

func TestPolymarketNamesAMarketThatTheChannelDoesNotHave(t *testing.T) {
	p, s := polymarketServe(t, func(p *polymarketProvider) { p.markets[1].Bookless = true })
	m := p.markets[1]
	s.awaitRight()
	s.await("a warning", func() bool { return strings.Contains(s.logged(), "first="+m.ID) })
	if q := s.sub.Quote(feedName + ":" + m.ID); q.Status != market.Suspended {
		t.Errorf("the market is %s", q.Status)
	}
	s.alter(func() { p.Edit(func() { m.Bookless = false }) })
	s.awaitRight()
}

// polymarketBehindProxy has URLs that hold a key.
type polymarketBehindProxy struct{ *polymarketProvider }

func (polymarketBehindProxy) secrets() []string { return []string{"key-of-the-proxy"} }

func TestPolymarketKeepsAKeyInItsURLOutOfErrors(t *testing.T) {
	t.Parallel()
	p := polymarketBehindProxy{startPolymarket(t, polymarket.PerToken)}
	p.options["gamma_url"] = []string{p.GammaURL() + "?key=" + p.secrets()[0]}
	p.Close()
	s := serve(t, p)
	s.await("the cause", func() bool { return strings.Contains(s.status().Cause, "cannot list the markets") })
	s.wantNoSecret()
}

func TestPolymarketGameIsACanonicalMoneyline(t *testing.T) {
	m := polymarket.NewMarket(99)
	m.Type, m.Outcomes = "moneyline", [2]string{"Trail Blazers", "76ers"}
	_, s := polymarketServe(t, func(p *polymarketProvider) {
		p.Add(&polymarket.Event{
			Slug: "nba-por-phi", Title: "Trail Blazers vs. 76ers", Tags: []string{"nba"}, Markets: []*polymarket.Market{m},
			Away: "Portland Trail Blazers", Home: "Philadelphia 76ers", Start: time.Date(2031, 1, 9, 0, 30, 0, 0, time.UTC),
		})
	})
	s.awaitRight()
	wantMoneyline(s, m.ID, "c:main:basketball.philadelphia-76ers.portland-trail-blazers.20310109T0030:moneyline2",
		"home Philadelphia 76ers 1.666667, away Portland Trail Blazers 2")
}

func TestPolymarketSoccerQuestionsAreOneThreeWayMoneyline(t *testing.T) {
	game := &polymarket.Event{
		Slug: "xsl-ava-bel-2031-01-09", Title: "Avalon vs. Belmont", Tags: []string{"soccer"}, Start: time.Date(2031, 1, 9, 15, 0, 0, 0, time.UTC),
	}
	for i, question := range []string{"Will Avalon win on 2031-01-09?", "Will Avalon vs. Belmont end in a draw?", "Will Belmont win on 2031-01-09?"} {
		m := polymarket.NewMarket(90 + i)
		m.Type = "moneyline"
		m.Question = question
		m.Bids = map[int]int{200: 1}
		m.Asks = map[int]int{[]int{500, 250, 400}[i]: 1}
		game.Markets = append(game.Markets, m)
	}
	_, s := polymarketServe(t, func(p *polymarketProvider) {
		p.Add(game)
		p.options["tags"] = []string{"nba", "soccer"}
	})
	s.awaitRight()
	wantMoneyline(s, game.Markets[1].ID, "c:main:soccer.avalon.belmont.20310109T1500:moneyline3", "home Avalon 2, draw Draw 4, away Belmont 2.5")
}
