package engine

import (
	"iter"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/record"
)

// canonicalPages is where the pages of canonical markets start.
const canonicalPages = 1 << 40

// lookUp returns a market of either kind with the stream that covers it, or nil.
func (e *Engine) lookUp(id string) (*book.Published, *stream) {
	if m := e.findMarket(id); m != nil {
		return &m.Published, m.stream
	}
	if e.canon != nil {
		if c := e.canon.markets[id]; c != nil {
			return &c.Published, c.stream()
		}
	}
	return nil, nil
}

// FeedOf returns the feed that a market's prices come from now, or "".
func (e *Engine) FeedOf(marketID string) string {
	if m, _ := e.lookUp(marketID); m != nil {
		return m.Quote.Feed
	}
	return ""
}

// Quotes yields every market as it is served, with no expiry. Each quote is
// valid until the next.
func (e *Engine) Quotes() iter.Seq[*market.Quote] {
	return served(func(yield func(*book.Published, *stream) bool) {
		for m := range e.slots.all() {
			if !yield(&m.Published, m.stream) {
				return
			}
			if c := m.leads(); c != nil && !yield(&c.Published, m.stream) {
				return
			}
		}
	})
}

// leads returns the canonical market that takes its stream from m, or nil.
func (m *entry) leads() *canonical {
	if f := m.feeder; f != nil && f.canonical.current == f && f.lead() == m {
		return f.canonical
	}
	return nil
}

// Revised is Quotes for the markets that the last Step gave a new revision.
func (e *Engine) Revised() iter.Seq[*market.Quote] {
	return served(func(yield func(*book.Published, *stream) bool) {
		for i := range e.out.Updates {
			u := &e.out.Updates[i]
			if (u.Kind == record.QuoteChanged || u.Kind == record.QuoteReplaced) && !yield(e.lookUp(u.Quote.Market)) {
				return
			}
		}
		for _, s := range e.streams {
			if s.step.revised && !s.covered(yield) {
				return
			}
		}
	})
}

// covered yields the markets that have the stream's revision and not one of their own.
func (s *stream) covered(yield func(*book.Published, *stream) bool) (more bool) {
	offer := func(m *book.Published) bool {
		return m.Quote.Revision == s.Shared.Revision || m.Quote.Status == market.Closed || yield(m, s)
	}
	for _, m := range s.members {
		if !offer(&m.Published) {
			return false
		}
		if c := m.leads(); c != nil && !offer(&c.Published) {
			return false
		}
	}
	return true
}

func served(markets iter.Seq2[*book.Published, *stream]) iter.Seq[*market.Quote] {
	return func(yield func(*market.Quote) bool) {
		var q market.Quote
		for m, s := range markets {
			q = m.Quote
			if q.Stamp, q.State = s.Shared.Cover(q.Stamp, q.State, m.Synced); !yield(&q) {
				return
			}
		}
	}
}

// AppendPage appends packed updates that hold a part of the state, about
// maxBytes of it. The first page is at 0, and so is the one after the last.
// Other inputs may come between pages: a market that they leave alone is in
// exactly one.
func (e *Engine) AppendPage(dst []byte, at uint64, maxBytes int) (page []byte, next uint64) {
	limit := len(dst) + maxBytes
	if at == 0 {
		for _, f := range e.feeds {
			for _, s := range f.streams {
				update := record.Update{Kind: record.StreamChanged, Stream: &s.Shared}
				dst = update.Pack(dst)
			}
		}
	}
	if at < canonicalPages {
		dst, next = e.slots.page(dst, at, limit, func(dst []byte, m *entry) []byte {
			update := m.Update(m.stream.Shared.ID)
			return update.Pack(dst)
		})
		at = canonicalPages
	}
	if next != 0 || e.canon == nil {
		return dst, next
	}
	if dst, next = e.canon.slots.page(dst, at-canonicalPages, limit, func(dst []byte, c *canonical) []byte {
		update := c.Update(c.streamID)
		return update.Pack(dst)
	}); next != 0 {
		next += canonicalPages
	}
	return dst, next
}
