package archive

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/history"
	"github.com/oddspine/oddspine/market/internal/store"
	"github.com/oddspine/oddspine/market/record"
)

const (
	// maxHistoryQueries is how many run at once. They share the cores with ingest.
	maxHistoryQueries = 2
	maxHistoryWaiting = 256
)

var (
	errHistoryBusy = errors.New("too many requests for history are waiting")
	errStopping    = errors.New("the service is stopping")
)

// queryLimiter bounds the queries that are reading the store.
type queryLimiter struct {
	running chan struct{}
	stopped chan struct{}
	waiting atomic.Int32
}

// enter waits for a place, which the caller must take out of running again.
func (h *queryLimiter) enter(ctx context.Context) error {
	defer h.waiting.Add(-1)
	if h.waiting.Add(1) > maxHistoryWaiting {
		return errHistoryBusy
	}
	select {
	case h.running <- struct{}{}:
		return nil
	case <-h.stopped:
		return errStopping
	case <-ctx.Done():
		return errHistoryBusy
	}
}

// stop takes every place for good, so that the store can be closed.
func (h *queryLimiter) stop() {
	select {
	case <-h.stopped:
		return
	default:
		close(h.stopped)
	}
	for range maxHistoryQueries {
		h.running <- struct{}{}
	}
}

// Query returns a page of a market's durable history, or market.ErrNoHistory. It reads
// the store on the caller's goroutine, and fails once Run has returned.
func (x *HistoryIndex) Query(ctx context.Context, q market.HistoryQuery) (h *market.History, err error) {
	if q.Market == "" {
		return nil, fmt.Errorf("%w of a market with no ID", market.ErrNoHistory)
	}
	if err := x.queries.enter(ctx); err != nil {
		return nil, err
	}
	defer func() { <-x.queries.running }()
	durable := x.live.durable()
	view := x.live.store.View()
	defer func() { err = errors.Join(err, view.Close()) }()
	r, err := newHistoryReader(ctx, view)
	if err == nil {
		err = r.readTail(durable, func(_ record.Kind, id []byte) bool { return string(id) == q.Market })
	}
	if err != nil {
		return nil, err
	}
	fold, err := r.answer(q)
	if err != nil {
		return nil, fmt.Errorf("the history of %.200q: %w", q.Market, err)
	}
	return fold.History()
}

// historyReader reads the index as it stood at one moment.
type historyReader struct {
	ctx       context.Context
	view      *store.View
	eras      []uint64
	takeovers []uint64
	indexed   uint64
	// tail holds rows for what is not indexed yet.
	tail      map[string][]byte
	timelines map[string]history.Timeline
}

func newHistoryReader(ctx context.Context, view *store.View) (*historyReader, error) {
	at, progressErr := view.HistoryProgress()
	eras, erasErr := view.HistoryEras()
	takeovers, takeoversErr := view.Takeovers()
	return &historyReader{
		ctx: ctx, view: view, eras: eras, takeovers: takeovers, indexed: at.Indexed,
		tail: map[string][]byte{}, timelines: map[string]history.Timeline{},
	}, errors.Join(progressErr, erasErr, takeoversErr)
}

func (r *historyReader) readTail(durable uint64, wants func(kind record.Kind, id []byte) bool) error {
	clear(r.tail)
	span := history.Span{Wants: wants, TimeOf: inputTimes(r.view, durable)}
	err := r.view.Outbox(r.indexed, durable, func(_ uint64, updates []byte) error {
		return errors.Join(span.Add(updates), r.ctx.Err())
	})
	for _, row := range span.Rows() {
		r.tail[row.Key] = row.Records
	}
	return err
}

func (r *historyReader) restore(fold *history.Fold, key string) error {
	base, err := r.view.HistoryBase(key)
	if err != nil {
		return err
	}
	return fold.Restore(base)
}

// each visits the rows of a market or stream that begin at a position or later.
func (r *historyReader) each(key string, from uint64, visit func(row []byte) error) error {
	for i, era := range r.eras {
		if i+1 < len(r.eras) && r.eras[i+1] <= from {
			continue
		}
		if err := r.view.HistoryRowsFrom(era, key, from, func(_ []byte, span uint64, row []byte) error {
			// A span that is not indexed yet is only partly written.
			if span >= r.indexed {
				return nil
			}
			return errors.Join(visit(row), r.ctx.Err())
		}); err != nil {
			return err
		}
	}
	return visit(r.tail[key])
}

func (r *historyReader) timeline(key string) (history.Timeline, error) {
	t, ok := r.timelines[key]
	if ok {
		return t, nil
	}
	base, err := r.view.HistoryBase(key)
	if err = errors.Join(err, t.Add(base)); err == nil {
		err = r.each(key, 0, t.Add)
	}
	r.timelines[key] = t
	return t, err
}
