package normalizer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/internal/textfold"
	"github.com/oddspine/oddspine/normalizer/fixture"
)

// maxSpellings bounds those that are remembered.
const maxSpellings = 100_000

// Alias gives other names for a team, in one sport or, if Sport is empty, in all.
type Alias struct {
	Sport  string   `json:"sport,omitempty"`
	Name   string   `json:"name"`
	Others []string `json:"others"`
}

// Spelling is an alias that an operator had remembered when accepting a pair of sources.
type Spelling struct {
	Sport    string `json:"sport"`
	Spelling string `json:"spelling"`
	Name     string `json:"name"`
	Source   string `json:"source"`
	Target   string `json:"target"`
}

// aliasKey is a sport, or "", and a folded name.
type aliasKey struct{ sport, name string }

func (s *Spelling) key() aliasKey { return aliasKey{s.Sport, textfold.Key(s.Spelling)} }

func (k aliasKey) row() string { return spellingRow + k.sport + "/" + k.name }

// aliases leads to the names to use. Those of the settings come before those that were learned.
type aliases struct {
	configured map[aliasKey]string
	learned    map[aliasKey]Spelling
}

func (a *aliases) resolve(sport, name string) string {
	if len(a.configured)+len(a.learned) == 0 {
		return name
	}
	folded := textfold.Key(name)
	return cmp.Or(a.configured[aliasKey{sport, folded}], a.configured[aliasKey{"", folded}], a.learned[aliasKey{sport, folded}].Name, name)
}

// SetAliases replaces those of the settings.
func (m *Matcher) SetAliases(list []Alias) {
	configured, changed := map[aliasKey]string{}, map[string]bool{}
	for _, a := range list {
		for _, other := range a.Others {
			configured[aliasKey{catalog.FindSport(a.Sport).ID, textfold.Key(other)}] = a.Name
		}
	}
	for _, table := range []map[aliasKey]string{configured, m.aliases.configured} {
		for key := range table {
			if configured[key] != m.aliases.configured[key] {
				changed[key.name] = true
			}
		}
	}
	m.liftNamed(changed)
	m.aliases.configured = configured
}

// liftNamed comes before the meaning of some folded names changes, and has their sources judged again.
func (m *Matcher) liftNamed(changed map[string]bool) {
	if len(changed) == 0 {
		return
	}
	affected := func(name string) bool {
		bare, _, _ := strings.Cut(strings.Replace(name, "[", "(", 1), "(")
		return changed[textfold.Key(name)] || bare != name && changed[textfold.Key(bare)]
	}
	var named []*source
	for _, s := range m.sources {
		if f := s.Fixture; affected(f.Home) || affected(f.Away) || slices.ContainsFunc(f.Runners, affected) {
			named = append(named, s)
		}
	}
	slices.SortFunc(named, compareKeys)
	for _, s := range named {
		m.lift(s)
		s.yields = true
		m.changes.Relinked = append(m.changes.Relinked, s.key)
	}
	m.forgetProfiles()
}

// spellingsOf returns those that accepting a pair would teach.
func (m *Matcher) spellingsOf(d Decision) (spellings []Spelling) {
	s, target := m.profile(m.sources[d.Source]), m.profile(m.sources[d.Target])
	for _, pair := range fixture.Spellings(s, target, fixture.Crossed(s, target, d.Ruling == Swapped)) {
		name := m.aliases.resolve(s.Sport, pair[1])
		if textfold.Key(pair[0]) != textfold.Key(name) {
			spellings = append(spellings, Spelling{s.Sport, pair[0], name, d.Source, d.Target})
		}
	}
	return spellings
}

// respell drops the spellings for which stale is true, and learns others. It reports whether it dropped any.
func (m *Matcher) respell(stale func(*Spelling) bool, learn []Spelling) bool {
	var dropped []aliasKey
	changed := map[string]bool{}
	for key, spelling := range m.aliases.learned {
		if stale(&spelling) {
			dropped = append(dropped, key)
			changed[key.name] = true
		}
	}
	for i := range learn {
		changed[learn[i].key().name] = true
	}
	m.liftNamed(changed)
	for _, key := range dropped {
		delete(m.aliases.learned, key)
		m.unsaved[key.row()] = true
	}
	for _, spelling := range learn {
		m.aliases.learned[spelling.key()] = spelling
		m.unsaved[spelling.key().row()] = true
	}
	return len(dropped) > 0
}

// ForgetSpelling drops a remembered spelling, in every sport.
func (m *Matcher) ForgetSpelling(text string) error {
	folded := textfold.Key(text)
	if !m.respell(func(s *Spelling) bool { return s.key().name == folded }, nil) {
		return fmt.Errorf("%w: the spelling %.80q is not remembered", ErrUnknown, text)
	}
	return nil
}

// Spellings returns those that are remembered, in order.
func (m *Matcher) Spellings() []Spelling {
	list := slices.AppendSeq([]Spelling{}, maps.Values(m.aliases.learned))
	slices.SortFunc(list, func(a, b Spelling) int {
		return cmp.Or(strings.Compare(a.Sport, b.Sport), strings.Compare(a.Spelling, b.Spelling))
	})
	return list
}
