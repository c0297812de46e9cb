package history

import (
	"iter"

	"github.com/oddspine/oddspine/market"
)

// Stored is all that is kept of one market.
type Stored struct {
	ID   string
	Base []byte
	// Rows are those that follow the base.
	Rows [][]byte
}

// offer is a market as it stood at one revision.
type offer struct {
	point   market.Point
	names   []string
	listing string
	early   bool
}

// cursor steps through a market's changes, so that many markets can be merged with none held whole.
type cursor struct {
	id   string
	fold Fold
	// now is the change that was last taken, and next the one that waits.
	now, next offer
	pull      func() (struct{}, bool)
	stop      func()
	err       error
	// series is that in which the market is a main line now, or nil.
	series *series
	// memberOf are all those in which it has been one. They may go on following it.
	memberOf []*series
}

// newCursor returns one that ends at a position. It must be stopped.
func newCursor(m Stored, timeline func(key string) (Timeline, error), takeovers []uint64, end uint64) *cursor {
	c := &cursor{id: m.ID, fold: Fold{Timeline: timeline, Takeovers: takeovers}}
	c.pull, c.stop = iter.Pull(func(yield func(struct{}) bool) {
		wanted := true
		c.fold.watch = func(revision uint64, time int64) {
			c.capture(revision, time)
			wanted = wanted && yield(struct{}{})
		}
		c.err = c.fold.Restore(m.Base)
		if c.fold.live {
			c.fold.watch(c.fold.now.Revision, c.fold.now.Time)
		}
		for i := 0; i < len(m.Rows) && wanted && c.err == nil; i++ {
			c.err = c.fold.Add(m.Rows[i])
		}
		c.fold.Advance(end)
	})
	return c
}

func (c *cursor) capture(revision uint64, time int64) {
	copyPoint(&c.next.point, &c.fold.now)
	c.next.point.Revision = revision
	c.next.point.Time = time
	c.next.point.Source = c.id
	c.next.names = append(c.next.names[:0], c.fold.names...)
	c.next.listing = c.fold.listing
	c.next.early = c.fold.early
}

// advance reports whether there is a next change.
func (c *cursor) advance() bool {
	_, more := c.pull()
	return more
}
