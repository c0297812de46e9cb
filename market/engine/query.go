package engine

import (
	"iter"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/canonical"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/normalizer"
)

// canonicalPages is where the pages of canonical markets start.
const canonicalPages = 1 << 40

// lookUp returns a market of either kind with the stream that covers it, or nil.
func (e *Engine) lookUp(id string) (*book.Cell, *stream.Stream) {
	if m := e.feeds.Markets.Get(id); m != nil {
		return &m.Cell, m.Stream
	}
	if c := e.canonical.Get(id); c != nil {
		return &c.Cell, c.Stream()
	}
	return nil, nil
}

// FeedOf returns the feed that a market's prices come from now, or "".
func (e *Engine) FeedOf(marketID string) string {
	if _, s := e.lookUp(marketID); s != nil {
		return s.Feed().Settings.Name
	}
	return ""
}

// cells visits a provider's market, and then the canonical one that it leads, until visit returns false.
func (e *Engine) cells(m *stream.Market, visit func(*book.Cell, *stream.Stream) bool) bool {
	c := e.canonical.Events.LedBy(m)
	return visit(&m.Cell, m.Stream) && (c == nil || visit(&c.Cell, m.Stream))
}

// Quotes yields every market as it is served, with no expiry. Each quote is
// valid until the next.
func (e *Engine) Quotes() iter.Seq[*market.Quote] {
	return func(yield func(*market.Quote) bool) {
		var packer book.Packer
		serve := func(c *book.Cell, s *stream.Stream) bool { return yield(packer.Served(c, &s.Shared)) }
		for m := range e.feeds.Markets.All() {
			if !e.cells(m, serve) {
				return
			}
		}
	}
}

// Revised is Quotes for the markets that the last Step gave a new revision.
func (e *Engine) Revised() iter.Seq[*market.Quote] {
	return func(yield func(*market.Quote) bool) {
		serve := func(c *book.Cell, s *stream.Stream) bool { return yield(e.revised.Served(c, &s.Shared)) }
		for i := range e.step.Updates {
			u := &e.step.Updates[i]
			if (u.Kind == record.QuoteChanged || u.Kind == record.QuoteReplaced) && !serve(e.lookUp(u.Quote.Market)) {
				return
			}
		}
		// These have their stream's revision, and not one of their own.
		covered := func(c *book.Cell, s *stream.Stream) bool {
			head := c.Head()
			return head.Revision == s.Shared.Revision || head.Status == market.Closed || serve(c, s)
		}
		for _, s := range e.feeds.Touched() {
			if !s.Revised() {
				continue
			}
			for _, m := range s.Members() {
				if !e.cells(m, covered) {
					return
				}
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
		for _, s := range e.feeds.Streams() {
			update := record.Update{Kind: record.StreamChanged, Stream: &s.Shared}
			dst = update.Pack(dst)
		}
	}
	if at < canonicalPages {
		if dst, next = appendSlots(dst, &e.feeds.Markets.Slots, at, limit, (*stream.Market).AppendEntry); next != 0 {
			return dst, next
		}
		at = canonicalPages
	}
	if dst, next = appendSlots(dst, &e.canonical.Markets, at-canonicalPages, limit, (*canonical.Market).AppendEntry); next != 0 {
		next += canonicalPages
	}
	return dst, next
}

// appendSlots appends the markets from a slot on until dst has limit bytes, but at least that
// slot's. It returns the slot to go on from, or 0 after the last.
func appendSlots[T any](dst []byte, markets *book.Slots[T], from uint64, limit int, add func(*T, []byte) []byte) ([]byte, uint64) {
	for slot, m := range markets.From(from) {
		if len(dst) >= limit && slot > from {
			return dst, slot
		}
		dst = add(m, dst)
	}
	return dst, 0
}

// Holds returns those in force, oldest first.
func (e *Engine) Holds() []market.Hold { return e.holds.All() }

// Stops returns the holds on everything, oldest first.
func (e *Engine) Stops() []market.Hold { return e.holds.Stops() }

// HoldsOver returns those that bear on a market.
func (e *Engine) HoldsOver(marketID string) []market.Hold { return e.holds.Over(marketID) }

// HoldOutcome describes the last Step, if that was a Hold or a Release.
func (e *Engine) HoldOutcome() HoldOutcome { return e.holds.Outcome() }

// Mappings visits every event.
func (e *Engine) Mappings() (Mappings, error) { return e.canonical.Events.Mappings() }

// Explain says why a provider's event is or is not joined to a target, or without one to any other.
func (e *Engine) Explain(source, target string) (normalizer.Explanation, error) {
	return e.canonical.Events.Explain(source, target)
}
