package scripted

import (
	"fmt"
	"math/rand/v2"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
)

// MarketsPerFeed is how many markets Improvise plays with: FEED:0 and up.
const MarketsPerFeed = 5

// Improvise makes one input that changes up to three markets, and at times a stream.
func (w *Writer) Improvise(random *rand.Rand) {
	w.Next()
	feed := w.feeds[random.IntN(len(w.feeds))]
	for _, i := range random.Perm(MarketsPerFeed)[:random.IntN(4)] {
		id := fmt.Sprintf("%s:%d", feed, i)
		switch q := w.Own(id); {
		case q == nil:
			q = Quote(id, 200)
			reclassify(q, random)
			w.Set(q)
		case random.IntN(12) == 0:
			w.Remove(id)
		default:
			alter(q, random)
			w.Set(q)
		}
	}
	if random.IntN(6) == 0 {
		w.SetStream(feed, func(s *record.Stream) {
			s.Reasons = 0
			switch random.IntN(4) {
			case 0:
				s.Reasons = market.ReasonGap
			case 1:
				s.Lost = market.ReasonDisconnected
				s.LostAt = w.Position
			case 2:
				s.Generation++
			}
		})
	}
}

func alter(q *market.Quote, random *rand.Rand) {
	s := &q.Selections[random.IntN(len(q.Selections))]
	switch random.IntN(12) {
	case 0:
		reclassify(q, random)
	case 1:
		q.Selections = nil
		for _, i := range random.Perm(4)[:1+random.IntN(4)] {
			q.Selections = append(q.Selections, selection(fmt.Sprint(i), 150+random.Uint64N(100)))
		}
	case 2, 3:
		q.Status = market.Status(random.IntN(3))
		q.Reasons = 0
		if q.Status != market.Open {
			q.Reasons = market.ReasonProvider
		}
	case 4:
		s.Status = market.SelectionStatus(random.IntN(3))
	case 5:
		s.Last, s.SP = s.Back[0].Price, s.Lay[0].Price
		for i, figure := range []*odds.Amount{&s.Volume, &s.VoidFactor, &s.DeadHeatFactor, &s.AdjustmentFactor} {
			*figure = odds.Millionths(random.Uint64N(1000) + uint64(i))
		}
	default:
		s.Back = selection(s.ID, 150+random.Uint64N(100)).Back[:1+random.IntN(2)]
	}
}

func reclassify(q *market.Quote, random *rand.Rand) {
	q.Event.ProviderID = fmt.Sprint("e", random.IntN(3))
	q.Event.ID = q.Feed + ":" + q.Event.ProviderID
	q.Event.Sport = []string{"soccer", "tennis"}[random.IntN(2)]
	q.InPlay = random.IntN(2) == 0
}
