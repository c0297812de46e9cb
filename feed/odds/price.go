// Package odds holds prices and amounts exactly.
//
// A price is decimal odds as a ratio of integers in lowest terms, so 10/11,
// -110 and 21/11 are one value and compare with ==. Nothing passes through a
// float, and rounding happens once, when a value is written out.
package odds

import (
	"errors"
	"math/bits"
)

// maxOdds bounds a price, and its inverse bounds a price's distance from 1.
// Inside those bounds every format can show a price in six decimal places and
// have it read back as a price.
const maxOdds = 1_000_000

var errTooLong = errors.New("odds above 1000000")

// Price is decimal odds: what a winning stake of 1 returns. The zero Price
// means that no price is on offer.
type Price struct {
	num, den uint64
}

// Ratio returns the decimal odds num/den. Odds below 1.000001 give the zero
// Price, and odds above 1,000,000 an error.
func Ratio(num, den uint64) (Price, error) {
	if den == 0 {
		return Price{}, errors.New("division by zero")
	}
	divisor := gcd(num, den)
	return bounded(num/divisor, den/divisor)
}

// Fixed returns the decimal odds digits/10^places, within the bounds of Ratio.
func Fixed(digits uint64, places int) (Price, error) {
	if places < 0 || places > maxDigits {
		return Price{}, errors.New("too many decimal places")
	}
	if places <= 2 && digits <= maxOdds {
		if n := digits * powersOfTen[2-places]; n > 100 {
			part := hundredths[n%100]
			return Price{n/100*uint64(part.den) + uint64(part.num), uint64(part.den)}, nil
		}
	}
	return bounded(number{digits: digits, scale: places}.lowestTerms())
}

// hundredths has each n/100 in lowest terms. Nearly all prices have two places at most.
var hundredths = func() (table [100]struct{ num, den uint8 }) {
	for n := range table {
		num, den := number{digits: uint64(n), scale: 2}.lowestTerms()
		table[n].num = uint8(num)
		table[n].den = uint8(den)
	}
	return table
}()

// bounded is Ratio for a ratio that is already in lowest terms.
func bounded(num, den uint64) (Price, error) {
	switch {
	case num <= den || compareProducts(num-den, maxOdds, den, 1) < 0:
		return Price{}, nil
	case compareProducts(num, 1, den, maxOdds) > 0:
		return Price{}, errTooLong
	}
	return Price{num, den}, nil
}

// Ratio returns the decimal odds in lowest terms, or 0, 0 for the zero Price.
func (p Price) Ratio() (num, den uint64) { return p.num, p.den }

// IsZero reports whether p stands for no price.
func (p Price) IsZero() bool { return p.den == 0 }

// Compare returns -1, 0 or +1 as p is lower than, equal to or higher than q.
// The zero Price is lower than any other.
func (p Price) Compare(q Price) int {
	return compareProducts(p.num, max(q.den, 1), q.num, max(p.den, 1))
}

// Complement returns the fair odds of the opposite outcome: a probability of
// 0.37 becomes 0.63.
func (p Price) Complement() Price {
	if p.IsZero() {
		return p
	}
	q, err := bounded(p.num, p.num-p.den)
	if err != nil {
		return Price{} // The complement of the very shortest odds is out of bounds.
	}
	return q
}

// String returns the price as decimal odds.
func (p Price) String() string { return p.Text(Decimal) }

// compareProducts compares a*b with c*d without overflow.
func compareProducts(a, b, c, d uint64) int {
	leftHigh, leftLow := bits.Mul64(a, b)
	rightHigh, rightLow := bits.Mul64(c, d)
	switch {
	case leftHigh < rightHigh || leftHigh == rightHigh && leftLow < rightLow:
		return -1
	case leftHigh == rightHigh && leftLow == rightLow:
		return 0
	}
	return 1
}

func gcd(a, b uint64) uint64 {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
