package ledger

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/store"
	"github.com/oddspine/oddspine/market/record"
)

// Results is the results log.
type Results struct {
	*Ledger
	recent recentMarkets
}

// OpenResults reads which markets were settled last.
func OpenResults(cfg Config) (*Results, error) {
	r := &Results{}
	r.Ledger = newLedger(cfg, store.ResultsLedger, r)
	count := 0
	return r, r.rows().Newest(func(e record.LedgerEntry) error {
		r.recent.add(e.Key)
		count++
		if count == recentCount {
			return store.ErrStop
		}
		return nil
	})
}

// Note queues the results that a step has given, altered or taken back. It is the writer's.
func (r *Results) Note(e *engine.Engine, out *engine.Output, nowMS func() int64) error {
	for i := range out.Updates {
		u := &out.Updates[i]
		// A result may have been taken back while no writer had the market.
		if u.Resettled || u.Opened && r.recent.take(u.Quote.Market) {
			if err := r.Put(e.Served(u.Quote.Market), nowMS()); err != nil {
				return err
			}
		}
	}
	return nil
}

// Put queues a market's result, or that it has none. It is the writer's.
func (r *Results) Put(q *market.Quote, timeMS int64) error {
	result := market.Result{
		ID: q.Market + "@" + strconv.FormatUint(q.Revision, 10), Time: timeMS, Market: q.Market, Revision: q.Revision,
		Status: q.Status, Recorded: q.Recorded, Description: q.Description, Selections: q.Selections,
	}
	r.recent.add(q.Market)
	return r.put(&record.LedgerEntry{Key: q.Market, Revision: q.Revision, Time: timeMS, Data: encode(&result)})
}

// encode makes an entry fit a NATS message, since one that does not would hold up all after it. It
// leaves out the selections' names, and if need be the last selections.
func encode(r *market.Result) []byte {
	data, _ := r.MarshalJSON() // It never fails.
	if len(data) <= maxEntryBytes {
		return data
	}
	nameless := *r
	nameless.Selections = slices.Clone(r.Selections)
	for i := range nameless.Selections {
		nameless.Selections[i].Name = ""
		nameless.Selections[i].Key = ""
	}
	data, _ = nameless.MarshalJSON()
	for len(data) > maxEntryBytes && len(nameless.Selections) > 0 {
		nameless.Selections = nameless.Selections[:len(nameless.Selections)*3/4]
		nameless.ResultIncomplete = true
		data, _ = nameless.MarshalJSON()
	}
	return data
}

func decode(e *record.LedgerEntry) (*market.Result, error) {
	var r market.Result
	if err := json.Unmarshal(e.Data, &r); err != nil {
		return nil, fmt.Errorf("the result of %q at revision %d: %w", e.Key, e.Revision, err)
	}
	return &r, nil
}

func digest(r *market.Result) uint64 {
	return book.ResultDigest(r.Status, &r.Description, r.Selections)
}

// Of returns a market's result, or nil if it has none. It is safe for concurrent use.
func (r *Results) Of(marketID string) (*market.Result, error) {
	var newest record.LedgerEntry
	if err := r.rows().NewestOf(marketID, first(&newest)); err != nil || newest.Key == "" {
		return nil, err
	}
	result, err := decode(&newest)
	if err != nil || digest(result) == 0 {
		return nil, err
	}
	return result, nil
}

func (r *Results) admit(e, last *record.LedgerEntry) (admission, error) {
	if e.Revision <= last.Revision {
		return outdated, nil
	}
	result, err := decode(e)
	before := &market.Result{}
	if err == nil && last.Number != 0 {
		before, err = decode(last)
	}
	switch {
	case err != nil:
		return outdated, err
	case digest(result) == digest(before) && last.Number == 0:
		return outdated, nil
	case digest(result) == digest(before):
		return repeated, nil
	}
	result.Supersedes = before.ID
	inheritNames(result, before)
	e.Data = encode(result)
	return appended, nil
}

// inheritNames is for a correction from a provider that sends names apart from results.
func inheritNames(r, before *market.Result) {
	r.Name = cmp.Or(r.Name, before.Name)
	r.MarketType = cmp.Or(r.MarketType, before.MarketType)
	if r.Event.Name == "" && before.Event.Name != "" {
		r.Event = before.Event
	}
	names := make(map[string]string, len(before.Selections))
	for i := range before.Selections {
		names[before.Selections[i].ID] = before.Selections[i].Name
	}
	for i := range r.Selections {
		s := &r.Selections[i]
		s.Name = cmp.Or(s.Name, names[s.ID])
	}
}

// copied has what this store has seen of the market since then judged again.
func (r *Results) copied(b *store.LedgerBatch, e *record.LedgerEntry) error {
	r.recent.add(e.Key)
	return r.rows().Of(e.Key, e.Revision+1, func(later record.LedgerEntry) error {
		if later.Number == 0 {
			b.Enqueue(&later)
		}
		return nil
	})
}

func (*Results) confirmed(uint64) {}
