package kalshi

import (
	"fmt"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// Many recordings have only the ticker and trade channels. A live link subscribes to trades alone.

// beginTradeChange starts the change that a ticker or trade frame makes.
func (d *decoder) beginTradeChange() (*feed.MarketChange, *market, error) {
	ticker := string(d.frame.ticker.Text)
	m, err := d.edit(ticker)
	if err != nil {
		return nil, nil, err
	}
	d.begin()
	// These frames are outside the sequence, so a heartbeat dates the change.
	d.numbered(feed.Heartbeat, d.stream.Seq).Time = d.frameTime()
	return d.change(d.out.Add(feed.Aside, ""), ticker, m), m, nil
}

// takeTicker gives a market that has no book its best bid and ask.
func (d *decoder) takeTicker() error {
	if !d.recorded {
		return nil
	}
	c, m, err := d.beginTradeChange()
	if err != nil {
		return err
	}
	f := &d.frame
	if last, err := readMoney(f.price, f.cents); err == nil {
		selection(c, yes).Last = feed.Some(oddsAt(last))
	}
	if volume, err := odds.ParseAmount(either(f.field("volume_fp"), f.field("volume")).Text); err == nil {
		selection(c, yes).Volume = feed.Some(volume)
		selection(c, no).Volume = feed.Some(volume)
	}
	if m.Booked != 0 {
		return nil
	}
	back, backErr := f.best(feed.Back, "yes_ask")
	lay, layErr := f.best(feed.Lay, "yes_bid")
	if c.Books = backErr == nil && layErr == nil; c.Books {
		s := selection(c, yes)
		s.Levels = append(s.Levels, back, lay)
	} else {
		c.Invalid = "a ticker frame has no readable yes_bid and yes_ask"
	}
	if !d.stream.ToldOfTickers {
		d.stream.ToldOfTickers = true
		d.remark("ticker frames are unnumbered samples: a market that has no book shows only its best bid and ask, as of the last one")
	}
	return nil
}

// best reads one side of a ticker frame. Older ones give no size.
func (f *frame) best(ladder feed.Ladder, key string) (feed.LevelChange, error) {
	price, err := readMoney(f.field(key+"_dollars"), f.field(key))
	l := feed.LevelChange{Ladder: ladder, Price: oddsAt(price)}
	if size := f.field(key + "_size_fp"); err == nil && size.Type != wire.Missing {
		l.Size, err = size.Amount()
	}
	return l, err
}

func (d *decoder) takeTrade() error {
	f := &d.frame
	// A block trade is agreed away from the book.
	if f.field("is_block_trade").Is("true") {
		return nil
	}
	if !d.recorded {
		d.takeLiveTrade()
		return nil
	}
	c, m, err := d.beginTradeChange()
	if err != nil {
		return err
	}
	price, err := f.tradePrice()
	if err != nil {
		c.Invalid = fmt.Sprintf("a trade: %v", err)
		return nil
	}
	d.reportTrade(c, price)
	if m.Booked == 0 && !d.stream.ToldOfTrades {
		d.stream.ToldOfTrades = true
		d.remark("trade frames give only the last price: a market stays suspended (gap) until a book or a ticker frame")
	}
	return nil
}

func (f *frame) tradePrice() (uint64, error) {
	return readMoney(f.field("yes_price_dollars"), f.field("yes_price"))
}

// takeLiveTrade is no sign of life for the books, and no fault of theirs if it is unreadable.
func (d *decoder) takeLiveTrade() {
	if d.markets.GetBytes(d.frame.ticker.Text) == nil {
		return
	}
	ticker := string(d.frame.ticker.Text)
	price, err := d.frame.tradePrice()
	if err != nil {
		d.out.Report().Omit("unreadable_trade", ticker)
		return
	}
	m := d.markets.Edit(ticker)
	m.TradedAt = d.now
	d.reportTrade(d.change(d.out.Add(feed.Aside, ""), ticker, m), price)
}

// takerSides are in terms of yes, to which every trade is put down.
var takerSides = map[string]feed.TradeSide{"yes": feed.TakerBacked, "no": feed.TakerLaid}

// reportTrade takes a change in the newest envelope.
func (d *decoder) reportTrade(c *feed.MarketChange, price uint64) {
	f := &d.frame
	s := selection(c, yes)
	s.Last = feed.Some(oddsAt(price))
	size, _ := odds.ParseAmount(either(f.field("count_fp"), f.field("count")).Text) // A trade with no size still has its price.
	e := &d.out.Envelopes[len(d.out.Envelopes)-1]
	e.Trades = append(e.Trades, feed.Trade{
		Market: string(c.ID), Selection: string(s.ID), Price: s.Last.Value, Size: size, Side: takerSides[string(f.field("taker_side").Text)],
	})
}

// takeTrading reads a market's volume from REST, and its last price unless a trade may be newer.
func takeTrading(c *feed.MarketChange, rm *restMarket, m *market) {
	if volume, err := odds.ParseAmount(rm.Volume); err == nil {
		selection(c, yes).Volume = feed.Some(volume)
		selection(c, no).Volume = feed.Some(volume)
	}
	if last, err := readMoney(scalar([]byte(rm.Last)), wire.Value{}); err == nil && m.AsOf >= m.TradedAt+restLagMS {
		selection(c, yes).Last = feed.Some(oddsAt(last))
	}
}
