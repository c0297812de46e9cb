package canonical

import (
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/failover"
	"github.com/oddspine/oddspine/market/internal/stream"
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
	first := max(slices.IndexFunc(s.picks, func(p pick) bool { return p.market != nil }), 0)
	return s.picks[first : first+1]
}

// isField reports whether it has a market for each runner. Any of those may be missing or shut while the rest trade.
func (s *source) isField() bool { return s.partial && s.canonical.outright }

// deciding returns the parts whose state is the source's. Those of a field are the ones that are open, if any is.
func (s *source) deciding() []pick {
	if !s.isField() {
		return s.parts()
	}
	listed := slices.DeleteFunc(slices.Clone(s.picks), func(p pick) bool { return p.market == nil })
	if !slices.ContainsFunc(listed, s.isOpen) {
		return listed
	}
	return slices.DeleteFunc(listed, func(p pick) bool { return !s.isOpen(p) })
}

// isOpen reports whether a part is, apart from what the lead's stream says of the whole source.
func (s *source) isOpen(p pick) bool {
	head := p.market.Head()
	if p.market.Stream != s.lead().Stream {
		_, head.State = p.market.Stream.Shared.Cover(head.Stamp, head.State, head.Synced)
	}
	return head.Status == market.Open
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
	for _, p := range s.deciding() {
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
	if !s.partial || s.isField() {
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
