package shard

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/store"
	"github.com/oddspine/oddspine/market/record"
)

// idleWait is how often an idle shard renews its watermark.
const idleWait = 100 * time.Millisecond

// keptBufferBytes is the largest buffer that one commit hands on to the next.
const keptBufferBytes = 4 << 20

// batch is what has been stepped and not yet committed.
type batch struct {
	// requests are answered after the commit.
	requests        []*request
	inputs, updates []byte
	// The store's batch already has so many bytes of those.
	inputsPut, updatesPut int
	asks                  []feedRequest
	// failure is why the engine is ahead of the store. The shard cannot go on.
	failure error
}

type feedRequest struct {
	feed    string
	request feed.Request
}

var errStopping = errors.New("the service is stopping")

// Run steps the shard until ctx is done, and then once more to suspend the live feeds.
// An error means that the store has failed. Nothing can be queued afterwards.
func (s *Shard) Run(ctx context.Context) error {
	var background sync.WaitGroup
	backgroundCtx, stop := context.WithCancel(ctx)
	background.Go(func() { s.queue.watchForPauses(backgroundCtx) })
	background.Go(func() { s.History.Run(backgroundCtx) })
	background.Go(func() { s.Maintainer.Run(backgroundCtx) })
	defer s.queue.close()
	defer background.Wait()
	defer stop()
	timer := time.NewTimer(idleWait)
	defer timer.Stop()
	for {
		stopping := ctx.Err() != nil
		if stopping {
			s.queue.interruptAll(errStopping)
		}
		worked, err := s.Step()
		if err != nil || stopping {
			return err
		}
		if worked {
			s.rest(timer)
			continue
		}
		timer.Reset(s.untilDue())
		select {
		case <-s.queue.wake:
		case <-timer.C:
		case <-ctx.Done():
		}
	}
}

// rest lets a busy feed's next commit fill up. A request ends it, since somebody is waiting for that.
func (s *Shard) rest(timer *time.Timer) {
	wait := s.pacer.wait(s.cfg.Now())
	if wait <= 0 || s.queue.isBackedUp() {
		return
	}
	timer.Reset(wait)
	select {
	case <-s.queue.asked:
	case <-timer.C:
	}
}

func (s *Shard) untilDue() time.Duration {
	now := s.clock.uptime()
	wait := idleWait.Milliseconds()
	for _, l := range s.queue.lanes {
		wait = min(wait, s.engine.Due(l.Name)-now)
	}
	return time.Duration(max(wait, 1)) * time.Millisecond
}

// Step makes one group commit of what is waiting, and reports whether anything
// was. It never waits for more.
func (s *Shard) Step() (worked bool, err error) {
	b := &s.batch
	if s.term == 0 || b.failure != nil {
		return false, errors.Join(errors.New("the shard is not running"), b.failure)
	}
	now := s.clock.uptime()
	for _, l := range s.queue.lanes {
		if now >= s.engine.Due(l.Name) {
			l.tick()
		}
	}
	s.followHalt()
	first := s.position
	s.pacer.begin(s.cfg.Now())
	for _, l := range s.queue.lanes {
		worked = s.takeTurn(l, turnItems) || worked
	}
	s.queue.room.Broadcast()
	worked = s.takeTurn(s.queue.routed, turnItems) || worked
	worked = s.takeTurn(s.queue.general, generalTurnItems) || worked
	s.pacer.end(int(s.position - first))
	err = s.commit()
	for _, r := range b.requests {
		r.done(errors.Join(err, r.err))
	}
	clear(b.requests)
	b.requests = b.requests[:0]
	return worked, err
}

// takeTurn steps a lane's share of one commit, and reports whether it had any items.
func (s *Shard) takeTurn(l *lane, maxItems int) bool {
	ends := s.clock.uptime() + turnMS
	items, bytes := 0, 0
	for {
		taken, takenBytes, more := l.take(s.taken[:0], min(sliceItems, maxItems-items))
		s.prefetch(l, taken)
		for i := range taken {
			s.handle(&taken[i])
		}
		items += len(taken)
		bytes += takenBytes
		s.queue.release(taken)
		if !more || items >= maxItems || bytes >= turnBytes || s.clock.uptime() >= ends {
			return items > 0
		}
	}
}

func (s *Shard) prefetch(l *lane, items []item) {
	payloads := make([][]byte, 0, sliceItems)
	for i := range items {
		if it := &items[i]; it.input.Kind == engine.Message && it.rawBytes == 0 {
			payloads = append(payloads, it.input.Payload.Data)
		}
	}
	if len(payloads) > 1 {
		s.engine.Prefetch(l.Name, payloads)
	}
}

func (s *Shard) handle(it *item) {
	if s.requeued(it) {
		return
	}
	if err := it.decompress(&s.payload); err != nil {
		s.batch.failure = err
		return
	}
	in := &it.input
	now := s.clock.uptime()
	// Payloads ahead of a tick often make it needless, and it is then not journaled.
	if in.Kind != 0 && (in.Kind != engine.Tick || in.Uptime >= s.engine.Due(in.Feed)) {
		in.Waited = now - in.Uptime
		if refusal := s.step(in); it.request != nil {
			it.request.err = refusal
		}
	}
	if it.request != nil {
		it.request.run(now)
		s.batch.requests = append(s.batch.requests, it.request)
	}
}

// step gives an input the next position, and returns the engine's refusal.
func (s *Shard) step(in *engine.Input) error {
	b := &s.batch
	s.position++
	in.Position = s.position
	var err error
	packedFrom := len(b.inputs)
	if b.inputs, err = in.Pack(b.inputs); err != nil {
		b.failure = err
	}
	out := s.engine.Step(in)
	for i := range out.Updates {
		start := len(b.updates)
		b.updates = out.Updates[i].Pack(b.updates)
		if out.Updates[i].Kind == record.QuoteRemoved {
			s.removals.add(b.updates[start:], in.Position, in.Uptime)
		}
	}
	for _, r := range out.Requests {
		b.asks = append(b.asks, feedRequest{in.Feed, r})
	}
	b.inputs, err = engine.AppendRecalled(b.inputs, packedFrom, out.Recalled)
	if err := errors.Join(err, s.Maintainer.Index(in, out, s.engine.Subjects(in.Command)), s.keepEvidence(in, out)); err != nil {
		b.failure = err
	}
	if max(len(b.inputs)-b.inputsPut, len(b.updates)-b.updatesPut) >= store.RowBytes && b.failure == nil {
		b.failure = s.store.PutInputs(s.position, b.inputs[b.inputsPut:], b.updates[b.updatesPut:])
		b.inputsPut = len(b.inputs)
		b.updatesPut = len(b.updates)
	}
	s.metrics.stepped(in, out)
	if s.cfg.Observe != nil {
		s.cfg.Observe(in, out)
	}
	return out.Refusal
}

// commit makes the batch durable, and only then lets the world know of it.
func (s *Shard) commit() error {
	b := &s.batch
	if len(b.inputs) > 0 && b.failure == nil {
		began := s.cfg.Now()
		if b.failure = s.engine.Save(s.Control.putState); b.failure == nil {
			b.failure = s.store.Commit(s.position, b.inputs[b.inputsPut:], b.updates[b.updatesPut:])
		}
		s.metrics.committed(s.position, s.cfg.Now().Sub(began))
	}
	if b.failure != nil {
		return b.failure
	}
	s.outbox.add(s.position, b.updates)
	s.raiseWatermark(len(b.updates) > 0, s.Control.committed(s.position))
	s.Results.Committed()
	s.Checks.Committed()
	for _, r := range b.asks {
		if s.cfg.Ask != nil {
			s.cfg.Ask(r.feed, r.request)
		}
	}
	s.Maintainer.Committed(s.engine, s.position, len(b.inputs), s.watermark.Load().Time)
	b.inputs = emptied(b.inputs)
	b.updates = emptied(b.updates)
	b.inputsPut = 0
	b.updatesPut = 0
	b.asks = b.asks[:0]
	s.payload = emptied(s.payload)
	return nil
}

func emptied(buffer []byte) []byte {
	if cap(buffer) > keptBufferBytes {
		return nil
	}
	return buffer[:0]
}
