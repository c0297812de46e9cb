// Package workerpool runs jobs in parallel, and takes one only when a worker is free for it,
// so that no lease runs down in a queue.
package workerpool

import (
	"context"
	"sync"
	"time"
)

// Pool is a bounded set of workers.
type Pool struct {
	size int
	idle time.Duration
	wake chan struct{}
}

// New returns a Pool that, with nothing to do, looks for work once in each idle period.
func New(size int, idle time.Duration) *Pool { return &Pool{size, idle, make(chan struct{}, 1)} }

// Wake makes the pool look for work now. It never blocks.
func (c *Pool) Wake() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

// Run runs the jobs that take returns, where nil means that there is none for now.
// Once ctx has ended, it waits for those under way.
func (c *Pool) Run(ctx context.Context, take func() (job func())) {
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
		case <-c.wake:
		case <-time.After(c.idle):
		}
	}
}
