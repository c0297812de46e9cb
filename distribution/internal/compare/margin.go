package compare

import (
	"math"
	"math/big"
	"slices"

	"github.com/oddspine/oddspine/feed/odds"
)

// Book is the back prices of all of a market's outcomes, of which there are at
// least two. None is zero.
type Book []odds.Price

// Margin returns the sum of the implied probabilities, less 1. It is worked out
// exactly and rounded once, and is negative if backing every outcome makes a profit.
func (b Book) Margin() string {
	sum := big.NewInt(-1)
	denominator := big.NewInt(1)
	term := new(big.Int)
	for _, price := range b {
		// Reducing the fraction at each step would cost far more than it saves.
		num, den := price.Ratio()
		factor := new(big.Int).SetUint64(num)
		sum.Mul(sum, factor).Add(sum, term.Mul(denominator, term.SetUint64(den)))
		denominator.Mul(denominator, factor)
	}
	return withoutNegativeZero(new(big.Rat).SetFrac(sum, denominator).FloatString(places))
}

// Implied is the probabilities that a book's prices imply, margin and all.
type Implied []float64

// Multiplicative takes the margin from each outcome in proportion to its implied
// probability.
func (implied Implied) Multiplicative() []float64 { return scaled(slices.Clone(implied)) }

// Power raises the implied probabilities to the power at which they sum to 1. A
// negative margin makes that power less than 1.
func (implied Implied) Power() []float64 {
	// At this power even the favourite is down to an equal share.
	highest := math.Log(float64(len(implied))) / -math.Log(slices.Max(implied))
	return solve(implied, 0, highest, math.Pow)
}

// Shin takes the margin to be a bookmaker's defence against a share z of insiders.
// A negative margin has no such reading, but the same equation then has a root with
// z below 0, which keeps the result continuous as an exchange's margin crosses zero.
func (implied Implied) Shin() []float64 {
	total := sum(implied)
	return solve(implied, -1, 1, func(p, z float64) float64 {
		// The probability x is the positive root of (1-z)x² + zx = share. Each of its
		// two forms is used where it subtracts nothing, and so loses no digits.
		share := p * p / total
		root := math.Sqrt(z*z + 4*(1-z)*share)
		if z < 0 {
			return (root - z) / (2 * (1 - z))
		}
		return 2 * share / (root + z)
	})
}

// Implied returns 1/price for each outcome.
func (b Book) Implied() Implied {
	implied := make(Implied, len(b))
	for i, price := range b {
		implied[i] = probabilityOf(price)
	}
	return implied
}

func probabilityOf(price odds.Price) float64 {
	num, den := price.Ratio()
	return float64(den) / float64(num)
}

// solve finds by bisection the parameter at which the fair probabilities sum to 1.
// They must fall as it rises from low to high.
func solve(implied []float64, low, high float64, fair func(p, parameter float64) float64) []float64 {
	// The widest interval, under 2^24, ends up narrower than 2^-48.
	const halvings = 72
	result := make([]float64, len(implied))
	for range halvings {
		middle := (low + high) / 2
		for i, p := range implied {
			result[i] = fair(p, middle)
		}
		switch excess := sum(result) - 1; {
		case math.Abs(excess) < 1e-15:
			return scaled(result)
		case excess > 0:
			low = middle
		default:
			high = middle
		}
	}
	return scaled(result)
}

func scaled(values []float64) []float64 {
	total := sum(values)
	for i := range values {
		values[i] /= total
	}
	return values
}

func sum(values []float64) (total float64) {
	for _, v := range values {
		total += v
	}
	return total
}
