package record

import (
	"hash/maphash"
	"runtime"
)

// Likely returns the market that most likely has the ID, or the zero T. It reads no Record to make sure.
func (x *Index[T]) Likely(id []byte) (none T) {
	if x.count == 0 {
		return none
	}
	tag := tagOf(maphash.Bytes(indexSeed, id))
	for i := x.home(tag); x.tags[i] != 0; i = x.next(i) {
		if x.tags[i] == tag {
			return x.items[i]
		}
	}
	return none
}

// Prefetch brings Records into the processor's cache. Reading one waits for memory several times
// in a row. These loops wait for many Records at once, which takes little longer than for one.
func Prefetch(records []Record) {
	sum := 0
	for i := range records {
		r := &records[i]
		sum += touch(r.body) + len(*r.description) + len(r.event.Value())
	}
	for i := range records {
		r := &records[i]
		sum += touch(*r.description) + touch(r.event.Value())
	}
	runtime.KeepAlive(sum)
}

// touch reads both ends and the middle of a part, which is never empty.
func touch(part string) int { return int(part[0]) + int(part[len(part)/2]) + int(part[len(part)-1]) }
