package normalizer

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/internal/textfold"
	"github.com/oddspine/oddspine/normalizer/internal/names"
)

// Alias gives other names for a team, in one sport or, if Sport is empty, in all.
type Alias struct {
	Sport  string   `json:"sport,omitempty"`
	Name   string   `json:"name"`
	Others []string `json:"others"`
}

// Catalog gives providers' events our IDs, and one ID to those that are the same.
// A provider's event is a source, named by EventID. It is not safe for concurrent use.
type Catalog struct {
	shard string
	// aliases leads from a sport and a folded name to the name to use.
	aliases   map[[2]string]string
	sources   map[string]*source
	events    map[string]*event
	index     index
	decisions decisions

	relinked []string
	parsed   []*source
	unsaved  map[string]bool
}

// source is one provider's event. The exported fields are saved.
type source struct {
	Fixture Fixture `json:"fixture"`
	Event   string  `json:"event"`
	Swapped bool    `json:"swapped,omitempty"`
	// Doubts are the sources that it may be the same as.
	Doubts []doubt `json:"doubts,omitempty"`

	key     string
	catalog *Catalog
	// parsed is nil except between a use and the next Save, since it is larger than all the rest.
	parsed *sides
}

type sides struct{ home, away names.Name }

// sides returns the source's, with aliases replaced.
func (s *source) sides() *sides {
	if s.parsed == nil {
		c, f := s.catalog, &s.Fixture
		side := names.SideOfLeague(f.League)
		s.parsed = &sides{
			home: names.Parse(f.Sport, c.unalias(f.Sport, f.Home)).WithSide(side),
			away: names.Parse(f.Sport, c.unalias(f.Sport, f.Away)).WithSide(side),
		}
		c.parsed = append(c.parsed, s)
	}
	return s.parsed
}

// forgetParsed frees the sides that have been parsed.
func (c *Catalog) forgetParsed() {
	for _, s := range c.parsed {
		s.parsed = nil
	}
	c.parsed = nil
}

// event is ours.
type event struct {
	Fixture Fixture `json:"fixture"`
	// sources are in order of key.
	sources []*source
}

// NewCatalog returns an empty catalog, whose IDs hold the shard's name.
func NewCatalog(shard string, aliases []Alias) *Catalog {
	c := &Catalog{
		shard: shard, sources: map[string]*source{}, events: map[string]*event{},
		decisions: decisions{}, unsaved: map[string]bool{},
	}
	c.SetAliases(aliases)
	return c
}

// SetAliases replaces the aliases, and tries again to match the events that have one
// source.
func (c *Catalog) SetAliases(aliases []Alias) {
	c.forgetParsed()
	c.index = index{map[term]*source{}, map[term]posting{}}
	c.aliases = map[[2]string]string{}
	for _, a := range aliases {
		for _, other := range a.Others {
			c.aliases[[2]string{Sport(a.Sport), strings.Join(textfold.Words(other), " ")}] = a.Name
		}
	}
	keys := slices.Sorted(maps.Keys(c.sources))
	for _, key := range keys {
		c.index.add(c.sources[key])
	}
	// Of two lone events, the one that an alias renames gives way.
	for _, renamed := range []bool{true, false} {
		for _, key := range keys {
			if s := c.sources[key]; c.alone(s) && c.renames(&s.Fixture) == renamed {
				c.match(s, true)
			}
		}
	}
}

func (c *Catalog) renames(f *Fixture) bool {
	return c.unalias(f.Sport, f.Home) != f.Home || c.unalias(f.Sport, f.Away) != f.Away
}

func (c *Catalog) unalias(sport, name string) string {
	if len(c.aliases) == 0 {
		return name
	}
	folded := strings.Join(textfold.Words(name), " ")
	for _, scope := range []string{sport, ""} {
		if usual, ok := c.aliases[[2]string{scope, folded}]; ok {
			return usual
		}
	}
	return name
}

// Observe takes what a provider now says of an event. What it leaves out stays as it
// was. A source keeps its link for as long as its sides are the same, wherever its
// start moves.
func (c *Catalog) Observe(key string, f Fixture) {
	f.Sport = Sport(f.Sport)
	s := c.sources[key]
	if s == nil {
		s = &source{key: key, catalog: c}
		c.sources[key] = s
		c.describe(s, f)
		c.match(s, true)
		return
	}
	if f.fillFrom(&s.Fixture); f == s.Fixture {
		return
	}
	was := *s
	c.describe(s, f)
	likeness, turned := compareSides(s, &was)
	switch textSame := f.Home == was.Fixture.Home && f.Away == was.Fixture.Away; {
	case !f.hasSides() && f.Name == was.Fixture.Name:
	case f.hasSides() && (likeness == names.Same || textSame && c.alone(s) && f.Sport == was.Fixture.Sport):
		if turned {
			s.Swapped = !s.Swapped
			c.amend(key, Swapped, Same)
		}
		if turned || !textSame {
			c.relinked = append(c.relinked, key)
		}
		if c.alone(s) {
			// Its ID must not change under its subscribers, unless it was only now placed in time.
			c.match(s, was.Fixture.Start == 0)
		}
	case !f.hasSides() && was.Fixture.Name != "":
	default:
		if was.Fixture.hasSides() && !textSame {
			c.amend(key, Undecided, Undecided) // They were about other teams.
		}
		c.leave(s)
		c.match(s, true)
	}
}

func (f *Fixture) fillFrom(old *Fixture) {
	if !f.hasSides() {
		f.Home, f.Away = old.Home, old.Away
	}
	for field, value := range map[*string]string{&f.Sport: old.Sport, &f.League: old.League, &f.Name: old.Name} {
		if *field == "" {
			*field = value
		}
	}
	if f.Start == 0 {
		f.Start = old.Start
	}
}

func (c *Catalog) describe(s *source, f Fixture) {
	c.index.remove(s)
	s.Fixture = f
	s.parsed = nil
	c.index.add(s)
	c.unsaved[sourceRow+s.key] = true
}

// Forget drops a source, and with its last one, our event.
func (c *Catalog) Forget(key string) {
	s := c.sources[key]
	if s == nil {
		return
	}
	c.leave(s)
	c.index.remove(s)
	delete(c.sources, key)
	c.unsaved[sourceRow+key] = true
	for other := range c.decisions[key] {
		if c.sources[other] == nil {
			c.record(key, other, Undecided)
		}
	}
}

// Link returns a source's link, which is zero if it has not been observed.
func (c *Catalog) Link(key string) Link {
	s := c.sources[key]
	if s == nil {
		return Link{}
	}
	return Link{Event: s.Event, Fixture: c.events[s.Event].Fixture, Swapped: s.Swapped}
}

// Members returns the keys of an event's sources, in order.
func (c *Catalog) Members(eventID string) (keys []string) {
	if e := c.events[eventID]; e != nil {
		for _, s := range e.sources {
			keys = append(keys, s.key)
		}
	}
	return keys
}

// Relinked returns the sources whose links or sides have changed since it was last
// called, in order.
func (c *Catalog) Relinked() []string {
	keys := c.relinked
	c.relinked = nil
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (c *Catalog) alone(s *source) bool { return s.Event == "" || len(c.events[s.Event].sources) == 1 }

// join moves a source to an event.
func (c *Catalog) join(s *source, id string, swapped bool) {
	if s.Event != id {
		c.leave(s)
		c.events[id].add(s)
	}
	s.Event, s.Swapped, s.Doubts = id, swapped, nil
	c.unsaved[sourceRow+s.key], c.relinked = true, append(c.relinked, s.key)
}

func (e *event) add(s *source) {
	i, _ := slices.BinarySearchFunc(e.sources, s.key, func(other *source, key string) int { return strings.Compare(other.key, key) })
	e.sources = slices.Insert(e.sources, i, s)
}

// found moves a source to a new event of its own.
func (c *Catalog) found(s *source) {
	base := newEventID(c.shard, s)
	id := base
	if c.events[id] != nil {
		id = base + "~" + digest(s.key)
	}
	for n := 2; c.events[id] != nil; n++ {
		id = base + "~" + digest(s.key+strconv.Itoa(n))
	}
	c.events[id], c.unsaved[eventRow+id] = &event{Fixture: s.Fixture}, true
	c.join(s, id, false)
}

func (c *Catalog) leave(s *source) {
	e := c.events[s.Event]
	if e == nil {
		return
	}
	if e.sources = slices.DeleteFunc(e.sources, func(other *source) bool { return other == s }); len(e.sources) == 0 {
		delete(c.events, s.Event)
		c.unsaved[eventRow+s.Event] = true
	}
	s.Event = ""
}
