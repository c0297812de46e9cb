package normalizer

import (
	"encoding/binary"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/oddspine/oddspine/internal/pack"
)

// maxPosting is the most sources that a term may lead to. A more common one tells
// nothing and is passed over, which keeps a match's cost from growing with the catalog.
const maxPosting = 32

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

// term is a hash of a sport, a word and a span. A span counts nearStartMS since 1970. It is
// anySpan for a source at any time, and noSpan for one with no start.
type term uint64

func termOf(sport, word string, span int64) term {
	var room [128]byte
	return term(xxhash.Sum64(binary.AppendVarint(pack.Text(pack.Text(room[:0], sport), word), span)))
}

const (
	noSpan  = -1
	anySpan = -2
)

// words returns those of both sides, and the sides together, for names that have none
// but common ones.
func (s *source) words() []string {
	if !s.Fixture.hasSides() {
		return nil
	}
	home, away := s.sides().home.Key(), s.sides().away.Key()
	terms := append(s.sides().home.Terms(), s.sides().away.Terms()...)
	slices.Sort(terms)
	return append(slices.Compact(terms), min(home, away)+" "+max(home, away))
}

func (s *source) eachTerm(visit func(term)) {
	span := int64(noSpan)
	if s.Fixture.Start != 0 {
		span = s.Fixture.Start / nearStartMS
	}
	words := s.words()
	for _, word := range words {
		visit(termOf(s.Fixture.Sport, word, span))
	}
	if len(words) > 0 {
		visit(termOf(s.Fixture.Sport, words[len(words)-1], anySpan))
	}
}

func (x index) get(t term) posting {
	if s := x.single[t]; s != nil {
		return posting{few: []*source{s}}
	}
	return x.shared[t]
}

func (x index) set(t term, p posting) {
	delete(x.single, t)
	delete(x.shared, t)
	if len(p.few) == 1 {
		x.single[t] = p.few[0]
	} else if len(p.few) > 1 {
		x.shared[t] = p
	}
}

func (x index) add(s *source) {
	s.eachTerm(func(t term) {
		p := x.get(t)
		switch {
		case len(p.few) < maxPosting:
			p.few = append(p.few, s)
		case p.many == nil:
			p.many = map[*source]struct{}{s: {}}
		default:
			p.many[s] = struct{}{}
		}
		x.set(t, p)
	})
}

func (x index) remove(s *source) {
	s.eachTerm(func(t term) {
		p := x.get(t)
		delete(p.many, s)
		p.few = slices.DeleteFunc(p.few, func(other *source) bool { return other == s })
		for other := range p.many {
			if len(p.few) == maxPosting {
				break
			}
			p.few = append(p.few, other)
			delete(p.many, other)
		}
		x.set(t, p)
	})
}

// near returns each source once, in no order.
func (x index) near(s *source) (found []*source) {
	spans := []int64{anySpan}
	if own := s.Fixture.Start / nearStartMS; s.Fixture.Start != 0 {
		spans = []int64{own - 1, own, own + 1, noSpan}
	}
	for _, word := range s.words() {
		for _, span := range spans {
			p := x.get(termOf(s.Fixture.Sport, word, span))
			for _, other := range p.few {
				if len(p.many) == 0 && other != s && !slices.Contains(found, other) {
					found = append(found, other)
				}
			}
		}
	}
	return found
}
