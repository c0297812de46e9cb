// Package engine turns inputs into quotes.
//
// Step passes each input through the stages in order: decoder, gap detector,
// books, normalizer, holds, failover. It does no I/O and reads no clock, so the same inputs always give the
// same revisions, whether they come from a provider, a recording or the journal.
package engine

import (
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/hold"
)

// Version rises whenever the same inputs could give other quotes.
const Version = 2

// Decoders makes the decoder for a kind of feed.
type Decoders func(kind string, recorded bool) (feed.Decoder, error)

// Engine holds the markets of one shard. It is not safe for concurrent use.
type Engine struct {
	decoders  Decoders
	publisher book.Publisher
	feeds     map[string]*source
	slots     slots[entry]
	// canon is nil while matching is off.
	canon *canon
	// dormant has the control rows of a canon that is turned off.
	dormant map[string][]byte
	holds   hold.Set
	term    uint64

	// Of the current step:
	in       *Input
	payload  feed.Payload
	position [1]uint64
	out      Output
	streams  []*stream
	markets  []*entry
	changes  []book.Change
	indexes  []int
	// reheld are the holds that it placed or lifted.
	reheld []market.Hold

	unsaved unsaved
}

// New returns an engine with no feeds. Its first input is a Start, which may
// follow Restore.
func New(decoders Decoders) *Engine {
	return &Engine{decoders: decoders, feeds: map[string]*source{}, dormant: map[string][]byte{}}
}

// Step applies one input. It keeps no reference to it.
func (e *Engine) Step(in *Input) *Output {
	e.in, e.streams, e.markets, e.reheld = in, e.streams[:0], e.markets[:0], nil
	e.out.reset()
	e.publisher.Reset()
	if k := e.canon; k != nil {
		clear(k.touched)
		k.Now, k.touched, e.indexes = max(k.Now, in.Uptime), k.touched[:0], e.indexes[:0]
	}
	switch f := e.feeds[in.Feed]; {
	case in.Kind == Start || in.Kind == Reload:
		e.out.Refusal = e.start(in.Settings)
	case in.Kind == Checked:
	case in.Kind == Cut:
		e.out.Refusal = e.markCut()
	case f != nil:
		e.out.Refusal = e.stepFeed(f)
	case in.Kind == Order && in.Feed == "":
		e.out.Refusal = e.obey(in.Command)
	default:
		e.out.Refusal = fmt.Errorf("%w: %q", ErrUnknownFeed, in.Feed)
	}
	e.publish()
	e.in = nil
	return &e.out
}

// ErrUnknownFeed refuses an input for a feed that the settings do not list.
var ErrUnknownFeed = errors.New("no such feed")

func (e *Engine) stepFeed(f *source) error {
	e.unsaved.addFeed(f)
	e.noteWait(f)
	f.setClock(e.in)
	defer e.lapse(f)
	switch in := e.in; in.Kind {
	case Message:
		e.receive(f)
	case LinkUp:
		e.linkUp(f)
	case LinkDown:
		e.linkDown(f)
	case Tick:
		e.tick(f)
	case Order:
		return e.obeyForFeed(f, in.Command)
	default:
		return fmt.Errorf("unknown kind of input %d", in.Kind)
	}
	return nil
}
