package compare

import (
	"math/big"

	"github.com/oddspine/oddspine/market"
)

// split is how a stake is spread over an arbitrage's legs so that each pays the same. It never changes.
type split struct {
	edge       float64
	edgeText   string
	shares     []*big.Rat
	shareTexts []string
}

func newSplit(legs []leg) *split {
	total := new(big.Rat)
	for i := range legs {
		total.Add(total, legs[i].cost())
	}
	edge := minus(over(one, total), one)
	s := &split{edgeText: edge.FloatString(places)}
	s.edge, _ = edge.Float64()
	for i := range legs {
		share := over(legs[i].cost(), total)
		s.shares = append(s.shares, share)
		s.shareTexts = append(s.shareTexts, share.FloatString(places))
	}
	return s
}

// splitKey is all that the split of a few legs depends on.
type splitKey [3]struct {
	net  *big.Rat
	side market.Side
}

// maxSplits bounds those that a Comparer keeps.
const maxSplits = 1 << 12

// splitOf remembers its answers, because an arbitrage is found again whenever any source of its market moves.
func (c *Comparer) splitOf(legs []leg) *split {
	var key splitKey
	if len(legs) > len(key) {
		return newSplit(legs)
	}
	for i := range legs {
		key[i].net = legs[i].exact
		key[i].side = legs[i].side
	}
	if c.splits[key] == nil {
		if len(c.splits) == maxSplits {
			clear(c.splits)
		}
		c.splits[key] = newSplit(legs)
	}
	return c.splits[key]
}
