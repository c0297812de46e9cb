package kalshi

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	quotes "github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// startMS is 2031-08-07T12:00:00Z.
const startMS = 1943870400000

// rig plays payloads to an engine. Before each, a twin is restored from the rows
// saved so far, and must give the same result.
type rig struct {
	tb       testing.TB
	engine   *engine.Engine
	rows     map[string][]byte
	position uint64
	now      int64
	topic    string
	// twinned is off during setup, which the fuzzer repeats for every input.
	twinned bool
	// said holds the notices and requests since the last look at them.
	said []string
}

func newEngine() *engine.Engine {
	return engine.New(func(_ string, recorded bool) (feed.Decoder, error) { return newDecoder(recorded), nil })
}

func newRig(tb testing.TB, recorded bool) *rig {
	r := &rig{tb: tb, engine: newEngine(), rows: map[string][]byte{}}
	r.step(engine.Input{Kind: engine.Start, Settings: &engine.Settings{Version: engine.Version, Feeds: []engine.FeedSettings{
		{Name: "k", Kind: "kalshi", Recorded: recorded, TTLMS: 25_000, MaxWaitMS: 1000},
	}}})
	r.step(engine.Input{Kind: engine.LinkUp})
	r.twinned = recorded
	return r
}

// liveRig has the markets A and B open, at seq 2.
func liveRig(tb testing.TB) *rig {
	r := newRig(tb, false)
	r.topic = topicYesPriced
	r.send(`{"type":"subscribed","id":1,"msg":{"channel":"market_lifecycle_v2","sid":1}}`)
	r.poll(`"status":"active"`)
	r.send(`{"type":"subscribed","id":2,"msg":{"channel":"orderbook_delta","sid":2}}`, snapshot(1, "A", twoSides), snapshot(2, "B", twoSides))
	r.said, r.twinned = nil, true
	return r
}

const (
	twoSides = `"yes_dollars_fp":[["0.2000","5.00"],["0.4000","10.00"]],"no_dollars_fp":[["0.5000","7.50"]]`
	opened   = "open: yes 2x7.5 / 2.5x10 5x5, no 1.666667x10 1.25x5 / 2x7.5"
)

func snapshot(seq int, ticker, fields string) string {
	return fmt.Sprintf(`{"type":"orderbook_snapshot","sid":2,"seq":%d,"msg":{"market_ticker":%q,%s}}`, seq, ticker, fields)
}

func delta(seq int, fields string) string {
	return fmt.Sprintf(`{"type":"orderbook_delta","sid":2,"seq":%d,"msg":{"market_ticker":"A",%s}}`, seq, fields)
}

func lifecycle(seq int, fields string) string {
	return fmt.Sprintf(`{"type":"market_lifecycle_v2","sid":1,"seq":%d,"msg":{"market_ticker":"A",%s}}`, seq, fields)
}

func listing(fieldsOfA string) string {
	return `{"events":[{"event_ticker":"E","title":"Rain","markets":[{"ticker":"A",` + fieldsOfA +
		`},{"ticker":"B","status":"active","exchange_index":1}]}]}`
}

func (r *rig) poll(fieldsOfA string) {
	r.deliver(topicPoll, "")
	r.deliver(topicListing, listing(fieldsOfA))
	r.deliver(topicPolled, "")
}

func (r *rig) send(frames ...string) {
	for _, frame := range frames {
		r.deliver(r.topic, frame)
	}
}

func (r *rig) deliver(topic, data string) {
	r.step(engine.Input{Kind: engine.Message, Payload: feed.Payload{Topic: topic, Data: []byte(data)}})
}

// twin returns an engine restored from the saved changes.
func (r *rig) twin() *engine.Engine {
	if err := r.engine.Save(func(key, value []byte) error {
		if r.rows[string(key)] = bytes.Clone(value); value == nil {
			delete(r.rows, string(key))
		}
		return nil
	}); err != nil {
		r.tb.Fatal(err)
	}
	twin := newEngine()
	for _, key := range slices.Sorted(maps.Keys(r.rows)) {
		if err := twin.Restore([]byte(key), r.rows[key]); err != nil {
			r.tb.Fatal(err)
		}
	}
	return twin
}

func (r *rig) step(in engine.Input) {
	var twin *engine.Engine
	if r.twinned {
		twin = r.twin()
	}
	r.position++
	in.Position, in.Time, in.Uptime, in.Feed = r.position, startMS+r.now, r.now, "k"
	out := r.engine.Step(&in)
	if twin != nil {
		if want, got := transcript(out), transcript(twin.Step(&in)); got != want {
			r.tb.Fatalf("after %q a restored engine gives\n%s\nnot\n%s", in.Payload.Data, got, want)
		}
	}
	clear(in.Payload.Data) // The decoder must have copied what it keeps.
	for _, n := range out.Notices {
		r.said = append(r.said, fmt.Sprintf("%s: %s", n.Kind, n.Detail))
	}
	for _, request := range out.Requests {
		r.said = append(r.said, fmt.Sprintf("request %s%v", request.Topic, request.IDs))
	}
}

func transcript(out *engine.Output) string {
	var packed []byte
	for i := range out.Updates {
		packed = out.Updates[i].Pack(packed)
	}
	// An omission is told of once after each start.
	notices := slices.DeleteFunc(slices.Clone(out.Notices), func(n feed.Notice) bool { return n.Kind == feed.NoticeOmitted })
	return fmt.Sprintf("%q %v %v", packed, notices, out.Requests)
}

// want checks how a market's quote starts, written as STATUS(REASONS): SELECTION BACK / LAY, ...
func (r *rig) want(ticker, prefix string) {
	r.tb.Helper()
	got := "absent"
	for q := range r.engine.Quotes() {
		if q.Market == "k:"+ticker {
			got = render(q)
		}
	}
	if !strings.HasPrefix(got, prefix) {
		r.tb.Fatalf("%s is\n%s\nnot\n%s\nafter %q", ticker, got, prefix, r.said)
	}
}

func (r *rig) wantSaid(text string) {
	r.tb.Helper()
	if !strings.Contains(strings.Join(r.said, "\n"), text) {
		r.tb.Fatalf("%q is not in %q", text, r.said)
	}
}

func render(q *quotes.Quote) string {
	levels := func(ladder []quotes.Level) (text string) {
		for _, l := range ladder {
			text += fmt.Sprintf(" %sx%s", l.Price, l.Size)
		}
		return text
	}
	var parts []string
	for _, s := range q.Selections {
		text := s.ID + levels(s.Back) + " /" + levels(s.Lay)
		if s.Status != quotes.SelectionActive {
			text = strings.TrimSpace(fmt.Sprint(s.ID, " ", s.Status, " ", s.DeadHeatFactor))
		}
		if !s.Last.IsZero() {
			text += " last=" + s.Last.String()
		}
		parts = append(parts, text)
	}
	return strings.Replace(fmt.Sprintf("%s(%s): %s", q.Status, q.Reasons, strings.Join(parts, ", ")), "()", "", 1)
}
