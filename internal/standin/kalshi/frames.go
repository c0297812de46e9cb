package kalshi

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"
)

// OwnOrder is the client order ID that every delta carries.
const OwnOrder = "own-order-7f3a"

// Fate is what becomes of a frame.
type Fate int

// The fates.
const (
	Delivered Fate = iota
	Lost
	Doubled
	Garbled
)

func (l *link) send(fate Fate, frame object) {
	text, _ := json.Marshal(frame) // It holds only plain values.
	switch fate {
	case Delivered:
		l.outbox = append(l.outbox, text)
	case Doubled:
		l.outbox = append(l.outbox, text, text)
	case Garbled:
		l.outbox = append(l.outbox, text[:len(text)/2])
	}
}

func (l *link) fail(id, code int, text string) {
	l.send(Delivered, object{"type": "error", "id": id, "msg": object{"code": code, "msg": text}})
}

func (sub *subscription) frame(kind string, msg object) object {
	sub.seq++
	return object{"type": kind, "sid": sub.sid, "seq": sub.seq, "msg": msg}
}

func (sub *subscription) price(side string, cents int) string {
	if side == "no" && sub.yesPrice {
		cents = 100 - cents
	}
	return fmt.Sprintf("0.%02d00", cents)
}

// snapshot gives an unknown ticker an empty book.
func (s *Server) snapshot(l *link, ticker string) {
	msg := object{"market_ticker": ticker}
	if _, m := s.find(ticker); m != nil {
		for side, bids := range map[string]map[int]int{"yes": m.Yes, "no": m.No} {
			var levels [][]string
			for _, cents := range slices.Sorted(maps.Keys(bids)) {
				levels = append(levels, []string{l.books.price(side, cents), fmt.Sprintf("%d.00", bids[cents])})
			}
			slices.SortFunc(levels, slices.Compare)
			if levels != nil {
				msg[side+"_dollars_fp"] = levels
			}
		}
	}
	l.send(Delivered, l.books.frame("orderbook_snapshot", msg))
}

// Bid changes the number of contracts that are bid for a side, "yes" or "no".
func (s *Server) Bid(ticker, side string, cents, change int, fate Fate) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, m := s.find(ticker)
	bids := m.Yes
	if side == "no" {
		bids = m.No
	}
	if bids[cents] += change; bids[cents] == 0 {
		delete(bids, cents)
	}
	for l := range s.links {
		if l.books != nil && l.books.tickers[ticker] {
			l.send(fate, l.books.frame("orderbook_delta", object{
				"market_ticker": ticker, "side": side, "price_dollars": l.books.price(side, cents),
				"delta_fp": fmt.Sprintf("%d.00", change), "ts_ms": time.Now().UnixMilli(), "client_order_id": OwnOrder,
			}))
		}
	}
}

func (s *Server) announce(ticker string, fate Fate, msg object, change func(*Market)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	_, m := s.find(ticker)
	change(m)
	msg["market_ticker"] = ticker
	for l := range s.links {
		if l.lifecycle != nil {
			l.send(fate, l.lifecycle.frame("market_lifecycle_v2", msg))
		}
	}
}

// Deactivate pauses one market.
func (s *Server) Deactivate(ticker string, fate Fate) {
	s.announce(ticker, fate, object{"event_type": "deactivated", "is_deactivated": true}, func(m *Market) { m.Status = "inactive" })
}

// Activate reopens a market, and cancels its resting orders without a delta.
func (s *Server) Activate(ticker string) {
	s.announce(ticker, Delivered, object{"event_type": "activated"}, func(m *Market) {
		m.Status = "active"
		m.Yes = map[int]int{}
		m.No = map[int]int{}
	})
}

// MoveClose changes when a market closes. Nothing is sent when that time comes.
func (s *Server) MoveClose(ticker string, at time.Time) {
	s.announce(ticker, Delivered, object{"event_type": "close_date_updated", "close_ts": at.Unix()}, func(m *Market) { m.Close = at })
}

// MoveStrike changes a market's line.
func (s *Server) MoveStrike(ticker string, strike float64) {
	s.announce(ticker, Delivered, object{"event_type": "metadata_updated", "floor_strike": strike}, func(m *Market) { m.Strike = strike })
}

// Trade reports a trade at a price for yes.
func (s *Server) Trade(ticker string, cents int) {
	s.locked(func() {
		for l := range s.links {
			if l.trades != nil && l.trades.tickers[ticker] {
				l.send(Delivered, l.trades.frame("trade", object{"market_ticker": ticker, "yes_price_dollars": l.trades.price("yes", cents), "count_fp": "1.00"}))
			}
		}
	})
}

// Settle gives a market its result, "yes", "no" or "scalar", and makes it final.
func (s *Server) Settle(ticker, result, value string) {
	s.announce(ticker, Delivered, object{"event_type": "determined", "result": result, "settlement_value": value}, func(m *Market) {
		m.Status = "determined"
		m.Result = result
		m.Value = value
	})
	s.announce(ticker, Delivered, object{"event_type": "settled"}, func(m *Market) { m.Status = "finalized" })
}

// EndBooks ends every book subscription with an error, and leaves the links open.
func (s *Server) EndBooks(code int, text string) {
	s.locked(func() {
		for l := range s.links {
			l.books = nil
			l.fail(0, code, text)
		}
	})
}
