package ledgerstream

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"
)

// ErrExpired means that entries which a cursor had yet to reach are past the retention.
var ErrExpired = errors.New("results that follow this cursor are past the retention and have been deleted: " +
	"leave out after to start at the oldest kept")

// head is the next unread message of a shard.
type head struct {
	Message
	shard string
}

// Read hands visit the entries that follow a cursor, oldest first, until that returns false or
// there are no more. The cursor moves past each. After an error it is of no use.
func (c *Cursor) Read(ctx context.Context, shards map[string]Reader, now time.Time, visit func(*Message) bool) error {
	var heads []head
	for _, name := range slices.Sorted(maps.Keys(shards)) {
		m, err := c.next(ctx, name, shards[name])
		if err != nil {
			return err
		}
		if m.Sequence != 0 {
			heads = append(heads, head{m, name})
		}
	}
	c.Since = cmp.Or(c.Since, uint64(max(now.UnixMicro(), 1)))
	for len(heads) > 0 {
		slices.SortStableFunc(heads, func(a, b head) int { return cmp.Compare(a.Number, b.Number) })
		h := &heads[0]
		c.Shards[h.shard] = Place{h.Number, h.Sequence}
		if !visit(&h.Message) {
			return nil
		}
		m, err := shards[h.shard].From(ctx, h.Sequence+1)
		if err != nil {
			return err
		}
		// A break in the chain means that the stream has been replaced. The next page finds its place anew.
		if m.Sequence == 0 || m.Prev != h.Number {
			heads = heads[1:]
		} else {
			h.Message = m
		}
	}
	return nil
}

// next returns the first message of a shard that follows the cursor, or none.
func (c *Cursor) next(ctx context.Context, shard string, r Reader) (Message, error) {
	place, known := c.Shards[shard]
	at, err := Seek(ctx, r, place.Number, place.Sequence)
	if err != nil {
		return Message{}, err
	}
	m, err := r.From(ctx, at.Sequence+1)
	if err != nil || m.Number <= place.Number {
		return Message{}, err
	}
	if !known && (c.Since == 0 || m.Prev < c.Since) {
		// What went before was trimmed before the reader began.
		c.Shards[shard] = Place{Number: m.Prev}
		return m, nil
	}
	if m.Prev <= place.Number {
		return m, nil
	}
	// Entries are missing in between. Unless the stream changed while it was read, they were trimmed.
	again, err := r.From(ctx, max(at.Sequence, 1))
	switch {
	case err != nil:
		return Message{}, err
	case again.Sequence == m.Sequence && again.Number == m.Number:
		return Message{}, ErrExpired
	case again.Sequence == at.Sequence && again.Number == at.Number && at.Sequence != 0:
		return m, nil
	}
	return Message{}, nil
}
