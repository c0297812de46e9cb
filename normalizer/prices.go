package normalizer

import (
	"fmt"
	"math"
	"slices"
)

const (
	// Two sources whose fair probabilities differ by more than maxPricePoints may be different games.
	maxPricePoints = 20
	// maxPriceTests bounds those that one source remembers.
	maxPriceTests = 64
)

// priceTest is how far a source's prices were from another's when both first had some. The zero priceTest is none.
type priceTest struct {
	Target string  `json:"target"`
	Points float64 `json:"points"`
}

func (t priceTest) failed() bool { return t.Points > maxPricePoints }

func (t priceTest) String() string {
	return fmt.Sprintf("the prices are %.0f points of probability apart", t.Points)
}

func (s *source) priceTest(other *source) priceTest {
	for _, test := range s.PriceTests {
		if test.Target == other.key {
			return test
		}
	}
	return priceTest{}
}

// NeedsPriceTest reports whether two sources of an event have yet to have theirs. An operator's ruling needs none.
func (m *Matcher) NeedsPriceTest(a, b string) bool {
	x, y := m.sources[a], m.sources[b]
	return x != nil && y != nil && x.feed() != y.feed() && x.Event == y.Event && x.priceTest(y).Target == "" &&
		!m.decisions.joinsAny(a) && !m.decisions.joinsAny(b)
}

// TestPrices takes two sources' fair probabilities of the same outcomes. It reports whether they
// agree. If not, the next Settle parts the two.
func (m *Matcher) TestPrices(a, b string, fairA, fairB []float64) (agree bool) {
	x, y := m.sources[a], m.sources[b]
	points := 0.0
	for i := range fairA {
		points = max(points, math.Round(1e4*math.Abs(fairA[i]-fairB[i]))/100)
	}
	m.notePriceTest(x, priceTest{b, points})
	m.notePriceTest(y, priceTest{a, points})
	if points > maxPricePoints {
		m.unsettle(x)
		m.unsettle(y)
	}
	return points <= maxPricePoints
}

func (m *Matcher) notePriceTest(s *source, test priceTest) {
	s.PriceTests = slices.DeleteFunc(s.PriceTests, func(old priceTest) bool { return old.Target == test.Target })
	s.PriceTests = append(s.PriceTests[max(len(s.PriceTests)-maxPriceTests+1, 0):], test)
	m.unsaved[sourceRow+s.key] = true
}

// forgetPriceTests is for a source that has become another game.
func (m *Matcher) forgetPriceTests(s *source) {
	for _, test := range s.PriceTests {
		if other := m.sources[test.Target]; other != nil {
			other.PriceTests = slices.DeleteFunc(other.PriceTests, func(back priceTest) bool { return back.Target == s.key })
			m.unsaved[sourceRow+other.key] = true
		}
	}
	s.PriceTests = nil
}
