// Package crew runs jobs in parallel, and takes one only when a worker is free for it,
// so that no lease runs down in a queue.
package crew

import (
	"context"
	"sync"
	"time"
)

// Crew is a bounded set of workers.
type Crew struct {
	size int
	idle time.Duration
	bell chan struct{}
}

// New returns a Crew that, with nothing to do, looks for work once in each idle period.
func New(size int, idle time.Duration) *Crew { return &Crew{size, idle, make(chan struct{}, 1)} }

// Wake makes the crew look for work now. It never blocks.
func (c *Crew) Wake() {
	select {
	case c.bell <- struct{}{}:
	default:
	}
}

// Run runs the jobs that take returns, where nil means that there is none for now.
// Once ctx has ended, it waits for those under way.
func (c *Crew) Run(ctx context.Context, take func() (job func())) {
	var jobs sync.WaitGroup
	defer jobs.Wait()
	busy := make(chan struct{}, c.size)
	for {
		busy <- struct{}{} // Jobs end with ctx, so this does too.
		if ctx.Err() != nil {
			return
		}
		if job := take(); job != nil {
			jobs.Go(func() {
				job()
				<-busy
				c.Wake() // One job's end can make another ready.
			})
			continue
		}
		<-busy
		select {
		case <-ctx.Done():
		case <-c.bell:
		case <-time.After(c.idle):
		}
	}
}
