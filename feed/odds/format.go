package odds

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strconv"
	"strings"
)

// Format is a way to write a price. The zero Format is Decimal.
type Format uint8

// The formats, each with the same price as an example.
const (
	Decimal     Format = iota // 1.909091
	American                  // -110
	Fractional                // 10/11
	Probability               // 0.52381
)

var formatNames = []string{"decimal", "american", "fractional", "probability"}

// ParseFormat returns the format with the given name.
func ParseFormat(name string) (Format, error) {
	i := slices.Index(formatNames, name)
	if i < 0 {
		return 0, fmt.Errorf("unknown odds format %.40q: use %s", name, strings.Join(formatNames, ", "))
	}
	return Format(i), nil
}

// String returns the format's name.
func (f Format) String() string { return formatNames[f] }

// MarshalText implements encoding.TextMarshaler.
func (f Format) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Format) UnmarshalText(text []byte) (err error) {
	*f, err = ParseFormat(string(text))
	return err
}

// Parse reads a price written in format f. Text that stands for decimal odds
// of 1 or less, or a probability of 0, gives the zero Price and no error.
// Digits past the eighteenth are rounded.
func Parse[T ~string | ~[]byte](text T, f Format) (Price, error) {
	price, err := parse(text, f)
	if err != nil {
		return Price{}, fmt.Errorf("%.40q is no %s price: %w", string(text), f, err)
	}
	return price, nil
}

func parse[T ~string | ~[]byte](text T, f Format) (Price, error) {
	if f == Fractional {
		return parseFraction(string(text))
	}
	n, err := scan(text)
	if err != nil && f == American {
		return parsePrintedAmerican(string(text), err)
	}
	if err != nil {
		return Price{}, err
	}
	switch f {
	case American:
		return fromAmerican(n)
	case Probability:
		return fromProbability(n)
	}
	if text[0] == '+' {
		return Price{}, errors.New("a plus sign marks American odds")
	}
	if n.negative {
		return Price{}, nil
	}
	return bounded(n.lowestTerms())
}

// parsePrintedAmerican reads what sportsbooks print in place of a plain number: even money as a word,
// or a minus sign or an en dash for the hyphen. For anything else it returns notNumber.
func parsePrintedAmerican(text string, notNumber error) (Price, error) {
	switch strings.ToLower(text) {
	case "ev", "even", "evs", "evens":
		return Price{2, 1}, nil
	}
	for _, minus := range []string{"\u2212", "\u2013"} {
		if digits, found := strings.CutPrefix(text, minus); found {
			n, err := scan("-" + digits)
			if err != nil {
				return Price{}, err
			}
			return fromAmerican(n)
		}
	}
	return Price{}, notNumber
}

func fromAmerican(n number) (Price, error) {
	if n.digits/powersOfTen[n.scale] < 100 {
		return Price{}, errors.New("it lies between -100 and +100")
	}
	stake := 100 * powersOfTen[n.scale]
	switch {
	case n.negative:
		return Ratio(n.digits+stake, n.digits)
	case n.scale == 0:
		return Fixed(n.digits+stake, 2)
	}
	return Ratio(n.digits+stake, stake)
}

func fromProbability(n number) (Price, error) {
	if n.digits == 0 {
		return Price{}, nil
	}
	num, den := n.lowestTerms()
	if n.negative || num > den {
		return Price{}, errors.New("it lies outside 0 to 1")
	}
	return bounded(den, num)
}

func parseFraction(text string) (Price, error) {
	if strings.EqualFold(text, "evens") || strings.EqualFold(text, "evs") {
		return Price{2, 1}, nil
	}
	top, bottom, found := strings.Cut(text, "/")
	if !found {
		bottom = "1"
	}
	win, winErr := strconv.ParseUint(top, 10, 64)
	stake, stakeErr := strconv.ParseUint(bottom, 10, 64)
	total, carry := bits.Add64(win, stake, 0)
	if winErr != nil || stakeErr != nil || carry != 0 {
		return Price{}, errors.New("want two whole numbers, such as 10/11")
	}
	return Ratio(total, stake)
}

// Append appends p written in format f: exactly as a fraction, and otherwise
// rounded half up to six places, with no trailing zeros. The zero Price
// appends nothing.
func (p Price) Append(dst []byte, f Format) []byte {
	if p.IsZero() {
		return dst
	}
	win := p.num - p.den
	switch {
	case f == Fractional:
		dst = append(strconv.AppendUint(dst, win, 10), '/')
		return strconv.AppendUint(dst, p.den, 10)
	case f == Probability:
		return appendMillionths(dst, scaled(p.den, million, p.num))
	case f == American && win >= p.den:
		return appendMillionths(append(dst, '+'), scaled(win, 100*million, p.den))
	case f == American:
		return appendMillionths(append(dst, '-'), scaled(p.den, 100*million, win))
	}
	return appendMillionths(dst, scaled(p.num, million, p.den))
}

// Text returns what Append would append.
func (p Price) Text(f Format) string { return string(p.Append(nil, f)) }

// AsWritten returns the price that someone gets who reads p in format f. It
// differs from p where writing rounds.
func (p Price) AsWritten(f Format) Price {
	var buf [48]byte
	written, err := parse(p.Append(buf[:0], f), f)
	if err != nil {
		return Price{} // Only the zero Price is written as no text.
	}
	return written
}

// MarshalText writes the price exactly, as a fraction.
func (p Price) MarshalText() ([]byte, error) { return p.Append(nil, Fractional), nil }

// UnmarshalText reads what MarshalText writes.
func (p *Price) UnmarshalText(text []byte) (err error) {
	if len(text) == 0 {
		*p = Price{}
		return nil
	}
	*p, err = Parse(text, Fractional)
	return err
}
