package archive

import (
	"context"
	"errors"
	"time"

	"github.com/oddspine/oddspine/internal/backoff"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/store"
)

// Live gives access to the past of a store that is being written. It is safe for concurrent use.
type Live struct {
	store *store.Store
	// durable returns the position of the last commit whose sync has ended.
	durable func() uint64
}

// NewLive reads a store up to the position that durable returns.
func NewLive(st *store.Store, durable func() uint64) *Live { return &Live{st, durable} }

// Open returns the past up to the durable position. It must be closed before the store is.
func (l *Live) Open() (*Archive, error) {
	for {
		durable := l.durable()
		a, err := newArchive(l.store.View(), durable)
		// Retention can pass the position that was read, but only once that has risen.
		if !errors.Is(err, ErrTrimmed) || durable == l.durable() {
			return a, err
		}
	}
}

// OpenSettled is like Open, but waits for the sync of a commit that is under way, so
// that the archive's State is that of its last position.
func (l *Live) OpenSettled(ctx context.Context) (*Archive, error) {
	view := l.store.View()
	last, err := view.Position()
	if err == nil {
		err = l.AwaitDurable(ctx, last)
	}
	if err != nil {
		return nil, errors.Join(err, view.Close())
	}
	return newArchive(view, last)
}

// OpenLedgers is like Open, for an Archive on which only Checks will be called. That spares it finding the journal's span.
func (l *Live) OpenLedgers() *Archive {
	return &Archive{span: Span{Last: l.durable()}, view: l.store.View()}
}

// AwaitDurable waits until the commit at a position has been synced.
func (l *Live) AwaitDurable(ctx context.Context, position uint64) error {
	for l.durable() < position {
		if !backoff.Sleep(ctx, time.Millisecond) {
			return ctx.Err()
		}
	}
	return nil
}

// Journal visits the durable inputs above a position that retention has left, in order.
// Each is valid only during the call.
func (l *Live) Journal(after uint64, visit func(*engine.Input) error) error {
	return l.store.Journal(after, l.durable(), func(_ uint64, packed []byte) (err error) {
		for len(packed) > 0 && err == nil {
			var in engine.Input
			if in, packed, err = engine.UnpackInput(packed); err == nil && in.Position > after {
				err = visit(&in)
			}
		}
		return err
	})
}
