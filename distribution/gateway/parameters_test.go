package gateway

import (
	"net/http"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/distribution/internal/scripted"
)

// nearest is the end of a refusal, as JSON writes it.
func nearest(name string) string { return ` is \"` + name + `\"` }

func TestEveryRouteRefusesAnUnknownParameter(t *testing.T) {
	r := newRig(t, Config{})
	r.serve(scripted.Quote("f:1", 200))
	const none = "none is taken here"
	for request, part := range map[string]string{
		"GET /v1/markets?type=total":            nearest("market_type"),
		"GET /v1/markets?Sport=tennis":          nearest("sport"),
		"GET /v1/markets/f:1?dept=1":            nearest("depth"),
		"GET /v1/markets/f:1/history?form=5":    `unknown parameter \"form\"`,
		"GET /v1/events?inplay=true":            nearest("in_play"),
		"GET /v1/events/e?formats=american":     nearest("format"),
		"GET /v1/stream?sprot=tennis":           nearest("sport"),
		"POST /v1/check?ref=bet-1 {}":           none,
		"GET /v1/access?subject=ann":            none,
		"GET /v1/cuts/main?position=1":          none,
		"GET /v1/cuts/main/1?format=fractional": none,
		"GET /openapi.yaml?v=1":                 none,
		"GET /?market=f:1":                      none,
		"GET /assets/main.js?v=1":               none,
	} {
		r.expect(request, nil, 400, part)
	}
	upgrade := http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}}
	r.expect("GET /v1/stream?sports=tennis", upgrade, 400, `unknown parameter \"sports\"`)
	r.expect("GET /v1/markets?_=1798171200&feeds=f", nil, 200, `"f:1"`)
	r.expect("GET /v1/access?_trace=1", nil, 200, "required")
}

func TestACheckWithAnUnknownKeyIsRefused(t *testing.T) {
	r := newRig(t, Config{})
	r.serve(scripted.Quote("f:1", 200))
	const bet = `"market":"f:1","selection":"h","price":"2"`
	for body, part := range map[string]string{
		`{` + bet + `,"reference":"bet-1"}`:    nearest("ref"),
		`{` + bet + `,"Side":"lay"}`:           nearest("side"),
		`{"legs":[{` + bet + `,"sise":"10"}]}`: `leg 1: unknown key \"sise\"`,
		`{"legs":[{` + bet + `}],"polcy":"x"}`: nearest("policy"),
	} {
		r.expect("POST /v1/check "+body, nil, 400, part)
	}
	r.expect(`POST /v1/check {`+bet+`,"_note":{"mine":1},"\u0072ef":"bet-1"}`, nil, 200, `"accepted":true`)

	reply := must(r.nats.Request("oddspine.ask.main.check", []byte(`{`+bet+`,"reference":"bet-1"}`), timeout))
	if !strings.Contains(string(reply.Data), `unknown key "reference"`) {
		t.Errorf("over NATS the reply is %q", reply.Data)
	}
}

func TestAMultipleWithTwoLegsInOneMarketIsRefused(t *testing.T) {
	r := newRig(t, Config{})
	r.serve(scripted.Quote("f:1", 200))
	legs := `{"market":"f:1","selection":"h"},{"market":"f:2","selection":"h"},{"market":"f:1","selection":"a"}`
	r.expect(`POST /v1/check {"policy":"any","legs":[`+legs+`]}`, nil, 400, "legs 1 and 3")
}

func TestAStreamRequestWithAnUnknownKeyIsRefused(t *testing.T) {
	r := newRig(t, Config{})
	r.serve(scripted.Quote("f:1", 200))
	c := r.dial("")
	for frame, part := range map[string]string{
		`{"op":"subscribe","id":"a","market":["f:2"]}`:        nearest("markets"),
		`{"op":"subscribe","id":"a","Sports":["tennis"]}`:     nearest("sports"),
		`{"op":"subscribe","id":"a","where":{"inplay":true}}`: nearest("in_play"),
		`{"op":"unsubscribe","id":"a","markets":["f:1"]}`:     `unknown key \"markets\"`,
		`{"op":"auth","id":"a","tokn":"x"}`:                   nearest("token"),
		`{"opp":"subscribe","id":"a"}`:                        nearest("op"),
	} {
		c.send(frame)
		c.expect("error", `"id":"a"`, "bad_request", part)
	}
	c.send(`{"op":"subscribe","id":"a","_note":1,"where":{"_note":1}}`)
	c.expect("quote")
}
