package record

import (
	"hash/maphash"
	"iter"
)

// Keyed is a pointer to whatever holds a market's Record. Its ID must not change while it is in an Index.
type Keyed interface {
	comparable
	ID() string
}

// Index finds markets by ID. A map would keep a second copy of each ID, or keep alive the old Record
// that it was cut from, and takes four times the room. The zero Index is empty.
type Index[T Keyed] struct {
	// It is open addressing with linear probing. A tag has bits of the ID's hash, or is 0 for an
	// empty slot, so that a search reads hardly any Record but the one that it finds.
	tags  []uint32
	items []T
	count int
}

var indexSeed = maphash.MakeSeed()

// Len returns the number of markets.
func (x *Index[T]) Len() int { return x.count }

// Get returns the zero T if no market has the ID.
func (x *Index[T]) Get(id string) T { return find(x, maphash.String(indexSeed, id), id) }

// GetBytes is Get without a conversion.
func (x *Index[T]) GetBytes(id []byte) T { return find(x, maphash.Bytes(indexSeed, id), id) }

func find[T Keyed, ID string | []byte](x *Index[T], hash uint64, id ID) (none T) {
	if x.count == 0 {
		return none
	}
	tag := tagOf(hash)
	for i := x.home(tag); x.tags[i] != 0; i = x.next(i) {
		if x.tags[i] == tag && x.items[i].ID() == string(id) {
			return x.items[i]
		}
	}
	return none
}

func tagOf(hash uint64) uint32 { return uint32(hash) | 1 }

// home scales the tag to the table, which therefore need not double as it grows.
func (x *Index[T]) home(tag uint32) int { return int(uint64(tag) * uint64(len(x.tags)) >> 32) }

func (x *Index[T]) next(i int) int {
	if i+1 == len(x.tags) {
		return 0
	}
	return i + 1
}

// Each yields all that have the ID, where that need not be unique.
func (x *Index[T]) Each(id string) iter.Seq[T] {
	return func(yield func(T) bool) {
		if x.count == 0 {
			return
		}
		tag := tagOf(maphash.String(indexSeed, id))
		for i := x.home(tag); x.tags[i] != 0; i = x.next(i) {
			if x.tags[i] == tag && x.items[i].ID() == id && !yield(x.items[i]) {
				return
			}
		}
	}
}

// Add takes a market that is not there yet.
func (x *Index[T]) Add(item T) {
	x.count++
	if x.count*5 > len(x.tags)*4 {
		x.resize(x.count*2 + 8)
	}
	x.place(tagOf(maphash.String(indexSeed, item.ID())), item)
}

func (x *Index[T]) place(tag uint32, item T) {
	i := x.home(tag)
	for x.tags[i] != 0 {
		i = x.next(i)
	}
	x.tags[i] = tag
	x.items[i] = item
}

func (x *Index[T]) resize(slots int) {
	tags, items := x.tags, x.items
	x.tags = make([]uint32, slots)
	x.items = make([]T, slots)
	for i, tag := range tags {
		if tag != 0 {
			x.place(tag, items[i])
		}
	}
}

// Remove takes out a market that is there.
func (x *Index[T]) Remove(item T) {
	hole := x.home(tagOf(maphash.String(indexSeed, item.ID())))
	for x.items[hole] != item {
		hole = x.next(hole)
	}
	// A later item of the run moves into the hole, unless that would put it before its home.
	distance := func(from, to int) int { return (to - from + len(x.tags)) % len(x.tags) }
	for i := x.next(hole); x.tags[i] != 0; i = x.next(i) {
		if distance(x.home(x.tags[i]), i) >= distance(hole, i) {
			x.tags[hole] = x.tags[i]
			x.items[hole] = x.items[i]
			hole = i
		}
	}
	var none T
	x.tags[hole] = 0
	x.items[hole] = none
	x.count--
}

// Clear takes out all markets, and keeps their room.
func (x *Index[T]) Clear() {
	clear(x.tags)
	clear(x.items)
	x.count = 0
}

// All yields the markets in no order. None may be added or removed meanwhile.
func (x *Index[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		for i, tag := range x.tags {
			if tag != 0 && !yield(x.items[i]) {
				return
			}
		}
	}
}
