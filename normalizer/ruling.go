package normalizer

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// maxDecided bounds the sources that decisions name.
const maxDecided = 1_000_000

// Ruling is what an operator says of two sources.
type Ruling string

const (
	// Same makes them one event, with the same side at home in both.
	Same Ruling = "same"
	// Swapped makes them one event, in which the home side of one is the other's away side.
	Swapped Ruling = "swapped"
	// Different keeps them apart.
	Different Ruling = "different"
	// Undecided takes a ruling back, with the spellings that it had remembered. The pair is then judged afresh.
	Undecided Ruling = "undecided"
)

// Decision is a ruling on two sources, each FEED:PROVIDER_ID. It may come before they
// do, and lasts until both have gone. If it moves one, that is Source.
type Decision struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Ruling Ruling `json:"ruling"`
	// Remember takes the two sources' spellings for the same sides from now on.
	Remember bool `json:"remember,omitempty"`
}

// decisions holds each ruling under both of its sources.
type decisions map[string]map[string]Ruling

// joins reports whether an operator has ruled that two sources are one event.
func (d decisions) joins(a, b string) bool { return d[a][b] == Same || d[a][b] == Swapped }

// joinsAny reports whether one has ruled so of a source and any other.
func (d decisions) joinsAny(key string) bool {
	for _, ruling := range d[key] {
		if ruling != Different {
			return true
		}
	}
	return false
}

// Validate says what is wrong with a decision.
func (d Decision) Validate() error {
	for _, key := range []string{d.Source, d.Target} {
		if feed, id := SplitMarketID(key); CheckFeedName(feed) != nil || id == "" || len(id) > maxEventIDBytes {
			return fmt.Errorf("%.80q is no provider's event: write FEED:PROVIDER_ID", key)
		}
	}
	if d.Source == d.Target {
		return errors.New("the source and the target are one and the same")
	}
	if !slices.Contains([]Ruling{Same, Swapped, Different, Undecided}, d.Ruling) {
		return fmt.Errorf("unknown ruling %.40q: use same, swapped, different or undecided", d.Ruling)
	}
	if d.Remember && d.Ruling != Same && d.Ruling != Swapped {
		return errors.New("only the spellings of a pair that is accepted can be remembered")
	}
	return nil
}

// Decide takes all of the decisions in order, or with an error none.
func (m *Matcher) Decide(list []Decision) error {
	var learn []Spelling
	for i, d := range list {
		if err := d.Validate(); err != nil {
			return fmt.Errorf("decision %d: %w", i+1, err)
		}
		if !d.Remember {
			continue
		}
		if m.sources[d.Source] == nil || m.sources[d.Target] == nil {
			return fmt.Errorf("decision %d: %w: spellings can be remembered only while both events are listed", i+1, ErrUnknown)
		}
		learn = append(learn, m.spellingsOf(d)...)
	}
	if len(m.decisions)+2*len(list) > maxDecided || len(m.aliases.learned)+len(learn) > maxSpellings {
		return fmt.Errorf("decisions may name at most %d events, and remember at most %d spellings", maxDecided, maxSpellings)
	}
	withdrawn := map[[2]string]bool{}
	for _, d := range list {
		m.decide(d)
		if d.Ruling == Undecided || d.Ruling == Different {
			withdrawn[[2]string{d.Source, d.Target}] = true
			withdrawn[[2]string{d.Target, d.Source}] = true
		}
	}
	m.respell(func(s *Spelling) bool { return withdrawn[[2]string{s.Source, s.Target}] }, learn)
	return nil
}

func (m *Matcher) decide(d Decision) {
	s, target := m.sources[d.Source], m.sources[d.Target]
	if s != nil && target != nil {
		s.yields = true
		switch {
		case d.Ruling == Different && s.Event == target.Event:
			m.detach(s)
		case d.Ruling == Same || d.Ruling == Swapped:
			m.overrule(s, target)
		}
	}
	m.record(d.Source, d.Target, d.Ruling)
}

// overrule takes back the rulings that joining target's event would go against.
func (m *Matcher) overrule(s, target *source) {
	for key, ruling := range m.decisions[s.key] {
		if other := m.sources[key]; other != nil && (ruling == Different) == (other.Event == target.Event) {
			m.record(s.key, key, Undecided)
		}
	}
}

// Unlink takes a source out of its event, and keeps it apart from those that stay.
func (m *Matcher) Unlink(key string) error {
	s := m.sources[key]
	if s == nil {
		return fmt.Errorf("%w: no feed has the event %.80q", ErrUnknown, key)
	}
	if len(m.mates(s)) < 2 {
		return fmt.Errorf("%s is linked to no other event", key)
	}
	m.detach(s)
	return nil
}

// Undo takes back every ruling on a source.
func (m *Matcher) Undo(key string) error {
	var list []Decision
	for _, other := range slices.Sorted(maps.Keys(m.decisions[key])) {
		list = append(list, Decision{Source: key, Target: other, Ruling: Undecided})
	}
	if len(list) == 0 {
		return fmt.Errorf("%w: no decision is about %.80q", ErrUnknown, key)
	}
	return m.Decide(list)
}

func (m *Matcher) detach(s *source) {
	s.yields = true
	for _, other := range m.mates(s) {
		if other != s {
			m.record(s.key, other.key, Different)
		}
	}
}

// ErrUnknown means that a command names a source, suggestion or market that is not there.
var ErrUnknown = errors.New("not found")

func (m *Matcher) record(a, b string, ruling Ruling) {
	m.decisions.put(a, b, ruling)
	m.decisions.put(b, a, ruling)
	for _, key := range []string{a, b} {
		m.unsaved[decisionRow+key] = true
		if s := m.sources[key]; s != nil {
			m.unsettle(s)
		}
	}
}

func (d decisions) put(a, b string, ruling Ruling) {
	switch {
	case ruling == Undecided:
		delete(d[a], b)
		if len(d[a]) == 0 {
			delete(d, a)
		}
	case d[a] == nil:
		d[a] = map[string]Ruling{b: ruling}
	default:
		d[a][b] = ruling
	}
}

// amend replaces the rulings that join a source to others.
func (m *Matcher) amend(key string, forSame, forSwapped Ruling) {
	for other, ruling := range m.decisions[key] {
		switch ruling {
		case Same:
			m.record(key, other, forSame)
		case Swapped:
			m.record(key, other, forSwapped)
		}
	}
}

// Decisions returns those that stand, in order.
func (m *Matcher) Decisions() []Decision {
	list := []Decision{}
	for a, rulings := range m.decisions {
		for b, ruling := range rulings {
			if a > b {
				list = append(list, Decision{Source: a, Target: b, Ruling: ruling})
			}
		}
	}
	slices.SortFunc(list, func(x, y Decision) int {
		return cmp.Or(strings.Compare(x.Source, y.Source), strings.Compare(x.Target, y.Target))
	})
	return list
}
