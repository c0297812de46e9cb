// Package replay runs the engine over the past. It turns recordings into quotes, verifies a store against
// its journal, and finds what was served and the inputs behind it.
//
// It is public only so that other folders of this module can import it, and may change.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/normalizer"
)

// Normalizer turns recordings into quotes. The same files always give the same
// quotes: a revision is the number of the message that made it, counted from 1,
// and the ingest time is the recorded one, or else the event time. No quote has an expiry.
type Normalizer struct {
	Recording providers.Recording
	// Feeds, unless empty, take the place of Recording's paths and kind, and of Name. They are merged by
	// time into one engine, which has Matching. A revision then counts the timers that ran too.
	Feeds    []providers.RecordedFeed
	Matching *engine.Matching
	// Name is the feed's. Empty means the recording's kind.
	Name string
	// Depth is how many levels of each side a quote has. 0 means all.
	Depth int
	// Final asks for each market's last quote only, in order of first sight.
	Final bool
	// Strict stops at the first bad line. Otherwise one is treated as on a live feed.
	Strict bool
	// Warn, if set, is told of each bad line, gap and dropped message.
	Warn func(at Origin, problem string)
	// Trading, if set, is told of all that was matched.
	Trading func(Trading) error
}

// Origin is a line of a recording.
type Origin struct {
	File string
	Line int
}

// String returns FILE:LINE.
func (o Origin) String() string { return fmt.Sprintf("%s:%d", o.File, o.Line) }

// Run hands emit each quote, which is valid only during the call, and the line
// that made it. It fails if there is none.
func (n Normalizer) Run(ctx context.Context, emit func(*market.Quote, Origin) error) error {
	if n.Name != "" {
		if err := normalizer.CheckFeedName(n.Name); err != nil {
			return err
		}
	}
	r := &run{Normalizer: n, emit: emit}
	var err error
	if len(n.Feeds) > 0 {
		err = r.merge(ctx)
	} else {
		err = n.Recording.Read(ctx, r.open)
	}
	if n.Final && r.stopped == nil && ctx.Err() == nil {
		// What was readable of a damaged file still counts.
		err = errors.Join(err, r.emitFinal())
	}
	if err == nil && !r.emitted {
		return errors.New("the recording gave no quote: it holds no market, or no snapshot to start from")
	}
	return err
}

// run is one pass over the recordings.
type run struct {
	Normalizer
	emit     func(*market.Quote, Origin) error
	engines  []*engine.Engine
	position uint64
	origins  origins
	last     Origin
	emitted  bool
	// clock is zero unless feeds are merged.
	clock clock
	// stopped is the error with which a sink ended the reading.
	stopped error
}

func (r *run) open(kind string) (feed.Sink, error) {
	if r.Name != "" && len(r.engines) > 0 {
		return nil, fmt.Errorf("a %s recording follows one of another kind, and the two cannot share the name %q", kind, r.Name)
	}
	s := &sink{run: r, engine: engine.New(providers.NewDecoder)}
	s.input.Feed = cmp.Or(r.Name, kind)
	r.engines = append(r.engines, s.engine)
	return s, s.engine.Step(&engine.Input{Kind: engine.Start, Settings: &engine.Settings{
		Version: engine.Version, Depth: r.Depth,
		Feeds: []engine.FeedSettings{{Name: s.input.Feed, Kind: kind, Recorded: true}},
	}}).Refusal
}

func (r *run) publish(q *market.Quote, at Origin) error {
	r.emitted = true
	q.Recorded = false // The mark is for what is served. Here every quote names its file.
	return r.emit(q, at)
}

func (r *run) emitFinal() error {
	for _, e := range r.engines {
		for q := range e.Quotes() {
			if err := r.publish(q, r.origins.at(q.Revision)); err != nil {
				return err
			}
		}
	}
	return nil
}

// sink steps one feed's engine as its messages are read.
type sink struct {
	*run
	engine *engine.Engine
	input  engine.Input
}

// Up and Down take no position, since the start and end of a file revise nothing.
func (s *sink) Up(stream string) { s.step(engine.LinkUp, &feed.Payload{Stream: stream}) }

func (s *sink) Down(stream, _ string) { s.step(engine.LinkDown, &feed.Payload{Stream: stream}) }

func (s *sink) Deliver(p *feed.Payload) error { return s.revise(engine.Message, p) }

// revise steps an input that takes a position, and hands on what that revised.
func (s *sink) revise(kind engine.InputKind, p *feed.Payload) error {
	s.position++
	at := Origin{p.File, p.Line}
	s.last = at
	if s.stopped = s.report(s.step(kind, p).Notices, at); s.stopped != nil {
		return s.stopped
	}
	if s.Trading != nil {
		if s.stopped = emitTrading(s.engine, &s.input, s.Trading); s.stopped != nil {
			return s.stopped
		}
	}
	if s.Final {
		s.origins.add(s.position, at)
		return nil
	}
	for q := range s.engine.Revised() {
		if s.stopped = s.publish(q, at); s.stopped != nil {
			break
		}
	}
	return s.stopped
}

func (s *sink) step(kind engine.InputKind, p *feed.Payload) *engine.Output {
	if s.Trading != nil {
		s.engine.NoteTrading()
	}
	s.input.Kind = kind
	s.input.Position = s.position
	s.input.Time = cmp.Or(p.Time, s.clock.time)
	s.input.Uptime = s.clock.uptime
	s.input.Payload = *p
	return s.engine.Step(&s.input)
}

func (s *sink) report(notices []feed.Notice, at Origin) error {
	for _, n := range notices {
		if s.Strict && (n.Kind == feed.NoticeUnreadable || n.Kind == feed.NoticeInvalid) {
			return fmt.Errorf("%s: %s: %s", at, n.Kind, n.Detail)
		}
		if n.Detail != "" && s.Warn != nil {
			s.Warn(at, string(n.Kind)+": "+n.Detail)
		}
	}
	return nil
}
