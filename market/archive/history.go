package archive

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oddspine/oddspine/internal/throttle"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/history"
	"github.com/oddspine/oddspine/market/internal/store"
)

const (
	// indexEvery trades the length of a query's tail against the number of rows.
	indexEvery = 3 * time.Second
	// A span ends at the commit that takes it past either bound, which is what bounds memory.
	// A span that is made again after a crash thus holds all that it did, and overwrites it.
	spanUpdateBytes = 32 << 20
	spanRows        = 100_000
	// An era is what retention drops at once, and costs each query a seek.
	eraBytes = 64 << 20
	eraMS    = 60 * 60 * 1000
)

// HistoryIndex indexes the outbox by market, and answers queries for price history.
type HistoryIndex struct {
	live   *Live
	now    func() time.Time
	logger *slog.Logger

	// indexing is held to change the stored progress, and trimming to change bases.
	indexing, trimming sync.Mutex
	indexed            atomic.Uint64
	following          atomic.Bool
	span               history.Span
	bookmarkBytes      int
	queries            queryLimiter
}

// NewHistoryIndex starts nothing. Without Run, the index catches up only when retention needs it to.
func NewHistoryIndex(live *Live, now func() time.Time, logger *slog.Logger) *HistoryIndex {
	return &HistoryIndex{
		live: live, now: now, logger: logger, bookmarkBytes: history.BookmarkBytes,
		queries: queryLimiter{running: make(chan struct{}, maxHistoryQueries), stopped: make(chan struct{})},
	}
}

// Run follows the outbox until ctx is done, and then waits for the queries under way.
func (x *HistoryIndex) Run(ctx context.Context) {
	x.following.Store(true)
	defer x.queries.stop()
	for tick := time.Tick(indexEvery); ; {
		x.catchUp(ctx, throttle.For(indexEvery/2))
		select {
		case <-tick:
		case <-ctx.Done():
			return
		}
	}
}

// indexedUpTo returns the position above which the outbox must not be trimmed.
// Any goroutine may call it.
func (x *HistoryIndex) indexedUpTo() uint64 {
	if !x.following.Load() {
		x.catchUp(context.Background(), nil) // A shard that is only stepped has no indexer.
	}
	return x.indexed.Load()
}

// catchUp leaves a failure to the next call. Queries meanwhile read the outbox.
func (x *HistoryIndex) catchUp(ctx context.Context, pace *throttle.Pace) {
	for goal := x.live.durable(); x.indexed.Load() < goal && ctx.Err() == nil; {
		if _, err := x.indexSpan(false, pace); err != nil {
			x.logger.Error("the price history is not being indexed, so the outbox cannot be trimmed", "error", err)
			return
		}
	}
}

// indexSpan indexes the next span, and then ends the era if that is due or asked for.
func (x *HistoryIndex) indexSpan(endEra bool, pace *throttle.Pace) (store.HistoryProgress, error) {
	x.indexing.Lock()
	defer x.indexing.Unlock()
	durable := x.live.durable()
	at, span, reached, err := x.readSpan(durable, pace)
	if err != nil || durable == 0 {
		return at, err
	}
	defer span.Reset()
	from := at
	var bookmarked []string
	err = x.live.store.WriteHistory(func(w *store.HistoryWriter) error {
		now := x.now().UnixMilli()
		if at.EraBytes == 0 {
			at.EraTime = now
		}
		for _, row := range span.Rows() {
			pace.Rest()
			if err := w.PutRow(at, row.Key, row.Records); err != nil {
				return err
			}
			at.EraBytes += len(row.Key) + len(row.Records)
			if row.NeedsBookmark(x.bookmarkBytes) {
				bookmarked = append(bookmarked, row.Key)
			}
		}
		at.Indexed = max(at.Indexed, reached)
		if at.EraBytes >= eraBytes || now-at.EraTime >= eraMS || endEra {
			at.Era = at.Indexed
			at.EraBytes = 0
		}
		return w.PutProgress(at)
	})
	if err != nil {
		return at, err
	}
	x.indexed.Store(at.Indexed)
	if err := x.bookmark(from, bookmarked, pace); err != nil {
		x.logger.Warn("a market's price history cannot be read", "error", err)
	}
	return at, nil
}

func (x *HistoryIndex) readSpan(durable uint64, pace *throttle.Pace) (at store.HistoryProgress, span *history.Span, reached uint64, err error) {
	view := x.live.store.View()
	defer func() { err = errors.Join(err, view.Close()) }()
	if at, err = view.HistoryProgress(); err != nil {
		return at, nil, 0, err
	}
	span = &x.span
	span.Reset()
	span.TimeOf = inputTimes(view, durable)
	reached = durable
	bytes := 0
	err = view.Outbox(at.Indexed, durable, func(position uint64, updates []byte) error {
		pace.Rest()
		if err := span.Add(updates); err != nil {
			return fmt.Errorf("the outbox at %d: %w", position, err)
		}
		if bytes += len(updates); bytes >= spanUpdateBytes || span.Len() >= spanRows {
			reached = position
			return store.ErrStop
		}
		return nil
	})
	return at, span, reached, err
}

// inputTimes returns a lookup in the journal, which gives 0 for an input that is not there.
// It remembers a commit, since a sweep removes many markets at once.
func inputTimes(view *store.View, durable uint64) func(position uint64) (int64, error) {
	times := map[uint64]int64{}
	return func(position uint64) (int64, error) {
		if time, ok := times[position]; ok {
			return time, nil
		}
		clear(times)
		times[position] = 0
		_, err := visitCommit(view, position, durable, func(in *engine.Input) { times[in.Position] = in.Time })
		return times[position], err
	}
}
