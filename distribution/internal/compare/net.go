package compare

import (
	"math"
	"math/big"
	"sync"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// net is decimal odds after fees. Its Rat is shared, and never changed.
type net struct {
	exact *big.Rat
	value float64
}

func newNet(exact *big.Rat) net {
	value, _ := exact.Float64()
	return net{exact, value}
}

func (n net) compare(other net) int {
	switch {
	case n.value < other.value:
		return -1
	case n.value > other.value:
		return 1
	case n.exact == other.exact:
		return 0
	}
	return n.exact.Cmp(other.exact)
}

// text is exact where a Price can be, and otherwise has more places than any format shows.
func (n net) text(format odds.Format) string {
	const scale, highest = 1e12, 1e6
	price, err := odds.Ratio(n.exact.Num().Uint64(), n.exact.Denom().Uint64())
	if err != nil || !n.exact.Num().IsUint64() {
		price, _ = odds.Ratio(uint64(math.Round(min(n.value, highest)*scale)), scale) // That is within its bounds.
	}
	return price.Text(format)
}

// terms are all that one level's net price depends on.
type terms struct {
	price odds.Price
	fee   odds.Fee
	side  market.Side
}

// maxRemembered bounds the net prices that are kept. Venues quote from short ladders, so few are ever worked out.
const maxRemembered = 1 << 16

var remembered = struct {
	sync.Mutex
	nets map[terms]net
}{nets: map[terms]net{}}

func netOf(t terms) net {
	remembered.Lock()
	defer remembered.Unlock()
	n, known := remembered.nets[t]
	if !known {
		if len(remembered.nets) == maxRemembered {
			clear(remembered.nets)
		}
		n = newNet(t.afterFee())
		remembered.nets[t] = n
	}
	return n
}

var one = big.NewRat(1, 1)

func plus(a, b *big.Rat) *big.Rat  { return new(big.Rat).Add(a, b) }
func minus(a, b *big.Rat) *big.Rat { return new(big.Rat).Sub(a, b) }
func times(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func over(a, b *big.Rat) *big.Rat  { return new(big.Rat).Quo(a, b) }

func exactPrice(price odds.Price) *big.Rat {
	num, den := price.Ratio()
	return new(big.Rat).SetFrac(new(big.Int).SetUint64(num), new(big.Int).SetUint64(den))
}

func exactAmount(amount odds.Amount) *big.Rat { return big.NewRat(int64(amount.Millionths()), 1e6) }

// afterFee lowers a back price, and raises a lay price. A fee's rate is below 1.
func (t terms) afterFee() *big.Rat {
	price, rate := exactPrice(t.price), exactAmount(t.fee.Rate)
	if t.fee.Model == odds.PerContract {
		cost := over(one, price)
		fee := times(rate, times(cost, minus(one, cost)))
		if t.side == market.Lay {
			return over(one, minus(cost, fee))
		}
		return over(one, plus(cost, fee))
	}
	winnings, kept := minus(price, one), minus(one, rate)
	if t.side == market.Lay {
		return plus(one, over(winnings, kept))
	}
	return plus(one, times(winnings, kept))
}

// fill is the levels of one ladder that a stake takes, at one net price. The zero fill is none.
type fill struct {
	net
	levels []market.Level
}

func (f *fill) worst() market.Level { return f.levels[len(f.levels)-1] }

// countsContracts reports whether a size is in contracts that each pay 1, and not a stake.
func countsContracts(sizeUnit string) bool { return sizeUnit == "contracts" || sizeUnit == "shares" }

// stakeAt returns the backer's stake that a level has room for, given that it states a size.
func stakeAt(level market.Level, sizeUnit string) *big.Rat {
	if countsContracts(sizeUnit) {
		return over(exactAmount(level.Size), exactPrice(level.Price))
	}
	return exactAmount(level.Size)
}

// fill walks an offer's ladder. It gives none if that has too little for the stake.
func (c *Comparer) fill(o offer, side market.Side) fill {
	if !o.usable {
		return fill{}
	}
	levels := o.Back
	if side == market.Lay {
		levels = o.Lay
	}
	if len(levels) == 0 {
		return fill{}
	}
	netAt := func(i int) net { return netOf(terms{levels[i].Price, o.quote.Fee, side}) }
	if !c.stake.Stated() || !levels[0].Size.Stated() {
		return fill{netAt(0), levels[:1]}
	}
	stake := exactAmount(c.stake)
	left, returns := stake, new(big.Rat)
	for i, level := range levels {
		taken := left
		if level.Size.Stated() {
			if room := stakeAt(level, o.quote.SizeUnit); room.Cmp(left) < 0 {
				taken = room
			}
		}
		returns.Add(returns, times(taken, netAt(i).exact))
		left = minus(left, taken)
		if left.Sign() == 0 {
			return fill{newNet(over(returns, stake)), levels[:i+1]}
		}
	}
	return fill{}
}
