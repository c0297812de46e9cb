// Package quotetest makes up quotes for property tests.
package quotetest

import (
	"fmt"
	"math/rand/v2"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// Maker makes up quotes. Each optional field is often left out.
type Maker struct{ *rand.Rand }

// NewMaker returns one that a seed decides.
func NewMaker(seed uint64) Maker { return Maker{rand.New(rand.NewPCG(seed, 0))} }

// Text returns a short text, which may need escaping.
func (m Maker) Text() string {
	return []string{"", "Leeds", "Hull,", `"\<é>` + "\n\x00"}[m.IntN(4)]
}

func (m Maker) price() odds.Price {
	p, _ := odds.Ratio(14+m.Uint64N(40), 1+m.Uint64N(13))
	return p
}

func (m Maker) amount() odds.Amount {
	return []odds.Amount{{}, odds.Millionths(0), odds.Millionths(m.Uint64N(1e9))}[m.IntN(3)]
}

// Levels returns one side of a book.
func (m Maker) Levels() (levels []market.Level) {
	for range m.IntN(5) {
		levels = append(levels, market.Level{Price: m.price(), Size: m.amount()})
	}
	return levels
}

// Figures returns a selection's figures.
func (m Maker) Figures() market.Figures {
	price := func() odds.Price { return []odds.Price{{}, m.price()}[m.IntN(2)] }
	return market.Figures{
		Last: price(), SP: price(), ProjectedSP: price(), Volume: m.amount(), VoidFactor: m.amount(), DeadHeatFactor: m.amount(), AdjustmentFactor: m.amount(),
	}
}

// Stamp returns a stamp.
func (m Maker) Stamp() market.Stamp {
	return market.Stamp{Revision: m.Uint64N(1 << 53), Epoch: m.Uint64N(2), Seq: m.Uint64N(3), EventTime: m.Int64N(3), IngestTime: m.Int64N(3)}
}

func (m Maker) state(generation uint64) market.State {
	return market.State{
		Generation: generation, Status: market.Status(m.IntN(3)), Reasons: market.Reasons(m.IntN(2) * m.IntN(512)),
		InPlay: m.IntN(2) == 0, BetDelayMS: m.Int64N(2) * 5000,
	}
}

func (m Maker) activity() market.Activity {
	return market.Activity{UpdatedAt: m.Int64N(3), TotalMatched: m.amount()}
}

func (m Maker) offer() market.Offer {
	fees := []odds.Fee{{}, {Model: odds.Commission, Rate: odds.Millionths(0)}, {Model: odds.PerContract, Rate: odds.Millionths(70_000)}}
	return market.Offer{
		Bookmaker: m.Text(), BookmakerName: m.Text(), Link: m.Text(), Fee: fees[m.IntN(len(fees))],
		Rules: market.Rules(m.IntN(8)), Winners: m.IntN(3), EachWayDivisor: m.amount(),
	}
}

// Quote returns a whole quote.
func (m Maker) Quote() *market.Quote {
	q := &market.Quote{Market: "acme:" + m.Text(), Stamp: m.Stamp(), State: m.state(m.Uint64N(9)), Activity: m.activity()}
	q.Description = market.Description{
		Feed: "acme", Name: m.Text(), MarketType: m.Text(), Line: m.Text(), SizeUnit: m.Text(), Certainty: m.IntN(3),
		BehindPlay: m.IntN(2) == 0, Main: m.IntN(2) == 0, ResultIncomplete: m.IntN(2) == 0,
		CanonicalType: m.Text(), Stat: m.Text(), Participant: m.Text(), Offer: m.offer(),
		Event: market.Event{
			ID: m.Text(), ProviderID: m.Text(), Sport: m.Text(), League: m.Text(), Name: m.Text(),
			Home: m.Text(), Away: m.Text(), Start: m.Int64N(3), Score: m.Text(), Clock: m.Text(),
			Date: m.Text(), Venue: m.Text(), Country: m.Text(), Race: m.Text(),
		},
	}
	for range m.IntN(3) {
		q.Cancels = append(q.Cancels, feed.Cancel{Start: m.Int64N(2), End: m.Int64N(3)})
	}
	for i := range m.IntN(4) {
		q.Selections = append(q.Selections, market.Selection{
			ID: fmt.Sprint(m.Text(), i), Name: m.Text(), Status: market.SelectionStatus(m.IntN(7)),
			Back: m.Levels(), Lay: m.Levels(), Figures: m.Figures(),
		})
	}
	return q
}

// Next returns a later quote that a delta can reach.
func (m Maker) Next(prev *market.Quote) *market.Quote {
	q := prev.Clone()
	q.Stamp, q.State = m.Stamp(), m.state(q.Generation)
	q.Activity = m.activity()
	for i := range q.Selections {
		switch s := &q.Selections[i]; m.IntN(6) {
		case 0:
			s.Back, s.Lay = m.Levels(), m.Levels()
		case 1:
			s.Lay = append(s.Lay, m.Levels()...)
		case 2:
			s.Status = market.SelectionStatus(m.IntN(7))
		case 3:
			s.Figures = m.Figures()
		}
	}
	return q
}
