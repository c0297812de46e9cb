package archive

import (
	"errors"

	"github.com/oddspine/oddspine/market/internal/store"
)

// CatchUp indexes all that is durable, and returns the position reached.
func (x *HistoryIndex) CatchUp() uint64 { return x.indexedUpTo() }

// BookmarkEvery sets the distance between bookmarks.
func (x *HistoryIndex) BookmarkEvery(bytes int) { x.bookmarkBytes = bytes }

// Trim does what retention would when it cuts the journal at a position.
func (x *HistoryIndex) Trim(position uint64) error { return x.trim(position) }

// IndexHalfASpan leaves the index as a power cut in mid-span would.
func (x *HistoryIndex) IndexHalfASpan() error {
	at, span, _, err := x.readSpan(x.live.durable(), nil)
	if err != nil {
		return err
	}
	return x.live.store.WriteHistory(func(w *store.HistoryWriter) (err error) {
		for _, row := range span.Rows()[:span.Len()/2] {
			err = errors.Join(err, w.PutRow(at, row.Key, row.Records))
		}
		return err
	})
}

// TrimHalfway stops where the markets of the oldest era have been folded, if it ends by a position.
func (x *HistoryIndex) TrimHalfway(position uint64) error {
	return x.rewrite(func(r *historyReader, w *store.HistoryWriter) error {
		if len(r.eras) < 2 || r.eras[1] > position {
			return nil
		}
		end := r.eras[1]
		r.eras = r.eras[:1]
		return errors.Join(r.foldLines(w, end), r.foldMarkets(w, end))
	})
}

// Keys counts the index's eras, and its bases of markets.
func (x *HistoryIndex) Keys() (eras, bases int, err error) {
	err = x.rewrite(func(r *historyReader, _ *store.HistoryWriter) error {
		eras = len(r.eras)
		return r.view.HistoryBases("m", func(_, _ []byte) error { bases++; return nil })
	})
	return eras, bases, err
}

// Bases lists the keys of all bases.
func (x *HistoryIndex) Bases() (keys []string, err error) {
	err = x.rewrite(func(r *historyReader, _ *store.HistoryWriter) error {
		return r.view.HistoryBases("", func(key, _ []byte) error { keys = append(keys, string(key)); return nil })
	})
	return keys, err
}

// Bookmarks counts them.
func (x *HistoryIndex) Bookmarks() (count int) {
	_ = x.rewrite(func(r *historyReader, _ *store.HistoryWriter) (err error) {
		for _, era := range r.eras {
			err = errors.Join(err, r.view.HistoryRows(era, "b", func([]byte, uint64, []byte) error { count++; return nil }))
		}
		return err
	})
	return count
}
