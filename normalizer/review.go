package normalizer

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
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
	// Undecided takes a ruling back, and leaves the links as they are.
	Undecided Ruling = "undecided"
)

// Decision is a ruling on two sources, each FEED:PROVIDER_ID. It may come before they
// do, and lasts until both have gone. If it moves one, that is Source.
type Decision struct {
	Source string `json:"source"`
	Target string `json:"target"`
	Ruling Ruling `json:"ruling"`
}

// decisions holds each ruling under both of its sources.
type decisions map[string]map[string]Ruling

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
	return nil
}

// Decide applies all of the decisions in order, or with an error none.
func (c *Catalog) Decide(list []Decision) error {
	for i, d := range list {
		if err := d.Validate(); err != nil {
			return fmt.Errorf("decision %d: %w", i+1, err)
		}
	}
	if len(c.decisions)+2*len(list) > maxDecided {
		return fmt.Errorf("decisions may name at most %d events", maxDecided)
	}
	for _, d := range list {
		c.record(d.Source, d.Target, d.Ruling)
		s, target := c.sources[d.Source], c.sources[d.Target]
		switch {
		case s == nil || target == nil || d.Ruling == Undecided:
		case d.Ruling != Different:
			c.overrule(s, target)
			c.joinSource(s, target, crossed(s, target, d.Ruling == Swapped))
		case s.Event == target.Event:
			c.detach(s)
		}
	}
	return nil
}

// overrule takes back the rulings that joining target's event would go against.
func (c *Catalog) overrule(s, target *source) {
	for key, ruling := range c.decisions[s.key] {
		if other := c.sources[key]; other != nil && (ruling == Different) == (other.Event == target.Event) {
			c.record(s.key, key, Undecided)
		}
	}
}

// Unlink takes a source out of its event, and keeps it apart from those that stay.
func (c *Catalog) Unlink(key string) error {
	s := c.sources[key]
	if s == nil {
		return fmt.Errorf("%w: no feed has the event %.80q", ErrUnknown, key)
	}
	if c.alone(s) {
		return fmt.Errorf("%s is linked to no other event", key)
	}
	c.detach(s)
	return nil
}

// detach parts a source from the others of its event. If the event is named after that source
// alone, the others move instead: its ID and its teams would otherwise stand for another game.
func (c *Catalog) detach(s *source) {
	event := c.events[s.Event]
	others := slices.DeleteFunc(slices.Clone(event.sources), func(member *source) bool { return member == s })
	for _, other := range others {
		c.record(s.key, other.key, Different)
	}
	if !event.namedAfter(s) || slices.ContainsFunc(others, event.namedAfter) {
		c.found(s)
		return
	}
	first, firstSwapped := others[0], others[0].Swapped
	c.found(first)
	for _, other := range others[1:] {
		c.joinSource(other, first, other.Swapped != firstSwapped)
	}
}

func (e *event) namedAfter(s *source) bool {
	return e.Fixture.Home == s.Fixture.Home && e.Fixture.Away == s.Fixture.Away && e.Fixture.Start == s.Fixture.Start
}

// ErrUnknown means that a command names a source, suggestion or market that is not there.
var ErrUnknown = errors.New("not found")

func (c *Catalog) record(a, b string, ruling Ruling) {
	c.decisions.put(a, b, ruling)
	c.decisions.put(b, a, ruling)
	c.unsaved[decisionRow+a], c.unsaved[decisionRow+b] = true, true
}

func (d decisions) put(a, b string, ruling Ruling) {
	switch {
	case ruling == Undecided:
		if delete(d[a], b); len(d[a]) == 0 {
			delete(d, a)
		}
	case d[a] == nil:
		d[a] = map[string]Ruling{b: ruling}
	default:
		d[a][b] = ruling
	}
}

// amend replaces the rulings that join a source to others.
func (c *Catalog) amend(key string, forSame, forSwapped Ruling) {
	for other, ruling := range c.decisions[key] {
		switch ruling {
		case Same:
			c.record(key, other, forSame)
		case Swapped:
			c.record(key, other, forSwapped)
		}
	}
}

// obey links a source as an earlier decision says, and reports whether one did.
func (c *Catalog) obey(s *source) bool {
	for _, key := range slices.Sorted(maps.Keys(c.decisions[s.key])) {
		if target, ruling := c.sources[key], c.decisions[s.key][key]; target != nil && ruling != Different {
			c.joinSource(s, target, crossed(s, target, ruling == Swapped))
			return true
		}
	}
	return false
}

// Decisions returns those that stand, in order.
func (c *Catalog) Decisions() []Decision {
	list := []Decision{}
	for a, rulings := range c.decisions {
		for b, ruling := range rulings {
			if a > b {
				list = append(list, Decision{a, b, ruling})
			}
		}
	}
	slices.SortFunc(list, func(x, y Decision) int {
		return cmp.Or(strings.Compare(x.Source, y.Source), strings.Compare(x.Target, y.Target))
	})
	return list
}

// Source is a provider's event as an operator sees it.
type Source struct {
	Key string `json:"key"`
	Fixture
	// Event is our ID for it.
	Event   string `json:"event"`
	Swapped bool   `json:"swapped,omitempty"`
}

func (s *source) public() Source { return Source{s.key, s.Fixture, s.Event, s.Swapped} }

// Sources returns every source, in order of our event.
func (c *Catalog) Sources() []Source {
	list := []Source{}
	for _, id := range slices.Sorted(maps.Keys(c.events)) {
		for _, s := range c.events[id].sources {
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
	Why    string `json:"why"`
}

// Suggestions returns the review queue, soonest start first.
func (c *Catalog) Suggestions() []Suggestion {
	list := []Suggestion{}
	for _, s := range c.sources {
		for _, d := range s.Doubts {
			target := c.sources[d.Target]
			if target == nil || target.Event == s.Event || c.decisions[s.key][d.Target] != "" {
				continue
			}
			if c.hasPartner(s, target) && c.hasPartner(target, s) {
				continue // Each has since been matched with another game of the other's feed.
			}
			if d.Target > s.key && slices.ContainsFunc(target.Doubts, func(back doubt) bool { return back.Target == s.key }) {
				continue // The pair is listed the other way round.
			}
			ruling := Same
			if _, swapped := compareSides(s, target); crossed(s, target, swapped) {
				ruling = Swapped
			}
			list = append(list, Suggestion{digest(s.key + "\n" + d.Target), s.public(), target.public(), ruling, d.Why})
		}
	}
	slices.SortFunc(list, func(a, b Suggestion) int {
		return cmp.Or(cmp.Compare(a.Source.Start, b.Source.Start), strings.Compare(a.Source.Key, b.Source.Key), strings.Compare(a.ID, b.ID))
	})
	return list
}

// hasPartner reports whether s shares its event with another source of other's feed.
func (c *Catalog) hasPartner(s, other *source) bool {
	return slices.ContainsFunc(c.events[s.Event].sources, func(member *source) bool {
		return member != s && feedOf(member) == feedOf(other)
	})
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:5])
}
