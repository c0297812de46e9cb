package record

import (
	"hash/maphash"

	"github.com/oddspine/oddspine/internal/prefetch"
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

// Prefetch brings Records into the processor's cache.
func Prefetch(t *prefetch.Toucher, records []Record) {
	for i := range records {
		r := &records[i]
		t.Text(r.body)
		prefetch.Value(t, r.description)
		prefetch.Value(t, r.roster)
		prefetch.Value(t, r.event)
	}
	for i := range records {
		t.Text(*records[i].description)
		t.Text(*records[i].roster)
		t.Text(*records[i].event)
	}
}
