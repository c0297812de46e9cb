package engine_test

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"testing"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
)

const (
	feedName  = "acme"
	startTime = 1798171200000
	ttlMS     = 10_000
	maxWaitMS = 1000
)

func liveFeed(kind string) engine.FeedSettings {
	return engine.FeedSettings{Name: feedName, Kind: kind, TTLMS: ttlMS, MaxWaitMS: maxWaitMS, ProviderEpochs: kind == "native"}
}

// rig stands in for a shard: it numbers and dates inputs, runs the timers and
// keeps the saved rows. After each input it audits the engine.
type rig struct {
	tb       testing.TB
	engine   *engine.Engine
	settings engine.Settings
	position uint64
	// now and termStart count milliseconds from startTime.
	now, termStart int64
	saved          rows
	// twins were restored from the engine's state, and must behave as it does.
	twins []*engine.Engine
	// paranoid restores a twin from a checkpoint before every input.
	paranoid bool
	auditor
	// observe, if set, sees each output.
	observe func(*engine.Output)
}

func newRig(tb testing.TB, depth int, f engine.FeedSettings) *rig {
	return &rig{
		tb: tb, engine: engine.New(providers.NewDecoder), saved: rows{}, auditor: newAuditor(),
		settings: engine.Settings{Version: engine.Version, Depth: depth, Feeds: []engine.FeedSettings{f}},
	}
}

// connected returns a rig whose live feed's link is up.
func connected(tb testing.TB, kind string) *rig {
	r := newRig(tb, 3, liveFeed(kind))
	r.start()
	r.link(engine.LinkUp, "")
	return r
}

func (r *rig) uptime() int64 { return r.now - r.termStart }

// start opens a term, also on a twin that has only the saved rows.
func (r *rig) start() {
	r.save()
	r.twins, r.termStart = []*engine.Engine{r.saved.restore(r.tb)}, r.now
	r.step(engine.Input{Kind: engine.Start, Settings: &r.settings})
}

func (r *rig) link(kind engine.InputKind, stream string) {
	r.step(engine.Input{Kind: kind, Payload: feed.Payload{Stream: stream}})
}

func (r *rig) send(message string) *engine.Output {
	return r.step(engine.Input{Kind: engine.Message, Payload: feed.Payload{Data: []byte(message)}})
}

func (r *rig) handoff(epoch *uint64) {
	r.step(engine.Input{Kind: engine.Order, Command: &engine.Command{Handoff: &engine.Handoff{Epoch: epoch}}})
}

// wait lets time pass, with a tick whenever one is due.
func (r *rig) wait(ms int64) {
	end := r.now + ms
	for {
		next := slices.MinFunc(r.settings.Feeds, func(a, b engine.FeedSettings) int {
			return cmp.Compare(r.engine.Due(a.Name), r.engine.Due(b.Name))
		}).Name
		due := r.engine.Due(next)
		if due > end-r.termStart {
			break
		}
		r.now = max(r.now, r.termStart+due)
		if r.step(engine.Input{Kind: engine.Tick, Feed: next}); r.engine.Due(next) <= r.uptime() {
			r.tb.Fatalf("at %d ms a tick leaves another due at once", r.now)
		}
	}
	r.now = end
}

func (r *rig) save() {
	if err := r.engine.Save(r.saved.put); err != nil {
		r.tb.Fatal(err)
	}
}

// fork restores a twin in place of the last such twin: in turn from a checkpoint, and from the
// saved rows with their supplement.
func (r *rig) fork() {
	checkpoint, write := rows{}, r.engine.Checkpoint
	if r.position%2 == 0 {
		r.save()
		checkpoint, write = maps.Clone(r.saved), r.engine.Supplement
	}
	if err := write(checkpoint.put); err != nil {
		r.tb.Fatal(err)
	}
	r.twins = append(r.twins[:min(1, len(r.twins))], checkpoint.restore(r.tb))
}

func (r *rig) step(in engine.Input) *engine.Output {
	r.position++
	in.Position, in.Time, in.Uptime = r.position, startTime+r.now, r.uptime()
	if in.Command == nil || in.Command.Handoff != nil || in.Command.Resync != nil {
		in.Feed = cmp.Or(in.Feed, feedName)
	}
	if r.paranoid {
		r.fork()
	}
	journaled := r.journal(&in)
	out := r.engine.Step(&in)
	clear(in.Payload.Data) // The engine must have copied what it keeps.
	want := transcript(r.engine, out)
	for i, twin := range r.twins {
		if got := transcript(twin, twin.Step(&journaled)); got != want {
			r.tb.Fatalf("at position %d twin %d gives\n%s\nand the original\n%s", r.position, i, got, want)
		}
	}
	if err := r.audit(r.engine, &in, out); err != nil {
		r.tb.Fatalf("at position %d, after %q: %v", r.position, journaled.Payload.Data, err)
	}
	if r.observe != nil {
		r.observe(out)
	}
	return out
}

// journal returns the input as a replay would read it.
func (r *rig) journal(in *engine.Input) engine.Input {
	if len(in.Payload.Data) == 0 {
		in.Payload.Data = nil
	}
	packed, err := in.Pack(nil)
	if err != nil {
		r.tb.Fatal(err)
	}
	read, rest, err := engine.UnpackInput(append(packed, "next"...))
	if err != nil || string(rest) != "next" || !reflect.DeepEqual(&read, in) {
		r.tb.Fatalf("the input %+v reads back as %+v, then %q: %v", in, read, rest, err)
	}
	return read
}

func (r *rig) quote(id string) *market.Quote { return r.served[feedName+":"+id] }

// transcript holds all that an engine tells its caller after an input.
func transcript(e *engine.Engine, out *engine.Output) string {
	// What adapters have reported is not saved.
	feeds := e.Status()
	for i := range feeds {
		feeds[i].Report = feed.Report{}
	}
	notices := slices.DeleteFunc(slices.Clone(out.Notices), func(n feed.Notice) bool { return n.Kind == feed.NoticeOmitted })
	status, _ := json.Marshal(feeds) // It holds only plain values.
	return fmt.Sprintf("updates %x\nrequests %v, notices %v, refusal %v, due %d, valid until %d, status %s, holds %v",
		packUpdates(out), out.Requests, notices, out.Refusal, e.Due(feedName), e.ValidUntil(feedName), status, e.Holds())
}

func packUpdates(out *engine.Output) (packed []byte) {
	for i := range out.Updates {
		packed = out.Updates[i].Pack(packed)
	}
	return packed
}

// rows is a store of an engine's state.
type rows map[string][]byte

func (s rows) put(key, value []byte) error {
	if s[string(key)] = bytes.Clone(value); value == nil {
		delete(s, string(key))
	}
	return nil
}

func (s rows) restore(tb testing.TB) *engine.Engine {
	e := engine.New(providers.NewDecoder)
	e.SetWorkingSet(0) // A twin packs every market after every input.
	for _, key := range slices.Sorted(maps.Keys(s)) {
		if err := e.Restore([]byte(key), s[key]); err != nil {
			tb.Fatal(err)
		}
	}
	return e
}
