package oddsapi_test

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

// noonMS is 2026-08-08T12:00:00Z.
const noonMS = 1786190400000

// rig steps an engine with one feed, and requires the same of one restored before each input.
type rig struct {
	t        *testing.T
	engine   *engine.Engine
	position uint64
	// now counts milliseconds from noon.
	now           int64
	stream, topic string
}

func newRig(t *testing.T, recorded bool) *rig {
	r := &rig{t: t, engine: engine.New(providers.NewDecoder)}
	if !recorded {
		r.stream, r.topic = "baseball_mlb", "odds_format=decimal"
	}
	r.step(engine.Input{Kind: engine.Start, Settings: &engine.Settings{Version: engine.Version, Feeds: []engine.FeedSettings{
		{Name: "o", Kind: "oddsapi", Recorded: recorded, TTLMS: 3_600_000, MaxWaitMS: 1000},
	}}})
	r.step(engine.Input{Kind: engine.LinkUp, Payload: feed.Payload{Stream: r.stream}})
	return r
}

func (r *rig) step(in engine.Input) []string {
	r.position++
	in.Position, in.Time, in.Uptime, in.Feed = r.position, noonMS+r.now, r.now, cmp.Or(in.Feed, "o")
	twin := r.restored()
	got := transcript(r.engine, &in)
	if again := transcript(twin, &in); !slices.Equal(got, again) {
		r.t.Fatalf("a restored engine gives %q, and the original %q", again, got)
	}
	return got
}

func (r *rig) restored() *engine.Engine {
	rows, twin := map[string][]byte{}, engine.New(providers.NewDecoder)
	err := r.engine.Checkpoint(func(key, value []byte) error { rows[string(key)] = bytes.Clone(value); return nil })
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		if err == nil {
			err = twin.Restore([]byte(key), rows[key])
		}
	}
	if err != nil {
		r.t.Fatal(err)
	}
	return twin
}

func (r *rig) poll(body string) []string {
	return r.step(engine.Input{Kind: engine.Message, Payload: feed.Payload{Stream: r.stream, Topic: r.topic, Data: []byte(body)}})
}

func (r *rig) tickAt(ms int64) []string {
	r.now = ms
	return r.step(engine.Input{Kind: engine.Tick})
}

func (r *rig) quote(id string) *market.Quote {
	r.t.Helper()
	for q := range r.engine.Quotes() {
		if q.Market == "o:"+id {
			return q
		}
	}
	r.t.Fatalf("there is no market %s", id)
	return nil
}

func (r *rig) want(got []string, want ...string) {
	r.t.Helper()
	if !slices.Equal(got, want) {
		r.t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}

// transcript lists an input's notices and revised quotes.
func transcript(e *engine.Engine, in *engine.Input) (lines []string) {
	for _, n := range e.Step(in).Notices {
		if n.Detail != "" && n.Kind != feed.NoticeOmitted {
			lines = append(lines, fmt.Sprintf("! %s: %s", n.Kind, n.Detail))
		}
	}
	for q := range e.Revised() {
		lines = append(lines, describe(q))
	}
	slices.Sort(lines)
	return lines
}

func describe(q *market.Quote) string {
	text := strings.TrimSuffix(fmt.Sprintf("%s %s(%s)", q.Market[len("o:"):], q.Status, q.Reasons), "()")
	for _, s := range q.Selections {
		text += " " + s.ID
		for _, level := range s.Back {
			text += "=" + level.Price.String()
		}
		for _, level := range s.Lay {
			text += "/" + level.Price.String()
		}
	}
	return text
}

// game returns an event with one bookmaker, last updated at noon.
func game(markets ...string) string {
	return `{"id":"e","sport_key":"baseball_mlb","sport_title":"MLB","commence_time":"2026-08-08T18:00:00Z","home_team":"Owls",` +
		`"away_team":"Foxes","bookmakers":[{"key":"b","title":"Acme","last_update":"2026-08-08T12:00:00Z","markets":[` +
		strings.Join(markets, ",") + `]}]}`
}

func games(markets ...string) string { return "[" + game(markets...) + "]" }

// offer returns a market. Each outcome is NAME PRICE [POINT [PLAYER]].
func offer(key string, outcomes ...string) string {
	for i, o := range outcomes {
		var fields []string
		for j, word := range strings.Fields(o) {
			fields = append(fields, fmt.Sprintf([]string{`"name":%q`, `"price":%s`, `"point":%s`, `"description":%q`}[j], word))
		}
		outcomes[i] = "{" + strings.Join(fields, ",") + "}"
	}
	return fmt.Sprintf(`{"key":%q,"outcomes":[%s]}`, key, strings.Join(outcomes, ","))
}
