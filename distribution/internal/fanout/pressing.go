package fanout

import (
	"math"
	"slices"

	"github.com/oddspine/oddspine/market"
)

// maxPressing bounds the markets that are compared ahead of the others, and pressingMove is how far a
// price's implied probability must move for that. Such a move can use up a bookmaker's margin.
const maxPressing, pressingMove = 32, 0.02

// statusMove is the size of a change of status, which counts as more than any change of price.
const statusMove = 1

// pressingMoves has the canonical markets whose sources have moved furthest, with the largest move
// first. Those are the likeliest to open or end an opportunity.
type pressingMoves []move

type move struct {
	market string
	size   float64
}

// add leaves out the smallest move if there are too many. That market then waits its turn.
func (p *pressingMoves) add(id string, size float64) {
	moves := *p
	if size < pressingMove || len(moves) == maxPressing && size <= moves[maxPressing-1].size {
		return
	}
	if i := slices.IndexFunc(moves, func(m move) bool { return m.market == id }); i >= 0 {
		size = max(size, moves[i].size)
		moves = slices.Delete(moves, i, i+1)
	}
	moves = moves[:min(len(moves), maxPressing-1)]
	place := len(moves)
	for place > 0 && moves[place-1].size < size {
		place--
	}
	*p = slices.Insert(moves, place, move{id, size})
}

// takePressing hands the pressing markets over to a pass. Until then they are among the changed ones
// too, so one that a larger move pushes out is not forgotten.
func (c *comparisons) takePressing() (ids []string) {
	for _, m := range c.pressing {
		ids = append(ids, m.market)
		delete(c.changed, m.market)
	}
	c.pressing = c.pressing[:0]
	return ids
}

// moveOf returns the largest change of implied probability among a market's best prices.
func moveOf(before, after *market.Quote) (size float64) {
	if before.Status != after.Status {
		return statusMove
	}
	for i := range after.Selections {
		was, is := &before.Selections[i], &after.Selections[i]
		if was.Status != is.Status {
			return statusMove
		}
		size = max(size, distance(was.Back, is.Back), distance(was.Lay, is.Lay))
	}
	return size
}

func distance(before, after []market.Level) float64 {
	return math.Abs(bestProbability(before) - bestProbability(after))
}

func bestProbability(ladder []market.Level) float64 {
	if len(ladder) == 0 {
		return 0
	}
	numerator, denominator := ladder[0].Price.Ratio()
	return float64(denominator) / float64(numerator)
}
