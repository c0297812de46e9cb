package publisher

import (
	"context"
	"errors"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/follow"
)

// batchRest is the pause after a batch that left nothing waiting. A batch costs a single
// NATS server a sync, on a disk that the writer may share.
const batchRest = 20 * time.Millisecond

// flushGrace is how long a Publisher that is stopping has to send what the log holds.
const flushGrace = time.Second

// Run publishes, through any outage, until ctx is done. It then takes up to a second to
// send what the log already holds, and returns nil. It can be called once.
func (p *Publisher) Run(ctx context.Context) error {
	if p.started.Swap(true) {
		return errors.New("quotes publisher: Run was called twice")
	}
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(flushGrace, stop) })()
	defer follow.Start(working, p.log, p.ledger, p.cfg.Logger)()

	retry := follow.Retrier{Logger: p.cfg.Logger, Warning: "cannot publish the quotes; still trying"}
	for ctx.Err() == nil {
		more, err := p.step(working)
		if err != nil {
			retry.Pause(ctx, err)
		} else if !more {
			retry.Reset()
			p.rest(ctx)
		}
	}
	p.flush(working)
	return nil
}

func (p *Publisher) rest(ctx context.Context) {
	rested := time.After(batchRest)
	select {
	case <-p.ledger.moved:
		<-rested
	case <-ctx.Done():
	}
}

// flush may fail: what it leaves in the stream runs out by itself.
func (p *Publisher) flush(ctx context.Context) {
	if p.fills.Load() == 0 {
		return
	}
	end, err := p.endOfLog(ctx)
	if err == nil {
		_, err = p.reach(ctx, end)
	}
	for more := true; more && err == nil; {
		more, err = p.step(ctx)
	}
	if err != nil {
		p.cfg.Logger.Warn("stopping short of the end of the log", "cause", err)
	}
}

func (p *Publisher) endOfLog(ctx context.Context) (uint64, error) {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	end, err := p.log.Last(ctx)
	return end.Whole(), err
}
