package apitest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/auth"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/distribution/gateway"
	"github.com/oddspine/oddspine/internal/config"
)

var (
	access  = auth.Config{Secret: strings.Repeat("s", 32), Keys: []auth.Key{{Token: "a-key-for-a-test", Rights: auth.Rights{Subject: "shop"}}}}
	formats = []string{"decimal", "american", "fractional", "probability"}
)

// The exchange's markets have every optional field. The bookmaker's is another source of the first.
const (
	event    = `"event":{"id":"e","sport":"soccer","league":"EFL","name":"Leeds v Hull","home":"Leeds","away":"Hull","start":4102444800000,"score":"0-0","clock":"1:00"}`
	total    = `{"id":"t.1/x","name":"Goals","market_type":"total","line":"2.5","period":"first_half",` + event
	exchange = total + `,"size_unit":"GBP","certainty":1,"cancels":[{"start":1,"end":2},{"end":3}],"selections":[
		{"id":"o","name":"Over","back":[["2.1","10"],["2","5.5"]],"lay":[["2.2","8"]],"last":"2.1","volume":"310.2","sp":"2.05",
		 "void_factor":"0.5","dead_heat_factor":"0.25","adjustment_factor":"12.5"},{"id":"u","name":"Under","back":[["1.8","3"]]}]},
		{"id":"other","market_type":"correct_score",` + event + `,"selections":[{"id":"a","price":"7"},{"id":"b"}]}`
	bookmaker = total + `,"selections":[{"id":"o","name":"Over","price":"2.15"},{"id":"u","name":"Under","price":"1.7"}]}`
	id        = "exchange:t.1/x"
	// A recording has the fields that describe a prop and its terms.
	prop = `{"type":"snapshot","seq":0,"time":1800000000000,"markets":[{"id":"hits","name":"Ann Lee hits","market_type":"batter_hits",
		"canonical_type":"player_total","line":"1.5","stat":"hits","participant":"Ann Lee","main":true,"bookmaker":"acme","bookmaker_name":"Acme",
		"updated_at":1800000000000,"link":"https://acme.example/hits","fee":{"model":"commission","rate":"0.05"},"rules":["absent_fair_price"],
		"event":{"id":"g","sport":"baseball","league":"MLB","home":"Boston Red Sox","away":"New York Mets","start":4102444800000},
		"selections":[{"id":"o","name":"Over","price":"2.4"},{"id":"u","name":"Under","price":"1.6"}]},
		{"id":"total","name":"Runs","market_type":"total","line":"8.5","main":true,
		"bookmaker":"acme","bookmaker_name":"Acme","updated_at":1800000000000,"rules":["tie_half"],
		"event":{"id":"g","sport":"baseball","league":"MLB","home":"Boston Red Sox","away":"New York Mets","start":4102444800000},
		"selections":[{"id":"o","name":"Over","price":"1.9"},{"id":"u","name":"Under","price":"1.9"}]},
		{"id":"race","market_type":"place","winners":2,"each_way_divisor":"4","total_matched":"10","result_incomplete":true,
		"event":{"id":"r","sport":"horse_racing","date":"2100-01-01","venue":"York","country":"GB","race":"R1"},
		"selections":[{"id":"a","price":"2","projected_sp":"2.2"}]}]}`
)

// provider is a native feed that says what a test tells it to.
type provider struct {
	net.Conn
	seq int
}

func (p *provider) send(kind, markets string) {
	must(fmt.Fprintf(p, `{"type":%q,"epoch":%d,"seq":%d,"time":%d,"markets":[%s]}`+"\n",
		kind, 1+p.seq/100, p.seq, time.Now().UnixMilli()+int64(p.seq), strings.ReplaceAll(markets, "\n", "")))
	p.seq++
}

// tour takes a real service through all that the documents describe.
type tour struct {
	caller
	node     *node.Node
	js       jetstream.JetStream
	exchange *provider
	// cursor is one that the results log will leave behind.
	cursor string
}

func TestRealRepliesAreAsDocumented(t *testing.T) {
	t.Parallel()
	first, second := listen(t), listen(t)
	cfg := configFor(t, feedAt("exchange", first), feedAt("bookmaker", second))
	for i := range cfg.Feeds {
		cfg.Feeds[i].TTL, cfg.Feeds[i].DropAfter = config.Duration(2*waitTimeout), config.Duration(time.Millisecond)
	}
	cfg.Retention.Results.Age = node.Age(time.Second)
	recording := filepath.Join(t.TempDir(), "past.jsonl")
	check(os.WriteFile(recording, []byte(strings.ReplaceAll(prop, "\n", "")), 0o600))
	cfg.Feeds = append(cfg.Feeds, node.Feed{Name: "past", Kind: "native", Target: recording})
	r := &tour{node: start(t, cfg), js: connect(t, cfg), exchange: &provider{Conn: must(first.Accept())}}
	r.caller = caller{documents: load(t, r.node.URL()), url: r.node.URL(), answered: map[string]bool{}}
	other := &provider{Conn: must(second.Accept())}
	t.Cleanup(func() { r.exchange.Close(); other.Close() })

	all := r.dial("")
	all.send(`{"op":"subscribe","id":"all"}`)
	all.until(`"synced"`)
	r.exchange.send("snapshot", exchange)
	all.until(`"market":"c:`, `"open"`, `"feed":"exchange"`)
	other.send("snapshot", bookmaker)
	all.until(`"market":"bookmaker:`, `"canonical"`)
	canonical := decode(r.call("GET /v1/markets/{id}", 200, id)).(object)["canonical"].(string)

	r.reads()
	r.props()
	r.comparisons(other)
	r.checks()
	r.results()
	r.cuts()
	r.refusals()
	r.tokens()
	r.replay()
	r.changes(all, canonical)
	r.expiredCursor()
	r.expectNothingUnseen()
}

func (r *tour) reads() {
	eventID := decode(r.call("GET /v1/markets/{id}", 200, id)).(object)["event"].(object)["id"].(string)
	for _, format := range formats {
		r.call("GET /v1/markets?depth=all&format="+format, 200)
		r.call("GET /v1/markets/{id}?depth=1&format="+format, 200, id)
		r.call("GET /v1/markets/{id}/history?format="+format, 200, id)
		r.call("GET /v1/events/{id}?format="+format, 200, eventID)
		r.call("GET /v1/events/{id}/lines?format="+format, 200, eventID)
	}
	r.call("GET /v1/markets?feeds=exchange&sports=soccer&events=e&leagues=EFL&market_types=total&status=open&in_play=false&canonical=false&after=a", 200)
	r.call("GET /v1/markets?limit=1", 200)
	r.call("GET /v1/events/{id}/lines?bookmakers=exchange&market_types=total&last=1&every=1ms&from=1&to=2200-01-01T00:00:00Z", 200, eventID)
	r.call("GET /v1/events/{id}/lines?limit=1&after=1", 200, eventID)
	r.call("GET /v1/events/{id}/lines", 404, "none")
	r.call("GET /v1/events?q=hull+lee&feeds=exchange&sports=soccer&leagues=EFL&in_play=false&after=a&limit=1", 200)
	r.call("GET /v1/events/{id}?limit=1&depth=1&after=c:", 200, eventID)
	r.call("GET /v1/access", 200)
	r.call("GET /openapi.yaml", 200)
	r.call("GET /asyncapi.yaml", 200)
	r.with("Accept", "application/json").call("GET /", 200)
	r.call("GET /assets/{name}", 200, string(regexp.MustCompile(`assets/([\w.-]+)`).FindSubmatch(r.call("GET /", 200))[1]))
}

func (r *tour) props() {
	s := r.dial("")
	s.send(`{"op":"subscribe","id":"a","where":{"bookmakers":["past/acme"],"stats":["hits"],"periods":["full_time"],"main":true}}`)
	s.until(`"market":"past:hits"`, `"recorded":true`)
	r.events("bookmakers=past/acme&stats=hits&periods=full_time&main=true").until(`"market":"past:hits"`)
	r.call("GET /v1/markets?bookmakers=past/acme&stats=hits&periods=full_time&main=true", 200)
	eventID := decode(r.call("GET /v1/markets/{id}", 200, "past:hits")).(object)["event"].(object)["id"].(string)
	r.call("GET /v1/events/{id}", 200, eventID)
}

func (r *tour) checks() {
	revision := decode(r.call("GET /v1/markets/{id}", 200, id)).(object)["revision"]
	bet := fmt.Sprintf(`"market":%q,"selection":"o","revision":%v`, id, revision)
	r.call(`POST /v1/check {`+bet+`,"side":"lay","price":"6/5","format":"fractional","policy":"exact","size":2,"ref":"one","meta":"till 4","wait":true}`, 200)
	r.call(`POST /v1/check {"side":"back","format":"decimal","policy":"better","ref":"two","meta":4,"wait":false,"legs":[{`+bet+`,"price":2},{"market":"no:such","selection":"o","price":"3"}]}`, 200)
}

// results relies on the cancels of the exchange's first market, which make a result.
func (r *tour) results() {
	eventually(r.T, func() error {
		page := r.call("GET /v1/results?limit=10", 200)
		r.cursor = decode(page).(object)["next"].(string)
		if !strings.Contains(string(page), `"key":"over"`) {
			return fmt.Errorf("no result of a matched market is in %s", page)
		}
		return nil
	})
	stream := must(r.js.Stream(r.Context(), "ODDSPINE_RESULTS"))
	r.validate("asyncapi.yaml#/components/messages/result/payload", must(stream.GetLastMsgForSubject(r.Context(), "oddspine.results.main")).Data)
}

func (r *tour) expiredCursor() {
	r.exchange.send("delta", `{"id":"r1","status":"closed","selections":[{"id":"h","status":"won"}]},{"id":"r2","status":"closed","selections":[{"id":"h","status":"won"}]}`)
	c := must(client.New(client.Config{URLs: []string{r.url}}))
	eventually(r.T, func() error {
		if _, err := c.Results(r.Context(), r.cursor); !errors.Is(err, client.ErrCursorExpired) {
			return fmt.Errorf("the old cursor gives %w", err)
		}
		return nil
	})
	r.call("GET /v1/results?after="+r.cursor, 410)
}

func (r *tour) cuts() {
	cut := must(must(admin.NewClient(r.node.OpsURL())).Writer("test").Cut(r.Context()))
	r.call("GET /v1/cuts/{shard}", 200, "main")
	r.call("GET /v1/cuts/{shard}/{position}", 200, "main", strconv.FormatUint(cut.Position, 10))
}

func (r *tour) refusals() {
	r.call("GET /v1/markets?format=roman", 400)
	r.call("GET /v1/stream?interval_ms=5&conflate=false", 400)
	r.call("GET /v1/cuts/{shard}/{position}", 400, "main", "soon")
	r.call("POST /v1/check {", 400)
	r.with("Origin", "https://elsewhere.example").call("GET /v1/markets", 403)
	for _, route := range []string{"/v1/markets/{id}", "/v1/markets/{id}/history", "/v1/events/{id}", "/v1/cuts/{shard}", "/assets/{name}", "/v1/replay"} {
		r.call("GET "+route, 404, "none")
	}
	r.call("POST /v1/check "+strings.Repeat(" ", 1<<17), 413)

	s := r.dial("")
	check(s.socket.WriteMessage(websocket.TextMessage, []byte("{")))
	s.until(`"bad_request"`)
	check(s.socket.WriteMessage(websocket.TextMessage, []byte(`{"op":"bet"}`)))
	s.until(`"unknown_op"`)
	s.send(`{"op":"unsubscribe","id":"none"}`)
	s.until(`"unknown_id"`)
	s.send(`{"op":"subscribe","id":"` + strings.Repeat("x", 200) + `"}`)
	s.until(`"limit"`)
}

// tokens uses a second gateway on the service's log, which it can start and stop.
func (r *tour) tokens() {
	g := must(gateway.New(gateway.Config{
		NATS: r.js.Conn(), Shards: []string{"main"}, Auth: &access, Limits: gateway.Limits{Loopback: true, IPConnections: 2},
	}))
	server := httptest.NewServer(g)
	r.Cleanup(server.Close)
	token := must(access.Mint(auth.Rights{Subject: "app", Feeds: []string{"exchange"}, Sports: []string{"soccer"}}, time.Now().Add(time.Hour)))
	holder := r.at(server.URL).with("Authorization", "Bearer "+token)
	r.at(server.URL).call("GET /v1/markets", 401)
	holder.call("GET /v1/markets", 503)

	running, stop := context.WithCancel(r.Context())
	defer stop()
	background(r.T, func(context.Context) { check(g.Run(running)) })
	s, events := holder.dial(""), holder.events("")
	events.until(`"synced"`)
	holder.call("GET /v1/stream", 429)
	holder.call("GET /v1/access", 200)
	holder.with("X-API-Key", access.Keys[0].Token).call("GET /v1/access", 200)
	holder.call(`POST /v1/check {"market":"a:b","selection":"c","policy":"any"}`, 403)
	holder.call("GET /v1/cuts/{shard}/{position}", 403, "main", "1")
	holder.call("GET /v1/markets/{id}/history?selections="+strings.Repeat("x", 1<<16), 414, id)
	s.send(`{"op":"auth","id":"again","token":"` + token + `"}`)
	s.until(`"authorized"`, `"again"`)
	s.send(`{"op":"auth","token":"wrong"}`)
	s.until(`"unauthorized"`)
	stop()
	events.until(`"restart"`)
}

func (r *tour) replay() {
	replay := must(gateway.NewReplay(gateway.Config{}))
	background(r.T, replay.Run)
	server := httptest.NewServer(replay)
	r.Cleanup(server.Close)
	c := r.at(server.URL)
	c.call("GET /v1/replay", 200)
	c.call("POST /v1/check {}", 403)
	c.call("GET /v1/access", 200)
	c.call("GET /openapi.yaml", 200)
	c.dial("").until(`"replay"`)
	c.events("").until(`"replay"`)
}

func (r *tour) changes(all *stream, canonical string) {
	var streams []*stream
	for _, format := range formats {
		s := r.dial("conflate=false&format=" + format)
		s.send(`{"op":"subscribe","id":"a","markets":["x:y"],"events":["e"],"sports":["soccer"],"feeds":["exchange"],"cursor":"unreadable",
			"where":{"market_types":["total"],"leagues":["EFL"],"in_play":false,"canonical":false}}`)
		streams = append(streams, s, r.events("markets=x:y&events=e&sports=soccer&feeds=exchange&leagues=EFL&market_types=total"+
			"&in_play=false&canonical=false&cursor=unreadable&depth=2&conflate=false&format="+format))
	}
	// expect sends a change of the first market.
	expect := func(change string, parts ...string) {
		if change != "" {
			r.exchange.send("delta", `{"id":"t.1/x",`+change+`}`)
		}
		for _, s := range streams {
			s.until(parts...)
		}
	}
	expect("", `"heartbeat"`)
	r.published("quote", "oddspine.quotes.exchange.t%2E1%2Fx", `"cancels"`)
	r.published("beat", "oddspine.beats.main", `"exchange"`)
	expect(`"bet_delay_ms":5000,"updated_at":1800000000000,"total_matched":"400","selections":[{"id":"o","projected_sp":"2.1","back":[["2.1","0"]],"lay":null,"last":"2","volume":"400","sp":null,
		"void_factor":null,"dead_heat_factor":"1","adjustment_factor":null},{"id":"u","status":"suspended"}]`, `"delta"`, `"sp":null`)
	r.exchange.seq = 100
	expect(`"name":"From a new epoch"`, `"delta"`, `"gap"`)
	r.exchange.send("snapshot", exchange)
	expect(`"in_play":true`, `"removed"`)
	r.call("GET /v1/markets/{id}/history?last=1&every=1ms&from=1&to=2200-01-01T00:00:00Z&selections=over", 200, canonical)
	r.call("GET /v1/markets/{id}/history?limit=1&after=1", 200, id)
	r.lines(all)

	r.exchange.send("delta", `{"id":"other","status":"closed"},{"id":"huge","selections":[`+hugeSelections()+`]}`)
	all.until(`"removed"`, `"exchange:other"`)
	r.published("tombstone", "oddspine.quotes.exchange.other", `"removed"`)
	r.published("tombstone", "oddspine.quotes.exchange.huge", `"too_large"`)
}

// hugeSelections take six times the room once they are escaped.
func hugeSelections() string {
	var selections []string
	for i := range 1000 {
		selections = append(selections, fmt.Sprintf(`{"id":"%d","name":%s}`, i, must(json.Marshal(strings.Repeat("\x01", 200)))))
	}
	return strings.Join(selections, ",")
}

func (r *tour) published(message, subject, part string) {
	eventually(r.T, func() error {
		stream, err := r.js.Stream(r.Context(), streamName)
		if err != nil {
			return err
		}
		m, err := stream.GetLastMsgForSubject(r.Context(), subject)
		if err != nil || !strings.Contains(string(m.Data), part) {
			return errors.Join(err, fmt.Errorf("%s lacks %s", subject, part))
		}
		r.validate(payload(message), m.Data)
		return nil
	})
}

// expectNothingUnseen shows that the tour was whole, and that the documents make nothing up.
func (r *tour) expectNothingUnseen() {
	for _, place := range slices.Sorted(maps.Keys(r.unseen)) {
		// The protocol lets a delta carry in_play, but this gateway sends a whole quote. An unknown opening takes a takeover.
		if !strings.Contains(place, "/bindings/") && !strings.HasSuffix(place, "/opening_unknown") && !strings.HasSuffix(place, "/DeltaMessage/properties/in_play") {
			r.Errorf("no reply had %s", place)
		}
	}
	for _, item := range r.api.Paths.Map() {
		for _, operation := range item.Operations() {
			for _, expected := range append(slices.Collect(maps.Keys(operation.Responses.Map())), operation.OperationID) {
				if !r.answered[expected] {
					r.Errorf("%s never came", expected)
				}
			}
		}
	}
}
