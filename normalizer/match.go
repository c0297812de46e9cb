package normalizer

import (
	"slices"

	"github.com/oddspine/oddspine/normalizer/fixture"
)

// maxDoubts bounds the suggestions for one source.
const maxDoubts = 3

// doubt is another source that one may be the same as.
type doubt struct {
	Target string `json:"target"`
	Why    string `json:"why"`
}

// candidate is a source that another may be the same as, with the evidence.
type candidate struct {
	source *source
	fixture.Verdict
	// twin is set if the two are one provider's IDs for one event.
	twin bool
}

// competing reports whether two sources are one provider's, and about the same thing. An event has only one such.
func (m *Matcher) competing(a, b *source) bool {
	return a.feed() == b.feed() && m.profile(a).Stat == m.profile(b).Stat
}

// judge weighs a pair by itself, whatever other sources there are.
func (m *Matcher) judge(s, other *source) candidate {
	a, b := m.profile(s), m.profile(other)
	k := candidate{source: other}
	if m.decisions[s.key][other.key] == Different {
		k.Why = "an operator has ruled that they differ"
		return k
	}
	k.Verdict = fixture.Compare(a, b)
	if k.Grade == fixture.Apart || s.feed() != other.feed() {
		return k
	}
	k.twin = fixture.Twins(a, b)
	switch {
	case k.twin:
		k.Grade = fixture.Sure
		k.Why = ""
	case k.MayBeListedTwice() && a.Stat == b.Stat:
		k.Grade = fixture.Doubtful
		k.Why = "one feed has both"
	default:
		k.Verdict = fixture.Verdict{Why: "one feed has both"}
	}
	return k
}

// candidates returns the sources that are not surely apart from one, the best first.
func (m *Matcher) candidates(s *source) (found []candidate) {
	for _, other := range m.index.near(s, m.profile(s)) {
		if k := m.judge(s, other); k.Grade != fixture.Apart {
			found = append(found, k)
		}
	}
	slices.SortStableFunc(found, func(a, b candidate) int { return a.Order(&b.Verdict) })
	return found
}

// compatible reports whether two sources can be in one event. If strict, they must be sure of each other.
func (m *Matcher) compatible(a, b *source, strict bool) bool {
	if m.decisions.joins(a.key, b.key) {
		return true
	}
	k := m.judge(a, b)
	if m.competing(a, b) || strict {
		return k.Grade == fixture.Sure
	}
	return k.Compatible()
}

// contested reports whether another of a source's candidates rules one out, and fits as well or better.
func (m *Matcher) contested(chosen *candidate, all []candidate) bool {
	if chosen.twin {
		return false
	}
	return slices.ContainsFunc(all, func(other candidate) bool {
		rival := other.Grade == fixture.Sure || other.Rival || chosen.ByDay() && other.Compatible()
		if other.source == chosen.source || !rival || chosen.Beats(&other.Verdict) {
			return false
		}
		return !m.compatible(chosen.source, other.source, chosen.ByDay())
	})
}

// doubtsOf returns the candidates of other events that an operator should look at.
func (m *Matcher) doubtsOf(s *source, candidates []candidate) (doubts []doubt) {
	events := []string{s.Event}
	for _, k := range candidates {
		if len(doubts) == maxDoubts {
			break
		}
		if slices.Contains(events, k.source.Event) {
			continue
		}
		events = append(events, k.source.Event)
		if why := m.whyApart(s, &k); why != "" {
			doubts = append(doubts, doubt{k.source.key, why})
		}
	}
	return doubts
}

// whyApart says what keeps a source from a candidate of another event, or "" if that needs no operator.
func (m *Matcher) whyApart(s *source, k *candidate) string {
	for _, ours := range m.mates(s) {
		for _, theirs := range m.mates(k.source) {
			if m.decisions[ours.key][theirs.key] == Different {
				return ""
			}
			if test := ours.priceTest(theirs); test.failed() {
				return test.String()
			}
		}
	}
	if k.Why == "" {
		return "several events fit"
	}
	return k.Why
}
