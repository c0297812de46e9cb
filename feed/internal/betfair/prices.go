package betfair

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// readPrices is a shortcut for read on nearly all of a stream: a faultless change to
// prices, spelt as Betfair spells it. On any other line it returns false, and the
// message must be reset.
func (m *message) readPrices(data []byte) bool {
	in := &m.compact
	in.Reset(data)
	in.Want(`{"op":`)
	in.Want(`"mcm"`)
	m.hasOp = true
	m.isChange = true
	if in.Take(`,"id":`) {
		m.subscription = in.Uint(15)
	}
	in.Want(`,"clk":`)
	m.clocks.Latest = in.Text()
	in.Want(`,"pt":`)
	m.envelope.Time = int64(in.Uint(15))
	in.Want(`,"mc":[`)
	for more := true; more; more = in.Take(",") {
		marketPrices(in, m.envelope.AddMarket())
		m.versions = append(m.versions, 0)
	}
	in.Want("]}")
	return in.Matched()
}

// readRunnerPrices is that shortcut for one runner in a line that has more, such as an image.
func (m *message) readRunnerPrices(text []byte, change *feed.MarketChange) bool {
	before := len(change.Selections)
	m.compact.Reset(text)
	runnerPrices(&m.compact, change)
	if !m.compact.Matched() {
		change.Selections = change.Selections[:before]
	}
	return m.compact.Matched()
}

func marketPrices(in *wire.Compact, m *feed.MarketChange) {
	in.Want(`{"id":`)
	if m.ID = append(m.ID, in.Text()...); len(m.ID) == 0 {
		in.Mismatch()
	}
	for in.Take(",") {
		switch {
		case in.Take(`"rc":[`):
			for more := true; more; more = in.Take(",") {
				runnerPrices(in, m)
			}
			in.Want("]")
		case in.Take(`"tv":`):
			m.TotalMatched = totalMatched(in)
		case in.Take(`"con":`):
			in.Want("true")
		default:
			in.Want(`"img":`)
			in.Want("false")
		}
	}
	in.Want("}")
}

func runnerPrices(in *wire.Compact, m *feed.MarketChange) {
	s := m.AddSelection()
	var handicap wire.Value
	for more := in.Take("{"); more; more = in.Take(",") {
		switch {
		case in.Take(`"id":`):
			s.ID = append(s.ID[:0], in.Digits()...)
		case in.Take(`"atb":[`):
			compactLevels(in, s, feed.Back)
		case in.Take(`"atl":[`):
			compactLevels(in, s, feed.Lay)
		case in.Take(`"trd":[`):
			compactLevels(in, s, feed.Traded)
		case in.Take(`"tv":`):
			s.Volume = feed.Some(compactAmount(in))
		case in.Take(`"ltp":`):
			s.Last = feed.Some(compactPrice(in))
		case in.Take(`"batb":[`):
			compactLevels(in, s, feed.BackBest)
		case in.Take(`"batl":[`):
			compactLevels(in, s, feed.LayBest)
		case in.Take(`"hc":`):
			handicap = in.Number()
		case in.Take(`"bdatb":[`):
			compactLevels(in, s, feed.BackDisplay)
		case in.Take(`"bdatl":[`):
			compactLevels(in, s, feed.LayDisplay)
		case in.Take(`"spn":`):
			s.ProjectedSP = projectedSP(compactProjection(in))
		case in.Take(`"spf":`):
			compactProjection(in)
		case in.Take(`"spb":[`), in.Take(`"spl":[`):
			kept := len(s.Levels)
			compactLevels(in, s, feed.Back)
			s.Levels = s.Levels[:kept] // Bets at the starting price are no part of the book.
		default:
			in.Mismatch()
		}
	}
	in.Want("}")
	if len(s.ID) == 0 || handicap.Scalar() && addHandicap(s, handicap) != nil {
		in.Mismatch()
	}
}

// compactLevels reads a ladder, from behind its opening bracket.
func compactLevels(in *wire.Compact, s *feed.SelectionChange, ladder feed.Ladder) {
	if !in.Take("[") {
		in.Want("]")
		return
	}
	for more := true; more; more = in.Take("],[") {
		var rank uint64
		if ranked(ladder) {
			if rank = in.Uint(1); rank >= feed.MaxRanks || !in.Take(",") {
				in.Mismatch()
			}
		}
		price := compactPrice(in)
		in.Want(",")
		size := compactAmount(in)
		s.AddLevel(ladder, uint8(rank), price, size)
	}
	in.Want("]]")
}

// totalMatched reads an amount that has an exponent once it reaches ten million.
func totalMatched(in *wire.Compact) feed.Optional[odds.Amount] {
	start := in.Offset()
	if amount := compactAmount(in); in.AtEndOfValue() {
		return feed.Some(amount)
	}
	in.Rewind(start)
	return amountIfAny(in.Number())
}

// compactProjection reads a projected starting price, which may be a word for none.
func compactProjection(in *wire.Compact) wire.Value {
	if in.Take(`"NaN"`) || in.Take(`"Infinity"`) {
		return wire.Value{}
	}
	return in.Number()
}

func compactPrice(in *wire.Compact) odds.Price {
	price, err := odds.Fixed(in.Hundredths(), 2)
	if err != nil {
		in.Mismatch()
	}
	return price
}

func compactAmount(in *wire.Compact) odds.Amount { return odds.Millionths(in.Hundredths() * 10_000) }
