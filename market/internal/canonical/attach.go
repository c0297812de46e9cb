package canonical

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// attach returns the source that a provider's market has become a part of, or nil if another has its place.
func (c *Market) attach(m *stream.Market, eventKey string, found *shape.Shape) *source {
	c.touch().rebuild = true
	c.pricesTested = false
	c.takeShape(found)
	id := m.ID()
	if found.Partial {
		id = eventKey
	}
	s := c.sourceFor(id, found.Partial)
	if s == nil {
		return nil
	}
	places := make(map[string]int, len(found.Selections))
	for i, selection := range found.Selections {
		places[selection.ID] = i
	}
	for index, key := range found.Keys {
		if key == "" {
			continue
		}
		if s.picks[places[key]].market != nil {
			return nil
		}
		s.picks[places[key]] = pick{m, index}
	}
	return s
}

// shape returns the market's own, with no keys.
func (c *Market) shape() shape.Shape {
	q := &c.load().Quote
	own := shape.Shape{Market: q.Market, Type: q.MarketType, Period: q.Period, Line: q.Line, Stat: q.Stat, Participant: q.Participant, Name: q.Name}
	for i := range q.Selections {
		own.Selections = append(own.Selections, shape.Entrant{ID: q.Selections[i].ID, Name: q.Selections[i].Name})
	}
	return own
}

// addRunners gives an outright those at the end of a list that it lacks.
func (c *Market) addRunners(runners []shape.Entrant) {
	q := &c.working.Quote
	for _, runner := range runners[min(len(q.Selections), len(runners)):] {
		q.Selections = append(q.Selections, market.Selection{ID: runner.ID, Name: runner.Name})
		c.working.change.Whole = true
		for _, s := range c.sources {
			s.picks = append(s.picks, pick{})
		}
	}
}

// takeShape replaces the selections only of a market that has a single source.
func (c *Market) takeShape(found *shape.Shape) {
	q, ch := &c.working.Quote, &c.working.change
	c.outright = found.Type == catalog.Outright && !shape.IsAlone(found.Market)
	if c.outright {
		c.addRunners(found.Selections)
	}
	sameSelections := slices.EqualFunc(q.Selections, found.Selections, func(s market.Selection, want shape.Entrant) bool {
		return s.ID == want.ID && s.Name == want.Name
	})
	if !sameSelections {
		q.Selections = make([]market.Selection, len(found.Selections))
		for i, s := range found.Selections {
			q.Selections[i] = market.Selection{ID: s.ID, Name: s.Name}
		}
	}
	if !sameSelections || q.MarketType != found.Type || q.Period != found.Period || q.Line != found.Line || q.Stat != found.Stat {
		q.MarketType = found.Type
		q.Period = found.Period
		q.Line = found.Line
		q.Stat = found.Stat
		ch.Whole = true
		ch.Material = true
	}
	isOnlySource := len(c.sources) == 0 || len(c.sources) == 1 && c.sources[0].lead() == nil
	if isOnlySource && (q.Name != found.Name || q.Participant != found.Participant) {
		q.Name = found.Name
		q.Participant = found.Participant
		ch.Whole = true
	}
}

// sourceFor returns nil if the ID is taken: a provider may give a market that of its event.
func (c *Market) sourceFor(id string, partial bool) *source {
	if slices.ContainsFunc(c.sources, func(s *source) bool { return s.id == id && s.partial != partial && s.lead() != nil }) {
		return nil
	}
	i := slices.IndexFunc(c.sources, func(s *source) bool { return s.id == id && s.partial == partial })
	if i < 0 {
		i = len(c.sources)
		c.sources = append(c.sources, &source{id: id, canonical: c, partial: partial, health: failover.Starting(c.set.State.Now)})
	}
	s := c.sources[i]
	if selections := len(c.working.Quote.Selections); len(s.picks) != selections {
		s.picks = make([]pick, selections)
	}
	return s
}

// incompleteRank puts a source that lacks a selection behind all that have it.
const incompleteRank = 1 << 20

// arrange drops the sources that have no market, and puts the rest in order of rank.
func (c *Market) arrange() {
	c.sources = slices.DeleteFunc(c.sources, func(s *source) bool { return s.lead() == nil })
	if len(c.sources) > 1 {
		sport := c.set.Events.linkOf(c.sources[0].lead()).Fixture.Sport
		for _, s := range c.sources {
			s.rank = int32(c.set.State.Settings.rank(s.lead(), sport))
			if !c.outright && !s.partial && slices.Contains(s.picks, pick{}) {
				s.rank += incompleteRank
			}
		}
		slices.SortFunc(c.sources, func(a, b *source) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.id, b.id)) })
	}
	var streams []*stream.Stream
	for _, m := range c.Sources() {
		if !slices.Contains(streams, m.Stream) {
			streams = append(streams, m.Stream)
		}
	}
	// A market with one source on one stream needs no review: that stream covers it.
	if len(c.sources) <= 1 && len(streams) <= 1 {
		streams = nil
	}
	c.watch(streams)
}
