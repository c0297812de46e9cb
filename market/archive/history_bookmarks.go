package archive

import (
	"errors"
	"math"
	"slices"

	"github.com/oddspine/oddspine/internal/throttle"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/history"
	"github.com/oddspine/oddspine/market/internal/store"
)

// errEnough ends a walk through all eras.
var errEnough = errors.New("enough")

// bookmark gives some markets a bookmark at the end of a span that has just been indexed.
func (x *HistoryIndex) bookmark(span store.HistoryProgress, keys []string, pace *throttle.Pace) error {
	if len(keys) == 0 {
		return nil
	}
	return x.rewrite(func(r *historyReader, w *store.HistoryWriter) error {
		for _, key := range keys {
			pace.Rest()
			fold, err := r.foldToEnd(key, history.NewNamesPage(), r.indexed)
			if err != nil {
				return err
			}
			if bookmark := fold.Bookmark(); bookmark != nil {
				err = w.PutRow(span, history.Bookmarks+key, bookmark)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// bookmarks visits a market's, newest first, until visit returns errEnough. It reports whether it did.
func (r *historyReader) bookmarks(key string, visit func(bookmark []byte) error) (stopped bool, err error) {
	// Trimming may have folded an era into the market's base, and not dropped it yet.
	base, err := r.view.HistoryBase(key)
	trimmedTo, _ := history.Peek(base)
	for _, era := range slices.Backward(r.eras) {
		if err != nil || era < trimmedTo {
			break
		}
		err = r.view.NewestHistoryRows(era, history.Bookmarks+key, func(_ []byte, _ uint64, bookmark []byte) error { return visit(bookmark) })
	}
	if errors.Is(err, errEnough) {
		return true, nil
	}
	return false, err
}

func (r *historyReader) newFold(page *history.Page) *history.Fold {
	return &history.Fold{Timeline: r.timeline, Takeovers: r.takeovers, Page: page}
}

// foldToEnd starts from the newest bookmark. The page must have ended.
func (r *historyReader) foldToEnd(key string, page *history.Page, end uint64) (*history.Fold, error) {
	fold := r.newFold(page)
	resumed, err := r.bookmarks(key, func(bookmark []byte) error {
		if err := fold.Resume(bookmark); err != nil {
			return err
		}
		return errEnough
	})
	if err == nil && !resumed {
		err = r.restore(fold, key)
	}
	if err == nil {
		err = r.each(key, fold.Through(), fold.Add)
	}
	fold.Advance(end)
	return fold, err
}

// answer returns a market's fold at its end, with the page that a query asks for. It tries bookmarks
// that are further and further back, until one is early enough.
func (r *historyReader) answer(q market.HistoryQuery) (*history.Fold, error) {
	key := history.Key(history.Markets, q.Market)
	var (
		fold        *history.Fold
		whole       bool
		seen, tried int
	)
	found, err := r.bookmarks(key, func(bookmark []byte) (err error) {
		fold = r.newFold(history.NewPage(q))
		if err := fold.Resume(bookmark); err != nil || fold.StartsTooLate() {
			return err
		}
		seen++
		if seen < 2*tried {
			return nil
		}
		tried = seen
		if whole, err = r.fillPage(key, fold); err == nil && fold.Exact() {
			return errEnough
		}
		return err
	})
	if err == nil && !found {
		fold = r.newFold(history.NewPage(q))
		if err = r.restore(fold, key); err == nil {
			whole, err = r.fillPage(key, fold)
		}
	}
	if err != nil || whole {
		return fold, err
	}
	// The closing price and the selections' names depend on the rest.
	return r.foldToEnd(key, fold.Page, math.MaxUint64)
}

// fillPage folds until the page is done, and reports whether that took it to the market's end.
func (r *historyReader) fillPage(key string, fold *history.Fold) (whole bool, err error) {
	defer fold.Page.End()
	err = r.each(key, fold.Through(), func(row []byte) error {
		if fold.PageDone() {
			return errEnough
		}
		return fold.Add(row)
	})
	if errors.Is(err, errEnough) {
		return false, nil
	}
	fold.Advance(math.MaxUint64)
	return true, err
}
