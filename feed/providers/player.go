package providers

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/recording"
)

// player is the feed.Connection to a recording.
type player struct {
	kind   *kind
	input  *recording.Input
	config Config
	topic  string
	// skipped is told of each file that is no recording of the kind.
	skipped func(file, why string)
}

// Ask does nothing: a recording has the snapshots that it has.
func (*player) Ask(feed.Request) {}

// check looks as far as the first recording. A pipe would be used up by that.
func (p *player) check() error {
	if p.input.Pipe {
		return nil
	}
	walker := &recording.Walker{}
	defer walker.Close()
	var damaged failures
	enough := errors.New("found a recording")
	err := scan{
		walker: walker, want: p.kind, maxMessageBytes: p.config.MaxMessageBytes,
		found:   func(*recording.File, *messages) error { return enough },
		damaged: damaged.add,
	}.run(context.Background(), p.input)
	switch {
	case errors.Is(err, enough):
		return nil
	case errors.Is(err, errNothingReadable):
		return damaged.err()
	}
	return err
}

// Run implements feed.Connection.
func (p *player) Run(ctx context.Context, sink feed.Sink) error {
	pace := &pace{speed: p.config.Speed}
	err := p.run(ctx, &merger{streams: newStreams(p.kind, p.topic, sink), wait: pace.wait}, nil)
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// run plays the whole recording. A nil stdin means the process's.
func (p *player) run(ctx context.Context, m *merger, stdin io.Reader) error {
	walker := &recording.Walker{Keep: true, Stdin: stdin}
	defer walker.Close()
	m.reopen = func(t *track) {
		t.file = walker.Reopen(ctx, t.name, t.place)
		t.messages = divide(p.kind, t.file.Lines(p.config.MaxMessageBytes), p.config.MaxMessageBytes)
	}
	err := cmp.Or(p.play(ctx, walker, m), ctx.Err())
	if err == nil {
		m.streams.finish()
	}
	return err
}

// play indexes the files of a folder or archive by their first event time, and
// merges them. A lone file needs no index, so a pipe plays as it arrives.
func (p *player) play(ctx context.Context, walker *recording.Walker, m *merger) error {
	var tracks []*track
	var damaged failures
	err := scan{
		walker: walker, want: p.kind, maxMessageBytes: p.config.MaxMessageBytes,
		found: func(f *recording.File, content *messages) error {
			if f.Direct {
				return m.play(ctx, []*track{{name: f.Name, messages: content}})
			}
			t := &track{name: f.Name, place: f.Place, order: len(tracks), timeMs: firstTime(content)}
			if p.kind.Layout == adapter.WholeFile && len(tracks) > 0 {
				t.timeMs = max(t.timeMs, tracks[len(tracks)-1].timeMs) // They play in the order given.
			}
			tracks = append(tracks, t)
			return nil
		},
		damaged: func(file string, err error) {
			damaged.add(file, err)
			tracks = append(tracks, &track{name: file, messages: unreadable{file, err}, order: len(tracks)})
		},
		skipped: p.skipped,
	}.run(ctx, p.input)
	if errors.Is(err, errNothingReadable) {
		return damaged.err()
	}
	if err != nil {
		return err
	}
	return m.play(ctx, tracks)
}

// firstTime returns 0 for a file with no time near its start, which so plays first.
func firstTime(m *messages) int64 {
	var p feed.Payload
	for range detectKindLines {
		if m.Next(&p) != nil {
			break
		}
		if timeMs := messageTime(m.kind, &p); timeMs > 0 {
			return timeMs
		}
	}
	return 0
}

// unreadable stands in for a file that failed before its first message.
type unreadable struct {
	file string
	err  error
}

func (u unreadable) Next(p *feed.Payload) error {
	p.File = u.file
	p.Line = 1
	p.Problem = u.err.Error()
	return u.err
}
