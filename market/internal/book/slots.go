package book

import "iter"

// Slots holds markets at indexes that do not change, so that they can be read page by
// page while others come and go.
type Slots[T any] struct {
	items []*T
	free  []uint32
}

// Add returns the item's slot.
func (s *Slots[T]) Add(item *T) uint32 {
	if len(s.free) == 0 {
		s.items = append(s.items, item)
		return uint32(len(s.items) - 1)
	}
	slot := s.free[len(s.free)-1]
	s.free = s.free[:len(s.free)-1]
	s.items[slot] = item
	return slot
}

// Remove frees a slot.
func (s *Slots[T]) Remove(slot uint32) {
	s.items[slot] = nil
	s.free = append(s.free, slot)
}

// Len counts the items.
func (s *Slots[T]) Len() int { return len(s.items) - len(s.free) }

// From yields the items from a slot on, with their slots.
func (s *Slots[T]) From(first uint64) iter.Seq2[uint64, *T] {
	return func(yield func(uint64, *T) bool) {
		for slot := first; slot < uint64(len(s.items)); slot++ {
			if item := s.items[slot]; item != nil && !yield(slot, item) {
				return
			}
		}
	}
}

// All yields every item.
func (s *Slots[T]) All() iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for _, item := range s.items {
			if item != nil && !yield(item) {
				return
			}
		}
	}
}
