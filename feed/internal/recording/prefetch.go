package recording

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"sync"
	"sync/atomic"
)

// What one worker holds: a file as it is packed, and the start of its text.
const (
	maxDetachedBytes = 8 << 20
	detachedBlocks   = (32 << 20) / aheadBlockBytes
)

// prefetcher walks inputs ahead of their visitor, and decompresses the files to come at
// the same time. The visitor sees just what it would without one.
type prefetcher struct {
	ctx    context.Context
	cancel context.CancelFunc
	busy   sync.WaitGroup
	// turns are in the order of the walk, and walking is the index of the input that it is in.
	turns   chan *turn
	walking int
	// visiting is that index for the visitor. next is a turn that it has taken and that is for a later input, or nil.
	visiting  int
	next      *turn
	doneBytes atomic.Int64
}

// turn is a stretch of the walk, whose goroutine waits while each file is visited.
type turn struct {
	input   int
	files   chan *File
	visited chan struct{}
}

// WalkAhead has up to the given number of files decompressed at once. Walk must then be
// called for each of the inputs in order, until it fails. It does not go with Keep.
func (w *Walker) WalkAhead(ctx context.Context, inputs []*Input, workers int) {
	if workers < 2 {
		return
	}
	// One turn is being visited, and one is waiting to join the queue.
	c := &prefetcher{turns: make(chan *turn, workers-2)}
	c.ctx, c.cancel = context.WithCancel(ctx)
	w.prefetcher = c
	c.busy.Go(func() {
		lookahead := &Walker{Stdin: w.Stdin, Progress: c.doneBytes.Store}
		defer lookahead.Close()
		k := &walk{Walker: lookahead, ctx: c.ctx, cancel: c.cancel, visitor: c.handOverAlone, detachTo: c, aheadBlocks: aheadBlocks}
		defer close(c.turns)
		for i, in := range inputs {
			c.walking = i
			if k.input(in) != nil {
				return
			}
		}
	})
}

func (c *prefetcher) newTurn() *turn { return &turn{c.walking, make(chan *File), make(chan struct{})} }

func (c *prefetcher) queue(t *turn) error {
	select {
	case c.turns <- t:
		return nil
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
}

func (c *prefetcher) handOver(t *turn, f *File) error {
	select {
	case t.files <- f:
		<-t.visited
		return nil
	case <-c.ctx.Done():
		return c.ctx.Err()
	}
}

func (c *prefetcher) handOverAlone(f *File) error {
	t := c.newTurn()
	defer close(t.files)
	if err := c.queue(t); err != nil {
		return err
	}
	return c.handOver(t, f)
}

// detach gives s a worker if it is compressed and small enough to hold, so that the walk
// can move on. Otherwise it leaves s to be read from its start.
func (c *prefetcher) detach(s *source) (detached bool, err error) {
	r := bufio.NewReaderSize(&guard{r: s.r}, tarBlockBytes)
	s.r = r
	if !identify(r).compresses() {
		return false, nil
	}
	packed, readErr := io.ReadAll(io.LimitReader(r, maxDetachedBytes))
	if readErr != nil || len(packed) == maxDetachedBytes {
		s.r = io.MultiReader(bytes.NewReader(packed), r) // The guard repeats the error.
		return false, nil
	}
	t := c.newTurn()
	own := source{name: s.name, direct: s.direct, layers: s.layers, r: bytes.NewReader(packed)}
	c.busy.Go(func() {
		defer close(t.files)
		k := &walk{Walker: &Walker{}, ctx: c.ctx, cancel: c.cancel, aheadBlocks: detachedBlocks}
		defer k.Close()
		k.visitor = func(f *File) error { return c.handOver(t, f) }
		_ = k.unpack(own) // It fails only once the context has ended, which visit reports.
	})
	return true, c.queue(t)
}

// take returns the next turn of the input that is being visited, or nil at its end.
func (c *prefetcher) take() *turn {
	if c.next == nil {
		select {
		case c.next = <-c.turns:
		case <-c.ctx.Done():
		}
	}
	t := c.next
	if t == nil || t.input > c.visiting {
		c.visiting++
		return nil
	}
	c.next = nil
	return t
}

// visit calls visitor for the files of the next input.
func (c *prefetcher) visit(progress func(int64), visitor func(*File) error) error {
	report := func() {
		if progress != nil {
			progress(c.doneBytes.Load())
		}
	}
	for c.ctx.Err() == nil {
		t := c.take()
		if t == nil {
			report()
			break
		}
		for f := range t.files {
			if count := f.onRead; count != nil {
				f.onRead = func() {
					count()
					report()
				}
			}
			err := visitor(f)
			if cancelled := c.ctx.Err(); cancelled != nil {
				err = cancelled
			}
			if err != nil {
				c.cancel()
			}
			t.visited <- struct{}{}
			if err != nil {
				return err
			}
		}
	}
	return c.ctx.Err()
}

func (c *prefetcher) stop() {
	c.cancel()
	c.busy.Wait()
}
