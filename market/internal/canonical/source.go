package canonical

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/stream"
	"github.com/oddspine/oddspine/normalizer"
)

// source is one provider's version of a canonical market: a market, or several that each give one
// selection, in which case it is partial.
type source struct {
	id        string
	canonical *Market
	// picks has an item for each of the canonical market's selections.
	picks  []pick
	health failover.Health
	// departed is the market that it last lost, within a step.
	departed *stream.Market
	rank     int32
	partial  bool
}

// pick is a selection of a provider's market. It is zero for one that is missing.
type pick struct {
	market *stream.Market
	index  int
}

func (p pick) selection() *market.Selection { return &p.market.Quote().Selections[p.index] }

// lead returns the market that gives the source its stream and description, or nil.
func (s *source) lead() *stream.Market {
	for _, p := range s.picks {
		if p.market != nil {
			return p.market
		}
	}
	return nil
}

// parts returns a pick for each of the source's markets, missing ones too.
func (s *source) parts() []pick {
	if s.partial {
		return s.picks
	}
	return s.picks[:1]
}

func (s *source) appendMarkets(markets []*stream.Market) []*stream.Market {
	for _, p := range s.parts() {
		if p.market != nil {
			markets = append(markets, p.market)
		}
	}
	return markets
}

// revised reports whether this step gives any of its markets a revision, by itself or through its stream.
func (s *source) revised() bool {
	return slices.ContainsFunc(s.parts(), func(p pick) bool {
		return p.market != nil && (p.market.Revised() || p.market.Stream.Shared.Revision == s.canonical.set.step.Position)
	})
}

// assess describes the source, and notes how its markets' health has changed.
func (s *source) assess() failover.Source {
	view := failover.Source{ID: s.id, Rank: int(s.rank), Status: market.Open, ConfirmedAt: failover.Never}
	faulty, allClosed := s.impossible(), true
	var streams failover.Health
	for _, p := range s.parts() {
		if p.market == nil {
			faulty = true
			continue
		}
		w := p.market.Load()
		if !w.Closed() {
			allClosed = false
			faulty = faulty || w.Quote.Reasons.Has(stream.Faults) || w.Synced < p.market.Stream.LostAt
			streams = streams.With(p.market.Stream.Health)
		}
		if w.Quote.Reasons.Has(market.ReasonProvider | market.ReasonAbsent) {
			view.Status = market.Suspended
		}
		view.Withdrawn = view.Withdrawn || w.Quote.Reasons.Has(market.ReasonAbsent)
		view.BehindPlay = view.BehindPlay || w.Quote.BehindPlay
		view.ConfirmedAt = min(view.ConfirmedAt, w.ConfirmedAt)
	}
	if allClosed {
		view.Status = market.Closed
	}
	set, before := s.canonical.set, s.health
	s.health.Observe(set.State.Now, faulty && !allClosed, &set.policy)
	if s.health != before {
		s.canonical.markUnsaved()
	}
	view.Health = streams.With(s.health)
	for _, p := range s.picks {
		status := market.SelectionActive // One that is missing was shut by nobody.
		if p.market != nil {
			status = p.market.Load().ProviderStatus(p.index)
		}
		view.Selections = append(view.Selections, status)
	}
	return view
}

// impossible reports whether the markets of a partial source add up to an impossible book,
// which none of them can tell by itself.
func (s *source) impossible() bool {
	if !s.partial {
		return false
	}
	sum := 0.0
	for _, p := range s.picks {
		if p.market == nil || p.market.Closed() || p.market.Load().ProviderStatus(p.index) != market.SelectionActive {
			return false
		}
		probability := book.ImpliedProbability(p.selection())
		if probability == 0 {
			return false
		}
		sum += probability
	}
	return book.ImpossibleSum(sum)
}

// detach takes a market from the source. A source with none is dropped when its canonical
// market is rebuilt, unless it has got one back by then.
func (s *source) detach(m *stream.Market) {
	for i := range s.picks {
		if s.picks[i].market == m {
			s.picks[i] = pick{}
		}
	}
	c := s.canonical
	if s == c.current && m.Closed() && s.lead() == nil {
		c.providerStatus = market.Closed
	}
	s.departed = m
	c.touch().rebuild = true
}

// attach returns the source that a provider's market has become a part of, or nil if another has its place.
func (c *Market) attach(m *stream.Market, eventKey string, shape *normalizer.Shape) *source {
	c.touch().rebuild = true
	c.takeShape(shape)
	id := m.ID()
	if shape.Partial {
		id = eventKey
	}
	s := c.sourceFor(id, shape.Partial)
	if s == nil {
		return nil
	}
	places := make(map[string]int, len(shape.Selections))
	for i, selection := range shape.Selections {
		places[selection.ID] = i
	}
	for index, key := range shape.Keys {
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

// takeShape changes the selections only of a market that has a single source.
func (c *Market) takeShape(shape *normalizer.Shape) {
	q, ch := &c.working.Quote, &c.working.change
	sameSelections := slices.EqualFunc(q.Selections, shape.Selections, func(s market.Selection, want normalizer.Entrant) bool {
		return s.ID == want.ID && s.Name == want.Name
	})
	if !sameSelections {
		q.Selections = make([]market.Selection, len(shape.Selections))
		for i, s := range shape.Selections {
			q.Selections[i] = market.Selection{ID: s.ID, Name: s.Name}
		}
	}
	if !sameSelections || q.MarketType != shape.Type || q.Period != shape.Period || q.Line != shape.Line {
		q.MarketType = shape.Type
		q.Period = shape.Period
		q.Line = shape.Line
		ch.Whole = true
		ch.Material = true
	}
	if q.Name != shape.Name && (len(c.sources) == 0 || len(c.sources) == 1 && c.sources[0].lead() == nil) {
		q.Name = shape.Name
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

// arrange drops the sources that have no market, and puts the rest in order of rank.
func (c *Market) arrange() {
	c.sources = slices.DeleteFunc(c.sources, func(s *source) bool { return s.lead() == nil })
	if len(c.sources) > 1 {
		sport := c.set.Events.linkOf(c.sources[0].lead()).Fixture.Sport
		for _, s := range c.sources {
			s.rank = int32(c.set.State.Settings.rank(s.lead(), sport))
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
