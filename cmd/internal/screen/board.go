// Package screen shows quotes or opportunities as a table on a terminal.
package screen

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// moveShownFor is how long a price keeps the mark of its last move.
const moveShownFor = 2 * time.Second

// Options say how a Board looks.
type Options struct {
	Format odds.Format
	// Depth is how many levels of a side to show where there is room.
	Depth  int
	Colour bool
}

// Judge gives a market's current quote, and says whether a selection is usable.
type Judge func(marketID, selection string) (*market.Quote, bool)

// Board follows a subscription's events. It is not safe for concurrent use.
type Board struct {
	frame
	judge   Judge
	markets map[string]*entry
	// order is nil when it has to be worked out again.
	order []*entry
}

type entry struct {
	quote *market.Quote
	moves map[place]move
}

type place struct {
	selection string
	side      market.Side
}

// move is the last change to a best price.
type move struct {
	up bool
	at time.Time
}

// New returns an empty Board.
func New(options Options, judge Judge) *Board {
	return &Board{frame: newFrame(options), judge: judge, markets: map[string]*entry{}}
}

// Apply takes in an event.
func (b *Board) Apply(e client.Event, now time.Time) {
	switch e.Kind {
	case client.Changed:
		b.change(e.Quote, now)
	case client.Removed:
		delete(b.markets, e.Market)
		b.order = nil
	default:
		b.noteLink(e)
	}
}

func (b *Board) change(q *market.Quote, now time.Time) {
	b.noteFeed(q.Feed, q.Recorded)
	e := b.markets[q.Market]
	if e == nil {
		b.markets[q.Market] = &entry{quote: q}
		b.order = nil
		return
	}
	if compare(e.quote, q) != 0 || e.quote.Canonical != q.Canonical {
		b.order = nil
	}
	for i := range q.Selections {
		s := &q.Selections[i]
		if before := selectionAt(e.quote, i, s.ID); before != nil {
			e.note(place{s.ID, market.Back}, before.Back, s.Back, now)
			e.note(place{s.ID, market.Lay}, before.Lay, s.Lay, now)
		}
	}
	e.quote = q
}

// selectionAt finds a selection, which is most likely at index i.
func selectionAt(q *market.Quote, i int, id string) *market.Selection {
	if i < len(q.Selections) && q.Selections[i].ID == id {
		return &q.Selections[i]
	}
	return q.Selection(id)
}

func (e *entry) note(p place, before, after []market.Level, now time.Time) {
	if len(before) == 0 || len(after) == 0 || before[0].Price == after[0].Price {
		return
	}
	if e.moves == nil {
		e.moves = map[place]move{}
	}
	e.moves[p] = move{after[0].Price.Compare(before[0].Price) > 0, now}
}

func (b *Board) ordered() []*entry {
	if b.order == nil {
		b.order = slices.SortedFunc(maps.Values(b.markets), func(x, y *entry) int {
			p, q := x.quote, y.quote
			return cmp.Or(compare(b.lead(p), b.lead(q)), strings.Compare(p.Canonical, q.Canonical), compare(p, q))
		})
	}
	return b.order
}

// lead returns the market under which q is shown: its canonical one, or else itself.
func (b *Board) lead(q *market.Quote) *market.Quote {
	if e := b.markets[q.Canonical]; e != nil {
		return e.quote
	}
	return q
}

// compare keeps an event's markets together, the earliest event first and
// closed markets last. A suspension moves nothing.
func compare(a, b *market.Quote) int {
	if aClosed := a.Status == market.Closed; aClosed != (b.Status == market.Closed) {
		if aClosed {
			return 1
		}
		return -1
	}
	return cmp.Or(cmp.Compare(a.Event.Start, b.Event.Start), strings.Compare(a.Event.Name, b.Event.Name),
		strings.Compare(a.Market, b.Market))
}
