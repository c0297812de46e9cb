package normalizer

import (
	"cmp"
	"maps"
	"slices"

	"github.com/oddspine/oddspine/normalizer/fixture"
)

// Settle judges all that has changed since it was last called, at a position of the journal. The
// Changes are the caller's.
//
// Two sources are joined if each is the other's best fit, or an operator has ruled so. Our events
// are the groups that those joins make, as far as every member can be with every other.
func (m *Matcher) Settle(position uint64) Changes {
	if len(m.unsettled) > 0 {
		r := round{Matcher: m, nodes: map[*source]*node{}}
		r.run(position)
	}
	changes := m.changes
	m.changes = Changes{}
	for _, keys := range []*[]string{&changes.Relinked, &changes.Regrouped} {
		slices.Sort(*keys)
		*keys = slices.Compact(*keys)
	}
	return changes
}

// round is one run of Settle.
type round struct {
	*Matcher
	nodes map[*source]*node
	// region holds the sources whose events may change, and joins those among them.
	region []*node
	joins  []join
}

// node is a source that a round has looked at.
type node struct {
	*source
	candidates []candidate
	// group is nil outside the region. turned says which way round the source is within it.
	group  *group
	turned bool
}

// group is the sources that will share an event.
type group struct {
	members []*node
	// anchor is the member whose event the others join.
	anchor *node
}

// join is a reason to put two sources in one group.
type join struct {
	a, b  *node
	ruled bool
	candidate
}

func (r *round) run(position uint64) {
	changed := slices.SortedFunc(maps.Keys(r.unsettled), compareKeys)
	r.unsettled = map[*source]struct{}{}
	for _, s := range changed {
		if !s.indexed {
			r.index.add(s, r.profile(s))
		}
	}
	for _, s := range changed {
		for _, k := range r.include(s).candidates {
			r.include(k.source)
		}
	}
	for i := 0; i < len(r.region); i++ {
		r.spread(r.region[i])
	}
	slices.SortFunc(r.joins, r.compareJoins)
	for i := range r.joins {
		r.merge(&r.joins[i])
	}
	r.assignEvents(position)
	for _, n := range r.region {
		r.conclude(n)
	}
}

func (r *round) node(s *source) *node {
	n := r.nodes[s]
	if n == nil {
		n = &node{source: s, candidates: r.candidates(s)}
		r.nodes[s] = n
	}
	return n
}

// include adds a source to the region, as a group of its own.
func (r *round) include(s *source) *node {
	n := r.node(s)
	if n.group == nil {
		n.group = &group{members: []*node{n}}
		r.region = append(r.region, n)
	}
	return n
}

// spread takes in those that a source is with now or is to be with, and notes its joins.
func (r *round) spread(n *node) {
	for _, mate := range r.mates(n.source) {
		r.include(mate)
	}
	for key, ruling := range r.decisions[n.key] {
		target := r.sources[key]
		if target == nil || ruling == Different {
			continue
		}
		j := join{a: n, b: r.include(target), ruled: true}
		j.Swapped = fixture.Crossed(r.profile(n.source), r.profile(target), ruling == Swapped)
		r.addJoin(j)
	}
	for i := range n.candidates {
		if k := &n.candidates[i]; r.prefers(n, k.source) && r.prefers(r.node(k.source), n.source) {
			r.addJoin(join{a: n, b: r.include(k.source), candidate: *k})
		}
	}
}

// addJoin takes each once, though both of its ends come to it.
func (r *round) addJoin(j join) {
	if j.a.key < j.b.key {
		r.joins = append(r.joins, j)
	}
}

// prefers reports whether a source is sure of another, and has no other candidate that it would have to choose between.
func (r *round) prefers(n *node, other *source) bool {
	i := slices.IndexFunc(n.candidates, func(k candidate) bool { return k.source == other })
	return i >= 0 && n.candidates[i].Grade == fixture.Sure && !r.contested(&n.candidates[i], n.candidates)
}

// compareJoins puts the surest first, since an earlier one may rule out a later.
func (r *round) compareJoins(x, y join) int {
	rank := func(j join) int {
		switch test := j.a.priceTest(j.b.source); {
		case j.ruled:
			return 0
		case j.twin:
			return 1
		case test.Target != "" && !test.failed():
			return 2
		}
		return 3
	}
	return cmp.Or(cmp.Compare(rank(x), rank(y)), x.Order(&y.Verdict), compareKeys(x.a.source, y.a.source), compareKeys(x.b.source, y.b.source))
}

// merge makes one group of a join's two, if nothing speaks against that.
func (r *round) merge(j *join) {
	into, from := j.a.group, j.b.group
	if into == from {
		return
	}
	for _, x := range into.members {
		for _, y := range from.members {
			if !r.mayShare(x.source, y.source, j) {
				return
			}
		}
	}
	turn := j.a.turned != j.b.turned != j.Swapped
	for _, n := range from.members {
		n.group = into
		n.turned = n.turned != turn
	}
	into.members = append(into.members, from.members...)
}

func (r *round) mayShare(x, y *source, j *join) bool {
	switch {
	case r.decisions[x.key][y.key] == Different:
		return false
	case j.ruled:
		return true
	case x.priceTest(y).failed():
		return false
	case x == j.a.source && y == j.b.source:
		return true
	// An operator has joined names that the rules cannot.
	case !r.competing(x, y) && (r.decisions.joinsAny(x.key) || r.decisions.joinsAny(y.key)):
		return true
	}
	return r.compatible(x, y, false)
}

func (r *round) conclude(n *node) {
	doubts := r.doubtsOf(n.source, n.candidates)
	if n.Judged != RulesVersion || !slices.Equal(doubts, n.Doubts) {
		r.unsaved[sourceRow+n.key] = true
	}
	n.Doubts = doubts
	n.Judged = RulesVersion
	n.yields = false
}
