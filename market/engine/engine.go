// Package engine turns inputs into quotes.
//
// Step passes each input through the stages in order, and holds no rules of its own: those are in
// the packages stream, book, canonical and hold. It does no I/O and reads no clock, so the same
// inputs always give the same revisions, whether they come from a provider, a recording or the journal.
//
// It is public only so that other folders of this module can import it, and may change.
package engine

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/canonical"
	"github.com/oddspine/oddspine/market/internal/health"
	"github.com/oddspine/oddspine/market/internal/hold"
	"github.com/oddspine/oddspine/market/internal/rows"
	"github.com/oddspine/oddspine/market/internal/step"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/market/record"
)

// Version rises whenever the same inputs could give other quotes.
const Version = 2

// Never is what Due returns when no timer runs.
const Never = health.Never

// workingSet is how many providers' markets, and how many canonical ones, stay unpacked between steps.
const workingSet = 16_384

// These are the stages' own types, for callers that cannot import the stages.
//
//nolint:revive // The comment is on the group, and each type is described where it is declared.
type (
	Decoders     = stream.Decoders        // Makes the decoder for a kind of feed.
	FeedSettings = stream.Settings        // Describes one feed.
	FeedStatus   = stream.FeedStatus      // One feed as an operator sees it.
	StreamStatus = stream.Status          // One stream as an operator sees it.
	Matching     = canonical.Settings     // Turns canonical markets on.
	Follow       = canonical.Handoff      // Moves canonical markets to another source.
	Map          = canonical.Map          // Changes which providers' events are one.
	AcceptMarket = canonical.AcceptMarket // Joins two markets on an operator's word.
	Mappings     = canonical.Mappings     // Says how providers' events are matched.
	Hold         = hold.Order             // Places a hold.
	Release      = hold.Release           // Lifts holds.
	HoldOutcome  = hold.Outcome           // What a Hold or a Release did.
	Subject      = hold.Subject           // A scope with its name.
	Coverage     = hold.Coverage          // What a hold covers, or would.
	Search       = hold.Search            // Finds scopes by name.
	Found        = hold.Found             // What a Search has found.
	Output       = step.Output            // What one input brought about.
	Rows         = rows.Put               // Takes the rows of the state.
)

// SelfOperator is the name under which the service places holds of its own.
const SelfOperator = hold.SelfOperator

var (
	// ErrUnknownFeed refuses an input for a feed that the settings do not list.
	ErrUnknownFeed = stream.ErrUnknownFeed
	// ErrNoHold refuses a Release that fits no hold.
	ErrNoHold = hold.ErrNone
)

// Engine holds the markets of one shard. It is not safe for concurrent use.
type Engine struct {
	// LastResult, which only a writer sets, finds a market's result in the results log, or returns nil.
	LastResult func(marketID string) *market.Result
	// recalled are those of the input that is being applied.
	recalled []market.Result

	step      step.Step
	feeds     *stream.Feeds
	canonical *canonical.Set
	holds     hold.Keeper

	term       uint64
	workingSet int
	// unsaved is set if the engine's own row has changed.
	unsaved bool
	// These are kept so that Save and Revised allocate nothing.
	writer  rows.Writer
	revised book.Packer

	prefetcher stream.Prefetcher
}

// New returns an engine with no feeds. Its first input is a Start, which may
// follow Restore.
func New(decoders Decoders) *Engine {
	e := &Engine{workingSet: workingSet}
	e.step.Recall = e.recall
	e.feeds = stream.NewFeeds(&e.step, decoders, &e.holds.Set)
	e.canonical = canonical.NewSet(&e.step, e.feeds, e.holds.Held)
	e.holds = hold.Keeper{Step: &e.step, Feeds: e.feeds, Canonical: e.canonical}
	return e
}

// Step applies one input. It keeps no reference to it. The Output is valid until the next Step.
func (e *Engine) Step(in *Input) *Output {
	e.step.Begin(in.Position, in.Time, in.Uptime, in.Feed)
	e.begin()
	e.recalled = in.Recalled
	e.step.Refusal = e.apply(in)
	e.recalled = nil
	redescribed := e.feeds.Markets.Compare()
	if redescribed || e.canonical.State != nil || e.holds.IsActive() {
		e.relate(in)
	}
	e.feeds.Publish()
	e.canonical.Follow()
	return &e.step.Output
}

// relate gives the markets that have changed their events, their canonical markets and their holds.
func (e *Engine) relate(in *Input) {
	var ruling *Map
	if in.Command != nil {
		ruling = in.Command.Map
	}
	for unsettled := true; unsettled; unsettled = e.canonical.Events.TestPrices() {
		e.canonical.Events.Match()
		e.holds.NoteTies()
		e.canonical.Events.Bind()
		e.holds.Carry(ruling)
	}
	e.canonical.JudgePlay()
	e.holds.Apply()
}

// Prefetch makes the steps for a feed's next few payloads quicker. It changes nothing.
func (e *Engine) Prefetch(feedName string, payloads [][]byte) {
	if f := e.feeds.Get(feedName); f != nil {
		e.prefetcher.Fetch(f, payloads)
		e.canonical.Prefetch(&e.prefetcher)
	}
}

func (e *Engine) begin() {
	e.feeds.Begin(e.workingSet)
	e.canonical.Begin(e.workingSet)
	e.holds.Begin()
}

func (e *Engine) apply(in *Input) error {
	switch f := e.feeds.Get(in.Feed); {
	case in.Kind == Start || in.Kind == Reload:
		return e.start(in.Settings, in.Kind == Start)
	case in.Kind == Checked:
		return nil
	case in.Kind == Cut:
		return e.markCut(in.Marker)
	case f != nil:
		return applyToFeed(f, in)
	case in.Kind == Order && in.Feed == "":
		return e.obey(in.Command)
	}
	return fmt.Errorf("%w: %q", ErrUnknownFeed, in.Feed)
}

func applyToFeed(f *stream.Feed, in *Input) error {
	f.BeginInput(in.Waited)
	defer f.EndInput()
	switch in.Kind {
	case Message:
		f.Receive(&in.Payload)
	case LinkUp:
		f.LinkUp(in.Payload.Stream)
	case LinkDown:
		f.LinkDown(in.Payload.Stream, in.Cause)
	case Tick:
		f.Tick()
	case Order:
		return obeyForFeed(f, in.Command)
	default:
		return fmt.Errorf("unknown kind of input %d", in.Kind)
	}
	return nil
}

func (e *Engine) markCut(given *record.Marker) error {
	if given == nil {
		return errors.New("the cut has no marker")
	}
	marker := *given
	marker.Position = e.step.Position
	marker.Reload = slices.Clone(given.Reload)
	e.step.Updates = append(e.step.Updates, record.Update{Kind: record.Marked, Marker: &marker})
	return nil
}

// Term returns the position of the last Start, or 0.
func (e *Engine) Term() uint64 { return e.term }

// Due returns the uptime from which a Tick would do something for a feed. Any feed's tick will do
// for the canonical markets, so a busy one holds no failover up.
func (e *Engine) Due(feedName string) int64 {
	if f := e.feeds.Get(feedName); f != nil {
		return min(f.Due(), e.canonical.Due())
	}
	return Never
}

// ValidUntil returns the uptime at which a feed's open quotes run out, unless it
// shows another sign of life.
func (e *Engine) ValidUntil(feedName string) int64 {
	if f := e.feeds.Get(feedName); f != nil {
		return f.ValidUntil()
	}
	return Never
}
