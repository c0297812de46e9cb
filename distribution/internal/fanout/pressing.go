package fanout

import (
	"cmp"
	"math"
	"slices"

	"github.com/oddspine/oddspine/market"
)

// A move is pressing if it is larger than its market's slack on some board, and so is likely to open, change
// or end an opportunity. Up to maxMoves wait to be judged together, and up to maxPressing of their markets are
// then compared ahead of the others. The rest wait their turn.
const maxPressing, maxMoves = 32, 4096

// statusMove is the size of a change of status, which counts as more than any change of price.
const statusMove = 1

// openingLead puts a move that may open a market's first opportunity ahead of the smaller moves in markets that
// have one. Those have no slack, though most of their sources are no leg of it.
const openingLead = 0.05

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
	type candidate struct {
		market string
		excess float64
	}
	var candidates []candidate
	for _, m := range moves {
		excess := 0.0
		for _, b := range boards {
			excess = max(excess, b.entries[m.market].excessOf(m.size))
		}
		if excess > 0 {
			candidates = append(candidates, candidate{m.market, excess})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.excess, a.excess) })
	for _, c := range candidates {
		if len(ids) < maxPressing && !slices.Contains(ids, c.market) {
			ids = append(ids, c.market)
		}
	}
	return ids
}

// excessOf returns how far a move goes past the slack, or 0. A nil entry's market is not wanted.
func (e *entry) excessOf(size float64) float64 {
	switch {
	case e == nil || size <= e.slack:
		return 0
	case e.isEmpty():
		return size - e.slack + openingLead
	}
	return size - e.slack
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
