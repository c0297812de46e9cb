package replica

import (
	"errors"
	"slices"

	"github.com/tidwall/btree"

	"github.com/oddspine/oddspine/market/record"
)

// Whatever the markers ask for, a replica keeps no more cuts than this, and none for longer.
const (
	maxCuts      = 4
	maxKeepCutMS = 10 * 60 * 1000
)

// ErrOrdered is the cause of a reload that a marker asked for.
var ErrOrdered = errors.New("a reconciliation found them wrong")

// Why a replica has no cut at a position.
var (
	ErrNotReached = errors.New("the gateway has not reached that position")
	ErrWasLoading = errors.New("the gateway was loading, or had not started, at that position")
	ErrNoCut      = errors.New("the gateway saw no marker at that position, or no longer keeps its cut")
)

// Cut is what a replica served at a marker. Making one copies no market: the index is
// shared until it changes, and a market's Record is kept when it is first replaced.
type Cut struct {
	replica  *Replica
	position uint64
	untilMS  int64
	// rows is nil once the cut is dropped.
	rows    *btree.BTreeG[*row]
	streams map[string]*record.Stream
	before  map[*row]record.Record
}

// Instance returns the random ID by which a marker names this replica.
func (r *Replica) Instance() string { return r.instance }

// Loading reports whether the replica is waiting for the writer's state.
func (r *Replica) Loading() bool { return !r.following || r.load != nil }

// Cut returns the cut at a position, given the time in Unix milliseconds. It takes the lock itself.
func (r *Replica) Cut(position uint64, nowMS int64) (*Cut, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.expireCuts(nowMS)
	switch i := slices.IndexFunc(r.cuts, func(c *Cut) bool { return c.position == position }); {
	case i >= 0:
		return r.cuts[i], nil
	case r.position < position:
		return nil, ErrNotReached
	case r.Loading() || position <= r.loadedAt:
		return nil, ErrWasLoading
	}
	return nil, ErrNoCut
}

// Read fills batch with the markets whose IDs come after the given one, in order, and
// returns the part that it filled. It takes the replica's lock itself.
func (c *Cut) Read(batch []Market, after string) ([]Market, error) {
	c.replica.RLock()
	defer c.replica.RUnlock()
	if c.rows == nil {
		return nil, ErrNoCut
	}
	n := 0
	for w := range rowsAfter(c.rows, after) {
		own, replaced := c.before[w]
		if !replaced {
			own = w.Value()
		}
		batch[n] = Market{own, c.streams[own.StreamID()]}
		n++
		if n == len(batch) {
			break
		}
	}
	return batch[:n], nil
}

// applyMarker acts on a marker, when the served table holds all of its input and no later one.
func (r *Replica) applyMarker(marker *record.Marker, nowMS int64) {
	r.dropCuts(func(c *Cut) bool { return c.position == marker.Release })
	if marker.KeepMS > 0 && r.load == nil && !r.ordered {
		r.keepCut(marker.Position, nowMS+min(marker.KeepMS, maxKeepCutMS))
	}
	if len(marker.Reload) > 0 {
		// A client may bring a wrong quote here from the gateway that is being repaired.
		r.voidCursors()
		r.ordered = r.ordered || slices.Contains(marker.Reload, r.instance)
	}
}

func (r *Replica) keepCut(position uint64, untilMS int64) {
	if len(r.cuts) == maxCuts {
		oldest := r.cuts[0]
		r.dropCuts(func(c *Cut) bool { return c == oldest })
	}
	t := r.served
	c := &Cut{
		replica: r, position: position, untilMS: untilMS, rows: t.ordered.Copy(),
		streams: make(map[string]*record.Stream, len(t.streams)), before: map[*row]record.Record{},
	}
	for id, s := range t.streams {
		c.streams[id] = s.current()
	}
	r.cuts = append(r.cuts, c)
	t.cuts = append(t.cuts, c)
}

func (r *Replica) expireCuts(nowMS int64) {
	r.dropCuts(func(c *Cut) bool { return nowMS >= c.untilMS })
}

func (r *Replica) dropCuts(drop func(*Cut) bool) {
	for _, c := range r.cuts {
		if drop(c) {
			c.rows, c.streams, c.before = nil, nil, nil
		}
	}
	dropped := func(c *Cut) bool { return c.rows == nil }
	r.cuts = slices.DeleteFunc(r.cuts, dropped)
	r.served.cuts = slices.DeleteFunc(r.served.cuts, dropped)
}

// preserve keeps a Record that is about to be replaced, for the cuts made since it was set.
func (t *table) preserve(w *row) {
	for _, c := range t.cuts {
		if w.Version() <= c.position {
			c.before[w] = w.Value()
		}
	}
}
