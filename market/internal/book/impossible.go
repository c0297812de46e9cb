package book

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// Bounds on the sum of a book's implied probabilities. They allow for the rounding of floats.
const (
	// Below leastPossibleSum, backing every outcome would win a quarter of the stakes for sure.
	// No provider means that, so a price is mistyped.
	leastPossibleSum = 0.8 - 1e-9
	// From wholeSum on, the outcomes that are priced leave no room for another.
	wholeSum = 0.98
	// Before play, no draw is likely enough to make up for two sides that add up to less than this.
	leastSumWithoutDraw = 0.45
)

// ImpliedProbability returns that of a selection's best back price, or 0 if it has none.
func ImpliedProbability(s *market.Selection) float64 {
	if len(s.Back) == 0 {
		return 0
	}
	numerator, denominator := s.Back[0].Price.Ratio()
	return float64(denominator) / float64(numerator)
}

// ImpossibleSum reports whether a complete book's implied probabilities cannot add up to sum.
func ImpossibleSum(sum float64) bool { return sum < leastPossibleSum }

// noteImpossible judges the published prices of a market in which exactly one outcome wins.
func (m *Market) noteImpossible() {
	m.impossible = false
	sum, complete := m.impliedSum()
	kind := TypeOf(&m.Quote.Description)
	switch {
	case !complete:
	case sum >= wholeSum:
		m.twoWay = len(m.selections) == 2
		m.lacksDraw = false
	case m.mayLackDraw(sum):
		m.lacksDraw = true
	default:
		m.impossible = ImpossibleSum(sum) && shape.Known(kind) && !shape.IsList(kind)
	}
}

// LacksDraw reports whether a moneyline's two prices have shown that it is listed without its draw.
func (m *Market) LacksDraw() bool { return m.lacksDraw }

// impliedSum adds up the best back prices. A book is complete if every outcome is active and has one.
func (m *Market) impliedSum() (sum float64, complete bool) {
	for i := range m.selections {
		probability := ImpliedProbability(&m.Quote.Selections[i])
		if probability == 0 || m.selections[i].status != feed.SelectionActive {
			return 0, false
		}
		sum += probability
	}
	return sum, len(m.selections) >= 2
}

// mayLackDraw reports whether the market could be a three-way moneyline that is listed without
// its draw. One whose two prices once made a whole book is not.
func (m *Market) mayLackDraw(sum float64) bool {
	q := &m.Quote
	kind, period := shape.TypeOf(TypeOf(&q.Description))
	isMoneyline := kind == catalog.Moneyline || kind == catalog.StatMoneyline
	switch {
	case !isMoneyline || len(m.selections) != 2 || m.twoWay || q.Period == "including_overtime":
		return false
	case period != "" || q.Period != "" || q.Stat != "":
		return true
	}
	return (m.inPlay || sum >= leastSumWithoutDraw) && !catalog.FindSport(q.Event.Sport).Drawless
}
