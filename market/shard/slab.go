package shard

import (
	"slices"
	"sync"
)

// Small payloads wait in slabs that are used again, since on a large heap garbage costs more than a price does.
const (
	slabBytes       = 32 << 10
	maxSlabbedBytes = 2 << 10
)

// slab holds payloads in a row. The queue's mutex guards it. One whose items are discarded is left to the collector.
type slab struct {
	data []byte
	// users counts the items in it, and the lane while that is filling it.
	users int
}

var slabs = sync.Pool{New: func() any { return &slab{data: make([]byte, 0, slabBytes)} }}

// own copies a payload that is too large for a slab. Unlike keep, it needs no lock, so a large copy holds up no other feed.
func (it *item) own() {
	if p := &it.input.Payload; len(p.Data) > maxSlabbedBytes {
		p.Data = slices.Clone(p.Data)
	}
}

// keep copies an item's small payload into the lane's slab.
func (l *lane) keep(it *item) {
	p := &it.input.Payload
	if len(p.Data) == 0 || len(p.Data) > maxSlabbedBytes {
		return
	}
	if l.slab == nil || len(l.slab.data)+len(p.Data) > slabBytes {
		l.slab.release()
		l.slab = slabs.Get().(*slab)
		l.slab.users = 1
	}
	s := l.slab
	start := len(s.data)
	s.data = append(s.data, p.Data...)
	s.users++
	p.Data = slices.Clip(s.data[start:])
	it.slab = s
}

func (s *slab) release() {
	if s == nil {
		return
	}
	s.users--
	if s.users == 0 {
		s.data = s.data[:0]
		slabs.Put(s)
	}
}

// release is for items that have been stepped.
func (q *queue) release(items []item) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for i := range items {
		items[i].slab.release()
	}
	clear(items)
}
