package normalizer

import (
	"cmp"
	"slices"
	"strings"
)

// assignEvents gives each group an event. As few sources as possible change their IDs.
func (r *round) assignEvents(position uint64) {
	slices.SortFunc(r.region, func(a, b *node) int { return compareKeys(a.source, b.source) })
	heirs := map[string]*node{}
	for _, n := range r.region {
		if heir := heirs[n.Event]; n.Event != "" && (heir == nil || r.compareHeirs(n, heir) > 0) {
			heirs[n.Event] = n
		}
	}
	for _, n := range r.region {
		if g := n.group; heirs[n.Event] == n && (g.anchor == nil || r.compareEvents(n, g.anchor) < 0) {
			g.anchor = n
		}
	}
	// Events that nobody keeps go first, which frees their IDs.
	for _, n := range r.region {
		if n.group.anchor != nil {
			r.follow(n, n.group.anchor)
		}
	}
	for _, n := range r.region {
		g := n.group
		if g.anchor == nil {
			g.anchor = slices.MinFunc(g.members, r.compareFounders)
			r.found(g.anchor.source, position)
		}
		r.follow(n, g.anchor)
	}
}

func (r *round) follow(n, anchor *node) {
	r.join(n.source, anchor.Event, anchor.Swapped != (n.turned != anchor.turned))
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// compareHeirs is positive if the first of an event's two sources has the better claim to its ID. An
// event stays with the source that it is named after: its ID and its teams would otherwise stand for another game.
func (r *round) compareHeirs(a, b *node) int {
	namedAfter := func(n *node) bool {
		ours, theirs := r.events[n.Event].Fixture, n.Fixture
		return ours.Home == theirs.Home && ours.Away == theirs.Away && ours.Start == theirs.Start
	}
	return cmp.Or(compareBools(namedAfter(a), namedAfter(b)), compareBools(b.yields, a.yields), cmp.Compare(len(a.group.members), len(b.group.members)))
}

// compareEvents is negative if a group should keep the event of the first of two members.
func (r *round) compareEvents(a, b *node) int {
	ruledToMove := func(n *node) bool { return n.yields && r.decisions.joinsAny(n.key) }
	return cmp.Or(
		compareBools(ruledToMove(a), ruledToMove(b)), cmp.Compare(r.events[a.Event].Born, r.events[b.Event].Born),
		compareBools(a.yields, b.yields), strings.Compare(a.Event, b.Event))
}

// compareFounders is negative if a new event is better named after the first of two members.
func (r *round) compareFounders(a, b *node) int {
	x, y := r.profile(a.source), r.profile(b.source)
	return cmp.Or(compareBools(x.Stat != "", y.Stat != ""), compareBools(x.Start == 0, y.Start == 0), compareKeys(a.source, b.source))
}
