package record

import (
	"slices"

	"github.com/oddspine/oddspine/market"
)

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
// some rising indexes. It leaves the description as it was.
func (b *Buffer) Part(r Record, s *Stream, indexes []int) *market.Quote {
	b.decode(r, indexes, false)
	b.quote.Stamp, b.quote.State = s.Cover(b.quote.Stamp, b.quote.State, b.update.Synced)
	return &b.quote
}

func (b *Buffer) decode(r Record, indexes []int, all bool) {
	b.quote.Selections = b.quote.Selections[:0]
	b.quote.ExpiresAt = 0
	b.quote.Recorded = false
	b.update.Kind = QuoteReplaced
	b.update.Quote = &b.quote
	b.levels = b.levels[:0]
	var body unpacker
	body.read(r.body)
	body.levels = &b.levels
	body.setHead(&b.update)
	body.Bytes()
	roster, at := *r.roster, 0
	for i := 0; at < len(roster) && (all || len(indexes) > 0); i++ {
		if !all && i != indexes[0] {
			at = afterNames(bytesOf(roster), at)
			body.skipPrices()
			continue
		}
		last := len(b.quote.Selections)
		b.quote.Selections = slices.Grow(b.quote.Selections, 1)[:last+1]
		s := &b.quote.Selections[last]
		s.ID, at = textAt(roster, at)
		s.Name, at = textAt(roster, at)
		s.Key, at = textAt(roster, at)
		body.prices(s)
		if !all {
			indexes = indexes[1:]
		}
	}
}
