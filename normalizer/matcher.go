package normalizer

import (
	"maps"
	"slices"

	"github.com/oddspine/oddspine/normalizer/fixture"
)

// RulesVersion rises whenever the rules or the catalog could judge a pair otherwise. Stored joins
// of another version are judged again.
const RulesVersion = 3

// Matcher gives providers' events our IDs, and one ID to those that are the same. A provider's
// event is a source, named by EventID. It is not safe for concurrent use.
//
// Which sources are joined depends on what providers have said and operators have ruled, and not
// on the order in which that came. Changes take effect together, at the next Settle.
type Matcher struct {
	shard     string
	sources   map[string]*source
	events    map[string]*event
	index     index
	aliases   aliases
	decisions decisions
	markets   marketRulings

	// unsettled are the sources to judge at the next Settle.
	unsettled map[*source]struct{}
	changes   Changes
	// parsed are the sources that have a profile.
	parsed  []*source
	unsaved map[string]bool
}

// source is one provider's event. The exported fields are saved.
type source struct {
	Fixture *fixture.Fixture `json:"fixture"`
	Event   string           `json:"event"`
	// Doubts are the sources that it may be the same as.
	Doubts []doubt `json:"doubts,omitempty"`
	// PriceTests are those that it has had with other sources.
	PriceTests []priceTest `json:"price_tests,omitempty"`
	Swapped    bool        `json:"swapped,omitempty"`
	// Judged is the RulesVersion by which it was last judged, or 0 if it is to be judged again.
	Judged uint8 `json:"judged,omitempty"`

	// yields is set, until the next Settle, if it should be the one to change its IDs.
	yields bool
	// indexed is set while the index has it.
	indexed bool
	key     string
	// profile is nil except between a use and the next Save, since it is larger than all the rest.
	profile *fixture.Profile
}

func (s *source) feed() string {
	feed, _ := SplitMarketID(s.key)
	return feed
}

// Changes lists the sources, by key and in order, for which a Settle has changed something.
type Changes struct {
	// Relinked have another event, or other sides. Regrouped share their event with other sources than before.
	Relinked, Regrouped []string
}

// NewMatcher returns an empty one, whose IDs hold the shard's name.
func NewMatcher(shard string, configured []Alias) *Matcher {
	m := &Matcher{
		shard: shard, sources: map[string]*source{}, events: map[string]*event{}, index: newIndex(),
		aliases: aliases{learned: map[aliasKey]Spelling{}}, decisions: decisions{}, markets: newMarketRulings(),
		unsettled: map[*source]struct{}{}, unsaved: map[string]bool{},
	}
	m.SetAliases(configured)
	return m
}

func (m *Matcher) profile(s *source) *fixture.Profile {
	if s.profile == nil {
		s.profile = fixture.Read(s.Fixture, m.aliases.resolve)
		m.parsed = append(m.parsed, s)
	}
	return s.profile
}

func (m *Matcher) forgetProfiles() {
	for _, s := range m.parsed {
		s.profile = nil
	}
	m.parsed = nil
}

// Observe takes what a provider now says of an event. What it leaves out stays as it was.
func (m *Matcher) Observe(key string, said *fixture.Fixture) {
	s := m.sources[key]
	if s == nil {
		s = &source{key: key, Fixture: &fixture.Fixture{}}
		m.sources[key] = s
		if first := s.Fixture.Updated(said); first != nil {
			s.Fixture = first
		}
		m.unsettle(s)
		return
	}
	next := s.Fixture.Updated(said)
	if next == nil {
		return
	}
	was := s.Fixture
	if s.Event == "" {
		s.Fixture = next
		s.profile = nil
		return
	}
	before := m.profile(s)
	m.lift(s)
	s.Fixture = next
	s.yields = s.yields || next.Start != was.Start || next.Date != was.Date
	if next.Home != was.Home || next.Away != was.Away || next.Sport != was.Sport || was.Name == "" && next.Name != "" && !next.HasSides() {
		m.rename(s, before)
	}
}

// rename is for a source whose sides are written otherwise than before, or that has only now been named.
func (m *Matcher) rename(s *source, before *fixture.Profile) {
	m.changes.Relinked = append(m.changes.Relinked, s.key)
	s.yields = true
	same, turned := fixture.SameSides(m.profile(s), before)
	if same && turned {
		s.Swapped = !s.Swapped
		m.amend(s.key, Swapped, Same)
	}
	if same {
		return
	}
	if before.HasSides() && (s.Fixture.Home != before.Home || s.Fixture.Away != before.Away) {
		m.amend(s.key, Undecided, Undecided) // They were about other teams.
	}
	m.forgetPriceTests(s)
	m.regroup(m.events[s.Event])
	m.leave(s)
}

// lift takes a source out of the index until the next Settle, which also judges those that it may have kept apart.
func (m *Matcher) lift(s *source) {
	if s.indexed {
		m.unsettleNeighbours(s)
		m.index.remove(s, m.profile(s))
	}
	s.profile = nil
	m.unsettle(s)
}

func (m *Matcher) unsettleNeighbours(s *source) {
	for _, k := range m.candidates(s) {
		m.unsettle(k.source)
	}
	for _, mate := range m.mates(s) {
		m.unsettle(mate)
	}
}

func (m *Matcher) unsettle(s *source) {
	s.Judged = 0
	m.unsettled[s] = struct{}{}
	m.unsaved[sourceRow+s.key] = true
}

// Forget drops a source, and with its last one, our event. Those that it was joined to stay together.
func (m *Matcher) Forget(key string) {
	s := m.sources[key]
	if s == nil {
		return
	}
	if s.indexed {
		for _, k := range m.candidates(s) {
			if k.source.Event != s.Event {
				m.unsettle(k.source)
			}
		}
		m.index.remove(s, m.profile(s))
	}
	m.leave(s)
	delete(m.sources, key)
	delete(m.unsettled, s)
	m.unsaved[sourceRow+key] = true
	for other := range m.decisions[key] {
		if m.sources[other] == nil {
			m.record(key, other, Undecided)
		}
	}
	m.forgetMarketRulings(key)
}

// Link ties a provider's event to ours.
type Link struct {
	// Event is our ID, and Fixture how we name it: as its first source did.
	Event   string
	Fixture *fixture.Fixture
	// Swapped is set if the provider's home side is our away side.
	Swapped bool
}

// Link returns a source's link, which is zero if it has not been settled.
func (m *Matcher) Link(key string) Link {
	s := m.sources[key]
	if s == nil || s.Event == "" {
		return Link{}
	}
	return Link{Event: s.Event, Fixture: m.events[s.Event].Fixture, Swapped: s.Swapped}
}

// Members returns the keys of an event's sources, in order.
func (m *Matcher) Members(eventID string) (keys []string) {
	if e := m.events[eventID]; e != nil {
		for _, s := range e.sources {
			keys = append(keys, s.key)
		}
	}
	return keys
}

// Keys returns those of all sources, in order.
func (m *Matcher) Keys() []string { return slices.Sorted(maps.Keys(m.sources)) }
