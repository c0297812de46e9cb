package record

import "github.com/oddspine/oddspine/market"

// Buffer is the memory into which a Record is decoded. What it returns is valid until it is used
// again, except for strings, which stay valid. The zero value is ready.
type Buffer struct {
	update Update
	quote  market.Quote
	levels []market.Level
}

// Decode returns the Record as a QuoteReplaced.
func (b *Buffer) Decode(r Record) *Update {
	b.decode(r, nil, true)
	r.Describe(&b.update)
	return &b.update
}

// Served returns the quote as its stream covers it, with no expiry.
func (b *Buffer) Served(r Record, s *Stream) *market.Quote {
	u := b.Decode(r)
	u.Quote.Stamp, u.Quote.State = s.Cover(u.Quote.Stamp, u.Quote.State, u.Synced)
	u.Quote.Recorded = s.Recorded
	return u.Quote
}

// Part returns one side of a delta: the head as its stream covers it, and only the selections at
// some rising indexes. It has no description.
func (b *Buffer) Part(r Record, s *Stream, indexes []int) *market.Quote {
	b.decode(r, indexes, false)
	b.quote.Stamp, b.quote.State = s.Cover(b.quote.Stamp, b.quote.State, b.update.Synced)
	return &b.quote
}

func (b *Buffer) decode(r Record, indexes []int, all bool) {
	b.quote = market.Quote{Selections: b.quote.Selections[:0]}
	b.update = Update{Kind: QuoteReplaced, Quote: &b.quote}
	b.levels = b.levels[:0]
	body := unpackerOf(r.body)
	body.levels = &b.levels
	body.setHead(&b.update)
	body.Bytes()
	roster := unpackerOf(*r.roster)
	for i := 0; len(roster.Rest()) > 0 && (all || len(indexes) > 0); i++ {
		if !all && i != indexes[0] {
			roster.skipNames()
			body.skipPrices()
			continue
		}
		b.quote.Selections = append(b.quote.Selections, market.Selection{ID: roster.word(), Name: roster.word(), Key: roster.word()})
		body.prices(&b.quote.Selections[len(b.quote.Selections)-1])
		if !all {
			indexes = indexes[1:]
		}
	}
}
