package hold

import (
	"slices"

	"github.com/oddspine/oddspine/market"
)

// These bound what one hold, and one of its sources, remembers. Past them, the oldest is forgotten.
const maxSources, maxSuccessors = 1024, 64

// source is a provider's market, selection or event that a hold has covered. It stays covered
// under its own ID, whatever canonical ID it has later, and so does its canonical market.
type source struct {
	market.Scope
	// Canonical is what it last belonged to.
	Canonical market.Scope `json:"canonical,omitzero"`
	// Since is the position from which it is covered. Those with the earliest are the hold's first.
	Since   uint64  `json:"since"`
	Listing listing `json:"listing"`
	// Withdrawn is set while its provider does not offer it.
	Withdrawn  bool        `json:"withdrawn,omitempty"`
	Successors []successor `json:"successors,omitempty"`

	hold *Record
}

// changeFunc is told of a hold whose record has changed, with the canonical scopes that it has left
// and reached. Either may be zero.
type changeFunc func(h *market.Hold, was, now market.Scope)

func (s *Set) index(src *source) {
	s.sources.add(src.Scope, src)
	s.sourcesByCanonical.add(src.Canonical, src)
	for _, name := range src.Listing.names() {
		s.sourcesByName.add(name, src)
	}
}

func (s *Set) unindex(src *source) {
	s.sources.remove(src.Scope, src)
	s.sourcesByCanonical.remove(src.Canonical, src)
	for _, name := range src.Listing.names() {
		s.sourcesByName.remove(name, src)
	}
}

func (h *Record) find(scope market.Scope) *source {
	for _, src := range h.Sources {
		if src.Scope == scope {
			return src
		}
	}
	return nil
}

func (s *Set) remember(h *Record, scope market.Scope, since uint64) {
	if h.find(scope) != nil {
		return
	}
	if len(h.Sources) == maxSources {
		oldest := h.Sources[0]
		s.forget(h, func(src *source) bool { return src == oldest })
	}
	src := &source{Scope: scope, Since: since, hold: h}
	h.Sources = append(h.Sources, src)
	s.index(src)
}

func (s *Set) forget(h *Record, which func(*source) bool) {
	for _, src := range h.Sources {
		if which(src) {
			s.unindex(src)
		}
	}
	h.Sources = slices.DeleteFunc(h.Sources, which)
}

// enrol brings the holds on a provider's market up to date with its IDs and its description, at
// a position.
func (s *Set) enrol(q *market.Quote, position uint64, changed changeFunc) {
	for _, h := range slices.Concat(s.placed[market.Scope{Market: q.Market}], s.placed[providersEvent(q)]) {
		s.remember(h, h.Scope, position)
		s.follow(tie{hold: h, own: h.Scope}, q, changed)
	}
	for _, h := range s.onMeeting(q) {
		s.remember(h, providersEvent(q), position)
	}
	for _, t := range s.tiesOf(q) {
		s.remember(t.hold, t.sourceScope(q), position)
	}
	for _, src := range s.sourcesOf(q) {
		was := *src
		s.unindex(src)
		if now := canonicalScope(src.Scope, q); now != (market.Scope{}) {
			src.Canonical = now
		}
		src.Listing = listingOf(src.Scope, q)
		s.index(src)
		if src.Canonical != was.Canonical || src.Listing != was.Listing {
			changed(&src.hold.Hold, was.Canonical, src.Canonical)
		}
	}
}

func (s *Set) sourcesOf(q *market.Quote) []*source {
	return slices.Concat(s.sources[market.Scope{Market: q.Market}], s.sources[providersEvent(q)])
}

// isFirst reports whether a scope is among those that the hold covered first.
func (h *Record) isFirst(scope market.Scope) bool {
	src := h.find(scope)
	return src != nil && !slices.ContainsFunc(h.Sources, func(other *source) bool { return other.Since < src.Since })
}

// split is for a source that an operator's ruling has parted from others, which stay. The hold
// goes with the side that it covered first. If it covered both from the start, it leaves a source
// only if the ruling named that one.
func (s *Set) split(t tie, left *market.Quote, staying []*market.Quote, named bool, changed changeFunc) {
	h, scope := t.hold, t.sourceScope(left)
	firstStays := slices.ContainsFunc(staying, func(q *market.Quote) bool {
		return slices.ContainsFunc(s.sourcesOf(q), func(src *source) bool { return src.hold == h && h.isFirst(src.Scope) })
	})
	switch {
	case !h.isFirst(scope) || firstStays && named:
		s.forget(h, func(src *source) bool { return src.Scope == scope })
	case !firstStays:
		since := h.find(scope).Since
		s.forget(h, func(src *source) bool { return src.Since > since })
		s.follow(t, left, changed)
	}
	changed(&h.Hold, t.through, market.Scope{})
}
