package export

import (
	"maps"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
)

// tradingTable makes the rows of Trades as they come, or those of Traded at the end.
type tradingTable struct {
	table   Table
	format  odds.Format
	emit    func(row []cell) error
	markets byMarket[tradedMarket]
	row     cells
}

type tradedMarket struct {
	coverage
	// ladders are by selection, with the lowest price first.
	ladders map[string][]market.Level
}

func (t *tradingTable) columns() []cell { return t.setRow(0, "", "", feed.Trade{}) }

func (t *tradingTable) setRow(time int64, marketID, selection string, trade feed.Trade) []cell {
	c := t.row.reset()
	if t.table == Trades {
		c.integer("time", timeCell, time)
	}
	c.text("market", marketID)
	c.text("selection", selection)
	c.price("price", trade.Price, t.format)
	c.amount("size", trade.Size)
	if t.table == Trades {
		c.text("side", string(trade.Side))
	}
	return c.all
}

func (t *tradingTable) add(trading replay.Trading) error {
	m := t.markets.of(trading.Quote)
	if m.isRepeat(trading.Origin.File, trading.Time) {
		return nil
	}
	if t.table == Traded {
		m.add(trading)
		return nil
	}
	for _, trade := range trading.Trades {
		if err := t.emit(t.setRow(trading.Time, trading.Market, trading.Selection, trade)); err != nil {
			return err
		}
	}
	return nil
}

// add takes the provider's own ladder where it has one, and otherwise adds the trades up.
func (m *tradedMarket) add(t replay.Trading) {
	if m.ladders == nil {
		m.ladders = map[string][]market.Level{}
	}
	if t.Ladder != nil {
		if !m.isSuperseded(t.Time) {
			m.ladders[t.Selection] = t.Ladder
		}
		return
	}
	ladder := m.ladders[t.Selection]
	for _, trade := range t.Trades {
		i, found := slices.BinarySearchFunc(ladder, trade.Price, func(l market.Level, p odds.Price) int { return l.Price.Compare(p) })
		if !found {
			ladder = slices.Insert(ladder, i, market.Level{Price: trade.Price})
		}
		ladder[i].Size = odds.Millionths(ladder[i].Size.Millionths() + trade.Size.Millionths())
	}
	m.ladders[t.Selection] = ladder
}

func (t *tradingTable) close() error {
	for _, id := range t.markets.ids {
		ladders := t.markets.values[id].ladders
		for _, selection := range slices.Sorted(maps.Keys(ladders)) {
			for _, level := range ladders[selection] {
				if err := t.emit(t.setRow(0, id, selection, feed.Trade{Price: level.Price, Size: level.Size})); err != nil {
					return err
				}
			}
		}
	}
	return nil
}
