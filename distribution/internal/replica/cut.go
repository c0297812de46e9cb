package replica

import (
	"errors"
	"slices"

	"github.com/tidwall/btree"

	"github.com/oddspine/oddspine/market"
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
// shared until it changes, and a market is copied just before its first change.
type Cut struct {
	position uint64
	untilMS  int64
	// markets is nil once the cut is dropped.
	markets *btree.Map[string, *Market]
	streams map[*stream]record.Stream
	before  map[*Market]*Market
}

// Frozen is a market of a cut. It shares nothing that changes with the replica.
type Frozen struct {
	market Market
	as     served
}

// Quote returns the market as it was served, with no expiry.
func (f *Frozen) Quote(into *Buffer) *market.Quote { return into.whole(&f.market, f.as) }

// ID returns the market's ID.
func (f *Frozen) ID() string { return f.market.id }

// Instance returns the random ID by which a marker names this replica.
func (r *Replica) Instance() string { return r.instance }

// Loading reports whether the replica is waiting for the writer's state.
func (r *Replica) Loading() bool { return !r.following || r.load != nil }

// Cut returns the cut at a position, given the time in Unix milliseconds.
func (r *Replica) Cut(position uint64, nowMS int64) (*Cut, error) {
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
// returns the part that it filled. It counts as a use of the replica.
func (c *Cut) Read(batch []Frozen, after string) ([]Frozen, error) {
	if c.markets == nil {
		return nil, ErrNoCut
	}
	n := 0
	c.markets.Ascend(after, func(id string, m *Market) bool {
		if id == after {
			return true
		}
		if saved := c.before[m]; saved != nil {
			m = saved
		}
		f, own, stream := &batch[n], m.head.Value(), c.streams[m.stream]
		f.market = Market{id: id, shape: m.shape, prices: append(f.market.prices[:0], m.prices...)}
		f.as = own.under(&stream)
		n++
		return n < len(batch)
	})
	return batch[:n], nil
}

// obey acts on a marker, when the served table holds all of its input and no later one.
func (r *Replica) obey(marker *record.Marker, nowMS int64) {
	r.dropCuts(func(c *Cut) bool { return c.position == marker.Release })
	if marker.KeepMS > 0 && r.load == nil && !r.ordered {
		r.keepCut(marker.Position, nowMS+min(marker.KeepMS, maxKeepCutMS))
	}
	if len(marker.Reload) > 0 {
		// A client may bring a wrong quote here from the gateway that is being mended.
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
		position: position, untilMS: untilMS, markets: t.ordered.Copy(),
		streams: make(map[*stream]record.Stream, len(t.streams)), before: map[*Market]*Market{},
	}
	for _, s := range t.streams {
		c.streams[s] = s.state.Value()
	}
	r.cuts, t.cuts = append(r.cuts, c), append(t.cuts, c)
}

func (r *Replica) expireCuts(nowMS int64) {
	r.dropCuts(func(c *Cut) bool { return nowMS >= c.untilMS })
}

func (r *Replica) dropCuts(drop func(*Cut) bool) {
	for _, c := range r.cuts {
		if drop(c) {
			*c = Cut{}
		}
	}
	dropped := func(c *Cut) bool { return c.markets == nil }
	r.cuts, r.served.cuts = slices.DeleteFunc(r.cuts, dropped), slices.DeleteFunc(r.served.cuts, dropped)
}

// preserve copies a market that is about to change, for the cuts made since it last did.
func (t *table) preserve(m *Market) {
	var saved *Market
	for _, c := range slices.Backward(t.cuts) {
		if m.head.Version() > c.position {
			return
		}
		if saved == nil {
			saved = new(*m)
			saved.prices = slices.Clone(m.prices)
		}
		c.before[m] = saved
	}
}
