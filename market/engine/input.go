package engine

import (
	"encoding/json"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// InputKind says what an Input is. The values are stored.
type InputKind uint8

// The kinds of input.
const (
	// Start opens a term, with Settings.
	Start InputKind = iota + 1
	// Message is a provider's Payload.
	Message
	// LinkUp and LinkDown concern Payload.Stream, or every stream of the feed if
	// that is empty. A LinkDown has a Cause.
	LinkUp
	LinkDown
	// Tick lets a feed's timers run. It is needed only from Engine.Due on.
	Tick
	// Order is an operator's Command.
	Order
	// Reload changes the Settings within a term. Feeds whose settings are the same carry on.
	Reload
	// Checked puts a check on record, as Record. It changes nothing.
	Checked
	// Cut marks its position in the log, for a reconciliation. Marker says what for.
	Cut
)

// Input is all that the engine learns of the world. Times are milliseconds.
type Input struct {
	Kind InputKind
	// Position rises with each input, and is the revision of what it changes.
	Position uint64
	// Time is when the input arrived, since 1970. It times only markets'
	// deadlines and the dropping of closed ones. If it is 0, the event time is shown.
	Time int64
	// Uptime is the same moment on a monotonic clock. It starts anew in each term.
	Uptime int64
	// Waited is how long the input then queued for the writer.
	Waited int64

	Feed     string
	Payload  feed.Payload
	Settings *Settings
	Command  *Command
	Record   *Record
	Marker   *record.Marker
	// Cause is why a link went down, and By is who asked for a Reload.
	Cause, By string
	// Recalled are the results that the writer brought back for it from the results log.
	Recalled []market.Result
}

// Record is a check that has a ref, with the verdict that it got just before the input.
type Record struct {
	Check   market.Check   `json:"check"`
	Verdict market.Verdict `json:"verdict"`
	// Quotes has the quote that each bet met, in its format, or null. The journal leaves them out.
	Quotes []json.RawMessage `json:"quotes,omitempty"`
}

// Settings are what a term runs with.
type Settings struct {
	// Version is the Version of the engine that ran it.
	Version int `json:"version"`
	// Depth is how many levels of each side a quote has. 0 means all.
	Depth int `json:"depth"`
	// Feeds lists every feed. The markets of any other are removed.
	Feeds []FeedSettings `json:"feeds"`
	// Matching is nil for no canonical markets. Events then keep their feeds' IDs.
	Matching *Matching `json:"matching,omitempty"`
	// Inherited is set in a Start that takes over from another writer.
	Inherited *Inheritance `json:"inherited,omitempty"`
	// Renewed names the feeds that a Reload restarts though their FeedSettings are the same.
	Renewed []string `json:"renewed,omitempty"`
}

// texts returns the fields behind the journal's two slots for text, which some kinds of input share.
func (in *Input) texts() (problem, topic *string) {
	switch in.Kind {
	case LinkDown:
		return &in.Cause, &in.Payload.Topic
	case Reload:
		return &in.Payload.Problem, &in.By
	}
	return &in.Payload.Problem, &in.Payload.Topic
}

// Pack appends the input as the journal holds it.
func (in *Input) Pack(dst []byte) ([]byte, error) {
	start := len(dst)
	dst = pack.Uint(append(dst, byte(in.Kind)), in.Position)
	dst = pack.Text(pack.Int(pack.Int(pack.Int(dst, in.Time), in.Uptime), in.Waited), in.Feed)
	p := &in.Payload
	problem, topic := in.texts()
	dst = pack.Count(pack.Text(pack.Text(pack.Text(dst, p.Stream), *problem), p.File), p.Line)
	dst = pack.Int(pack.Text(dst, *topic), p.Time)
	body, err := p.Data, error(nil)
	switch in.Kind {
	case Start, Reload:
		body, err = json.Marshal(in.Settings)
	case Order:
		body, err = json.Marshal(in.Command)
	case Checked:
		body, err = json.Marshal(in.Record)
	case Cut:
		body, err = json.Marshal(in.Marker)
	}
	if err != nil {
		return dst, err
	}
	return AppendRecalled(pack.Text(dst, body), start, in.Recalled)
}

// UnpackInput reads the input at the start of data, and returns what follows it.
// The payload shares data's memory.
func UnpackInput(data []byte) (in Input, rest []byte, err error) {
	r := pack.NewReader(data)
	kind := r.Byte()
	in = Input{
		Kind: InputKind(kind &^ recalledFlag), Position: r.Uint(), Time: r.Int(), Uptime: r.Int(), Waited: r.Int(), Feed: r.Text(),
	}
	problem, topic := in.texts()
	in.Payload.Stream = r.Text()
	*problem = r.Text()
	in.Payload.File = r.Text()
	in.Payload.Line = int(r.Uint())
	*topic = r.Text()
	in.Payload.Time = r.Int()
	switch body := r.Bytes(); {
	case r.Err() != nil:
		err = r.Err()
	case in.Kind == Start || in.Kind == Reload:
		err = json.Unmarshal(body, &in.Settings)
	case in.Kind == Order:
		err = json.Unmarshal(body, &in.Command)
	case in.Kind == Checked:
		err = json.Unmarshal(body, &in.Record)
	case in.Kind == Cut:
		err = json.Unmarshal(body, &in.Marker)
	case len(body) > 0:
		in.Payload.Data = body
	}
	if err == nil && kind&recalledFlag != 0 {
		err = json.Unmarshal(r.Bytes(), &in.Recalled)
	}
	if err != nil {
		return Input{}, nil, fmt.Errorf("unreadable journal entry: %w", err)
	}
	return in, r.Rest(), nil
}
