package shard

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/internal/store"
)

// keptControlBytes bounds the changes that wait for the log. Past it, the whole state is sent.
const keptControlBytes = 16 << 20

// ErrUnconfirmed means that a command is in force on this writer, but that another would not
// know of it yet.
var ErrUnconfirmed = errors.New("it has taken effect here, but NATS has not confirmed it, so it would be lost if another writer took over now")

// Control tracks the engine's control rows on their way to the log. It is safe for concurrent use.
type Control struct {
	store     *store.Store
	archive   *archive.Live
	watermark func() Watermark
	// batch holds the changes of the commit being written. It is the writer's.
	batch []byte

	mu sync.Mutex
	// changes are all those above the position floor.
	changes []controlChange
	floor   uint64
	bytes   int
	// logged is how far the log has them, and advanced closes when that rises. It is nil while
	// there is no log to wait for.
	logged   uint64
	advanced chan struct{}
}

type controlChange struct {
	position uint64
	rows     []byte
}

// putState is the store's, and also notes the control rows.
func (c *Control) putState(key, value []byte) error {
	if strings.IndexByte(engine.ControlPrefixes, key[0]) >= 0 {
		c.batch = engine.AppendRow(c.batch, key, value)
	}
	return c.store.PutState(key, value)
}

// committed reports whether the commit, which is durable, changed any control row.
func (c *Control) committed(position uint64) bool {
	if len(c.batch) == 0 {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changes = append(c.changes, controlChange{position, slices.Clone(c.batch)})
	c.bytes += len(c.batch)
	c.batch = emptied(c.batch)
	if c.bytes > keptControlBytes {
		c.forget(position)
	}
	return true
}

func (c *Control) forget(upTo uint64) {
	for len(c.changes) > 0 && c.changes[0].position <= upTo {
		c.floor = c.changes[0].position
		c.bytes -= len(c.changes[0].rows)
		c.changes[0] = controlChange{}
		c.changes = c.changes[1:]
	}
}

// Changes returns the control rows that changed above one position and up to another,
// packed as an engine.Inheritance has them. It is not ok if it no longer has them all.
func (c *Control) Changes(after, upTo uint64) (rows []byte, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, change := range c.changes {
		if after < change.position && change.position <= upTo {
			rows = append(rows, change.rows...)
		}
	}
	return rows, after >= c.floor
}

// Rows returns all of the control rows, as of a durable position.
func (c *Control) Rows(ctx context.Context) (rows []byte, position uint64, err error) {
	view := c.store.View()
	position, err = view.Position()
	for _, prefix := range slices.Sorted(slices.Values([]byte(engine.ControlPrefixes))) {
		err = errors.Join(err, view.StateUnder(prefix, func(key, value []byte) error {
			rows = engine.AppendRow(rows, key, value)
			return nil
		}))
	}
	err = errors.Join(err, view.Close())
	// The view may have taken in a commit whose sync had not ended.
	if err == nil {
		err = c.archive.AwaitDurable(ctx, position)
	}
	return rows, position, err
}

// SetLogged notes how far the log holds the control state.
func (c *Control) SetLogged(position uint64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.forget(position)
	if c.advanced != nil {
		close(c.advanced)
	}
	c.logged = position
	c.advanced = make(chan struct{})
}

// Confirmed reports whether the log has the control state as of a durable position. A command is
// acknowledged only then.
func (c *Control) Confirmed(position uint64) bool { return c.unconfirmed(position) == nil }

// unconfirmed returns nil, or else what closes when it is worth asking again.
func (c *Control) unconfirmed(position uint64) <-chan struct{} {
	wanted := min(position, c.watermark().Control)
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.logged >= wanted {
		return nil
	}
	return c.advanced
}

// awaitLogged waits until the log has the control state as it is now.
func (c *Control) awaitLogged(ctx context.Context) error {
	position := c.watermark().Position
	for advanced := c.unconfirmed(position); advanced != nil; advanced = c.unconfirmed(position) {
		select {
		case <-advanced:
		case <-ctx.Done():
			return ErrUnconfirmed
		}
	}
	return nil
}
