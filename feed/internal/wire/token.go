package wire

import (
	"encoding/binary"
	"math/bits"

	"github.com/go-faster/jx"
)

// Type is the type of a JSON value.
type Type uint8

// The types. Missing is that of no value at all.
const (
	Missing Type = iota
	Null
	Bool
	Number
	String
	Array
	Object
)

func (t Type) String() string {
	return [...]string{"nothing", "null", "boolean", "number", "string", "array", "object"}[t]
}

// types gives a value's type by its first byte.
var types = [256]Type{
	'n': Null, 't': Bool, 'f': Bool, '"': String, '[': Array, '{': Object, '-': Number,
	'0': Number, '1': Number, '2': Number, '3': Number, '4': Number,
	'5': Number, '6': Number, '7': Number, '8': Number, '9': Number,
}

// text reads the string that starts at r.at, and returns its content.
func (r *Reader) text() []byte {
	start := r.at + 1
	end := plainEnd(r.data, start)
	if end < len(r.data) && r.data[end] == '"' {
		r.advance(end + 1)
		return r.data[start:end]
	}
	return r.escapedText(end)
}

// escapedText leaves a string that is not plain to a full JSON library.
func (r *Reader) escapedText(end int) []byte {
	for end < len(r.data) && r.data[end] == '\\' {
		end = plainEnd(r.data, min(end+2, len(r.data)))
	}
	if end == len(r.data) {
		r.at = end
	} else if text, err := jx.DecodeBytes(r.data[r.at : end+1]).StrAppend(nil); err == nil {
		r.advance(end + 1)
		return text
	}
	r.unexpected("a well-formed string")
	return nil
}

// plainEnd returns the index of the first quote, backslash or control character
// from i on. It looks at eight bytes at a time.
func plainEnd(data []byte, i int) int {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(data); i += 8 {
		word := binary.LittleEndian.Uint64(data[i : i+8])
		// Each subtraction sets the high bit of the lowest byte that it looks for.
		found := ((word ^ '"'*ones) - ones) | ((word ^ '\\'*ones) - ones) | (word - ' '*ones)
		if found &= ^word & highBits; found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(data) && data[i] != '"' && data[i] != '\\' && data[i] >= ' ' {
		i++
	}
	return i
}

// numberEnd returns the end of the number that starts at i, or 0 if it is malformed.
func numberEnd(data []byte, i int) int {
	if data[i] == '-' {
		i++
	}
	end := digitsEnd(data, i)
	if end == i || data[i] == '0' && end > i+1 {
		return 0
	}
	if end < len(data) && data[end] == '.' {
		i = end + 1
		end = digitsEnd(data, end+1)
		if end == i {
			return 0
		}
	}
	if end < len(data) && data[end]|0x20 == 'e' {
		if i = end + 1; i < len(data) && (data[i] == '+' || data[i] == '-') {
			i++
		}
		if end = digitsEnd(data, i); end == i {
			return 0
		}
	}
	return end
}

func digitsEnd(data []byte, i int) int {
	for uint(i) < uint(len(data)) && data[i]-'0' <= 9 {
		i++
	}
	return i
}

// wordEnd returns the end of the true, false or null that starts at i, or 0.
func wordEnd(data []byte, i int) int {
	switch rest := data[i:]; {
	case len(rest) >= 4 && (string(rest[:4]) == "true" || string(rest[:4]) == "null"):
		return i + 4
	case len(rest) >= 5 && string(rest[:5]) == "false":
		return i + 5
	}
	return 0
}
