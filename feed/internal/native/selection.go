package native

import (
	"errors"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

func (d *Decoder) selection(m *feed.MarketChange) {
	if !d.expect(wire.Object, m, []byte("selections")) {
		return
	}
	s := m.AddSelection()
	var price feed.Optional[odds.Price]
	for key := range d.in.Object() {
		var problem error
		switch string(key) {
		case "back":
			d.levels(m, s, key, feed.Back)
		case "lay":
			d.levels(m, s, key, feed.Lay)
		case "price":
			price, problem = d.price(d.in.Value())
		default:
			problem = d.selectionField(s, key, d.in.Value())
		}
		invalid(m, key, problem)
	}
	if price.Set && !hasBack(s) {
		s.Levels = append(s.Levels, feed.LevelChange{Op: feed.Clear}, feed.LevelChange{Price: price.Value})
	}
	if len(s.ID) == 0 {
		invalid(m, []byte("selections"), errors.New("one has no id"))
		m.Selections = m.Selections[:len(m.Selections)-1]
	}
}

func hasBack(s *feed.SelectionChange) bool {
	for i := range s.Levels {
		if s.Levels[i].Ladder == feed.Back && s.Levels[i].Op == feed.Set {
			return true
		}
	}
	return false
}

func (d *Decoder) selectionField(s *feed.SelectionChange, key []byte, v wire.Value) (err error) {
	switch string(key) {
	case "id":
		if v.Scalar() {
			s.ID = append(s.ID[:0], v.Text...)
		}
	case "name":
		s.Name, err = optional(v, text)
	case "status":
		if s.Status.Set = !v.Null(); s.Status.Set {
			err = s.Status.Value.UnmarshalText(v.Text)
			s.Status.Set = err == nil
		}
	case "last":
		s.Last, err = d.price(v)
	case "volume":
		s.Volume, err = amount(v)
	case "sp":
		settlement(s).SP, err = d.price(v)
	case "projected_sp":
		s.ProjectedSP, err = d.price(v)
	case "void_factor":
		settlement(s).VoidFactor, err = amount(v)
	case "dead_heat_factor":
		settlement(s).DeadHeatFactor, err = amount(v)
	case "adjustment_factor":
		settlement(s).AdjustmentFactor, err = amount(v)
	default:
		err = d.unknown.judge(selectionObject, key)
	}
	return err
}

func (d *Decoder) levels(m *feed.MarketChange, s *feed.SelectionChange, key []byte, ladder feed.Ladder) {
	if d.in.Peek() == wire.Null {
		s.Levels = append(s.Levels, feed.LevelChange{Op: feed.Clear, Ladder: ladder})
	}
	if !d.expect(wire.Array, m, key) {
		return
	}
	for range d.in.Array() {
		var cells [2]wire.Value
		if d.in.Tuple(cells[:]) != len(cells) {
			invalid(m, key, errors.New("want a list of [price, size]"))
			continue
		}
		price, priceErr := cells[0].Price(d.format)
		size, sizeErr := cells[1].Amount()
		if priceErr == nil && sizeErr == nil {
			s.Levels = append(s.Levels, feed.LevelChange{Ladder: ladder, Price: price, Size: size})
		}
		invalid(m, key, priceErr)
		invalid(m, key, sizeErr)
	}
}

// price and amount differ from optional in that null takes the value away.
func (d *Decoder) price(v wire.Value) (feed.Optional[odds.Price], error) {
	price, err := v.Price(d.format)
	return feed.Optional[odds.Price]{Value: price, Set: err == nil}, err
}

func amount(v wire.Value) (feed.Optional[odds.Amount], error) {
	a, err := v.Amount()
	return feed.Optional[odds.Amount]{Value: a, Set: err == nil}, err
}

func settlement(s *feed.SelectionChange) *feed.Settlement {
	if s.Settlement == nil {
		s.Settlement = &feed.Settlement{}
	}
	return s.Settlement
}
