package book

import (
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/market"
)

// Confirm notes whether the changes just published confirm the prices.
// A provider that dates its prices is taken at its word, up to now. For any
// other a new best price counts, if it was seen to change at changedAt, which is otherwise 0.
func (m *Market) Confirm(c *Change, changedAt, now int64) {
	at := min(m.updatedAt, now)
	if m.updatedAt == 0 && c.Repriced {
		at = changedAt
	}
	m.updatedAt = 0
	m.ConfirmedAt = max(m.ConfirmedAt, at)
}

// SaysBegun reports whether the provider itself says that the game has begun: by calling it in
// play, or by naming the winner of all of it.
func (m *Market) SaysBegun() bool {
	if m.inPlay && !m.playByClock {
		return true
	}
	return TypeOf(&m.Quote.Description) == catalog.Moneyline && m.Quote.Period == "" && m.HasWinner()
}

// HasWinner reports whether the provider has named one.
func (m *Market) HasWinner() bool {
	return slices.ContainsFunc(m.selections, func(s selection) bool { return s.status == feed.SelectionWon })
}

// Withdrawn reports whether the market was last published as closed or absent.
func (m *Market) Withdrawn() bool {
	return m.Quote.Status == market.Closed || m.Quote.Reasons.Has(market.ReasonAbsent)
}

// SetScore is for a market that has just been compared, and adds what that alters to c.
func (m *Market) SetScore(c *Change, score string) {
	m.Quote.Event.Score = score
	c.Visible = true
	c.Whole = true
	c.Material = true
}

// SaysPreMatch reports whether the provider offers the market as one on a game that has not begun.
// Many clear the in-play flag when a game ends, so a market that is shut says nothing.
func (m *Market) SaysPreMatch() bool {
	return !m.inPlay && m.status == feed.Open && m.Quote.Reasons&^market.ReasonOperator == 0
}

// PricesPlay reports whether the prices take account of a game that began at the given time.
func (m *Market) PricesPlay(began int64) bool {
	return m.inPlay && (!m.playByClock || m.ConfirmedAt > began)
}

// SetBehindPlay sets the flag of a market that has just been published, and adds what that alters to c.
func (m *Market) SetBehindPlay(c *Change, behind bool) {
	if m.Quote.BehindPlay != behind {
		m.Quote.BehindPlay = behind
		c.Visible = true
		c.Whole = true
		c.Restated = true
	}
}
