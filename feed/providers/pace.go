package providers

import (
	"context"
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
)

const (
	maxPause = 2 * time.Second
	// maxDisorderMs separates messages that are a little out of order from a
	// clock that has jumped back, after which pacing starts afresh.
	maxDisorderMs = 60_000
)

// pace spaces messages in real time as they were spaced in event time.
type pace struct {
	speed    float64
	latestMs int64
	// due is when latestMs was to be played. Counting from it and not from the
	// present keeps the lateness of timers from adding up.
	due time.Time
}

// wait returns when an event time is due, or with the error of ctx.
func (p *pace) wait(ctx context.Context, timeMs int64) error {
	stepMs := timeMs - p.latestMs
	switch {
	case p.latestMs == 0 || stepMs < -maxDisorderMs:
		p.latestMs = timeMs
		p.due = time.Now()
	case stepMs > 0:
		p.latestMs = timeMs
		if pause := min(float64(stepMs)*float64(time.Millisecond)/p.speed, float64(maxPause)); pause > 0 {
			p.sleep(ctx, time.Duration(pause))
		}
	}
	return ctx.Err()
}

func (p *pace) sleep(ctx context.Context, pause time.Duration) {
	p.due = p.due.Add(pause)
	switch left := time.Until(p.due); {
	case left < -maxPause:
		p.due = time.Now() // after a stall, go on at the same pace rather than rush
	case left > 0:
		backoff.Sleep(ctx, left)
	}
}
