package book

import (
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// Judge answers a valid check from the published quote, as its stream covers it.
func (m *Published) Judge(c *market.Check, stream *record.Stream, expired bool) market.Verdict {
	stamp, state := stream.Cover(m.Quote.Stamp, m.Quote.State, m.Synced)
	v := market.Verdict{Reason: market.UnknownSelection, Revision: stamp.Revision, BetDelayMS: state.BetDelayMS}
	s := m.Quote.Selection(c.Selection)
	if s == nil {
		return v
	}
	price, priced := match(c, s)
	v.Price = price.Text(c.Format)
	switch {
	case state.Status == market.Closed:
		v.Reason = market.MarketClosed
	case state.Status != market.Open || s.Status == market.SelectionSuspended:
		v.Reason = market.MarketSuspended
	case s.Status != market.SelectionActive:
		v.Reason = market.MarketClosed
	case expired:
		v.Reason = market.Expired
	// A stream's last change to a market that is now open was to reopen it or to
	// start a generation.
	case c.Revision > stamp.Revision || c.Revision < max(m.Floor, stream.Revision):
		v.Reason = market.StaleRevision
	default:
		v.Reason = priced
	}
	v.Accepted = v.Reason == market.OK
	return v
}

// match returns the level's price that the check would be struck at, or else the
// best. Prices compare as written in the check's format, since a client never
// saw more than that.
func match(c *market.Check, s *market.Selection) (odds.Price, market.Outcome) {
	levels, worse := s.Back, -1
	if c.Side == market.Lay {
		levels, worse = s.Lay, +1
	}
	if len(levels) == 0 {
		return odds.Price{}, market.NoPrice
	}
	best := levels[0]
	asked, _ := odds.Parse(c.Price, c.Format)
	if c.Policy == market.Any || c.Policy == market.Better {
		if c.Policy == market.Better && best.Price.AsWritten(c.Format).Compare(asked) == worse {
			return best.Price, market.PriceChanged
		}
		return best.Price, fill(c, best)
	}
	for _, level := range levels {
		if level.Price.AsWritten(c.Format) == asked {
			return level.Price, fill(c, level)
		}
	}
	return best.Price, market.PriceChanged
}

func fill(c *market.Check, level market.Level) market.Outcome {
	if c.Size == "" || !level.Size.Stated() {
		return market.OK
	}
	if size, _ := odds.ParseAmount(c.Size); level.Size.Millionths() < size.Millionths() {
		return market.NoSize
	}
	return market.OK
}
