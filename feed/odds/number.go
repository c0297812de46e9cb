package odds

import (
	"errors"
	"math/bits"
	"strconv"
)

const (
	million   = 1_000_000
	maxDigits = 18
)

var (
	errNoNumber = errors.New("not a number")
	errTooLarge = errors.New("too large")

	powersOfTen = [maxDigits + 1]uint64{
		1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9,
		1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
	}
)

// number is digits / 10^scale. Both stay within maxDigits.
type number struct {
	digits   uint64
	scale    int
	negative bool
}

// scan reads a decimal number with an optional sign and exponent.
func scan[T ~string | ~[]byte](text T) (number, error) {
	var n number
	i := 0
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n.negative = text[0] == '-'
		i++
	}
	seen := false
	fraction := false
	full := false
	for ; i < len(text); i++ {
		digit := uint64(text[i] - '0')
		if digit > 9 {
			if text[i] != '.' || fraction {
				break
			}
			fraction = true
			continue
		}
		seen = true
		if fraction {
			n.scale++
		}
		if n.digits < powersOfTen[maxDigits-1] {
			n.digits = n.digits*10 + digit
			continue
		}
		if !full && digit >= 5 {
			n.digits++
		}
		full = true
		n.scale--
	}
	if !seen {
		return number{}, errNoNumber
	}
	if i < len(text) {
		exponent, err := strconv.ParseInt(string(text[i+1:]), 10, 16)
		if err != nil || text[i] != 'e' && text[i] != 'E' {
			return number{}, errNoNumber
		}
		n.scale -= int(exponent)
	}
	if n.scale < 0 || n.scale > maxDigits {
		return n.rescale(min(max(n.scale, 0), maxDigits))
	}
	return n, nil
}

// rescale returns n with the given scale, rounded half up.
func (n number) rescale(scale int) (number, error) {
	shift := scale - n.scale
	n.scale = scale
	switch {
	case n.digits == 0 || shift < -maxDigits:
		n.digits = 0
	case shift < 0:
		n.digits = scaled(n.digits, 1, powersOfTen[-shift])
	case shift > maxDigits || n.digits > powersOfTen[maxDigits-shift]:
		return number{}, errTooLarge
	default:
		n.digits *= powersOfTen[shift]
	}
	return n, nil
}

// lowestTerms returns the magnitude of n as a reduced ratio. The denominator
// has no factors but 2 and 5, which spares the divisions of a general gcd.
func (n number) lowestTerms() (num, den uint64) {
	num = n.digits
	den = powersOfTen[n.scale]
	for fives := n.scale; fives > 0 && num%5 == 0; fives-- {
		num /= 5
		den /= 5
	}
	twos := min(bits.TrailingZeros64(num), n.scale)
	return num >> twos, den >> twos
}

// scaled returns a*factor/divisor rounded half up. The result must fit.
func scaled(a, factor, divisor uint64) uint64 {
	high, low := bits.Mul64(a, factor)
	quotient, remainder := bits.Div64(high, low, divisor)
	if remainder >= divisor-remainder {
		quotient++
	}
	return quotient
}

func appendMillionths(dst []byte, n uint64) []byte {
	dst = strconv.AppendUint(dst, n/million, 10)
	fraction := n % million
	if fraction != 0 {
		dst = append(dst, '.')
	}
	for fraction != 0 {
		fraction *= 10
		dst = append(dst, byte('0'+fraction/million))
		fraction %= million
	}
	return dst
}
