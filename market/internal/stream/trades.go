package stream

import (
	"cmp"
	"slices"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/internal/book"
	"github.com/oddspine/oddspine/market/internal/step"
)

// noteReportedTrades passes on the trades of a message that took effect.
func (f *Feed) noteReportedTrades(env *feed.Envelope) {
	for _, trade := range env.Trades {
		if m := f.set.Markets.find(f, []byte(trade.Market)); m != nil {
			t := step.Trading{Market: m.ID(), Selection: trade.Selection, EventTime: cmp.Or(env.Time, f.Now), Trades: []feed.Trade{trade}}
			f.step.Trading = append(f.step.Trading, t)
		}
	}
}

// tradedLadders returns those that a change is about to alter, by selection.
func tradedLadders(m *book.Market, env *feed.Envelope, c *feed.MarketChange) (ladders []step.Trading) {
	for i := range c.Selections {
		s := &c.Selections[i]
		if !slices.ContainsFunc(s.Levels, func(l feed.LevelChange) bool { return l.Ladder == feed.Traded }) ||
			slices.ContainsFunc(ladders, func(t step.Trading) bool { return t.Selection == string(s.ID) }) {
			continue
		}
		ladders = append(ladders, step.Trading{Market: m.Quote.Market, Selection: string(s.ID), EventTime: env.Time, Ladder: m.TradedLadder(s.ID)})
	}
	return ladders
}

// noteTradedLadders compares ladders with what they were before a change. What a market
// has at first sight was matched at some earlier time, so it gives no trades.
func (s *Stream) noteTradedLadders(m *book.Market, before []step.Trading, firstSight bool) {
	for _, t := range before {
		was := t.Ladder
		t.Ladder = m.TradedLadder([]byte(t.Selection))
		if len(t.Ladder) == 0 {
			continue
		}
		if !firstSight {
			t.Trades = increases(was, t.Ladder)
		}
		s.step.Trading = append(s.step.Trading, t)
	}
}

// increases takes ladders with the lowest price first.
func increases(was, now []market.Level) (trades []feed.Trade) {
	for _, level := range now {
		for len(was) > 0 && was[0].Price.Compare(level.Price) < 0 {
			was = was[1:]
		}
		var old uint64
		if len(was) > 0 && was[0].Price == level.Price {
			old = was[0].Size.Millionths()
		}
		if size := level.Size.Millionths(); size > old {
			trades = append(trades, feed.Trade{Price: level.Price, Size: odds.Millionths(size - old)})
		}
	}
	return trades
}
