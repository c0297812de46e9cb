package archive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/history"
	"github.com/oddspine/oddspine/market/internal/store"
	"github.com/oddspine/oddspine/market/record"
)

const (
	// maxLineBytes bounds what a query holds of one provider's event. Each market counts cursorBytes besides its rows.
	maxLineBytes = 128 << 20
	cursorBytes  = 8 << 10
)

// Lines returns the durable history of an event's main lines, or market.ErrNoHistory. It leaves out the
// feeds and sports that are not in their list, unless that is empty. It runs as Query does.
func (x *HistoryIndex) Lines(ctx context.Context, q market.LinesQuery, feeds, sports []string) (lines *market.Lines, err error) {
	if err := x.queries.enter(ctx); err != nil {
		return nil, err
	}
	defer func() { <-x.queries.running }()
	durable := x.live.durable()
	view := x.live.store.View()
	defer func() { err = errors.Join(err, view.Close()) }()
	r, err := newHistoryReader(ctx, view)
	if err != nil {
		return nil, err
	}
	reply := &history.Reply{Query: q, Feeds: feeds, Sports: sports}
	if err := r.fillReply(reply, durable); err != nil {
		return nil, fmt.Errorf("the lines of %.200q: %w", q.Event, err)
	}
	return reply.Lines()
}

// fillReply reads the tail twice: to learn which markets are wanted, and for their rows.
func (r *historyReader) fillReply(reply *history.Reply, durable uint64) error {
	if err := r.readTail(durable, func(kind record.Kind, _ []byte) bool { return kind == record.QuoteReplaced }); err != nil {
		return err
	}
	providerEvents, err := r.providerEvents(reply.Query.Event)
	if err != nil {
		return err
	}
	providerEvents = slices.DeleteFunc(providerEvents, func(id string) bool { return !reply.WantsFeed(market.FeedOf(id)) })
	folds := make([]history.LineFold, len(providerEvents))
	markets := make([]history.List, len(providerEvents))
	wanted := history.List{}
	for i, id := range providerEvents {
		folds[i] = history.LineFold{ProviderEvent: id, Timeline: r.timeline, Takeovers: r.takeovers, NewPage: reply.NewPage}
		if markets[i], err = r.restoreLines(&folds[i]); err != nil {
			return err
		}
		maps.Copy(wanted, markets[i])
	}
	if len(wanted) == 0 {
		return nil
	}
	if err := r.readTail(durable, func(_ record.Kind, id []byte) bool { return wanted[string(id)] }); err != nil {
		return err
	}
	for i := range folds {
		if err := r.mergeLines(&folds[i], markets[i], math.MaxUint64, maxLineBytes); err != nil {
			return err
		}
		reply.Add(&folds[i])
	}
	return nil
}

// providerEvents lists those that have been a part of an event.
func (r *historyReader) providerEvents(event string) ([]string, error) {
	key := history.Key(history.Events, event)
	list := history.List{}
	base, err := r.view.HistoryBase(key)
	err = errors.Join(err, list.Add(base), r.each(key, 0, list.Add))
	return slices.Sorted(maps.Keys(list)), err
}

// restoreLines starts a fold from its base, and returns the markets that it needs.
func (r *historyReader) restoreLines(fold *history.LineFold) (history.List, error) {
	key := history.Key(history.ProviderEvents, fold.ProviderEvent)
	markets := history.List{}
	base, err := r.view.HistoryBase(key)
	if err := errors.Join(err, fold.Restore(base, markets)); err != nil {
		return nil, err
	}
	return markets, r.each(key, fold.Through(), markets.Add)
}

func (r *historyReader) mergeLines(fold *history.LineFold, markets history.List, end uint64, roomBytes int) error {
	var stored []history.Stored
	for _, id := range slices.Sorted(maps.Keys(markets)) {
		key := history.Key(history.Markets, id)
		base, err := r.view.HistoryBase(key)
		if err != nil {
			return err
		}
		m := history.Stored{ID: id, Base: base}
		through, _ := history.Peek(base)
		roomBytes -= cursorBytes
		err = r.each(key, through, func(row []byte) error {
			m.Rows = append(m.Rows, slices.Clone(row))
			roomBytes -= len(row)
			if roomBytes < 0 {
				return fmt.Errorf("one provider's main lines take more than %d MiB: ask for its markets' histories", maxLineBytes>>20)
			}
			return nil
		})
		if err != nil {
			return err
		}
		stored = append(stored, m)
	}
	return fold.Merge(stored, end)
}

// foldLines brings the base of each provider's event up to the end of the reader's one era, and lists them by event. It
// must come before foldMarkets, which drops the points that it needs.
func (r *historyReader) foldLines(w *store.HistoryWriter, end uint64) error {
	providerEvents := history.List{}
	rowsErr := r.view.HistoryRows(r.eras[0], history.ProviderEvents, func(key []byte, _ uint64, _ []byte) error {
		providerEvents[history.ID(key)] = true
		return nil
	})
	basesErr := r.view.HistoryBases(history.ProviderEvents, func(key, _ []byte) error {
		providerEvents[history.ID(key)] = true
		return nil
	})
	if err := errors.Join(rowsErr, basesErr); err != nil {
		return err
	}
	byEvent := map[string][]string{}
	for id := range providerEvents {
		event, err := r.foldProviderEvent(w, id, end)
		if err != nil {
			return fmt.Errorf("the lines of %.200q: %w", id, err)
		}
		if event != "" {
			byEvent[event] = append(byEvent[event], id)
		}
	}
	for event, ids := range byEvent {
		if err := w.PutBase(history.Key(history.Events, event), history.PackList(ids)); err != nil {
			return err
		}
	}
	return r.view.HistoryBases(history.Events, func(key, _ []byte) error {
		if byEvent[history.ID(key)] != nil {
			return nil
		}
		return w.PutBase(string(key), nil)
	})
}

// foldProviderEvent returns the event that it is a part of, or nothing if its markets are gone.
func (r *historyReader) foldProviderEvent(w *store.HistoryWriter, id string, end uint64) (event string, err error) {
	fold := history.LineFold{ProviderEvent: id, Timeline: r.timeline, Takeovers: r.takeovers}
	markets, err := r.restoreLines(&fold)
	if err != nil || fold.Through() >= end {
		return fold.Event(), err
	}
	// The size of an era bounds the rows.
	if err := r.mergeLines(&fold, markets, end, math.MaxInt); err != nil {
		return "", err
	}
	base := fold.Base()
	if base != nil {
		event = fold.Event()
	}
	return event, w.PutBase(history.Key(history.ProviderEvents, id), base)
}
