package replay

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/record"
)

// quotes is what a writer served at one position. What it yields is valid until the next.
type quotes interface {
	// Quotes, Revised and FeedOf are as in engine.Engine.
	Quotes() iter.Seq[*market.Quote]
	Revised() iter.Seq[*market.Quote]
	FeedOf(marketID string) string
	// state yields the streams and then the whole quotes, as a replica loads them.
	state() iter.Seq[*record.Update]
	// changes yields the updates of the last input. Each quote has its feed.
	changes() iter.Seq[*record.Update]
}

// rebuilt is the quotes that an engine has made from the journal.
type rebuilt struct {
	*engine.Engine
	updates []record.Update
}

func (r rebuilt) state() iter.Seq[*record.Update] { return published(r.Engine) }

func (r rebuilt) changes() iter.Seq[*record.Update] {
	return func(yield func(*record.Update) bool) {
		for i := range r.updates {
			if !yield(&r.updates[i]) {
				return
			}
		}
	}
}

// stored is the quotes of a checkpoint with the outbox laid over them. It applies no rule of any
// engine, so it holds for a range that another version wrote.
type stored struct {
	markets map[string]*storedMarket
	streams map[string]*storedStream
	added   int
	// last has the entries of the last input.
	last   []record.Entry
	buffer record.Buffer
	reader record.Reader
}

type storedMarket struct {
	record       record.Record
	stream       *storedStream
	feed, source string
	// rank is its place in the order of arrival.
	rank int
}

type storedStream struct {
	record.Stream
	members map[*storedMarket]bool
}

// newStored starts from the quotes that an engine has.
func newStored(e *engine.Engine) (*stored, error) {
	s := &stored{markets: map[string]*storedMarket{}, streams: map[string]*storedStream{}}
	for page := range pages(e) {
		entries, err := record.Split(nil, page)
		if err = cmp.Or(err, s.apply(entries)); err != nil {
			return nil, err
		}
	}
	s.last = nil
	return s, nil
}

// apply takes the entries of one input. It skips those that do not fit, and returns why the first did not.
func (s *stored) apply(entries []record.Entry) (err error) {
	s.last = entries
	for i := range entries {
		err = cmp.Or(err, s.applyEntry(&entries[i]))
	}
	return err
}

func (s *stored) applyEntry(e *record.Entry) (err error) {
	switch m := s.markets[string(e.ID)]; {
	case e.Kind == record.StreamChanged:
		s.stream(string(e.ID)).Stream = e.Stream()
	case e.Kind == record.QuoteReplaced:
		s.replace(m, e)
	case e.Kind == record.QuoteChanged && m == nil:
		err = fmt.Errorf("market %q changes, but was never described", e.ID)
	case e.Kind == record.QuoteChanged:
		m.record, err = m.record.Apply(e)
	case e.Kind == record.QuoteRemoved && m != nil:
		delete(m.stream.members, m)
		delete(s.markets, string(e.ID))
	}
	return err
}

func (s *stored) replace(m *storedMarket, e *record.Entry) {
	if m == nil {
		s.added++
		m = &storedMarket{rank: s.added}
		s.markets[string(e.ID)] = m
	} else {
		delete(m.stream.members, m)
	}
	m.record = record.New(e)
	u := s.buffer.Decode(m.record)
	m.feed = u.Quote.Feed
	m.source = u.Quote.Source
	m.stream = s.stream(u.StreamID)
	m.stream.members[m] = true
}

func (s *stored) stream(id string) *storedStream {
	if s.streams[id] == nil {
		s.streams[id] = &storedStream{Stream: record.Stream{ID: id}, members: map[*storedMarket]bool{}}
	}
	return s.streams[id]
}

// inOrder puts each canonical market behind its source, as the engine does.
func (s *stored) inOrder(markets iter.Seq[*storedMarket]) []*storedMarket {
	sourceRank := func(m *storedMarket) int { return cmp.Or(s.markets[m.source], m).rank }
	return slices.SortedFunc(markets, func(a, b *storedMarket) int {
		return cmp.Or(cmp.Compare(sourceRank(a), sourceRank(b)), cmp.Compare(a.source, b.source), cmp.Compare(a.rank, b.rank))
	})
}

func (s *stored) served(m *storedMarket) *market.Quote {
	return s.buffer.Served(m.record, &m.stream.Stream)
}

func (s *stored) FeedOf(marketID string) string {
	if m := s.markets[marketID]; m != nil {
		return m.feed
	}
	return ""
}

func (s *stored) Quotes() iter.Seq[*market.Quote] {
	return func(yield func(*market.Quote) bool) {
		for _, m := range s.markets {
			if !yield(s.served(m)) {
				return
			}
		}
	}
}

func (s *stored) Revised() iter.Seq[*market.Quote] {
	return func(yield func(*market.Quote) bool) {
		var covered []*storedMarket
		for _, e := range s.last {
			switch m := s.markets[string(e.ID)]; {
			case e.Kind == record.StreamChanged:
				covered = append(covered, s.inOrder(s.streams[string(e.ID)].covered)...)
			case e.Kind != record.QuoteRemoved && m != nil && !yield(s.served(m)):
				return
			}
		}
		for _, m := range covered {
			if !yield(s.served(m)) {
				return
			}
		}
	}
}

// covered yields the markets that have the stream's revision and not one of their own.
func (s *storedStream) covered(yield func(*storedMarket) bool) {
	for m := range s.members {
		if head := m.record.Head(); head.Revision < s.Revision && head.Status != market.Closed && !yield(m) {
			return
		}
	}
}

func (s *stored) state() iter.Seq[*record.Update] {
	return func(yield func(*record.Update) bool) {
		for _, id := range slices.Sorted(maps.Keys(s.streams)) {
			if stream := &s.streams[id].Stream; !stream.Ended && !yield(&record.Update{Kind: record.StreamChanged, Stream: stream}) {
				return
			}
		}
		for _, m := range s.inOrder(maps.Values(s.markets)) {
			if !yield(s.buffer.Decode(m.record)) {
				return
			}
		}
	}
}

func (s *stored) changes() iter.Seq[*record.Update] {
	return func(yield func(*record.Update) bool) {
		for _, e := range s.last {
			s.reader.Reset(e.Packed)
			u := s.reader.Next()
			if u.Kind == record.QuoteChanged {
				u.Quote.Feed = s.FeedOf(u.Quote.Market)
			}
			if !yield(u) {
				return
			}
		}
	}
}
