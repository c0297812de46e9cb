package betfair

import (
	"errors"
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// runnerID is a runner's identity within a market: one id can have many handicaps.
type runnerID struct{ id, handicap wire.Value }

// assign names the market's last selection, or takes it back if it has no name.
func (r *runnerID) assign(m *feed.MarketChange) {
	last := len(m.Selections) - 1
	s := &m.Selections[last]
	s.ID = append(s.ID, r.id.Text...)
	var err error
	if !r.id.Scalar() {
		err = errors.New("a runner has no id")
	} else if r.handicap.Scalar() {
		err = addHandicap(s, r.handicap)
	}
	if err != nil {
		invalid(m, err)
		m.Selections = m.Selections[:last]
	}
}

func addHandicap(s *feed.SelectionChange, handicap wire.Value) (err error) {
	plain := len(s.ID)
	if s.ID, err = handicap.AppendSigned(append(s.ID, '@')); string(s.ID[plain:]) == "@0" {
		s.ID = s.ID[:plain]
	}
	return err
}

func runnerChange(in *wire.Reader, m *feed.MarketChange, report *feed.Report) {
	s := m.AddSelection()
	var runner runnerID
	for key := range in.Object() {
		switch string(key) {
		case "id":
			runner.id = in.Value()
		case "hc":
			runner.handicap = in.Value()
		case "atb":
			levels(in, m, s, feed.Back)
		case "atl":
			levels(in, m, s, feed.Lay)
		case "bdatb":
			levels(in, m, s, feed.BackDisplay)
		case "bdatl":
			levels(in, m, s, feed.LayDisplay)
		case "batb":
			levels(in, m, s, feed.BackBest)
		case "batl":
			levels(in, m, s, feed.LayBest)
		case "trd":
			levels(in, m, s, feed.Traded)
		case "ltp":
			s.Last = priceIfAny(in.Value())
		case "tv":
			s.Volume = amountIfAny(in.Value())
		case "spn":
			if v := in.Value(); !v.Null() {
				s.ProjectedSP = projectedSP(v)
			}
		case "spf", "spb", "spl":
		default:
			omitField(report, key)
		}
	}
	runner.assign(m)
}

func ranked(ladder feed.Ladder) bool { return ladder >= feed.BackDisplay && ladder <= feed.LayBest }

// levels reads [price, size] cells, or [rank, price, size] on a ranked ladder.
func levels(in *wire.Reader, m *feed.MarketChange, s *feed.SelectionChange, ladder feed.Ladder) {
	width := 2
	if ranked(ladder) {
		width = 3
	}
	for range in.Array() {
		var cells [3]wire.Value
		if count := in.Tuple(cells[:]); count == width {
			invalid(m, addLevel(s, ladder, cells[:width]))
		} else {
			invalid(m, fmt.Errorf("a ladder cell has %d values, not %d", count, width))
		}
	}
}

func addLevel(s *feed.SelectionChange, ladder feed.Ladder, cells []wire.Value) (err error) {
	level := feed.LevelChange{Ladder: ladder}
	if len(cells) == 3 {
		rank, err := cells[0].Uint()
		if err != nil || rank >= feed.MaxRanks {
			return err
		}
		level.Rank = uint8(rank)
		cells = cells[1:]
	}
	if level.Price, err = odds.Parse(cells[0].Text, odds.Decimal); err != nil {
		return err
	}
	if level.Size, err = odds.ParseAmount(cells[1].Text); err != nil {
		return err
	}
	s.Levels = append(s.Levels, level)
	return nil
}

// projectedSP takes the last one away if v is no number.
func projectedSP(v wire.Value) feed.Optional[odds.Price] {
	if v.Type != wire.Number {
		return feed.Some(odds.Price{})
	}
	return feed.Some(priceIfAny(v).Value)
}

// priceIfAny and amountIfAny read figures that no bet is struck at. Betfair
// writes "NaN" or "Infinity" for one that it does not have.
func priceIfAny(v wire.Value) feed.Optional[odds.Price] {
	price, err := odds.Parse(v.Text, odds.Decimal)
	return feed.Optional[odds.Price]{Value: price, Set: err == nil}
}

func amountIfAny(v wire.Value) feed.Optional[odds.Amount] {
	amount, err := odds.ParseAmount(v.Text)
	return feed.Optional[odds.Amount]{Value: amount, Set: err == nil}
}
