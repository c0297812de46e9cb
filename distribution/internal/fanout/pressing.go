package fanout

import (
	"cmp"
	"math"
	"slices"

	"github.com/oddspine/oddspine/market"
)

// A move is pressing if it uses up its market's slack on some board, and so is likely to open, change or
// end an opportunity. Such markets are compared ahead of the others, maxPressing at a time.
// At most maxMoves wait to be judged. The markets of any more wait their turn.
const maxPressing, maxMoves = 32, 4096

// statusMove is the size of a change of status, which counts as more than any change of price.
const statusMove = 1

// move is how far the prices of a canonical market's source have gone, in implied probability.
type move struct {
	market string
	size   float64
}

// takePressing judges the moves since its last call, and takes the pressing markets from among the changed ones.
func (p *pass) takePressing() []string {
	all := &p.comparisons
	p.mu.Lock()
	all.moves, all.judged = all.judged[:0], all.moves
	p.unlock()
	ids := mostPressing(all.judged, p.boards)
	if len(ids) == 0 {
		return nil
	}
	p.mu.Lock()
	defer p.unlock()
	for _, id := range ids {
		delete(all.changed, id)
	}
	return ids
}

// mostPressing starts with the market that has gone furthest past its slack.
func mostPressing(moves []move, boards []*board) (ids []string) {
	var excesses []move
	for _, m := range moves {
		excess := 0.0
		for _, b := range boards {
			if e := b.entries[m.market]; e != nil {
				excess = max(excess, m.size-e.slack)
			}
		}
		if excess > 0 {
			excesses = append(excesses, move{m.market, excess})
		}
	}
	slices.SortStableFunc(excesses, func(a, b move) int { return cmp.Compare(b.size, a.size) })
	for _, m := range excesses {
		if len(ids) < maxPressing && !slices.Contains(ids, m.market) {
			ids = append(ids, m.market)
		}
	}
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
