package view

import (
	"iter"
	"sort"
	"strings"
	"unique"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/distribution/internal/replica"
)

// maxDepartures bounds those that are kept for a shard.
const maxDepartures = 1 << 17

// Departure says that a market went, or took another feed or sport.
type Departure struct {
	ID string
	// From is where it was.
	From     unique.Handle[Origin]
	revision uint64
}

// Origin is all that a scope looks at.
type Origin struct{ Feed, Sport string }

func originOf(m replica.Market) Origin {
	t := m.Traits()
	return Origin{t.Feed, t.Sport}
}

// departures remembers where markets were, which the replica does not. Without that, a
// limited client that resumes would either keep a market that has left its scope, or be
// told to forget ones that it was never to know of.
type departures struct {
	// kept is in order of revision, and whole for the positions after horizon.
	kept    []Departure
	horizon uint64
	// trimmed counts those that went from the front, so that a scan can hold its place.
	trimmed int
	// following is whether the replica was, when last seen, past loading.
	following bool
}

func (d *departures) note(changes []replica.Change) {
	for i := range changes {
		c := &changes[i]
		if !c.Redescribed() || c.Before.IsZero() {
			continue
		}
		if from := originOf(c.Before); c.After.IsZero() || from != originOf(c.After) {
			d.kept = append(d.kept, Departure{strings.Clone(c.ID), unique.Make(from), c.Revision})
		}
	}
}

// keepUp trims the departures, and starts afresh after a load, which skips revisions.
func (d *departures) keepUp(r *replica.Replica) {
	if !d.following && !r.Loading() {
		d.trimmed += len(d.kept)
		d.kept = nil
		d.horizon = r.Position()
	}
	d.following = !r.Loading()
	for len(d.kept) > maxDepartures || len(d.kept) > 0 && d.kept[0].revision <= r.Horizon() {
		d.horizon = max(d.horizon, d.kept[0].revision)
		d.kept[0] = Departure{}
		d.kept = d.kept[1:]
		d.trimmed++
	}
}

// after returns the index in kept of the first departure past a position.
func (d *departures) after(position uint64) int {
	return sort.Search(len(d.kept), func(i int) bool { return d.kept[i].revision > position })
}

// Departures yields those past a position, each with its number, starting no lower than first.
// It needs the Listener's lock, and the shard must not be Applying.
func (s *Shard) Departures(position uint64, first int) iter.Seq2[int, Departure] {
	return func(yield func(int, Departure) bool) {
		d := &s.departures
		for i := max(first-d.trimmed, d.after(position)); i < len(d.kept); i++ {
			if !yield(d.trimmed+i, d.kept[i]) {
				return
			}
		}
	}
}

// Sighting is a position at which a market was in a scope.
type Sighting struct {
	id       string
	scope    *protocol.Scope
	shard    *Shard
	position uint64
}

// Sight reports whether a market is served, and in a scope.
func (v *View) Sight(id string, scope *protocol.Scope) (sighting Sighting, seen bool) {
	for s := range v.mayServe(id) {
		s.read(func(r *replica.Replica, _ *Status) {
			if m := s.served(id); sighting.shard == nil && !m.IsZero() {
				sighting = Sighting{id, scope, s, r.Position()}
				seen = m.Within(scope)
			}
		})
	}
	return sighting, seen
}

// Stayed reports whether a market was still in scope at a revision, going by whether it
// has left since it was sighted. That is not known until the replica has got so far.
func (since Sighting) Stayed(revision uint64) (stayed, known bool) {
	if revision <= since.position {
		return true, true
	}
	s, d := since.shard, &since.shard.departures
	s.Pause()
	defer s.Resume()
	if s.replica.Position() < revision || d.horizon > since.position {
		return false, false
	}
	for _, left := range d.kept[d.after(since.position):] {
		if was := left.From.Value(); left.ID == since.id && !since.scope.Has(was.Feed, was.Sport) {
			return false, true
		}
	}
	m := s.replica.Market(since.id)
	return m.IsZero() || m.Within(since.scope), true
}
