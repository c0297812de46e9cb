package uof

import (
	"bytes"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	quotes "github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

const (
	startMS      = 1_800_000_000_000
	producerList = `<producers><producer id="1" scope="live" stateful_recovery_window_in_minutes="600"/>
<producer id="3" scope="prematch" stateful_recovery_window_in_minutes="4320"/></producers>`
)

// rig drives an engine. Before each input it restores a twin from the saved rows, which
// must give the same output.
type rig struct {
	testing.TB
	engine   *engine.Engine
	recorded bool
	// settings is added to those of each link.
	settings string
	rows     map[string][]byte
	position uint64
	now      int64
	// recoveries has each producer's requests, and names the resources asked for.
	recoveries map[string][]url.Values
	names      []string
	notices    string
}

func newEngine() *engine.Engine {
	return engine.New(func(_ string, recorded bool) (feed.Decoder, error) { return newDecoder(recorded), nil })
}

func newRig(tb testing.TB, recorded bool) *rig {
	r := &rig{TB: tb, engine: newEngine(), recorded: recorded, rows: map[string][]byte{}, now: startMS, recoveries: map[string][]url.Values{}}
	r.restart()
	return r
}

// running returns a rig with both producers up.
func running(tb testing.TB) *rig {
	r := newRig(tb, false)
	r.pass(0)
	r.complete("1")
	r.complete("3")
	return r
}

func (r *rig) restart() {
	r.step(engine.Input{Kind: engine.Start, Settings: &engine.Settings{Version: engine.Version, Feeds: []engine.FeedSettings{
		{Name: "u", Kind: "uof", Recorded: r.recorded, TTLMS: 22_000, MaxWaitMS: 1000, DropAfterMS: hourMS},
	}}})
	if r.recorded {
		r.step(engine.Input{Kind: engine.LinkUp})
		return
	}
	r.step(engine.Input{Kind: engine.LinkUp, Payload: feed.Payload{Stream: "1"}})
	r.step(engine.Input{Kind: engine.LinkUp, Payload: feed.Payload{Stream: "3"}})
	r.deliver(topicLink+"?producer=1&producer=3&alive_ms=10000&pace_ms=30000"+r.settings, producerList)
}

func (r *rig) step(in engine.Input) {
	r.position++
	in.Position, in.Time, in.Uptime, in.Feed = r.position, r.now, r.now-startMS, "u"
	twin := newEngine()
	for _, key := range slices.Sorted(maps.Keys(r.rows)) {
		r.must(twin.Restore([]byte(key), r.rows[key]))
	}
	out := r.engine.Step(&in)
	if got, want := transcript(twin.Step(&in)), transcript(out); got != want {
		r.Fatalf("after %q a restored engine gives\n%q\nand the original\n%q", in.Payload.Data, got, want)
	}
	for _, request := range out.Requests {
		switch request.Topic {
		case askRecovery:
			query, _ := url.ParseQuery(request.IDs[0])
			r.recoveries[request.Stream] = append(r.recoveries[request.Stream], query)
		case askNames:
			r.names = append(r.names, request.IDs...)
		case askLiveNames:
			r.names = append(r.names, "live "+request.IDs[0])
		}
	}
	r.notices += fmt.Sprint(out.Notices)
	r.must(r.engine.Save(func(key, value []byte) error {
		if r.rows[string(key)] = bytes.Clone(value); value == nil {
			delete(r.rows, string(key))
		}
		return nil
	}))
}

func transcript(out *engine.Output) string {
	var packed []byte
	for i := range out.Updates {
		packed = out.Updates[i].Pack(packed)
	}
	// The counts of omissions are not saved, so a restored engine logs each cause anew.
	notices := slices.DeleteFunc(slices.Clone(out.Notices), func(n feed.Notice) bool { return n.Kind == feed.NoticeOmitted })
	return fmt.Sprint(string(packed), out.Requests, notices, out.Refusal)
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) deliver(topic, data string) {
	r.step(engine.Input{Kind: engine.Message, Payload: feed.Payload{Topic: topic, Data: []byte(data)}})
}

// send dates a message about the one event, a millisecond after the last.
func (r *rig) send(root, producer, attributes, body string) {
	r.now++
	r.sendAt(r.now, root, producer, attributes, body)
}

func (r *rig) sendAt(timestamp int64, root, producer, attributes, body string) {
	r.deliver("hi.-.live."+root+".1.sr:match.9.-", fmt.Sprintf(
		`<%s product=%q event_id="sr:match:9" timestamp="%d" %s>%s</%[1]s>`, root, producer, timestamp, attributes, body))
}

func (r *rig) odds(producer, body string) { r.send("odds_change", producer, "", body) }

// priced is a market with the outcome 1 at some odds.
func priced(id, price string) string {
	return fmt.Sprintf(`<market id=%q><outcome id="1" odds=%q/></market>`, id, price)
}

// pass lets time go by with both producers' alives, and ends on one of each.
func (r *rig) pass(ms int64) {
	for end := r.now + ms; ; r.now = min(r.now+15_000, end) {
		r.sendAt(r.now, "alive", "1", `subscribed="1"`, "")
		if r.sendAt(r.now, "alive", "3", `subscribed="1"`, ""); r.now == end {
			return
		}
	}
}

func (r *rig) last(producer string) url.Values {
	return r.recoveries[producer][len(r.recoveries[producer])-1]
}

// answering is the attribute of an answer to a producer's last request.
func (r *rig) answering(producer string) string {
	return fmt.Sprintf("request_id=%q", r.last(producer).Get("request_id"))
}

func (r *rig) complete(producer string) {
	r.send("snapshot_complete", producer, r.answering(producer), "")
}

// outage restarts the engine after a while, and has the producers heard again.
func (r *rig) outage(ms int64) {
	r.now += ms
	r.restart()
	r.pass(0)
}

// want compares the markets, each as ID STATUS(REASONS) OUTCOME[:STATUS]=ODDS...
func (r *rig) want(markets ...string) {
	r.Helper()
	var got []string
	for q := range r.engine.Quotes() {
		text := fmt.Sprintf("%s %s(%s)", strings.TrimPrefix(q.Market, "u:sr:match:9/"), q.Status, q.Reasons)
		for _, s := range q.Selections {
			if text += strings.TrimSuffix(fmt.Sprintf(" %s:%s", s.ID, s.Status), ":active"); len(s.Back) > 0 {
				text += "=" + s.Back[0].Price.String()
			}
		}
		got = append(got, strings.Replace(text, "()", "", 1))
	}
	if slices.Sort(got); !slices.Equal(got, markets) {
		r.Fatalf("got\n%s\nwant\n%s\nnotices: %s", strings.Join(got, "\n"), strings.Join(markets, "\n"), r.notices)
	}
}

// wantJSON looks for each part in the quotes as clients get them.
func (r *rig) wantJSON(parts ...string) {
	r.Helper()
	var text []byte
	for q := range r.engine.Quotes() {
		text = append(q.AppendJSON(text, quotes.View{}), '\n')
	}
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			r.Errorf("there is no %s in\n%s", part, text)
		}
	}
}

func (r *rig) wantRequests(producer string, n int) {
	r.Helper()
	if got := r.recoveries[producer]; len(got) != n {
		r.Fatalf("producer %s has had the requests %v, want %d", producer, got, n)
	}
}

// wantOmission compares the count of one cause in the feed's status.
func (r *rig) wantOmission(cause string, count int64, example string) {
	r.Helper()
	omissions := r.engine.Status()[0].Omissions
	i := slices.IndexFunc(omissions, func(o feed.Omission) bool { return o.Cause == cause })
	if i < 0 || omissions[i].Count != count || !strings.Contains(omissions[i].Example, example) {
		r.Errorf("the omissions are %v, want %d of %s such as %s", omissions, count, cause, example)
	}
}
