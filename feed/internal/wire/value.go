package wire

import (
	"fmt"
	"strconv"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
)

// Value is one JSON value: the content of a string, or else the raw text. It may
// share memory with the payload. Its methods take the forms that providers really
// send: numbers in quotes, IDs without, times as milliseconds or RFC 3339.
type Value struct {
	Type Type
	Text []byte
}

// Null reports whether the value is null.
func (v Value) Null() bool { return v.Type == Null }

// Scalar reports whether the value is a string or a number.
func (v Value) Scalar() bool { return v.Type == String || v.Type == Number }

// Is reports whether the value's text is text.
func (v Value) Is(text string) bool { return string(v.Text) == text }

// Uint reads a whole number of zero or more.
func (v Value) Uint() (uint64, error) {
	if n, ok := shortUint(v.Text); ok {
		return n, nil
	}
	n, err := strconv.ParseUint(string(v.Text), 10, 63)
	if err != nil {
		return 0, fmt.Errorf("%.40q is not a whole number from 0 to 2^63", v.Text)
	}
	return n, nil
}

// shortUint reads up to 15 digits, which no range that we use can overflow.
func shortUint(text []byte) (n uint64, ok bool) {
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	return n, len(text) > 0 && len(text) <= 15
}

// Bool reads true or false.
func (v Value) Bool() (bool, error) {
	if !v.Is("true") && !v.Is("false") {
		return false, fmt.Errorf("%.40q is neither true nor false", v.Text)
	}
	return v.Is("true"), nil
}

// Time reads Unix milliseconds or RFC 3339.
func (v Value) Time() (int64, error) {
	if ms, ok := shortUint(v.Text); ok {
		return int64(ms), nil
	}
	if len(v.Text) > 4 && v.Text[4] == '-' {
		if t, ok := parseDate(v.Text); ok {
			return t.UnixMilli(), nil
		}
	} else if ms, err := strconv.ParseFloat(string(v.Text), 64); err == nil && ms > -1<<53 && ms < 1<<53 {
		return int64(ms), nil
	}
	return 0, fmt.Errorf("%.40q is not a time: use Unix milliseconds or RFC 3339", v.Text)
}

// dateLayouts are the forms of ISO 8601 beside RFC 3339 that programs write.
var dateLayouts = []string{
	"2006-01-02T15:04:05Z0700", "2006-01-02T15:04:05Z07",
	"2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05Z0700", "2006-01-02 15:04:05Z07",
}

// parseDate takes no date without a zone, since that could be any of many times.
func parseDate(text []byte) (t time.Time, ok bool) {
	if t.UnmarshalText(text) == nil {
		return t, true
	}
	for _, layout := range dateLayouts {
		if t, err := time.Parse(layout, string(text)); err == nil {
			return t, true
		}
	}
	return t, false
}

// Price reads a price. Null is no price.
func (v Value) Price(format odds.Format) (odds.Price, error) {
	if v.Null() {
		return odds.Price{}, nil
	}
	return odds.Parse(v.Text, format)
}

// Amount reads an amount. Null is one that is not stated.
func (v Value) Amount() (odds.Amount, error) {
	if v.Null() {
		return odds.Amount{}, nil
	}
	return odds.ParseAmount(v.Text)
}

// AppendSigned appends a number that may be negative, such as a handicap, in one
// spelling: 1.50 and +1.5 are both 1.5, and -0 is 0.
func (v Value) AppendSigned(dst []byte) ([]byte, error) {
	text := v.Text
	negative := len(v.Text) > 0 && v.Text[0] == '-'
	if negative {
		text = text[1:]
	}
	magnitude, err := odds.ParseAmount(text)
	if err != nil {
		return dst, fmt.Errorf("%.40q is not a number", v.Text)
	}
	if negative && magnitude.Millionths() != 0 {
		dst = append(dst, '-')
	}
	return magnitude.Append(dst), nil
}
