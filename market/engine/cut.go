package engine

import (
	"slices"
	"strings"
	"sync"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Copy is every market at one position. It is read from the markets that checks are judged on, and
// owes nothing to the updates that they made. It shares the Records of those at rest.
type Copy struct {
	records []record.Record
	streams map[string]record.Stream
	sorting sync.Once
}

// Copy returns the state after the last input.
func (e *Engine) Copy() *Copy {
	table := &e.feeds.Markets
	c := &Copy{records: make([]record.Record, 0, table.Len()+e.canonical.Markets.Len()), streams: map[string]record.Stream{}}
	for m := range table.All() {
		c.records = append(c.records, table.Packer.Record(&m.Cell, nil))
	}
	for m := range e.canonical.Markets.All() {
		c.records = append(c.records, table.Packer.Record(&m.Cell, nil))
	}
	for _, s := range e.feeds.Streams() {
		c.streams[s.Shared.ID] = s.Shared
	}
	return c
}

// Read visits the quotes as they are served, with no expiry, in order of ID. Each is valid only
// during the call. It needs no engine, and is safe for concurrent use.
func (c *Copy) Read(visit func(*market.Quote) error) error {
	c.sorting.Do(func() {
		slices.SortFunc(c.records, func(a, b record.Record) int { return strings.Compare(a.ID(), b.ID()) })
	})
	var buffer record.Buffer
	for _, r := range c.records {
		u := buffer.Decode(r)
		stream := c.streams[u.StreamID]
		u.Quote.Stamp, u.Quote.State = stream.Cover(u.Quote.Stamp, u.Quote.State, u.Synced)
		if err := visit(u.Quote); err != nil {
			return err
		}
	}
	return nil
}
