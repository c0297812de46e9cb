package wire

import (
	"encoding/json"
	"fmt"
)

// Limit bounds how many things of one kind a message may hold. A few bytes such as {} can
// take a hundred times as much memory once they are decoded, so its size alone is no bound.
type Limit struct {
	// What names the things, in the plural.
	What string
	// Any message may hold Base of them, and a very large one as many as it has BytesEach for.
	Base, BytesEach int
}

// The limits. A market that is served takes several kilobytes however few bytes named it, so
// they allow about as many as 32 MB of real markets would have.
var (
	// Markets also counts the changes to markets.
	Markets = Limit{"markets", 100_000, 320}
	// Objects counts whatever else a message is made of, such as selections.
	Objects = Limit{"objects", 500_000, 64}

	listItems = Limit{"list items", 250_000, 128}
)

// Check returns an error if count is too many for a message of the given size.
func (l *Limit) Check(count, messageBytes int) error {
	if count <= l.Base || count <= messageBytes/l.BytesEach {
		return nil
	}
	return l.exceeded(messageBytes)
}

func (l *Limit) exceeded(messageBytes int) error {
	return fmt.Errorf("the message has more than %d %s: split it", max(l.Base, messageBytes/l.BytesEach), l.What)
}

// Unmarshal is json.Unmarshal with a bound on the items in lists, for what a provider sends.
func Unmarshal[T any](data []byte, into *T) error {
	var r Reader
	r.Reset(data)
	if err := listItems.Check(r.countItems(), len(data)); err != nil {
		return err
	}
	if err := r.Close(); err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// countItems reads the next value, and counts the items of all the arrays in it.
func (r *Reader) countItems() (count int) {
	switch r.Peek() {
	case Array:
		for range r.Array() {
			count += 1 + r.countItems()
		}
	case Object:
		for range r.Object() {
			count += r.countItems()
		}
	default:
		r.Value()
	}
	return count
}
