package normalizer

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/oddspine/oddspine/internal/pack"
	"github.com/oddspine/oddspine/normalizer/fixture"
)

// maxPosting is the most sources that a term may lead to. A more common one tells
// nothing and is passed over, which keeps a match's cost from growing with their number.
const maxPosting = 32

// rarePosting is the most for which one shared term is reason enough to compare two sources.
const rarePosting = 8

// index finds the sources that share a word with another, near it in time. Most terms lead to a
// single source, which then takes no posting. A term is in one of the two maps.
type index struct {
	single map[term]*source
	shared map[term]posting
}

// posting keeps its sources in few, until there are too many to be of use. Those in many
// only wait for it to shrink.
type posting struct {
	few  []*source
	many map[*source]struct{}
}

// term is a hash of a sport, a word and a span. A span counts half-days since 1970. It is
// anySpan for a source with any start, and noSpan for one with no start.
type term uint64

func termOf(sport, word string, span int64) term {
	var room [128]byte
	return term(xxhash.Sum64(binary.AppendVarint(pack.Text(pack.Text(room[:0], sport), word), span)))
}

const (
	noSpan  = -1
	anySpan = -2
)

// eachTerm visits those under which a profile is filed.
func eachTerm(p *fixture.Profile, visit func(term)) {
	first, last, known := p.HalfDays()
	if !known {
		first, last = noSpan, noSpan
	}
	for _, word := range p.Terms() {
		for span := first; span <= last; span++ {
			visit(termOf(p.Sport, word, span))
		}
		if known {
			visit(termOf(p.Sport, word, anySpan))
		}
	}
}

func newIndex() index { return index{map[term]*source{}, map[term]posting{}} }

func (x index) add(s *source, profile *fixture.Profile) {
	s.indexed = true
	eachTerm(profile, func(t term) {
		p, shared := x.shared[t]
		if !shared {
			only := x.single[t]
			if only == nil {
				x.single[t] = s
				return
			}
			delete(x.single, t)
			p.few = []*source{only}
		}
		switch {
		case len(p.few) < maxPosting:
			p.few = append(p.few, s)
		case p.many == nil:
			p.many = map[*source]struct{}{s: {}}
		default:
			p.many[s] = struct{}{}
		}
		x.shared[t] = p
	})
}

func (x index) remove(s *source, profile *fixture.Profile) {
	s.indexed = false
	eachTerm(profile, func(t term) {
		p, shared := x.shared[t]
		if !shared {
			delete(x.single, t)
			return
		}
		delete(p.many, s)
		p.few = slices.DeleteFunc(p.few, func(other *source) bool { return other == s })
		for other := range p.many {
			if len(p.few) == maxPosting {
				break
			}
			p.few = append(p.few, other)
			delete(p.many, other)
		}
		x.shared[t] = p
		if len(p.few) == 1 {
			x.single[t] = p.few[0]
			delete(x.shared, t)
		}
	})
}

// lookUp returns none for a term that is too common.
func (x index) lookUp(t term) []*source {
	if only := x.single[t]; only != nil {
		return []*source{only}
	}
	if p := x.shared[t]; len(p.many) == 0 {
		return p.few
	}
	return nil
}

// near returns the other sources that share two terms or a rare one with a source, in order.
func (x index) near(s *source, profile *fixture.Profile) (found []*source) {
	spans := []int64{noSpan, anySpan}
	if first, last, known := profile.HalfDays(); known {
		spans = spans[:1]
		for span := first - 1; span <= last+1; span++ {
			spans = append(spans, span)
		}
	}
	firstTerms := map[*source]int{}
	for i, word := range profile.Terms() {
		for _, span := range spans {
			sources := x.lookUp(termOf(profile.Sport, word, span))
			if len(sources) <= rarePosting {
				found = append(found, sources...)
			}
			for _, other := range sources {
				if first, seen := firstTerms[other]; !seen {
					firstTerms[other] = i
				} else if first != i {
					found = append(found, other)
				}
			}
		}
	}
	found = slices.DeleteFunc(found, func(other *source) bool { return other == s })
	slices.SortFunc(found, compareKeys)
	return slices.Compact(found)
}
