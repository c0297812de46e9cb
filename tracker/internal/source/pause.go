package source

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

// longestPause bounds what a service can ask for. No quota lasts beyond a day.
const longestPause = 24 * time.Hour

// Paused is the error of a poll that a service's limits held back.
type Paused struct {
	Reason string
	Wait   time.Duration
}

func (p *Paused) Error() string {
	return fmt.Sprintf("%s: waiting for %v", p.Reason, p.Wait.Round(time.Second))
}

// Failed returns the Result of a poll that ended in an error.
func Failed(err error) Result {
	if paused, ok := errors.AsType[*Paused](err); ok {
		return Result{Err: err, Wait: paused.Wait}
	}
	return Result{Err: err}
}

// Pause is a time for which all workers leave a service alone. The zero value
// is no pause. It is safe for concurrent use.
type Pause struct {
	mu     sync.Mutex
	until  time.Time
	reason string
}

// Extend makes the pause last for at least so long from now, and returns it.
func (p *Pause) Extend(wait time.Duration, reason string) *Paused {
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if until := now.Add(min(max(wait, time.Second), longestPause)); until.After(p.until) {
		p.until = until
		p.reason = reason
	}
	return &Paused{p.reason, p.until.Sub(now)}
}

// Err returns a *Paused while the pause lasts.
func (p *Pause) Err() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if wait := time.Until(p.until); wait > 0 {
		return &Paused{p.reason, wait}
	}
	return nil
}
