package gateway

import (
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// rival returns a source of a game's moneyline, or with the feed c that market itself.
func rival(feed string, game int, home, away string) *market.Quote {
	canonical := fmt.Sprintf("c:main:g%03d:moneyline2", game)
	q := scripted.Quote(fmt.Sprint(feed, ":", game), 200)
	q.Event = market.Event{ID: fmt.Sprintf("c:main:g%03d", game), Sport: []string{"tennis", "darts"}[game%2]}
	q.Canonical = canonical
	for i, price := range []string{home, away} {
		s := &q.Selections[i]
		s.Key = []string{"home", "away"}[i]
		s.Back = []market.Level{{Price: must(odds.Parse(price, odds.Decimal))}}
		s.Lay = nil
		if feed == "c" {
			s.ID = s.Key
		}
	}
	if feed == "c" {
		q.Market, q.Feed, q.Source, q.Canonical = canonical, "a", fmt.Sprint("a:", game), ""
	}
	return q
}

// serveGames has an arbitrage in each game but the first, and the later games have the better ones.
func serveGames(t *testing.T, cfg Config, games int) (*rig, *writer) {
	r := newRig(t, cfg)
	var quotes []*market.Quote
	for game := range games {
		quotes = append(quotes, rival("c", game, "2", "1.8"), rival("a", game, "2", "1.8"), rival("g", game, "1.7", fmt.Sprintf("2.%03d", game)))
	}
	w := r.startWriter("main", scripted.New(10, "a", "g"), quotes...)
	eventually(t, "the gateway is ready", r.gateway.Ready)
	return r, w
}

func (w *writer) set(q *market.Quote) { w.publish(func(s *scripted.Writer) { s.Next().Set(q) }) }

func TestOpportunitiesAreListedBestFirstInPages(t *testing.T) {
	r, _ := serveGames(t, Config{}, 30)
	var markets []string
	for after := new(""); after != nil; {
		var page opportunityList
		if err := json.Unmarshal([]byte(r.expect("GET /v1/opportunities?kind=arbitrage&limit=7&after="+url.QueryEscape(*after), nil, 200, "")), &page); err != nil {
			t.Fatal(err)
		}
		for _, o := range page.Opportunities {
			markets = append(markets, o.Market)
		}
		after = page.Next
	}
	slices.Reverse(markets)
	if len(markets) != 29 || !slices.IsSorted(markets) {
		t.Errorf("from worst to best: %q", markets)
	}
	r.expect("GET /v1/opportunities?kind=arbitrage&bookmakers=a", nil, 200, `{"opportunities":[],"next":null}`)
	r.expect("GET /v1/opportunities?reference=a&min_edge=0.064&sport=tennis", nil, 200, `{"opportunities":[{"id":"c:main:g028:moneyline2#value:away:g:28"`)
	r.expect("GET /v1/compare?limit=1&after=c:main:g004:moneyline2&sport=tennis", nil, 200, `"next":"c:main:g006:moneyline2"`)
	r.expect("GET /v1/compare?market=c:main:g001:moneyline2&reference=a", nil, 200, `"fair":{"probability":"0.47368421","price":"2.111111"}`)
	r.expect("GET /v1/events/c:main:g001?reference=a&format=american", nil, 200, `"fair":{"probability":"0.47368421","price":"+111.111111"}`)
}

func TestABadSettingIsNamed(t *testing.T) {
	r, _ := serveGames(t, Config{}, 1)
	for _, setting := range []string{"method=mean", "stake=0", "stake=ten", "max_age_ms=-1", "min_edge=2%25", "min_edge=NaN", "kind=arb", "outliers=maybe", "reference=/x", "after=x"} {
		name, _, _ := strings.Cut(setting, "=")
		r.expect("GET /v1/opportunities?"+setting, nil, 400, name)
		r.expect("GET /v1/stream?view=opportunities&"+setting, nil, 400, name)
	}
	r.expect("GET /v1/compare?kind=value", nil, 400, "kind")
	r.expect("GET /v1/stream?reference=a", nil, 400, "reference")
	c := r.dial("")
	for keys, name := range map[string]string{`"view":"arbs"`: "view", `"view":"compare","min_edge":0.1`: "min_edge", `"view":"compare","stake":[]`: "stake", `"bookmakers":["a"]`: "where"} {
		c.send(`{"op":"subscribe","id":"x",` + keys + `}`)
		c.expect(protocol.TypeError, "bad_request", name)
	}
}

func TestAnOpportunityIsSentChangedAndWithdrawn(t *testing.T) {
	r, w := serveGames(t, Config{}, 2)
	const id = `"id":"c:main:g001:moneyline2#arbitrage"`
	socket := r.dial("")
	socket.send(`{"op":"subscribe","id":"sse","view":"opportunities","kind":"arbitrage"}`)
	clients := []*socketClient{socket, r.listen("view=opportunities&kind=arbitrage", nil)}
	expect := func(kind string, parts ...string) {
		t.Helper()
		for _, c := range clients {
			c.expect(kind, parts...)
		}
	}
	expect(protocol.TypeOpportunity, id, `"edge":"0.00024994"`, `"feeds":["a","g"]`, `"subscription":"sse"`)
	expect(protocol.TypeSynced)
	expect(protocol.TypeHeartbeat, `"expires":{"a":`)

	w.set(rival("g", 1, "1.7", "2.1"))
	expect(protocol.TypeOpportunity, id, `"edge":"0.02439024"`)
	w.set(rival("g", 0, "1.6", "2")) // It is no opportunity before or after.
	suspended := rival("a", 1, "2", "1.8")
	suspended.Status = market.Suspended
	w.set(suspended)
	expect(protocol.TypeWithdrawn, id)
	w.set(rival("a", 1, "2", "1.8"))
	expect(protocol.TypeOpportunity, id)
	w.publish(func(s *scripted.Writer) { s.Next().Remove("g:1") })
	expect(protocol.TypeWithdrawn, id)
}

func TestSubscribersWithTheSameSettingsCostOneComputation(t *testing.T) {
	r, w := serveGames(t, Config{Limits: protocol.Limits{Comparisons: 9}}, 300)
	var clients []*socketClient
	for i := range 20 {
		c := r.dial("")
		c.send(fmt.Sprintf(`{"op":"subscribe","id":"%d","view":"compare","markets":["c:main:g299:moneyline2","c:main:x%[1]d"]}`, i))
		c.expect(protocol.TypeComparison, `"id":"c:main:g299:moneyline2"`)
		c.expect(protocol.TypeSynced)
		clients = append(clients, c)
	}
	before := r.gateway.hub.Stats().Compared
	w.set(rival("g", 7, "1.7", "2.5"))
	w.set(rival("g", 299, "1.7", "2.5"))
	for _, c := range clients {
		c.expect(protocol.TypeComparison, `"price":"2.5"`)
	}
	if n := r.gateway.hub.Stats().Compared - before; n != 1 {
		t.Errorf("a change took %d computations", n)
	}

	subscribe := func(c *socketClient, stake int) {
		c.send(fmt.Sprintf(`{"op":"subscribe","id":"s%d","view":"opportunities","sports":["golf"],"stake":%[1]d}`, stake))
	}
	greedy := r.dial("")
	for stake := range protocol.MaxSettingsPerConnection {
		subscribe(greedy, stake+1)
		greedy.expect(protocol.TypeSynced)
	}
	subscribe(greedy, 100)
	greedy.expect(protocol.TypeError, "limit", "a connection")
	subscribe(clients[0], 100)
	clients[0].expect(protocol.TypeError, "limit", "the gateway")
	subscribe(clients[0], 1)
	clients[0].expect(protocol.TypeSynced)
}

func TestTheGoClientWatchesAndListsTheSame(t *testing.T) {
	r, w := serveGames(t, Config{}, 300)
	c := must(client.New(client.Config{URLs: []string{r.url}}))
	filter, settings := client.Filter{Sports: []string{"darts"}}, client.Settings{Kind: "arbitrage", MinEdge: "0.001"}
	watch := must(c.WatchOpportunities(t.Context(), filter, settings))
	defer watch.Close()
	var listed, watched []string
	for o, err := range c.Opportunities(t.Context(), filter, settings) {
		listed = append(listed, must(o, err).ID+" "+o.Edge)
	}
	for _, o := range watch.Usable() {
		watched = append(watched, o.ID+" "+o.Edge)
	}
	if len(listed) != 148 || !slices.Equal(listed, watched) {
		t.Fatalf("%d are listed and %d watched:\n%.3q\n%.3q", len(listed), len(watched), listed, watched)
	}
	held := 0
	for id, o := range watch.Changes() {
		if o == nil {
			if id != "c:main:g299:moneyline2#arbitrage" || watch.Get(id) != nil {
				t.Errorf("%s has gone", id)
			}
			break
		}
		held++
		if held == len(listed) {
			w.set(rival("g", 299, "1.7", "2"))
		}
	}
	compared := must(c.WatchComparisons(t.Context(), client.Filter{Events: []string{"c:main:g002"}}, client.Settings{Bookmakers: []string{"g"}}))
	if all := compared.Usable(); len(all) != 1 || len(all[0].Sources) != 1 || all[0].Selections[0].BestNet.Net != "1.7" || all[0].Event.Sport != "tennis" {
		t.Errorf("%+v", all)
	}
	compared.Close()
	if len(compared.Usable()) > 0 {
		t.Error("something is usable after Close")
	}
}
