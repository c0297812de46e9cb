package gateway

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/scripted"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

const joined = "c:main:1"

// matched makes a market of one event, which is canonical or else a source of joined.
func matched(id, feed string, hundredths uint64) *market.Quote {
	q := scripted.Quote(id, hundredths)
	if q.Feed, q.Event.ID, q.Event.Name = feed, "c:main:e", "Named by "+feed; id == joined {
		q.Source = feed + ":1"
	} else {
		q.Canonical, q.Selections[0].Key, q.Selections[1].Key = joined, "h", "a"
	}
	return q
}

func matchedRig(t *testing.T) (*rig, *writer) {
	r := newRig(t, Config{Auth: &auth.Config{Secret: secret}})
	w := r.startWriter("main", scripted.New(10, "f", "hidden"),
		matched(joined, "f", 190), matched("f:1", "f", 190), matched("hidden:1", "hidden", 777))
	eventually(t, "the gateway is ready", r.gateway.Ready)
	return r, w
}

var onlyF = bearer(with(jwt.MapClaims{"feeds": []string{"f"}, "sub": "ann"}))

func TestAComparisonIsMadeOfWhatTheTokenSees(t *testing.T) {
	r, w := matchedRig(t)
	expect := func(request string, status int, part string) {
		t.Helper()
		if body := r.expect(request, onlyF, status, part); strings.Contains(body, "hidden") || strings.Contains(body, "7.7") {
			t.Errorf("%s gives %s", request, body)
		}
	}
	expect("GET /v1/access", 200, `{"required":true,"subject":"ann","feeds":["f"],"sports":[],"check":true,"expires_at":4600000}`)
	r.expect("GET /v1/events/c:main:e", bearer(with(nil)), 200, `"best_back":{"source":"hidden:1"`)
	expect("GET /v1/events/c:main:e", 200, `"best_back":{"source":"f:1"`)
	r.expect("GET /v1/opportunities", bearer(with(nil)), 200, `"market":"hidden:1"`)
	expect("GET /v1/opportunities?reference=f", 200, `"opportunities":[]`)
	expect("GET /v1/compare?reference=hidden", 200, `"fair":null`)
	if m := r.listen("view=compare", onlyF).expect(protocol.TypeComparison, `"feeds":["f"]`); strings.Contains(string(m.Raw), "hidden") {
		t.Errorf("the stream gives %s", m.Raw)
	}
	expect("GET /v1/events", 200, `"feeds":["f"],"market_count":2,"canonical_count":1`)
	expect("GET /v1/events?q=hidden", 200, `"events":[]`)
	expect("GET /v1/markets?limit=1&after="+joined, 200, `"next":null`)

	w.publish(func(s *scripted.Writer) { s.Next().Set(matched(joined, "hidden", 777)) })
	r.awaitMetric(`replica_position{shard="main"} 12`)
	expect("GET /v1/compare", 200, `"markets":[]`)
	expect("GET /v1/markets/"+joined, 404, "no market")
	expect("GET /v1/markets/"+joined+"/history", 404, "no history")
	expect("GET /v1/events/c:main:e", 200, `"markets":[],"other_markets":["f:1"]`)
}

func TestHistoryLeavesOutOtherFeedsAndUnknownSports(t *testing.T) {
	r, w := matchedRig(t)
	history := &market.History{Market: joined}
	for i, source := range []string{"hidden:1", "f:1", "hidden:1", "hidden:1", "f:1"} {
		history.Points = append(history.Points, market.Point{
			Time: int64(i), Revision: uint64(i), Status: market.Open, Source: source,
			Selections: []market.BestPrices{{ID: "h", Back: must(odds.Ratio(21+uint64(i), 11))}},
		})
	}
	history.Opening, history.Closing = &history.Points[0], &history.Points[4]
	w.publish(func(*scripted.Writer) { w.history = history })
	body := r.expect("GET /v1/markets/"+joined+"/history?format=fractional", onlyF, 200, `"closing"`)
	got := must(market.ParseHistory([]byte(body), odds.Fractional))
	gap := market.Point{Time: 2, Revision: 2, Status: market.Suspended, Reasons: market.ReasonAbsent}
	if want := []market.Point{history.Points[1], gap, history.Points[4]}; got.Opening != nil || fmt.Sprint(got.Points) != fmt.Sprint(want) {
		t.Errorf("got %s", body)
	}

	// The writer has a history for any ID now, as it has for markets that were removed.
	soccer := bearer(with(jwt.MapClaims{"sports": []string{"soccer"}}))
	r.expect("GET /v1/markets/f:gone/history", onlyF, 200, "points")
	r.expect("GET /v1/markets/f:1/history", soccer, 200, "points")
	r.expect("GET /v1/markets/hidden:gone/history", onlyF, 404, "no history")
	r.expect("GET /v1/markets/c:main:gone/history", onlyF, 404, "no history")
	r.expect("GET /v1/markets/f:gone/history", soccer, 404, "no history")
}

func TestChecksNeedTheRightAndKeepToTheScope(t *testing.T) {
	r, w := matchedRig(t)
	bet := func(id string) string { return `{"market":"` + id + `","selection":"h","price":"1.9"}` }
	r.expect("POST /v1/check "+bet("f:1"), bearer(with(jwt.MapClaims{"check": "absent"})), 403, "does not grant")
	r.expect("POST /v1/check "+bet("f:1"), onlyF, 200, `"accepted":true`)

	w.publish(func(*scripted.Writer) {
		w.judge = func(check market.Check) market.Verdict {
			if len(check.Legs) != 1 || check.Legs[0].Market != "f:1" {
				t.Errorf("the writer was asked %+v", check)
			}
			return market.Combine([]market.Verdict{{Accepted: true, Reason: market.OK, Revision: 11}})
		}
	})
	r.expect(`POST /v1/check {"legs":[`+bet("hidden:1")+","+bet("f:1")+"]}", onlyF, 200,
		`"legs":[{"accepted":false,"reason":"unknown_market","revision":0,"bet_delay_ms":0},{"accepted":true`)

	// The writer fails over just before it judges, and the gateway hears of that afterwards.
	published := make(chan struct{})
	w.publish(func(*scripted.Writer) {
		w.judge = func(market.Check) market.Verdict {
			w.script.Next().Set(matched(joined, "hidden", 777))
			go func() { w.publish(func(*scripted.Writer) {}); close(published) }()
			return market.Verdict{Reason: market.StaleRevision, Revision: w.script.Position, Price: "7.77"}
		}
	})
	r.expect("POST /v1/check "+bet(joined), onlyF, 200, `{"accepted":false,"reason":"unknown_market","revision":0,"bet_delay_ms":0}`)
	<-published
}

func TestAStreamEndsWithItsTokenUnlessThatIsRefreshed(t *testing.T) {
	r, w := matchedRig(t)
	brief := with(jwt.MapClaims{"exp": nowMS/1000 + 2})
	kept := r.dialWith("", bearer(brief))
	kept.send(`{"op":"auth","id":"r","token":"` + with(nil) + `"}`)
	kept.expect("authorized", `"expires_at":1002000`)
	kept.expect("authorized", `"id":"r","expires_at":4600000`)
	lapsed, events := r.dialWith("", bearer(brief)), r.listen("market=f:none", bearer(brief))
	lapsed.send(`{"op":"auth","token":"wrong"}`)
	events.expect("synced")
	lapsed.expectClose(protocol.CloseUnauthorized)
	events.expectEnd(protocol.CloseUnauthorized, "unauthorized")

	kept.send(`{"op":"subscribe","id":"a","markets":["f:2"]}`)
	kept.expect("synced")
	w.publish(func(s *scripted.Writer) { s.Next().Set(scripted.Quote("f:2", 200)) })
	kept.expect("quote")
	kept.send(`{"op":"auth","token":"` + with(jwt.MapClaims{"feeds": []string{"f"}}) + `"}`)
	kept.expectClose(protocol.CloseUnauthorized)
}

func TestSetAuthEndsOnlyTheStreamsThatNoLongerHold(t *testing.T) {
	r := newRig(t, Config{})
	r.serve()
	r.expect("GET /v1/access", nil, 200, `{"required":false,"subject":"","feeds":[],"sports":[],"check":true}`)
	key := func(name string, feeds ...string) auth.Key {
		return auth.Key{Token: name + "-0123456789abcdef", Rights: auth.Rights{Feeds: feeds}}
	}
	set := func(a *auth.Config) {
		t.Helper()
		if err := r.gateway.SetAuth(a); err != nil {
			t.Fatal(err)
		}
	}
	anonymous := r.dial("")
	set(&auth.Config{Keys: []auth.Key{key("kept"), key("withdrawn"), key("narrowed")}, Secret: secret})
	anonymous.expectClose(protocol.CloseUnauthorized)

	var ending []*socketClient
	for _, token := range []string{key("withdrawn").Token, key("narrowed").Token, with(nil)} {
		events := r.listen("", bearer(token))
		events.expect("synced")
		ending = append(ending, events, r.dialWith("", bearer(token)))
	}
	kept := r.dialWith("", bearer(key("kept").Token))
	if err := r.gateway.SetAuth(&auth.Config{Keys: []auth.Key{key("kept", "")}}); err == nil {
		t.Error("an empty feed name is accepted")
	}
	set(&auth.Config{Keys: []auth.Key{key("kept"), key("narrowed", "f")}, Secret: secret + "2"})
	for _, c := range ending {
		c.expectEnd(protocol.CloseUnauthorized, "unauthorized")
	}
	kept.send(subscribeToAll)
	kept.expect("synced")
}

func TestAStormOfRequestsIsReadAtItsRate(t *testing.T) {
	r := newRig(t, Config{Limits: Limits{Subscriptions: 10, FrameBytes: 100, RequestRate: 100}})
	c, began := r.dial(""), time.Now()
	for range 50 {
		c.send(`{"op":"unsubscribe","id":"a"}`)
	}
	for range 50 {
		c.expect("error", "unknown_id")
	}
	if took := time.Since(began); took < 250*time.Millisecond {
		t.Errorf("30 requests past the burst took only %v", took)
	}
}
