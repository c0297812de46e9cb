package history

import (
	"slices"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/market"
)

// seriesKey tells the main lines of a provider's event apart.
type seriesKey struct {
	bookmaker, marketType, period, stat string
	// sport keeps from a token the time in which an event had another.
	sport string
	// moneyline is that market's ID, as a bookmaker may have one with the draw and one without.
	moneyline string
}

func keyOf(l *listing, id string) seriesKey {
	key := seriesKey{bookmaker: l.bet.Bookmaker, marketType: l.bet.MarketType, period: l.bet.Period, stat: l.bet.Stat, sport: l.sport}
	if key.marketType == catalog.Moneyline {
		key.moneyline = id
	}
	return key
}

// series follows one main line from market to market.
type series struct {
	// fold is given points, and no rows. Its listing is the latest.
	fold Fold
	// members are the markets that have been listed in it.
	members []*cursor
}

func (s *series) admit(c *cursor) {
	if !slices.Contains(c.memberOf, s) {
		c.memberOf = append(c.memberOf, s)
		s.members = append(s.members, c)
	}
}

// standing ranks a market as the one to follow. At 0, the bookmaker does not offer it as its main line.
func (s *series) standing(c *cursor) int {
	switch p := &c.now.point; {
	case c.series != s || p.Status == market.Closed || p.Reasons.Has(market.ReasonAbsent):
		return 0
	case p.Status != market.Open:
		return 1
	}
	return 2
}

// leader returns the market to follow, or nil. A tie stays with the one that is followed now, or else goes to the first ID.
func (s *series) leader() (best *cursor) {
	bestScore := 0
	for _, c := range s.members {
		score := 2 * s.standing(c)
		if c.id == s.fold.now.Source || s.fold.now.Source == "" {
			score++
		}
		if score > bestScore || best != nil && score == bestScore && c.id < best.id {
			best = c
			bestScore = score
		}
	}
	return best
}

// follow makes a point if a revision has changed the main line.
func (s *series) follow(revision uint64, time int64) {
	c := s.leader()
	now := &s.fold.now
	if c == nil || c.series != s && now.Status == market.Closed {
		return
	}
	next := c.now.point
	if c.series != s {
		// The market goes on as an alternate line, and no other has taken its place.
		next = *now
		next.InPlay = c.now.point.InPlay
		next.Status = market.Suspended
		next.Reasons = market.ReasonAbsent
		if c.now.point.Status == market.Closed {
			next.Status = market.Closed
		}
	} else {
		s.fold.Page.name(next.Selections, c.now.names)
	}
	if now.Revision != 0 && sameButForPrices(now, &next) && slices.Equal(now.Selections, next.Selections) {
		return
	}
	wasAbsent := now.Reasons.Has(market.ReasonAbsent)
	next.Revision = revision
	next.Time = max(now.Time, time)
	copyPoint(now, &next)
	s.fold.early = c.now.early
	s.fold.note(wasAbsent)
}
