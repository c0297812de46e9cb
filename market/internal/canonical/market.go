package canonical

import (
	"strings"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/result"
	"github.com/oddspine/oddspine/market/internal/stream"
)

// Market is a canonical market, which follows one of its sources.
type Market struct {
	book.Cell
	// working is nil at rest.
	working  *working
	set      *Set
	follower failover.Follower
	results  result.Ledger
	// sources are in order of rank. current is nil only within a step.
	sources []*source
	current *source
	// watched are the streams whose changes call for a review of it.
	watched []*stream.Stream
	slot    uint32
	// providerStatus is the one that current's provider last gave.
	providerStatus   market.Status
	unsaved, removed bool
	// outright is set if its selections are runners, of which a source may have only some.
	outright bool
	// pricesTested is set while no join of its sources' events waits for its test.
	pricesTested bool
	// mainVotes counts the sources that have it as their main line.
	mainVotes int32
}

type working struct {
	book.Published
	change change
}

// change is what the current input has done to a market.
type change struct {
	book.Change
	touched bool
	// review means that its sources' states may have changed, and rebuild that their
	// number or shape may have.
	review, rebuild bool
	// handedOff is set by an operator's order.
	handedOff bool
	// resettled is set if what its sources say of the result has changed.
	resettled bool
	// A review sets outdated if the game has moved on from the prices followed, and offeredElsewhere
	// if their provider has withdrawn a market that another still lists.
	outdated, offeredElsewhere bool
}

func compareIDs(a, b *Market) int { return strings.Compare(a.ID(), b.ID()) }

// Peek returns the market unpacked, and leaves one at rest as it is.
func (c *Market) Peek() *book.Published {
	if c.working != nil {
		return &c.working.Published
	}
	p := &book.Published{}
	c.set.feeds.Markets.Packer.Unpack(c.Stored(), p)
	return p
}

// load returns the market unpacked. It stays so until a later step.
func (c *Market) load() *working {
	if c.working == nil {
		c.working = &working{}
		c.set.feeds.Markets.Packer.Unpack(c.Stored(), &c.working.Published)
		c.Use(&c.working.Published)
		c.set.workingSet.Add(c)
	}
	return c.working
}

func (c *Market) rest() {
	if c.removed {
		return
	}
	set := c.set
	set.scratch = c.working.AppendNote(set.scratch[:0])
	set.feeds.Markets.Packer.Rest(&c.Cell, set.scratch)
	c.working = nil
}

// touch has the market brought up to date at the end of this step.
func (c *Market) touch() *change {
	ch := &c.load().change
	if !ch.touched {
		ch.touched = true
		c.set.touched = append(c.set.touched, c)
	}
	return ch
}

// Review has its sources and its holds looked at again at the end of this step.
func (c *Market) Review() { c.touch().review = true }

func (c *Market) markUnsaved() {
	if !c.unsaved {
		c.unsaved = true
		c.set.unsaved = append(c.set.unsaved, c)
	}
}

// Stream returns the one that covers it.
func (c *Market) Stream() *stream.Stream { return c.current.lead().Stream }

// Followed returns the providers' markets that it takes its prices from.
func (c *Market) Followed() []*stream.Market { return c.current.appendMarkets(nil) }

// Sources returns all of the providers' markets that belong to it.
func (c *Market) Sources() (markets []*stream.Market) {
	for _, s := range c.sources {
		markets = s.appendMarkets(markets)
	}
	return markets
}

// restart is for a new term's clock.
func (c *Market) restart() {
	c.follower.Restart()
	for _, s := range c.sources {
		s.health = failover.Starting(c.set.State.Now)
	}
	c.markUnsaved()
}

func (c *Market) watch(streams []*stream.Stream) {
	watchers := c.set.watchers
	for _, s := range c.watched {
		delete(watchers[s], c)
		if len(watchers[s]) == 0 {
			delete(watchers, s)
		}
	}
	for _, s := range streams {
		if watchers[s] == nil {
			watchers[s] = map[*Market]struct{}{}
		}
		watchers[s][c] = struct{}{}
	}
	c.watched = streams
}
