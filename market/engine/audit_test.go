package engine_test

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

// auditor checks what must hold after every input, whatever the provider sent.
type auditor struct {
	replica replica
	served  map[string]*market.Quote
	// Of the last input: the markets revised, by ID, and those among them in which
	// a client can see no change.
	revised []string
	idle    map[string]bool
}

func newAuditor() auditor { return auditor{replica: newReplica()} }

func (a *auditor) audit(e *engine.Engine, in *engine.Input, out *engine.Output) error {
	if err := a.replica.apply(packUpdates(out), in.Position); err != nil {
		return err
	}
	before := a.served
	a.served, a.revised, a.idle = map[string]*market.Quote{}, nil, map[string]bool{}
	for q := range e.Quotes() {
		a.served[q.Market] = q.Clone()
	}
	if err := a.replica.compare(a.served); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(a.served)) {
		q := a.served[id]
		if err := errors.Join(a.auditRevision(before[id], q, in.Position), auditChecks(e, q, in)); err != nil {
			return fmt.Errorf("%w\nbefore %s\nnow    %s", err, asJSON(before[id]), asJSON(q))
		}
	}
	var listed []string
	for q := range e.Revised() {
		listed = append(listed, q.Market)
	}
	if slices.Sort(listed); !slices.Equal(listed, a.revised) {
		return fmt.Errorf("%v are listed as revised, and %v were", listed, a.revised)
	}
	return nil
}

func (a *auditor) auditRevision(old, q *market.Quote, position uint64) error {
	switch {
	case (q.Status == market.Open) != (q.Reasons == 0):
		return errors.New("the status and the reasons disagree")
	case old != nil && q.Revision == old.Revision:
		if !same(old, q) {
			return errors.New("one revision names two states")
		}
		return nil
	case q.Revision != position:
		return errors.New("the new revision is not the input's position")
	case q.Generation == 0 || old != nil && q.Generation < old.Generation:
		return errors.New("the generation is 0 or fell")
	}
	a.revised = append(a.revised, q.Market)
	if old != nil {
		restamped := *q
		restamped.Stamp = old.Stamp
		a.idle[q.Market] = same(old, &restamped)
	}
	return nil
}

// auditChecks tries each price of a revised quote in every format, and the best
// prices of any other: a check passes exactly if the price is usable.
func auditChecks(e *engine.Engine, q *market.Quote, in *engine.Input) error {
	formats := []odds.Format{odds.Decimal, odds.American, odds.Fractional, odds.Probability}
	depth := 3
	if q.Revision != in.Position {
		formats, depth = formats[:1], 1
	}
	for _, s := range q.Selections {
		usable := q.Status == market.Open && s.Status == market.SelectionActive && in.Uptime < e.ValidUntil(q.Feed)
		if usable && len(s.Back) > 0 && len(s.Lay) > 0 && s.Back[0].Price.Compare(s.Lay[0].Price) >= 0 {
			return fmt.Errorf("selection %s is usable and crossed", s.ID)
		}
		for side, levels := range map[market.Side][]market.Level{market.Back: s.Back, market.Lay: s.Lay} {
			for _, level := range levels[:min(depth, len(levels))] {
				for _, f := range formats {
					c := market.Check{Market: q.Market, Selection: s.ID, Side: side, Price: level.Price.Text(f), Format: f, Revision: q.Revision}
					if err := c.Validate(); err != nil {
						return err
					}
					if v := e.Check(&c, in.Uptime); v.Accepted != usable || v.Revision != q.Revision {
						return fmt.Errorf("the check %+v gives %+v", c, v)
					}
				}
			}
		}
	}
	return nil
}

func same(a, b *market.Quote) bool {
	return a.Market == b.Market && a.Stamp == b.Stamp && a.State == b.State && a.Equal(&b.Description) &&
		slices.EqualFunc(a.Selections, b.Selections, func(x, y market.Selection) bool {
			return x.ID == y.ID && x.Name == y.Name && x.Key == y.Key && x.Status == y.Status && x.Figures == y.Figures &&
				slices.Equal(x.Back, y.Back) && slices.Equal(x.Lay, y.Lay)
		})
}

// asJSON writes prices as fractions, which lose nothing.
func asJSON(q *market.Quote) []byte {
	if q == nil {
		return nil
	}
	return q.AppendJSON(nil, market.View{Format: odds.Fractional})
}

// replica knows only what packed updates have told it.
type replica struct {
	streams map[string]record.Stream
	markets map[string]*record.Update
}

func newReplica() replica {
	return replica{streams: map[string]record.Stream{}, markets: map[string]*record.Update{}}
}

// apply takes the updates of the input at a position, or with 0 a page.
func (r replica) apply(packed []byte, position uint64) error {
	var reader record.Reader
	reader.Reset(packed)
	seen := map[string]bool{}
	for u := reader.Next(); u != nil; u = reader.Next() {
		subject := r.take(u)
		if seen[subject] || position != 0 && u.Revision() != position {
			return fmt.Errorf("the update of %s at revision %d is a repeat or misdated", subject, u.Revision())
		}
		seen[subject] = true
	}
	return reader.Err()
}

func (r replica) take(u *record.Update) (subject string) {
	switch u.Kind {
	case record.StreamChanged:
		if r.streams[u.Stream.ID] = *u.Stream; u.Stream.Ended {
			delete(r.streams, u.Stream.ID)
		}
		return "stream " + u.Stream.ID
	case record.QuoteRemoved:
		delete(r.markets, u.Quote.Market)
	case record.QuoteReplaced:
		r.markets[u.Quote.Market] = &record.Update{Quote: u.Quote.Clone(), StreamID: u.StreamID, Synced: u.Synced}
	case record.QuoteChanged:
		held := r.markets[u.Quote.Market]
		held.Quote.Stamp, held.Quote.State, held.Synced = u.Quote.Stamp, u.Quote.State, u.Synced
		for _, i := range u.Changed {
			s, old := u.Quote.Selections[i], &held.Quote.Selections[i]
			s.ID, s.Name, s.Key = old.ID, old.Name, old.Key
			*old = s
		}
	}
	return "market " + u.Quote.Market
}

func (r replica) compare(served map[string]*market.Quote) error {
	if len(r.markets) != len(served) {
		return fmt.Errorf("the replica has %d markets and the engine %d", len(r.markets), len(served))
	}
	for id, held := range r.markets {
		q, stream := *held.Quote, r.streams[held.StreamID]
		q.Stamp, q.State = stream.Cover(q.Stamp, q.State, held.Synced)
		if served[id] == nil || !same(&q, served[id]) {
			return fmt.Errorf("the replica serves\n%s\nand the engine\n%s", asJSON(&q), asJSON(served[id]))
		}
	}
	return nil
}
