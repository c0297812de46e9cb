package normalizer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/normalizer/fixture"
	"github.com/oddspine/oddspine/normalizer/internal/slug"
)

// Source is a provider's event as an operator sees it.
type Source struct {
	Key string `json:"key"`
	fixture.Fixture
	// Event is our ID for it.
	Event   string `json:"event"`
	Swapped bool   `json:"swapped,omitempty"`
}

func (s *source) public() Source { return Source{s.key, *s.Fixture, s.Event, s.Swapped} }

// Sources returns every source, in order of our event.
func (m *Matcher) Sources() []Source {
	list := []Source{}
	for _, id := range slices.Sorted(maps.Keys(m.events)) {
		for _, s := range m.events[id].sources {
			list = append(list, s.public())
		}
	}
	return list
}

// Suggestion is a pair of sources that waits for review.
type Suggestion struct {
	ID     string `json:"id"`
	Source Source `json:"source"`
	Target Source `json:"target"`
	// Ruling is the one that accepts it: Same or Swapped.
	Ruling Ruling `json:"ruling"`
	// Why says what speaks against the pair, and Agreed what speaks for it.
	Why    string `json:"why"`
	Agreed string `json:"agreed"`
}

// Suggestions returns the review queue, soonest start first. It has each pair of events once.
func (m *Matcher) Suggestions() []Suggestion {
	byEvents := map[[2]string]Suggestion{}
	for _, s := range m.sources {
		for _, d := range s.Doubts {
			target := m.sources[d.Target]
			if target == nil || target.Event == s.Event || m.decisions[s.key][d.Target] != "" {
				continue
			}
			if m.hasPartner(s, target) && m.hasPartner(target, s) {
				continue // Each has been matched with another game of the other's feed.
			}
			suggestion := m.suggest(s, target, d.Why)
			pair := [2]string{min(s.Event, target.Event), max(s.Event, target.Event)}
			if other, listed := byEvents[pair]; !listed || compareSuggestions(suggestion, other) < 0 {
				byEvents[pair] = suggestion
			}
		}
	}
	list := slices.AppendSeq([]Suggestion{}, maps.Values(byEvents))
	slices.SortFunc(list, compareSuggestions)
	return list
}

func compareSuggestions(a, b Suggestion) int {
	return cmp.Or(cmp.Compare(a.Source.Start, b.Source.Start), strings.Compare(a.Source.Key, b.Source.Key),
		strings.Compare(a.Target.Key, b.Target.Key), strings.Compare(a.Why, b.Why))
}

// suggest makes the one of the younger event the source, which is the one to change its IDs.
func (m *Matcher) suggest(s, target *source, why string) Suggestion {
	if cmp.Or(cmp.Compare(m.events[s.Event].Born, m.events[target.Event].Born), compareKeys(s, target)) < 0 {
		s, target = target, s
	}
	a, b := m.profile(s), m.profile(target)
	verdict := fixture.Compare(a, b)
	ruling := Same
	if fixture.Crossed(a, b, verdict.Swapped) {
		ruling = Swapped
	}
	return Suggestion{slug.Digest(s.key + "\n" + target.key), s.public(), target.public(), ruling, why, verdict.Agreed()}
}

// hasPartner reports whether s shares its event with another source of other's feed.
func (m *Matcher) hasPartner(s, other *source) bool {
	return slices.ContainsFunc(m.mates(s), func(member *source) bool { return member != s && member.feed() == other.feed() })
}

// Reason says why a source is or is not joined to another.
type Reason struct {
	Target Source `json:"target"`
	// Outcome is joined, review or apart.
	Outcome string `json:"outcome"`
	// Agreed says what speaks for the pair, and Against what does not.
	Agreed  string `json:"agreed"`
	Against string `json:"against"`
}

// Explanation is all that has been decided about a source.
type Explanation struct {
	Source  Source   `json:"source"`
	Reasons []Reason `json:"reasons"`
}

// Explain gives the reasons for a source and a target. If that is empty, it gives them for every
// source that was looked at.
func (m *Matcher) Explain(key, target string) (Explanation, error) {
	s := m.sources[key]
	if s == nil {
		return Explanation{}, fmt.Errorf("%w: no feed has the event %.80q", ErrUnknown, key)
	}
	others := slices.Concat(m.mates(s), m.index.near(s, m.profile(s)))
	if target != "" {
		others = []*source{m.sources[target]}
		if others[0] == nil {
			return Explanation{}, fmt.Errorf("%w: no feed has the event %.80q", ErrUnknown, target)
		}
	}
	slices.SortFunc(others, compareKeys)
	explanation := Explanation{s.public(), []Reason{}}
	for _, other := range slices.Compact(others) {
		if other != s {
			explanation.Reasons = append(explanation.Reasons, m.reason(s, other))
		}
	}
	order := []string{"joined", "review", "apart"}
	slices.SortStableFunc(explanation.Reasons, func(a, b Reason) int { return slices.Index(order, a.Outcome) - slices.Index(order, b.Outcome) })
	return explanation, nil
}

func (m *Matcher) reason(s, other *source) Reason {
	k := m.judge(s, other)
	r := Reason{Target: other.public(), Outcome: "apart", Against: k.Why}
	agreed := []string{k.Agreed()}
	if m.decisions.joins(s.key, other.key) {
		agreed = append(agreed, "an operator's ruling")
	}
	if test := s.priceTest(other); test.Target != "" && !test.failed() {
		agreed = append(agreed, fmt.Sprintf("prices %.0f points of probability apart", test.Points))
	}
	r.Agreed = strings.TrimPrefix(strings.Join(agreed, ", "), ", ")
	switch {
	case s.Event == other.Event:
		r.Outcome = "joined"
	case k.Grade == fixture.Apart:
	case m.whyApart(s, &k) == "":
		r.Against = "an operator has ruled that their events differ"
	case m.hasPartner(s, other) && m.hasPartner(other, s):
		r.Against = cmp.Or(k.Why, "each has a better fit")
	default:
		r.Outcome = "review"
		r.Against = m.whyApart(s, &k)
	}
	return r
}
