package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/market/record"
)

const (
	// replayTerm stands for all the terms of a range, since a new one would cost clients
	// revisions. It is below any real one, so its cursors resume nothing on a live gateway.
	replayTerm = 1
)

// Pace says when a Replay plays its frames.
type Pace struct {
	// Speed is how many times faster than it happened. It may be infinite, and 0 means 1.
	Speed float64
	// Subscribers is how many clients must be in sync with the opening state before it moves.
	Subscribers int
	// Began, if set, is called when it does.
	Began func()
}

// Play plays frames to their end, after which the quotes run out. It waits for the slowest
// client at each frame, so that none skips a revision. It can be called once, beside Run.
func (p *Replay) Play(ctx context.Context, frames iter.Seq2[*record.Frame, error], pace Pace) error {
	defer p.enter(replayEnded)
	var clock *replayClock
	for frame, err := range frames {
		switch {
		case err != nil:
		case frame.Opening:
			err = p.load(frame, false)
		case clock == nil:
			if clock, err = p.begin(ctx, pace); err != nil {
				break
			}
			fallthrough
		default:
			if err = errors.Join(clock.await(ctx, frame), poll(ctx, p.gateway.hub.KeepsUp)); err == nil {
				err = p.play(frame)
			}
		}
		if err != nil {
			return err
		}
	}
	if clock == nil {
		_, err := p.begin(ctx, pace)
		return err
	}
	return poll(ctx, p.gateway.hub.KeepsUp)
}

func (p *Replay) begin(ctx context.Context, pace Pace) (*replayClock, error) {
	if err := p.load(&record.Frame{}, true); err != nil {
		return nil, err
	}
	p.enter(replayWaiting)
	if err := poll(ctx, func() bool { return p.gateway.hub.Listeners() >= pace.Subscribers }); err != nil {
		return nil, err
	}
	p.enter(replayPlaying)
	if pace.Began != nil {
		pace.Began()
	}
	return &replayClock{speed: cmp.Or(pace.Speed, 1)}, nil
}

func (p *Replay) enter(state string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.status.State = state
}

// load hands the replica a frame as a page. The last page is an empty one.
func (p *Replay) load(frame *record.Frame, last bool) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.record.Term == 0 {
		p.record.Term = replayTerm
		p.record.Position = frame.Position
		if err := p.send(&record.Frame{Position: frame.Position, Time: frame.Time, Feeds: frame.Feeds}); err != nil {
			return err
		}
	}
	request, wanted := p.shard.Want()
	if !wanted {
		return errors.New("the opening state of a replay comes once, ahead of all other frames")
	}
	page := record.Page{Term: replayTerm, Position: p.record.Position, Updates: frame.Updates}
	if !last {
		page.Next = request.Token + 1
	}
	return p.shard.Page(request, &page)
}

func (p *Replay) play(frame *record.Frame) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if frame.Position <= p.record.Position {
		return fmt.Errorf("the frame at position %d follows that at %d", frame.Position, p.record.Position)
	}
	return p.send(frame)
}

func (p *Replay) renew() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if state := p.status.State; state == replayWaiting || state == replayPlaying {
		_ = p.send(&record.Frame{Position: p.status.Position, Time: p.status.Time}) // Only updates can be refused.
	}
}

func (p *Replay) send(frame *record.Frame) error {
	r := &p.record
	if frame.Feeds != nil {
		r.Beat.ValidForMS = map[string]int64{}
		for _, name := range frame.Feeds {
			r.Beat.ValidForMS[name] = record.ValidityMS
		}
	}
	r.Prev = r.Position
	r.Position = frame.Position
	r.Updates = frame.Updates
	r.Beat.Time = p.gateway.cfg.Now().UnixMilli()
	p.status.Position, p.status.Time = frame.Position, frame.Time
	if err := p.shard.Record(r); err != nil {
		return fmt.Errorf("position %d cannot be played: %w", frame.Position, err)
	}
	return nil
}

// replayClock counts from one frame, so that the errors of many short waits do not add up.
type replayClock struct {
	speed   float64
	began   time.Time
	firstMS int64
}

func (c *replayClock) await(ctx context.Context, frame *record.Frame) error {
	if c.began.IsZero() || frame.Restart {
		c.began = time.Now()
		c.firstMS = frame.Time
	}
	const longestMS = 1e12 // It keeps a crawling speed within a Duration.
	due := time.Duration(min(float64(frame.Time-c.firstMS)/c.speed, longestMS) * float64(time.Millisecond))
	if wait := due - time.Since(c.began); wait > 0 {
		backoff.Sleep(ctx, wait)
	}
	return ctx.Err()
}

func poll(ctx context.Context, done func() bool) error {
	return backoff.Poll(ctx, 50*time.Microsecond, 10*time.Millisecond, func() (bool, error) { return done(), nil })
}
