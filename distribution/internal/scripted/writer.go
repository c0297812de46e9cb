// Package scripted stands in for a shard's writer in tests of the read side. It
// makes real records and pages from the quotes that a test sets, and knows what
// a gateway ought to serve.
package scripted

import (
	"maps"
	"reflect"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/log"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Writer holds a shard's state, with one stream for each feed. Changes belong to
// one input until Next is called. It is not safe for concurrent use.
type Writer struct {
	Term, Position uint64
	// PageSize is how many markets a page has.
	PageSize int

	feeds   []string
	streams map[string]record.Stream
	// entries holds each market's QuoteReplaced, or nil once it is removed, and order
	// their IDs.
	entries map[string]*record.Update
	order   []string
	// removals stay when their market comes back: a client that resumes may hold
	// it from before.
	removals  []record.Update
	forgotten uint64
	inputs    []input
}

type input struct {
	position uint64
	updates  []byte
}

// New returns a writer at the start of a term.
func New(term uint64, feeds ...string) *Writer {
	return &Writer{
		Term: term, Position: term, PageSize: 3, feeds: feeds,
		streams: map[string]record.Stream{}, entries: map[string]*record.Update{},
	}
}

// Quote makes an open market with the selections h and a, both at the given
// decimal odds in hundredths, with a second level below.
func Quote(id string, hundredths uint64) *market.Quote {
	feed := market.FeedOf(id)
	return &market.Quote{
		Market: id, State: market.State{Generation: 1, Status: market.Open},
		Description: market.Description{
			Feed: feed, Name: "Match odds", MarketType: "moneyline", SizeUnit: "GBP",
			Event: market.Event{ID: feed + ":e1", ProviderID: "e1", Sport: "soccer", League: "EFL"},
		},
		Selections: []market.Selection{selection("h", hundredths), selection("a", hundredths)},
	}
}

func selection(id string, hundredths uint64) market.Selection {
	level := func(hundredths uint64) market.Level {
		price, _ := odds.Ratio(hundredths, 100) // Odds out of range are no price.
		return market.Level{Price: price, Size: odds.Millionths(25_000_000)}
	}
	return market.Selection{
		ID: id, Name: "Team " + id, Status: market.SelectionActive,
		Back: []market.Level{level(hundredths), level(hundredths - 1)}, Lay: []market.Level{level(hundredths + 2)},
	}
}

// Next starts the next input.
func (w *Writer) Next() *Writer {
	w.Position++
	w.inputs = append(w.inputs, input{position: w.Position})
	return w
}

// Restart opens a new term, with the state that the writer had.
func (w *Writer) Restart() {
	w.Term = w.Position + 100
	w.Position = w.Term
	w.inputs = nil
}

func (w *Writer) log(u *record.Update) {
	last := &w.inputs[len(w.inputs)-1]
	last.updates = u.Pack(last.updates)
}

func (w *Writer) stamp() market.Stamp {
	return market.Stamp{Revision: w.Position, Epoch: 1, Seq: w.Position, EventTime: int64(w.Position), IngestTime: int64(w.Position) + 1}
}

// Set makes q a market's own quote, and keeps it.
func (w *Writer) Set(q *market.Quote) {
	q.Stamp = w.stamp()
	u := &record.Update{Kind: record.QuoteReplaced, Quote: q, StreamID: q.Feed, Synced: w.Position}
	old := w.put(u)
	if old == nil {
		w.log(u)
		return
	}
	u.Reclassified = old.Reclassified
	if record.TraitsOf(q) != record.TraitsOf(old.Quote) {
		u.Reclassified = w.Position
	}
	sameRoster := slices.EqualFunc(q.Selections, old.Quote.Selections, func(a, b market.Selection) bool {
		return a.ID == b.ID && a.Name == b.Name && a.Key == b.Key
	})
	if u.Reclassified == w.Position || !sameRoster || !q.Equal(&old.Quote.Description) {
		w.log(u)
		return
	}
	change := record.Update{Kind: record.QuoteChanged, Quote: q, Synced: u.Synced}
	for i := range q.Selections {
		if !reflect.DeepEqual(q.Selections[i], old.Quote.Selections[i]) {
			change.Changed = append(change.Changed, i)
		}
	}
	w.log(&change)
}

// Remove takes a market away.
func (w *Writer) Remove(id string) {
	q := &market.Quote{Market: id, Stamp: market.Stamp{Revision: w.Position}}
	q.Feed = w.entries[id].Quote.Feed
	u := record.Update{Kind: record.QuoteRemoved, Quote: q}
	w.entries[id] = nil
	w.removals = append(w.removals, u)
	w.log(&u)
}

func (w *Writer) put(u *record.Update) (old *record.Update) {
	id := u.Quote.Market
	old, known := w.entries[id]
	if !known {
		w.order = append(w.order, id)
	}
	w.entries[id] = u
	return old
}

// Forget drops the removals that the writer keeps.
func (w *Writer) Forget() {
	if n := len(w.removals); n > 0 {
		w.forgotten = w.removals[n-1].Revision()
		w.removals = nil
	}
}

// SetStream changes the state of a feed's stream.
func (w *Writer) SetStream(feed string, change func(*record.Stream)) {
	s := w.streams[feed]
	s.ID = feed
	s.Stamp = w.stamp()
	change(&s)
	w.streams[feed] = s
	w.log(&record.Update{Kind: record.StreamChanged, Stream: &s})
}

// Record returns the record from a position to the writer's own, with a beat.
func (w *Writer) Record(prev uint64, nowMS int64) *log.Record {
	r := &log.Record{Term: w.Term, Prev: max(prev, w.Term), Position: w.Position}
	r.Beat = log.Beat{Time: nowMS, ValidForMS: map[string]int64{}}
	for _, feed := range w.feeds {
		r.Beat.ValidForMS[feed] = record.ValidityMS
	}
	for _, in := range w.inputs[r.Prev-w.Term:] {
		r.Updates = append(r.Updates, in.updates...)
	}
	return r
}

// Page returns a page of the state as it is now.
func (w *Writer) Page(token uint64) *record.Page {
	page := &record.Page{Term: w.Term, Position: w.Position, Forgotten: w.forgotten}
	end := min(int(token)+w.PageSize, len(w.order))
	for _, id := range w.order[min(int(token), end):end] {
		if u := w.entries[id]; u != nil {
			page.Updates = u.Pack(page.Updates)
		}
	}
	if end < len(w.order) {
		page.Next = uint64(end)
		return page
	}
	for i := range w.removals {
		page.Updates = w.removals[i].Pack(page.Updates)
	}
	for _, feed := range slices.Sorted(maps.Keys(w.streams)) {
		page.Updates = (&record.Update{Kind: record.StreamChanged, Stream: new(w.streams[feed])}).Pack(page.Updates)
	}
	return page
}

// Own returns a copy of a market's own quote, or nil.
func (w *Writer) Own(id string) *market.Quote {
	if u := w.entries[id]; u != nil {
		return u.Quote.Clone()
	}
	return nil
}

// Served returns the quotes that a gateway at the writer's position serves,
// without their expiry.
func (w *Writer) Served() map[string]*market.Quote {
	served := map[string]*market.Quote{}
	for id, u := range w.entries {
		if q := w.Own(id); q != nil {
			stream := w.streams[u.StreamID]
			q.Stamp, q.State = stream.Cover(q.Stamp, q.State, u.Synced)
			q.Recorded = stream.Recorded
			served[id] = q
		}
	}
	return served
}
