package book

import (
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/intern"
	"github.com/oddspine/oddspine/market"
)

// selection is the working state of one outcome.
type selection struct {
	id, name string
	status   feed.SelectionStatus
	dirty    parts
	crossed  bool
	sides    [2]ladder
	// These are nil until a provider uses them. Most never do.
	figures  *market.Figures
	exchange *exchangeLadders
}

// parts are those of a selection that may have changed since it was published.
type parts uint8

const (
	backPart parts = 1 << iota
	layPart
	figuresPart
	statusPart

	allParts = backPart | layPart | figuresPart | statusPart
)

// partOf gives the part in which each ladder shows.
var partOf = [...]parts{
	feed.Back: backPart, feed.BackDisplay: backPart, feed.BackBest: backPart,
	feed.Lay: layPart, feed.LayDisplay: layPart, feed.LayBest: layPart,
	feed.Traded: figuresPart,
}

type exchangeLadders struct {
	// ranked is indexed from feed.BackDisplay.
	ranked [4][feed.MaxRanks]market.Level
	traded ladder
	// volume is the sum of traded. It is not stated until traded has been used.
	volume odds.Amount
}

// reset makes s a new selection, and keeps what memory it can.
func (s *selection) reset(id []byte, activeByDefault bool) {
	*s = selection{id: s.id, sides: [2]ladder{s.sides[feed.Back][:0], s.sides[feed.Lay][:0]}}
	if s.id != string(id) {
		s.id = intern.Bytes(id)
	}
	if activeByDefault {
		s.status = feed.SelectionActive
	}
}

func (s *selection) clearLadders() {
	s.sides, s.exchange, s.dirty = [2]ladder{s.sides[feed.Back][:0], s.sides[feed.Lay][:0]}, nil, allParts
}

// fit says whether a change to a ladder could be made.
type fit uint8

const (
	fitted fit = iota
	tooDeep
	overdrawn
)

// change applies the figures and levels of c. A side shows so many levels, or with 0 all.
func (s *selection) change(c *feed.SelectionChange, depth int) (worst fit) {
	if c.Last.Set || c.Volume.Set || c.ProjectedSP.Set || c.Settlement != nil {
		s.changeFigures(c)
	}
	for i := range c.Levels {
		worst = max(worst, s.changeLevel(&c.Levels[i], depth))
	}
	return worst
}

func (s *selection) changeFigures(c *feed.SelectionChange) {
	s.dirty |= figuresPart
	f := s.ownFigures()
	c.Last.CopyTo(&f.Last)
	c.Volume.CopyTo(&f.Volume)
	c.ProjectedSP.CopyTo(&f.ProjectedSP)
	if settlement := c.Settlement; settlement != nil {
		settlement.SP.CopyTo(&f.SP)
		settlement.VoidFactor.CopyTo(&f.VoidFactor)
		settlement.DeadHeatFactor.CopyTo(&f.DeadHeatFactor)
		settlement.AdjustmentFactor.CopyTo(&f.AdjustmentFactor)
	}
}

// ownFigures returns the figures to be changed, and heldFigures those to be read.
func (s *selection) ownFigures() *market.Figures {
	if s.figures == nil {
		s.figures = &market.Figures{}
	}
	return s.figures
}

func (s *selection) heldFigures() market.Figures {
	if s.figures == nil {
		return market.Figures{}
	}
	return *s.figures
}

func (s *selection) setFigures(f market.Figures) {
	if f != s.heldFigures() {
		*s.ownFigures() = f
	}
}

func (s *selection) changeLevel(c *feed.LevelChange, depth int) fit {
	if c.Ladder <= feed.Lay {
		at, _, result := s.sides[c.Ladder].change(c)
		if at < depth || depth == 0 {
			s.dirty |= partOf[c.Ladder]
		}
		return result
	}
	s.dirty |= partOf[c.Ladder]
	if s.exchange == nil {
		s.exchange = &exchangeLadders{}
	}
	x := s.exchange
	if c.Ladder == feed.Traded {
		return x.trade(c)
	}
	switch ranked := &x.ranked[c.Ladder-feed.BackDisplay]; {
	case c.Op == feed.Clear:
		clear(ranked[:])
	case c.Rank >= feed.MaxRanks:
	case c.Size == odds.Millionths(0) || c.Price.IsZero():
		ranked[c.Rank] = market.Level{}
	default:
		ranked[c.Rank] = market.Level{Price: c.Price, Size: c.Size}
	}
	return fitted
}

func (x *exchangeLadders) trade(c *feed.LevelChange) fit {
	_, growth, result := x.traded.change(c)
	if c.Op == feed.Clear {
		x.volume = odds.Millionths(0)
	} else if result == fitted && !c.Price.IsZero() {
		x.volume = odds.Millionths(uint64(max(int64(x.volume.Millionths())+growth, 0)))
	}
	return result
}

// served returns one side as clients see it, from the first of its ladders that
// is not empty. The result may live in scratch.
func (s *selection) served(side feed.Ladder, preferDisplay bool, depth int, scratch *[feed.MaxRanks]market.Level) []market.Level {
	levels := []market.Level(s.sides[side])
	if s.exchange != nil && (len(levels) == 0 || preferDisplay) {
		if display := compact(&s.exchange.ranked[side], side, scratch); len(display) > 0 {
			levels = display
		} else if len(levels) == 0 {
			levels = compact(&s.exchange.ranked[side+feed.BackBest-feed.BackDisplay], side, scratch)
		}
	}
	if depth > 0 && len(levels) > depth {
		return levels[:depth]
	}
	return levels
}

// compact lists a ranked ladder's levels, best first.
func compact(ranked *[feed.MaxRanks]market.Level, side feed.Ladder, scratch *[feed.MaxRanks]market.Level) []market.Level {
	levels := scratch[:0]
	for i := range ranked {
		if ranked[i].Price.IsZero() {
			continue
		}
		levels = append(levels, ranked[i])
		for j := len(levels) - 1; j > 0 && order(side, levels[j].Price, levels[j-1].Price) < 0; j-- {
			levels[j], levels[j-1] = levels[j-1], levels[j]
		}
	}
	return levels
}

// ladder is a list of levels, best first.
type ladder []market.Level

// order is negative if a comes before b on a ladder.
func order(kind feed.Ladder, a, b odds.Price) int {
	if kind == feed.Back {
		return b.Compare(a)
	}
	return a.Compare(b)
}

// change returns an index before which the ladder is as it was, and how many millionths the level grew by.
func (l *ladder) change(c *feed.LevelChange) (at int, growth int64, result fit) {
	if c.Op == feed.Clear {
		*l = (*l)[:0]
		return 0, 0, fitted
	}
	if c.Price.IsZero() {
		return 0, 0, fitted
	}
	if len(*l) == 1 && !(*l)[0].Size.Stated() && c.Size.Millionths() > 0 {
		*l = (*l)[:0] // A ladder takes the place of a bookmaker's price.
	}
	i, found := l.search(c.Ladder, c.Price)
	var old uint64
	if found {
		old = (*l)[i].Size.Millionths()
	}
	size, by := c.Size, c.Size.Millionths()
	switch c.Op {
	case feed.Add:
		size = odds.Millionths(old + by)
	case feed.Subtract:
		if size = odds.Millionths(old - min(by, old)); by > old {
			result = overdrawn
		}
	}
	switch gone := size == odds.Millionths(0); {
	case found && gone:
		*l = slices.Delete(*l, i, i+1)
	case found:
		(*l)[i].Size = size
	case gone:
	case len(*l) == maxLevels:
		return i, 0, tooDeep
	default:
		*l = slices.Insert(*l, i, market.Level{Price: c.Price, Size: size})
	}
	return i, int64(size.Millionths()) - int64(old), result
}

// search returns the index at which a price is, or would go.
func (l ladder) search(kind feed.Ladder, price odds.Price) (int, bool) {
	// Most changes are to a level that is there, near the best.
	// Prices are in lowest terms, so to find one takes no arithmetic.
	for i := range l[:min(len(l), 16)] {
		if l[i].Price == price {
			return i, true
		}
	}
	before := -1
	if kind == feed.Back {
		before = +1
	}
	// The range first grows from the best price, for the same reason.
	low, high := 0, min(4, len(l))
	for high < len(l) && l[high-1].Price.Compare(price) == before {
		low, high = high, min(4*high, len(l))
	}
	for low < high {
		if middle := int(uint(low+high) / 2); l[middle].Price.Compare(price) == before {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low, low < len(l) && l[low].Price == price
}
