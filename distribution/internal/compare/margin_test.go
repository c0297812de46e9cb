package compare

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/oddspine/oddspine/feed/odds"
)

func bookOf(prices string) (b Book) {
	for _, text := range strings.Fields(prices) {
		price, _ := odds.Parse(text, odds.Decimal)
		b = append(b, price)
	}
	return b
}

func TestKnownProbabilities(t *testing.T) {
	for want, got := range map[string][]float64{
		"[0.37299406 0.40477941 0.22222653]": bookOf("2.6 2.4 4.3").Implied().Shin(),
		"[0.35873804 0.42112726 0.22013470]": bookOf("2.7 2.3 4.4").Implied().Multiplicative(),
		// 0.8² + 0.6² = 1, and √0.64 + √0.04 = 1.
		"[0.64000000 0.36000000]": bookOf("1.25 1.666666666666666667").Implied().Power(),
		"[0.80000000 0.20000000]": bookOf("1.5625 25").Implied().Power(),
		// With two outcomes Shin shares the margin equally, here -0.1.
		"[0.55000000 0.45000000]": bookOf("2 2.5").Implied().Shin(),
	} {
		if text := fmt.Sprintf("%.8f", got); text != want {
			t.Errorf("got %s, want %s", text, want)
		}
	}
}

func TestMarginIsExact(t *testing.T) {
	for prices, want := range map[string]string{
		"3 3 3": "0.00000000", "2 2.5": "-0.10000000", "1.9 1.9": "0.05263158", "2 2.000000001": "0.00000000",
	} {
		if got := bookOf(prices).Margin(); got != want {
			t.Errorf("%s has a margin of %s, want %s", prices, got, want)
		}
	}
}

func TestEveryMethodSumsToOneAndKeepsTheOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 0))
	books := []Book{bookOf("1.000001 1.000001"), bookOf("1000000 1000000"), bookOf("1.000001 1000000 1000000"), bookOf("2 2")}
	for range 1000 {
		// The winnings on a stake of 1 run from a millionth up to one of five ceilings.
		b, digits := make(Book, 2+random.IntN(1+random.IntN(30))), []float64{5, 6.5, 7, 9, 11.9}[random.IntN(5)]
		for i := range b {
			b[i], _ = odds.Ratio(1e6+uint64(math.Pow(10, digits*math.Sqrt(random.Float64()))), 1e6)
		}
		books = append(books, b)
	}
	for _, b := range books {
		for name, fair := range map[string][]float64{"multiplicative": b.Implied().Multiplicative(), "power": b.Implied().Power(), "shin": b.Implied().Shin()} {
			if !(math.Abs(sum(fair)-1) < 1e-12) {
				t.Fatalf("%s of %v sums to %v", name, b, sum(fair))
			}
			for i := range b {
				for j := range b {
					if fair[i] < 0 || b[i].Compare(b[j]) <= 0 && fair[i] < fair[j]-1e-15 {
						t.Fatalf("%s of %v is out of order: %v", name, b, fair)
					}
				}
			}
		}
		checkShinEquation(t, b)
	}
}

// checkShinEquation sees that one z explains every outcome, which a wrong root that
// was scaled to sum to 1 would not.
func checkShinEquation(t *testing.T, b Book) {
	implied, fair := b.Implied(), b.Implied().Shin()
	var squares, shares float64
	for i, x := range fair {
		squares, shares = squares+x*x, shares+implied[i]*implied[i]/sum(implied)
	}
	z := (shares - squares) / (1 - squares)
	for i, x := range fair {
		if miss := (1-z)*x*x + z*x - implied[i]*implied[i]/sum(implied); !(math.Abs(miss) < 1e-9) {
			t.Fatalf("Shin of %v misses its equation by %v", b, miss)
		}
	}
}
