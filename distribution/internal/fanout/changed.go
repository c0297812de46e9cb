package fanout

import (
	"math"
	"slices"

	"github.com/oddspine/oddspine/distribution/internal/replica"
	"github.com/oddspine/oddspine/market"
)

// maxPressing bounds the markets that are compared ahead of the others, and pressingMove is how far a
// price's implied probability must move for that. Such a move can use up a bookmaker's margin.
const maxPressing, pressingMove = 32, 0.02

// note lists the canonical markets that some changes bear on.
func (c *comparisons) note(changes []replica.Change) {
	if len(c.boards) == 0 {
		return
	}
	for i := range changes {
		switch change := &changes[i]; {
		case market.IsCanonical(change.ID):
			c.changed[change.ID] = struct{}{}
		case change.Redescribed():
			c.noteSource(change.Before)
			c.noteSource(change.After)
		default:
			id := c.noteSource(change.After)
			if id != "" && len(c.pressing) < maxPressing && c.isPressing(change) && !slices.Contains(c.pressing, id) {
				c.pressing = append(c.pressing, id)
			}
		}
	}
	c.signal()
}

// noteSource returns the source's canonical market, or "".
func (c *comparisons) noteSource(m replica.Market) (id string) {
	if !m.IsZero() {
		id = m.Canonical()
	}
	if id != "" {
		c.changed[id] = struct{}{}
	}
	return id
}

// isPressing reports whether a change of prices or status is likely to open or end an opportunity.
func (c *comparisons) isPressing(change *replica.Change) bool {
	before, after := change.Delta(&c.sides)
	if before.Status != after.Status {
		return true
	}
	for i := range after.Selections {
		was, is := &before.Selections[i], &after.Selections[i]
		if was.Status != is.Status || movedFar(was.Back, is.Back) || movedFar(was.Lay, is.Lay) {
			return true
		}
	}
	return false
}

func movedFar(before, after []market.Level) bool {
	return math.Abs(bestProbability(before)-bestProbability(after)) >= pressingMove
}

func bestProbability(ladder []market.Level) float64 {
	if len(ladder) == 0 {
		return 0
	}
	numerator, denominator := ladder[0].Price.Ratio()
	return float64(denominator) / float64(numerator)
}
