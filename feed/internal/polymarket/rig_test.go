package polymarket

import (
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	quotes "github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

const (
	startTime = 1798171200000
	ttlMS     = 25_000
)

// rig steps an engine as a shard would. Unless it is hasty, it shows at each input
// that an engine restored from the saved rows does the same.
type rig struct {
	tb       testing.TB
	engine   *engine.Engine
	saved    map[string][]byte
	hasty    bool
	position uint64
	now      int64
	stream   string
	requests []string
	notices  []string
}

func newEngine() *engine.Engine {
	return engine.New(func(_ string, recorded bool) (feed.Decoder, error) { return Kind.NewDecoder(recorded), nil })
}

func newRig(tb testing.TB, recorded bool) *rig {
	r := &rig{tb: tb, engine: newEngine(), saved: map[string][]byte{}, now: startTime}
	if !recorded {
		r.stream = "1"
	}
	r.step(engine.Input{Kind: engine.Start, Settings: &engine.Settings{Version: engine.Version, Feeds: []engine.FeedSettings{
		{Name: "p", Kind: Kind.Name, Recorded: recorded, TTLMS: ttlMS, MaxWaitMS: 1000, DropAfterMS: 3_600_000},
	}}})
	r.link(engine.LinkUp)
	return r
}

func (r *rig) link(kind engine.InputKind) {
	r.step(engine.Input{Kind: kind, Payload: feed.Payload{Stream: r.stream}})
}

func (r *rig) send(topic, data string) {
	r.step(engine.Input{Kind: engine.Message, Payload: feed.Payload{Stream: r.stream, Topic: topic, Data: []byte(data)}})
}

func (r *rig) wait(ms int64) {
	end := r.now + ms
	for r.engine.Due("p") <= end-startTime {
		r.now = max(r.now, startTime+r.engine.Due("p"))
		r.step(engine.Input{Kind: engine.Tick})
	}
	r.now = end
}

func (r *rig) step(in engine.Input) {
	r.position++
	in.Position, in.Time, in.Uptime, in.Feed = r.position, r.now, r.now-startTime, "p"
	var twin *engine.Engine
	if !r.hasty {
		twin = r.restore()
	}
	out := r.engine.Step(&in)
	if twin != nil {
		if got, want := transcript(twin.Step(&in)), transcript(out); got != want {
			r.tb.Fatalf("after %q a restored engine gives\n%s\nand the original\n%s", in.Payload.Data, got, want)
		}
	}
	for _, request := range out.Requests {
		r.requests = append(r.requests, fmt.Sprint(request.Topic, request.IDs))
	}
	for _, notice := range out.Notices {
		r.notices = append(r.notices, notice.Detail)
	}
}

func (r *rig) restore() *engine.Engine {
	err := r.engine.Save(func(key, value []byte) error {
		if r.saved[string(key)] = bytes.Clone(value); value == nil {
			delete(r.saved, string(key))
		}
		return nil
	})
	twin := newEngine()
	for _, key := range slices.Sorted(maps.Keys(r.saved)) {
		if err == nil {
			err = twin.Restore([]byte(key), r.saved[key])
		}
	}
	if err != nil {
		r.tb.Fatal(err)
	}
	return twin
}

func transcript(out *engine.Output) string {
	var packed []byte
	for i := range out.Updates {
		packed = out.Updates[i].Pack(packed)
	}
	// An omission is told of once after each start.
	notices := slices.DeleteFunc(slices.Clone(out.Notices), func(n feed.Notice) bool { return n.Kind == feed.NoticeOmitted })
	return fmt.Sprintf("%x %v %v", packed, out.Requests, notices)
}

// shown gives each quote as STATUS(REASONS) TOKEN ASKS... / BIDS..., in probabilities.
func (r *rig) shown() (text string) {
	side := func(levels []quotes.Level) (text string) {
		for _, level := range levels {
			text += " " + level.Price.Text(odds.Probability) + "x" + level.Size.String()
		}
		return text
	}
	for q := range r.engine.Quotes() {
		text += fmt.Sprintf("%s(%s)", q.Status, q.Reasons)
		for _, s := range q.Selections {
			if text += " " + s.ID; s.Status != quotes.SelectionActive {
				text += ":" + s.Status.String() + s.DeadHeatFactor.String()
			}
			if len(s.Back)+len(s.Lay) > 0 {
				text += side(s.Back) + " /" + side(s.Lay)
			}
			if !s.Last.IsZero() {
				text += " last=" + s.Last.Text(odds.Probability)
			}
		}
	}
	return text
}

// play runs a script. A line is a frame, unless it starts with one of these words:
//
//	markets, poll, unchecked DATA   a payload with that topic
//	wait MS, stream NAME, down, up
//	= TEXT                          what shown gives; with ... at its end, the start of that
//	asked TEXT                      the requests since the last such line
//	said TEXT                       a part of some notice since the last such line
func (r *rig) play(script string) {
	r.tb.Helper()
	for line := range strings.Lines(strings.TrimSpace(script)) {
		line = strings.TrimSpace(line)
		word, rest, _ := strings.Cut(line, " ")
		got, holds := "", true
		switch word {
		case topicMarkets, topicPoll, topicUnchecked:
			r.send(word, rest)
		case "wait":
			var ms int64
			_, err := fmt.Sscan(rest, &ms)
			holds = err == nil
			r.wait(ms)
		case "stream":
			r.stream = rest
		case "down":
			r.link(engine.LinkDown)
		case "up":
			r.link(engine.LinkUp)
		case "=":
			start, partial := strings.CutSuffix(rest, "...")
			got = r.shown()
			holds = got == rest || partial && strings.HasPrefix(got, start)
		case "asked":
			got, r.requests = strings.Join(slices.Compact(r.requests), " "), nil
			holds = got == rest
		case "said":
			got, r.notices = strings.Join(r.notices, "\n"), nil
			holds = strings.Contains(got, rest)
		default:
			r.send("", line)
		}
		if !holds {
			r.tb.Fatalf("at input %d, want %s\ngot %s", r.position, line, got)
		}
	}
}
