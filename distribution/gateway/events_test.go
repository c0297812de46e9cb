package gateway

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

const (
	derby       = "c:main:derby"
	derbyWinner = "c:main:derby/moneyline"
)

func inDerby(id string, hundredths uint64, home, away string) *market.Quote {
	q := scripted.Quote(id, hundredths)
	q.Event = market.Event{ID: derby, Sport: "soccer", League: "Friendly", Name: home + " v " + away, Home: home, Away: away, Start: 5}
	q.Canonical, q.Selections[0].Key, q.Selections[1].Key = derbyWinner, "home", "away"
	return q
}

func serveDerby(t *testing.T) (*rig, *writer) {
	r := newRig(t, Config{Shards: []string{"main", "two"}})
	canonical, corners := inDerby(derbyWinner, 190, "Malmö FF", "Bodø/Glimt"), inDerby("a:corners", 200, "Malmo", "Bodo")
	canonical.Feed, canonical.Source, canonical.Canonical, corners.Canonical = "a", "a:1", "", ""
	canonical.Selections[0].ID, canonical.Selections[1].ID = "home", "away"
	live, nameless := scripted.Quote("h:1", 200), scripted.Quote("h:2", 200)
	live.InPlay, live.Event, nameless.Event.ID = true, market.Event{ID: "h:e", Sport: "tennis", League: "ATP", Name: "O’Neill v Weiß"}, ""
	w := r.startWriter("main", scripted.New(10, "a", "g"), canonical, corners,
		inDerby("a:1", 190, "Malmo", "Bodo"), inDerby("g:1", 210, "Sky Blues", "Glimt"), scripted.Quote("a:2", 200))
	r.startWriter("two", scripted.New(20, "h"), live, nameless)
	eventually(t, "the gateway is ready", r.gateway.Ready)
	return r, w
}

func (r *rig) listEvents(query string) (ids []string) {
	for after := new(""); after != nil; {
		var page eventList
		if err := json.Unmarshal([]byte(r.expect("GET /v1/events?after="+*after+"&"+query, nil, 200, `"events":[`)), &page); err != nil {
			r.Fatal(err)
		}
		for _, e := range page.Events {
			ids = append(ids, e.ID)
		}
		after = page.Next
	}
	return ids
}

func TestEventsAreListedAndSearched(t *testing.T) {
	r, _ := serveDerby(t)
	for query, want := range map[string]string{
		"": "a:e1 " + derby + " h:e", "q=GLIMT+malm%C3%B6": derby, "q=bod%C3%B8+sky+friend": derby, "q=limt": "", "q=malmo+atp": "",
		"q=weiss+o'ne": "h:e", "feed=g,h": derby + " h:e", "sport=soccer&feed=g": derby, "league=EFL": "a:e1",
		"in_play=true": "h:e", "in_play=false": "a:e1 " + derby,
	} {
		if got := strings.Join(r.listEvents("limit=1&"+query), " "); got != want {
			t.Errorf("%q lists %q, want %q", query, got, want)
		}
	}
	r.expect("GET /v1/events?q=blues", nil, 200, `{"events":[{"id":"c:main:derby","name":"Malmö FF v Bodø/Glimt","sport":"soccer",`+
		`"league":"Friendly","home":"Malmö FF","away":"Bodø/Glimt","start":5,"in_play":false,"feeds":["a","g"],`+
		`"market_count":4,"canonical_count":1}],"next":null}`)
	r.expect("GET /v1/events?q=--", nil, 400, "letter or a digit")
	r.expect("GET /v1/events?q="+strings.Repeat("x", maxSearchBytes+1), nil, 400, "200")
	r.expect("GET /v1/events?in_play=soon", nil, 400, "in_play")
}

func TestEventsArePagedPastOneTurnOfTheLock(t *testing.T) {
	r := newRig(t, Config{})
	w := r.serve()
	w.publish(func(s *scripted.Writer) {
		s.Next()
		for i := range 2500 {
			q := scripted.Quote(fmt.Sprint("f:", i), 200)
			q.Event.ID, q.Event.Name = q.Market, []string{"Even", "Odd"}[i%2]
			s.Set(q)
		}
	})
	r.awaitMetric(`markets{shard="main"} 2500`)
	if n := len(r.listEvents("q=odd&limit=1000")); n != 1250 {
		t.Errorf("found %d events", n)
	}
}

func TestEventComparesItsSources(t *testing.T) {
	r, w := serveDerby(t)
	const get = "GET /v1/events/" + derby
	for _, part := range []string{
		`"source":"a:1","feed":"a","status":"open","reasons":[],"revision":11,"expires_at":1003000,"usable":true,"best_margin":"-0.04761905"`,
		`{"source":"a:1","markets":["a:1"],"feed":"a","status":"open"`, `"margin":"0.05263158"`,
		`"best_back":{"source":"g:1","market":"g:1","selection":"h","revision":11,"price":"11/10","size":"25"}`,
		`"best_lay":{"source":"a:1","market":"a:1","selection":"a","revision":11,"price":"23/25","size":"25"}`,
		`"status":"active","usable":true,"back":[["9/10","25"]],"lay":[["23/25","25"]],"probabilities":{"multiplicative":"0.50000000"`,
		`"other_markets":["a:corners"],"next":null`,
	} {
		r.expect(get+"?format=fractional&depth=1", nil, 200, part)
	}
	r.expect(get+"?limit=1", nil, 200, `"other_markets":[],"next":"`+derbyWinner+`"`)
	r.expect(get+"?after="+derbyWinner, nil, 200, `"markets":[],"other_markets":["a:corners"]`)
	r.expect(get+"?depth=0", nil, 400, "depth")
	r.expect("GET /v1/events/h:e", nil, 200, `"markets":[],"other_markets":["h:1"]`)
	r.expect("GET /v1/events/c:main:other", nil, 404, "c:main:other")

	w.publish(func(s *scripted.Writer) {
		s.Next().SetStream("g", func(s *record.Stream) { s.Reasons = market.ReasonGap })
	})
	r.awaitMetric(`replica_position{shard="main"} 12`)
	r.expect(get, nil, 200, `"status":"suspended","reasons":["gap"],"revision":12,"expires_at":1003000,"usable":false,"size_unit":"GBP","margin":null`)
	r.expect(get, nil, 200, `"best_back":{"source":"a:1","market":"a:1","selection":"h","revision":11,"price":"1.9"`)
}

func TestSearchFindsPlayersWhileTheyHaveMarkets(t *testing.T) {
	r, w := serveDerby(t)
	props := func(players ...string) {
		w.publish(func(s *scripted.Writer) {
			s.Next()
			for i, name := range players {
				q := inDerby(fmt.Sprint("a:prop", i), 200, "Malmo", "Bodo")
				q.Participant = name
				s.Set(q)
			}
		})
	}
	finds := func(query string) bool { return len(r.listEvents("q="+query)) == 1 }
	props("Åke Sjöberg", "Åke Sjöberg", "home")
	r.awaitMetric(`replica_position{shard="main"} 12`)
	if !finds("sjoberg+malmo") || finds("home") {
		t.Error("a search must find a player, and not a side")
	}
	props("Jon Vik")
	r.awaitMetric(`replica_position{shard="main"} 13`)
	if !finds("sjoberg") || !finds("vik") {
		t.Error("a player with one market left is not found")
	}
	props("Jon Vik", "Jon Vik")
	r.awaitMetric(`replica_position{shard="main"} 14`)
	if finds("sjoberg") {
		t.Error("a player with no market is still found")
	}
}
