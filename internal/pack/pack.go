// Package pack has the primitives of the binary formats on disk and in the
// log: varints, flags and length-prefixed strings.
package pack

import (
	"encoding/binary"
	"errors"
	"math/bits"
)

// ErrDamaged means that data ended early or holds an impossible value.
var ErrDamaged = errors.New("damaged or cut short")

// Uint appends n.
func Uint(dst []byte, n uint64) []byte { return binary.AppendUvarint(dst, n) }

// Int appends n.
func Int(dst []byte, n int64) []byte { return binary.AppendVarint(dst, n) }

// Count appends the length of a list.
func Count(dst []byte, n int) []byte { return Uint(dst, uint64(n)) }

// Bool appends b.
func Bool(dst []byte, b bool) []byte {
	if b {
		return append(dst, 1)
	}
	return append(dst, 0)
}

// Text appends text behind its length.
func Text[T ~string | ~[]byte](dst []byte, text T) []byte {
	return append(Count(dst, len(text)), text...)
}

// Numbers below oneByteLimit take one byte. Most lengths do, so they are read without a loop.
const oneByteLimit = 0x80

// Reader reads what the functions above append. After a failure every method
// returns a zero value, so a caller reads a whole structure and then looks at
// Err once.
type Reader struct {
	data []byte
	err  error
}

// NewReader returns a Reader of data.
func NewReader(data []byte) Reader { return Reader{data: data} }

// Reset starts reading other data. A failure stands.
func (r *Reader) Reset(data []byte) { r.data = data }

// Err returns the first failure.
func (r *Reader) Err() error { return r.err }

// Fail records err, unless an earlier failure stands.
func (r *Reader) Fail(err error) {
	if r.err == nil {
		r.data = nil
		r.err = err
	}
}

// Rest returns the unread bytes without consuming them.
func (r *Reader) Rest() []byte { return r.data }

// Take consumes n bytes and returns them, sharing the Reader's memory.
func (r *Reader) Take(n int) []byte {
	if n > len(r.data) {
		r.Fail(ErrDamaged)
		return nil
	}
	taken := r.data[:n:n]
	r.data = r.data[n:]
	return taken
}

// Byte reads one byte.
func (r *Reader) Byte() byte {
	if len(r.data) == 0 {
		r.Fail(ErrDamaged)
		return 0
	}
	b := r.data[0]
	r.data = r.data[1:]
	return b
}

// Bool reads a flag.
func (r *Reader) Bool() bool { return r.Byte() != 0 }

// Uint reads an unsigned number.
func (r *Reader) Uint() uint64 {
	if len(r.data) > 0 && r.data[0] < oneByteLimit {
		n := r.data[0]
		r.data = r.data[1:]
		return uint64(n)
	}
	if ends := EndsInWord(r.data); ends != 0 {
		// Revisions and times take six to eight bytes, so all their groups of seven bits are joined at once.
		n := binary.LittleEndian.Uint64(r.data) & (ends ^ (ends - 1))
		n = n&0x007f007f007f007f | n&0x7f007f007f007f00>>1
		n = n&0x00003fff00003fff | n&0x3fff00003fff0000>>2
		r.data = r.data[bits.TrailingZeros64(ends)/wordBytes+1:]
		return n&0x000000000fffffff | n&0x0fffffff00000000>>4
	}
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.Fail(ErrDamaged)
		return 0
	}
	r.data = r.data[size:]
	return n
}

const wordBytes = 8

// EndsInWord has the top bit of each of the first eight bytes that ends a number. It is 0 if data is shorter.
func EndsInWord(data []byte) uint64 {
	if len(data) < wordBytes {
		return 0
	}
	return ^binary.LittleEndian.Uint64(data) & 0x8080808080808080
}

// Int reads a signed number.
func (r *Reader) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// Count reads the length of a list whose items take at least a byte each, so
// that damaged data cannot ask for a huge allocation.
func (r *Reader) Count() int {
	n := r.Uint()
	if n > uint64(len(r.data)) {
		r.Fail(ErrDamaged)
		return 0
	}
	return int(n)
}

// Bytes reads text, sharing the Reader's memory.
func (r *Reader) Bytes() []byte {
	if data := r.data; len(data) > 0 && data[0] < oneByteLimit && int(data[0]) < len(data) {
		end := 1 + int(data[0])
		r.data = data[end:]
		return data[1:end:end]
	}
	return r.Take(r.Count())
}

// Text reads text into a string of its own.
func (r *Reader) Text() string { return string(r.Bytes()) }

// Value reads a value with a function that returns it and the number of bytes
// that it took, or 0 bytes for damaged data.
func Value[T any](r *Reader, unpack func([]byte) (T, int)) T {
	value, size := unpack(r.data)
	if size == 0 {
		r.Fail(ErrDamaged)
	}
	r.data = r.data[size:]
	return value
}
