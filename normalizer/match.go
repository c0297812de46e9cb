package normalizer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/oddspine/oddspine/normalizer/internal/names"
)

const (
	// Two providers' starts for one event differ by at most sameStartMS, or else an
	// operator decides, up to nearStartMS. The games of a double-header are further
	// apart than the first.
	sameStartMS = 15 * 60 * 1000
	nearStartMS = 12 * 60 * 60 * 1000
	// maxDoubts bounds the suggestions for one source.
	maxDoubts = 3
)

// doubt is another source that one may be the same as.
type doubt struct {
	Target  string `json:"target"`
	Swapped bool   `json:"swapped,omitempty"`
	Why     string `json:"why"`
}

// candidate is an event that a source may belong to. It is sure if Why is empty.
type candidate struct {
	doubt
	event    *event
	distance int64
	// rival is set if it is not sure, but a bare name may mean it as well as one that is.
	rival bool
}

// match links a source that is alone to the one event that it surely belongs to, if
// mayMove allows. Otherwise it keeps or gets an event of its own, and notes its doubts.
func (c *Catalog) match(s *source, mayMove bool) {
	if c.obey(s) {
		return
	}
	candidates := c.candidates(s)
	sure := 0
	for sure < len(candidates) && candidates[sure].Why == "" {
		sure++
	}
	contested := sure > 1 || slices.ContainsFunc(candidates, func(k candidate) bool { return k.rival })
	if sure == 1 && !contested && mayMove {
		c.joinSource(s, c.sources[candidates[0].Target], candidates[0].Swapped)
		return
	}
	if s.Event == "" {
		c.found(s)
	}
	s.Doubts, c.unsaved[sourceRow+s.key] = nil, true
	for _, k := range candidates[:min(len(candidates), maxDoubts)] {
		if k.Why == "" && contested {
			k.Why = "several events fit"
		}
		k.Why = cmp.Or(k.Why, "its start has moved, and a match would change its ID")
		s.Doubts = append(s.Doubts, k.doubt)
	}
}

// joinSource moves s to the event of target, relative to which it may be swapped.
func (c *Catalog) joinSource(s, target *source, swapped bool) {
	c.join(s, target.Event, swapped != target.Swapped)
}

// candidates returns the sure ones first, and then the nearest in time.
func (c *Catalog) candidates(s *source) []candidate {
	best := map[*event]candidate{}
	for _, other := range c.index.near(s) {
		if other.Event == s.Event || other.Event == "" {
			continue
		}
		k, possible := judge(s, other)
		k.event = c.events[other.Event]
		if known, seen := best[k.event]; possible && (!seen || k.compare(known) < 0) {
			best[k.event] = k
		}
	}
	var candidates []candidate
	for _, k := range slices.SortedFunc(maps.Values(best), candidate.compare) {
		if c.vet(s, &k) {
			candidates = append(candidates, k)
		}
	}
	slices.SortFunc(candidates, candidate.compare)
	return candidates
}

func (k candidate) compare(other candidate) int {
	return cmp.Or(
		cmp.Compare(min(len(k.Why), 1), min(len(other.Why), 1)), cmp.Compare(k.distance, other.distance),
		strings.Compare(k.Target, other.Target))
}

// vet holds a candidate against all of its event's sources, since each of two clubs of
// one town can resemble a name that resembles the other.
func (c *Catalog) vet(s *source, k *candidate) (possible bool) {
	for _, member := range k.event.sources {
		if c.decisions[s.key][member.key] == Different {
			return false
		}
		if member.key == k.Target {
			continue
		}
		other, possible := judge(s, member)
		if !possible && feedOf(member) == feedOf(s) {
			return false
		}
		if likeness, _ := compareSides(s, member); k.Why == "" && (likeness < names.Same || feedOf(member) == feedOf(s)) {
			k.Why = other.Why
			if !possible {
				k.Why = "the names differ from those of " + member.key
			}
		}
	}
	return true
}

func feedOf(s *source) string {
	feed, _ := SplitMarketID(s.key)
	return feed
}

// judge compares two sources of one sport.
func judge(s, other *source) (k candidate, possible bool) {
	likeness, swapped := compareSides(s, other)
	a, b := &s.Fixture, &other.Fixture
	k = candidate{doubt: doubt{Target: other.key, Swapped: swapped}, distance: max(a.Start-b.Start, b.Start-a.Start)}
	timed := a.Start != 0 && b.Start != 0
	switch {
	case likeness < names.Alike || timed && k.distance > nearStartMS:
		return k, false
	case feedOf(s) == feedOf(other):
		// A provider's two IDs are two events, unless nothing else tells them apart.
		if !timed || k.distance > 0 || a.Home != b.Home || a.Away != b.Away {
			k.Why = "one feed has both"
		}
		return k, likeness == names.Same && timed && k.distance <= sameStartMS
	case likeness < names.Same:
		k.Why, k.rival = "the names are only alike", likeness == names.Fitting && timed && (s.sides().home.Bare() || s.sides().away.Bare())
		return k, !timed || k.distance <= sameStartMS
	case !timed:
		k.Why = "a start is unknown"
	case k.distance > sameStartMS:
		k.Why = fmt.Sprintf("the starts are %s apart", (time.Duration(k.distance) * time.Millisecond).Round(time.Minute))
	case a.Sport == "":
		k.Why = "the sport is unknown"
	}
	return k, true
}

// compareSides returns how alike two fixtures' sides are, whichever way round fits better.
func compareSides(a, b *source) (likeness names.Likeness, swapped bool) {
	if !a.Fixture.hasSides() || !b.Fixture.hasSides() || a.Fixture.Sport != b.Fixture.Sport {
		return names.Unlike, false
	}
	straight := both(names.Compare(a.sides().home, b.sides().home), names.Compare(a.sides().away, b.sides().away))
	turned := both(names.Compare(a.sides().home, b.sides().away), names.Compare(a.sides().away, b.sides().home))
	if straight == names.Same && turned == names.Same && a.Fixture.Home != b.Fixture.Home {
		return names.Alike, false // Nothing shows which side is which.
	}
	return max(straight, turned), turned > straight
}

// SameSides reports whether two fixtures are surely between the same two sides, or have the same
// name and no sides.
func SameSides(a, b Fixture) bool {
	if !a.hasSides() && !b.hasSides() {
		return a.Name == b.Name
	}
	noAliases := &Catalog{}
	likeness, _ := compareSides(&source{Fixture: a, catalog: noAliases}, &source{Fixture: b, catalog: noAliases})
	return likeness == names.Same
}

// crossed reports whether one source's home side is the other's away side. A name that
// both have settles it, and otherwise the presumption stands.
func crossed(a, b *source, presumed bool) bool {
	straight := max(names.Compare(a.sides().home, b.sides().home), names.Compare(a.sides().away, b.sides().away)) == names.Same
	turned := max(names.Compare(a.sides().home, b.sides().away), names.Compare(a.sides().away, b.sides().home)) == names.Same
	if straight == turned {
		return presumed
	}
	return turned
}

// both counts one side that is the same as a reason to ask about the other, which may
// go by a nickname.
func both(home, away names.Likeness) names.Likeness {
	if min(home, away) == names.Unlike && max(home, away) == names.Same {
		return names.Alike
	}
	return min(home, away)
}
