package fanout

import (
	"slices"

	"github.com/oddspine/oddspine/market/record"
)

// index finds the subscriptions that a change may be for.
type index struct {
	// all has one bucket at most, under the empty key.
	all, markets, events, sports, feeds keyIndex
	audiences                           audiences
	// added counts the subscriptions that were ever added.
	added uint64
}

// keyIndex holds a bucket for each entry in one of the subscriptions' lists.
type keyIndex struct {
	buckets map[string]*bucket
	// keys gives that list, sorted.
	keys func(*subscription) []string
}

// bucket holds the subscriptions that name one key, oldest first.
type bucket struct {
	subscriptions []*subscription
	// narrowed counts those that have conditions. Of them, scoped have a scope, and detailed look at
	// a market's details. removed counts those that have gone.
	narrowed, scoped, detailed int
	removed                    uint64
}

var emptyKey = []string{""}

func newIndex() index {
	by := func(keys func(*subscription) []string) keyIndex { return keyIndex{map[string]*bucket{}, keys} }
	return index{
		all: by(func(s *subscription) []string {
			if s.NamesAll() {
				return emptyKey
			}
			return nil
		}),
		markets:   by(func(s *subscription) []string { return s.Markets }),
		events:    by(func(s *subscription) []string { return s.Events }),
		sports:    by(func(s *subscription) []string { return s.Sports }),
		feeds:     by(func(s *subscription) []string { return s.Feeds }),
		audiences: audiences{known: map[audienceKey]*audience{}},
	}
}

func (x *index) keyIndexes() [5]*keyIndex {
	return [...]*keyIndex{&x.all, &x.markets, &x.events, &x.sports, &x.feeds}
}

// lookUp lists, among a few others, the oldest matching subscription of each
// connection that has one. The lists are valid until the next call.
func (x *index) lookUp(t *record.Traits, p *tuning) [6][]*subscription {
	find := func(from *keyIndex, key string) []*subscription {
		switch b := from.buckets[key]; {
		case b == nil:
			return nil
		case len(b.subscriptions) <= p.fewSubscriptions:
			return b.subscriptions
		default:
			return x.audiences.of(keyedBucket{b, from, key}, t, p.audienceSlots)
		}
	}
	return [...][]*subscription{
		find(&x.all, ""), find(&x.markets, t.Market), find(&x.events, t.EventID), find(&x.events, t.ProviderEventID),
		find(&x.sports, t.Sport), find(&x.feeds, t.Feed),
	}
}

func (x *index) add(s *subscription) {
	x.added++
	s.serial = x.added
	for _, owner := range x.keyIndexes() {
		for _, key := range owner.keys(s) {
			b := owner.buckets[key]
			if b == nil {
				b = &bucket{}
				owner.buckets[key] = b
			}
			b.subscriptions = append(b.subscriptions, s)
			if s.narrowed {
				b.narrowed++
			}
			if s.Scope != nil {
				b.scoped++
			}
			if s.Where.Detailed() {
				b.detailed++
			}
		}
	}
}

func (x *index) remove(s *subscription) {
	for _, owner := range x.keyIndexes() {
		for _, key := range owner.keys(s) {
			b := owner.buckets[key]
			b.removed++
			if s.narrowed {
				b.narrowed--
			}
			if s.Scope != nil {
				b.scoped--
			}
			if s.Where.Detailed() {
				b.detailed--
			}
			b.subscriptions = without(b.subscriptions, s)
			if len(b.subscriptions) == 0 {
				delete(owner.buckets, key)
			}
		}
	}
}

func without[T comparable](list []T, s T) []T {
	if i := slices.Index(list, s); i >= 0 {
		return slices.Delete(list, i, i+1)
	}
	return list
}
