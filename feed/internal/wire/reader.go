// Package wire reads providers' JSON in one pass, without allocating.
//
// Decoding is most of the cost of a message, and these messages are mostly short
// keys and numbers, on which a general tokenizer spends more time per call than
// per byte. This reader does only what the decoders need.
package wire

import (
	"bytes"
	"fmt"
	"iter"
)

// maxDepth bounds how deeply a message may nest.
const maxDepth = 64

// Reader walks one JSON text. After the first error every loop ends and every
// value is Missing, so a caller reads a whole message and then calls Close.
type Reader struct {
	data []byte
	// at is always at the start of a token, or at the end.
	at    int
	depth int
	// objects counts those that Object has entered.
	objects int
	err     error
}

// Reset starts on data.
func (r *Reader) Reset(data []byte) {
	*r = Reader{data: data}
	r.advance(0)
}

// Close returns the first error, or one for text that follows the value read.
func (r *Reader) Close() error {
	if r.at < len(r.data) {
		r.unexpected("the end")
	}
	return r.err
}

// Fail ends the reading with err, unless it is nil or an earlier one stands.
func (r *Reader) Fail(err error) {
	if r.err == nil && err != nil {
		r.at = len(r.data)
		r.err = err
	}
}

// Peek returns the type of the next value.
func (r *Reader) Peek() Type { return types[r.peek()] }

// Object yields the keys of the next value, which must be an object or null. The
// loop's body reads each key's value, or leaves it to be skipped.
func (r *Reader) Object() iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		r.countObject()
		for more := r.open('{', '}'); more; more = r.separator('}') {
			key := r.key()
			before := r.at
			if !yield(key) {
				return
			}
			if r.at == before {
				r.Value()
			}
		}
	}
}

func (r *Reader) countObject() {
	r.objects++
	if r.objects > Objects.Base {
		r.Check(&Objects, r.objects)
	}
}

// Check ends the reading if count is beyond the limit for this text.
func (r *Reader) Check(limit *Limit, count int) { r.Fail(limit.Check(count, len(r.data))) }

// Array is Object for the indexes of an array.
func (r *Reader) Array() iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, more := 0, r.open('[', ']'); more; i, more = i+1, r.separator(']') {
			before := r.at
			if !yield(i) {
				return
			}
			if r.at == before {
				r.Value()
			}
		}
	}
}

// TryFlatObject is for a quicker way to read an object that has no other inside it. It gives read the
// text up to the next closing brace, and moves past that if read accepts it.
func (r *Reader) TryFlatObject(read func(text []byte) bool) bool {
	if r.peek() != '{' {
		return false
	}
	end := r.at + bytes.IndexByte(r.data[r.at:], '}') + 1
	if end == r.at || !read(r.data[r.at:end]) {
		return false
	}
	r.advance(end)
	r.countObject()
	return true
}

// Tuple reads the first items of an array into cells, and returns how many items
// it has. Any other value has none.
func (r *Reader) Tuple(cells []Value) (count int) {
	if r.peek() != '[' {
		r.Value()
		return 0
	}
	for more := r.open('[', ']'); more; more = r.separator(']') {
		if v := r.Value(); count < len(cells) {
			cells[count] = v
		}
		count++
	}
	return count
}

// Value reads the next value, of any type.
func (r *Reader) Value() Value {
	start := r.at
	switch kind := r.Peek(); kind {
	case Number:
		return r.token(Number, numberEnd(r.data, start))
	case String:
		if text := r.text(); r.err == nil {
			return Value{String, text}
		}
	case Bool, Null:
		return r.token(kind, wordEnd(r.data, start))
	case Array, Object:
		r.skipContainer(kind)
		if r.err == nil {
			return Value{kind, r.data[start:r.at]}
		}
	default:
		r.unexpected("a value")
	}
	return Value{}
}

func (r *Reader) skipContainer(kind Type) {
	if kind == Array {
		r.Tuple(nil)
		return
	}
	for more := r.open('{', '}'); more; more = r.separator('}') {
		r.key()
		r.Value()
	}
}

// token takes the text up to end, which is 0 if it is malformed.
func (r *Reader) token(kind Type, end int) Value {
	if end == 0 {
		r.unexpected("a value")
		return Value{}
	}
	text := r.data[r.at:end]
	r.advance(end)
	return Value{kind, text}
}

// open enters a container, and reports whether it has an item.
func (r *Reader) open(opening, closing byte) bool {
	if r.peek() != opening {
		r.notOpening(opening)
		return false
	}
	r.advance(r.at + 1)
	if r.peek() == closing {
		r.advance(r.at + 1)
		return false
	}
	r.depth++
	if r.depth > maxDepth {
		r.Fail(fmt.Errorf("the JSON nests more than %d deep", maxDepth))
		return false
	}
	return true
}

func (r *Reader) notOpening(opening byte) {
	if r.Peek() == Null {
		r.Value()
	} else {
		r.unexpected("a JSON " + types[opening].String())
	}
}

// separator reads what follows an item, and reports whether another comes.
func (r *Reader) separator(closing byte) bool {
	c := r.peek()
	if c != ',' && c != closing {
		r.unexpected("a comma or " + string(closing))
		return false
	}
	r.advance(r.at + 1)
	if c == closing {
		r.depth--
	}
	return c == ','
}

func (r *Reader) key() []byte {
	if r.peek() != '"' {
		r.unexpected("a key")
		return nil
	}
	key := r.text()
	if r.peek() != ':' {
		r.unexpected("a colon")
		return nil
	}
	r.advance(r.at + 1)
	return key
}

func (r *Reader) peek() byte {
	if uint(r.at) < uint(len(r.data)) {
		return r.data[r.at]
	}
	return 0
}

// advance moves to the first token from i on.
func (r *Reader) advance(i int) {
	for uint(i) < uint(len(r.data)) && r.data[i] <= ' ' && spaces>>r.data[i]&1 != 0 {
		i++
	}
	r.at = i
}

const spaces uint64 = 1<<' ' | 1<<'\t' | 1<<'\r' | 1<<'\n'

func (r *Reader) unexpected(want string) {
	switch {
	case r.err != nil:
	case r.at >= len(r.data):
		r.Fail(fmt.Errorf("the JSON is cut short after %d bytes", len(r.data)))
	default:
		r.Fail(fmt.Errorf("want %s at byte %d, not %.24q", want, r.at+1, r.data[r.at:]))
	}
}

// Find returns the value of an object's member, reading no further than that.
func Find(data []byte, key string) Value {
	var r Reader
	r.Reset(data)
	for k := range r.Object() {
		if string(k) == key {
			return r.Value()
		}
	}
	return Value{}
}
