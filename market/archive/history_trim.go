package archive

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/history"
	"github.com/oddspine/oddspine/market/internal/store"
)

// trim drops the eras that are older than the journal is about to be, and ends the
// current one, so that eras are no longer than retention's steps. It is called beside
// Run, and perhaps twice for one position.
func (x *HistoryIndex) trim(floor uint64) error {
	x.trimming.Lock()
	defer x.trimming.Unlock()
	at, err := x.indexSpan(true, nil)
	for dropped := true; dropped && err == nil; {
		dropped, err = x.dropOldestEra(min(at.Era, floor), at.Era)
	}
	if err != nil {
		return fmt.Errorf("trim the price history: %w", err)
	}
	return nil
}

// dropOldestEra folds an era into the bases and deletes it, if it ends by a position. Each
// base says how far it reaches, so this may be cut short anywhere and done again.
func (x *HistoryIndex) dropOldestEra(by, currentEra uint64) (dropped bool, err error) {
	var era, end uint64
	err = x.rewrite(func(r *historyReader, w *store.HistoryWriter) error {
		eras := append(slices.Clone(r.eras), currentEra)
		if eras[0] >= currentEra || eras[1] > by {
			return nil
		}
		era = eras[0]
		end = eras[1]
		dropped = true
		r.eras = eras[:1]
		if err := r.foldLines(w, end); err != nil {
			return err
		}
		return r.foldMarkets(w, end)
	})
	if err != nil || !dropped {
		return false, err
	}
	return true, x.rewrite(func(r *historyReader, w *store.HistoryWriter) error {
		r.eras = []uint64{era}
		if err := r.foldStreams(w, end); err != nil {
			return err
		}
		return w.DropEra(era)
	})
}

func (x *HistoryIndex) rewrite(change func(*historyReader, *store.HistoryWriter) error) error {
	view := x.live.store.View()
	r, err := newHistoryReader(context.Background(), view)
	if err == nil {
		err = x.live.store.WriteHistory(func(w *store.HistoryWriter) error { return change(r, w) })
	}
	return errors.Join(err, view.Close())
}

// foldMarkets brings the base of each market with rows in the reader's one era up to its end.
func (r *historyReader) foldMarkets(w *store.HistoryWriter, end uint64) error {
	var (
		fold history.Fold
		key  string
		from uint64
	)
	save := func() error {
		if key == "" {
			return nil
		}
		fold.Advance(end)
		return w.PutBase(key, fold.Base())
	}
	err := r.view.HistoryRows(r.eras[0], history.Markets, func(next []byte, span uint64, row []byte) error {
		if string(next) != key {
			if err := save(); err != nil {
				return err
			}
			key = string(next)
			fold = history.Fold{Timeline: r.timeline, Takeovers: r.takeovers}
			if err := r.restore(&fold, key); err != nil {
				return err
			}
			from = fold.Through()
		}
		if span < from {
			return nil
		}
		return fold.Add(row)
	})
	if err != nil {
		return err
	}
	return save()
}

// foldStreams lets the other markets follow their streams through the era, in which they may
// have had their opening or closing price, and then moves the streams' own bases.
func (r *historyReader) foldStreams(w *store.HistoryWriter, end uint64) error {
	changed := map[string]bool{}
	err := r.view.HistoryRows(r.eras[0], history.Streams, func(key []byte, _ uint64, _ []byte) error {
		changed[string(key)] = true
		return nil
	})
	if err != nil {
		return err
	}
	if err := r.view.HistoryBases(history.Markets, func(key, base []byte) error {
		switch through, stream := history.Peek(base); {
		case through < end && len(stream) == 0:
			// The market is gone, and so by now are the rows that its base was hiding.
			return w.PutBase(string(key), nil)
		case through >= end || !changed[string(stream)]:
			return nil
		}
		fold := history.Fold{Timeline: r.timeline}
		if err := fold.Restore(base); err != nil {
			return err
		}
		fold.Advance(end)
		return w.PutBase(string(key), fold.Base())
	}); err != nil {
		return err
	}
	for key := range changed {
		timeline, err := r.timeline(key)
		if err == nil {
			err = errors.Join(w.PutBase(history.Key(history.Gone, history.ID([]byte(key))), nil), w.PutBase(key, timeline.Base()))
		}
		if err != nil {
			return err
		}
	}
	return r.forgetStreams(w, end, changed)
}

// forgetStreams drops the bases of streams that no longer exist. It first notes a position at
// which one was gone, since rows up to there may be of markets that it covered.
func (r *historyReader) forgetStreams(w *store.HistoryWriter, end uint64, changed map[string]bool) error {
	now, err := r.view.Position()
	if err != nil {
		return err
	}
	return r.view.HistoryBases(history.Streams, func(key, _ []byte) error {
		id := history.ID(key)
		exists, err := r.view.HasState(engine.StreamKey(id))
		if exists || changed[string(key)] || err != nil {
			return err
		}
		note := history.Key(history.Gone, id)
		switch goneAt, err := r.view.HistoryBase(note); {
		case err != nil:
			return err
		case len(goneAt) != 8:
			return w.PutBase(note, binary.BigEndian.AppendUint64(nil, now))
		case binary.BigEndian.Uint64(goneAt) <= end:
			return errors.Join(w.PutBase(note, nil), w.PutBase(string(key), nil))
		}
		return nil
	})
}
