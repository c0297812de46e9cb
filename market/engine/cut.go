package engine

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/record"
)

const (
	// One Gather does gatherWork, where a look at a market counts 1 and a copy copyWork.
	gatherWork, copyWork = 1 << 16, 32
	// A pass that copies no more than fewCopies leaves little for Seal, and a busy shard
	// gets no nearer after maxPasses.
	fewCopies, maxPasses = 2048, 4

	shelfRows = 1024
	slabBytes = 64 << 10
)

// markCut handles an input of the kind Cut, whose payload is a record.Marker in JSON.
func (e *Engine) markCut() error {
	marker := &record.Marker{Position: e.in.Position}
	if err := json.Unmarshal(e.in.Payload.Data, marker); err != nil {
		return fmt.Errorf("unreadable marker: %w", err)
	}
	e.out.Updates = append(e.out.Updates, record.Update{Kind: record.Marked, Marker: marker})
	return nil
}

// Copy is every market at one position. Gather makes it a little at a time, between
// inputs, so that Seal need copy only what has changed since. It is read from the
// markets that checks are judged on, and owes nothing to the updates that they made.
// The zero Copy is ready for Gather.
type Copy struct {
	own, canonical shelves
	streams        map[string]record.Stream
	// slab is room for packed quotes.
	slab           []byte
	passes, copied int
}

// shelves hold a row for each of the engine's slots. They grow without moving any.
type shelves struct {
	rows []*[shelfRows]copyRow
	// next is the slot at which the pass goes on.
	next int
}

// copyRow is zero for an empty slot.
type copyRow struct {
	revision uint64
	id       string
	packed   []byte
}

// Gather brings a bounded part of c up to date, and reports whether it is time to seal it.
func (e *Engine) Gather(c *Copy) (ready bool) {
	if !e.refresh(c, gatherWork) {
		return false
	}
	c.passes++
	ready = c.copied <= fewCopies || c.passes >= maxPasses
	c.copied = 0
	return ready
}

// Seal makes c the state after the last input.
func (e *Engine) Seal(c *Copy) {
	c.own.next, c.canonical.next, c.streams = 0, 0, map[string]record.Stream{}
	for !e.refresh(c, gatherWork) {
	}
	for _, f := range e.feeds {
		for _, s := range f.streams {
			c.streams[s.Shared.ID] = s.Shared
		}
	}
}

// refresh goes on with a pass over the markets, and reports whether it ended.
func (e *Engine) refresh(c *Copy, work int) (ended bool) {
	var canonicals []*canonical
	if e.canon != nil {
		canonicals = e.canon.slots.items
	}
	work = restock(c, &c.own, e.slots.items, work,
		func(m *entry) *book.Published { return &m.Published }, func(m *entry) *stream { return m.stream })
	work = restock(c, &c.canonical, canonicals, work,
		func(m *canonical) *book.Published { return &m.Published }, (*canonical).stream)
	if work <= 0 {
		return false
	}
	c.own.next, c.canonical.next = 0, 0
	return true
}

// restock copies the markets whose revisions are not their rows', and returns the work
// left. A market that takes over a slot has a later revision than any before it.
func restock[T any](c *Copy, s *shelves, items []*T, work int, published func(*T) *book.Published, streamOf func(*T) *stream) int {
	for len(s.rows)*shelfRows < len(items) && len(s.rows)*shelfRows < s.next+work {
		s.rows = append(s.rows, new([shelfRows]copyRow))
	}
	for ; s.next < len(s.rows)*shelfRows && work > 0; s.next++ {
		row := &s.rows[s.next/shelfRows][s.next%shelfRows]
		if work--; s.next >= len(items) || items[s.next] == nil {
			*row = copyRow{}
		} else if m := published(items[s.next]); m.Quote.Revision != row.revision {
			*row = copyRow{m.Quote.Revision, m.Quote.Market, c.pack(m, streamOf(items[s.next]))}
			work -= copyWork
		}
	}
	return work
}

func (c *Copy) pack(m *book.Published, s *stream) []byte {
	if cap(c.slab) < 1<<10 {
		c.slab = make([]byte, 0, slabBytes)
	}
	update := m.Update(s.Shared.ID)
	packed := update.Pack(c.slab)
	c.slab = packed[len(packed):]
	c.copied++
	return packed
}

// Read visits the quotes of a sealed Copy as they are served, with no expiry, in order
// of ID. Each is valid only during the call. It needs no engine, and is safe for
// concurrent use.
func (c *Copy) Read(visit func(*market.Quote) error) error {
	var rows []*copyRow
	for _, shelf := range slices.Concat(c.own.rows, c.canonical.rows) {
		for i := range shelf {
			if shelf[i].revision != 0 {
				rows = append(rows, &shelf[i])
			}
		}
	}
	slices.SortFunc(rows, func(a, b *copyRow) int { return strings.Compare(a.id, b.id) })
	var reader record.Reader
	for _, row := range rows {
		reader.Reset(row.packed)
		u := reader.Next()
		if u == nil {
			return fmt.Errorf("market %q: %w", row.id, reader.Err())
		}
		q, stream := u.Quote, c.streams[u.StreamID]
		q.Stamp, q.State = stream.Cover(q.Stamp, q.State, u.Synced)
		if err := visit(q); err != nil {
			return err
		}
	}
	return nil
}
