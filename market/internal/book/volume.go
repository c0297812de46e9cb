package book

import (
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// keepVolumes puts back the published volumes that a change has cleared. A selection that was removed
// keeps none, since its bets are void.
func (m *Market) keepVolumes() {
	if m.activity.TotalMatched.Millionths() == 0 && m.Quote.TotalMatched.Millionths() > 0 {
		m.activity.TotalMatched = m.Quote.TotalMatched
	}
	for i := range m.Quote.Selections {
		shown := &m.Quote.Selections[i]
		if shown.Volume.Millionths() == 0 {
			continue
		}
		at := m.find([]byte(shown.ID))
		if at < 0 {
			continue
		}
		if s := &m.selections[at]; s.volume().Millionths() == 0 && s.status != feed.SelectionRemoved {
			s.ownFigures().Volume = shown.Volume
			s.dirty |= figuresPart
			if s.exchange != nil {
				s.exchange.volume = odds.Amount{}
			}
		}
	}
}

// volume is the sum of the traded ladder, or without one the provider's own figure.
func (s *selection) volume() odds.Amount {
	if s.exchange != nil && s.exchange.volume.Stated() {
		return s.exchange.volume
	}
	if s.figures == nil {
		return odds.Amount{}
	}
	return s.figures.Volume
}

// TradedLadder returns a copy of the volume matched on a selection at each price, lowest first.
func (m *Market) TradedLadder(id []byte) []market.Level {
	i := m.find(id)
	if i < 0 || m.selections[i].exchange == nil {
		return nil
	}
	return slices.Clone(m.selections[i].exchange.traded)
}
