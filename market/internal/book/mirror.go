package book

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
)

// startMirror gives the second selection the book that the first already has.
func (m *Market) startMirror() {
	if len(m.selections) != 2 {
		return
	}
	first, second := &m.selections[0], &m.selections[1]
	second.clearLadders()
	second.ownFigures().Last = first.heldFigures().Last.Complement()
	for side, levels := range first.sides {
		for _, level := range levels {
			second.reflectLevel(feed.Set, feed.Ladder(side), level)
		}
	}
}

// reflect applies to s a change to the opposite outcome: to lay one is to back the
// other.
func (s *selection) reflect(c *feed.SelectionChange) {
	s.dirty = allParts
	if c.Last.Set {
		s.ownFigures().Last = c.Last.Value.Complement()
	}
	for _, level := range c.Levels {
		if level.Ladder <= feed.Lay {
			s.reflectLevel(level.Op, level.Ladder, market.Level{Price: level.Price, Size: level.Size})
		}
	}
}

// reflectLevel leaves it to the original to report what does not fit.
func (s *selection) reflectLevel(op feed.Op, side feed.Ladder, level market.Level) {
	s.changeLevel(&feed.LevelChange{Op: op, Ladder: feed.Lay - side, Price: level.Price.Complement(), Size: level.Size}, 0)
}
