package providers

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/link"
	"github.com/oddspine/oddspine/feed/internal/recording"
)

// RecordedFeed is a file, archive or folder that is read as one feed.
type RecordedFeed struct{ Name, Kind, Path string }

// Merge is Read for several feeds at once, which take the place of Paths and Kind. It delivers each
// feed's messages to the sink at the same index, in order of event time, and ties go to the earlier feed.
// It tells advance of each time before it delivers what is due then. That time is 0 while a feed has had none.
func (r Recording) Merge(ctx context.Context, feeds []RecordedFeed, sinks []feed.Sink, advance func(timeMs int64) error) error {
	var turns []*turn
	for i, f := range feeds {
		if f.Path == recording.StdinPath && slices.ContainsFunc(feeds[:i], func(other RecordedFeed) bool { return other.Path == f.Path }) {
			return errors.New("standard input can be read only once")
		}
		p, err := r.playerFor(f)
		if err != nil {
			return fmt.Errorf("feed %s: %w", f.Name, err)
		}
		t := &turn{name: f.Name, merger: merger{streams: newStreams(p.kind, p.topic, sinks[i])}}
		t.start(func() error { return p.run(ctx, &t.merger, r.Stdin) })
		defer t.stop()
		turns = append(turns, t)
	}
	var damage error
	for len(turns) > 0 {
		first := 0
		for i, t := range turns {
			if t.timeMs < turns[first].timeMs {
				first = i
			}
		}
		t := turns[first]
		if err := advance(t.timeMs); err != nil {
			return err
		}
		if t.take() {
			continue
		}
		if t.err != nil {
			return fmt.Errorf("feed %s: %w", t.name, t.err)
		}
		damage = errors.Join(damage, t.damaged.err())
		turns = slices.Delete(turns, first, first+1)
	}
	if damage != nil {
		return damagedError{damage}
	}
	return nil
}

func (r Recording) playerFor(f RecordedFeed) (*player, error) {
	k, err := findKind(f.Kind)
	if err != nil {
		return nil, err
	}
	input, err := recording.Find(f.Path)
	if err != nil {
		return nil, err
	}
	options := adapter.NewOptions(r.Options, &link.Secrets{})
	p := &player{kind: k, input: input, config: Config{MaxMessageBytes: r.MaxMessageBytes}, topic: recordedTopic(k, options), skipped: r.Skipped}
	if err := options.Err(); err != nil {
		return nil, err
	}
	return p, p.check()
}

// turn is a player that runs only when it is told to, up to the next time that it would wait for.
type turn struct {
	merger
	name string
	// timeMs is what it waits for, and err is how it ended.
	timeMs int64
	err    error
	next   func() (int64, bool)
	stop   func()
}

func (t *turn) start(play func() error) {
	t.next, t.stop = iter.Pull(func(yield func(int64) bool) {
		t.wait = func(ctx context.Context, timeMs int64) error {
			if !yield(timeMs) {
				return context.Canceled
			}
			return ctx.Err()
		}
		t.err = play()
	})
}

// take plays what was due, and reports whether there is more.
func (t *turn) take() (more bool) {
	t.timeMs, more = t.next()
	return more
}
