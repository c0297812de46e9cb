package node_test

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"
	"time"
)

// This is a model of comparison in floating point. It reads The Odds API's replies itself, and shares no code with the product.

const (
	pollMaxAge       = 5 * time.Minute
	pollInPlayMaxAge = 90 * time.Second
)

type polledEvent struct {
	ID         string
	Start      time.Time `json:"commence_time"`
	Home       string    `json:"home_team"`
	Bookmakers []struct {
		Key     string
		Markets []polledMarket
	}
}

type polledMarket struct {
	Key      string
	Updated  time.Time `json:"last_update"`
	Outcomes []struct {
		Name  string
		Price float64
		Point *float64
	}
}

// chances has a figure for each outcome's name.
type chances map[string]float64

// book is one bookmaker's decimal prices on one bet.
type book struct {
	market, bookmaker string
	prices            chances
}

func readPoll(t *testing.T, path string) (events []polledEvent, at time.Time) {
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	unzipped, err := gzip.NewReader(file)
	must(t, err)
	must(t, json.NewDecoder(unzipped).Decode(&events))
	for _, e := range events {
		for _, b := range e.Bookmakers {
			for _, m := range b.Markets {
				if m.Updated.After(at) {
					at = m.Updated
				}
			}
		}
	}
	return events, at
}

// betsOf returns the books with fresh prices on each bet of a poll.
func betsOf(t *testing.T, path string) map[string][]book {
	events, at := readPoll(t, path)
	bets := map[string][]book{}
	for _, e := range events {
		for _, b := range e.Bookmakers {
			for _, m := range b.Markets {
				age := at.Sub(m.Updated)
				if age > pollMaxAge || !at.Before(e.Start) && (age > pollInPlayMaxAge || m.Updated.Before(e.Start)) {
					continue
				}
				name, prices := m.read(e.Home)
				bet := fmt.Sprint(e.ID, name, len(prices))
				bets[bet] = append(bets[bet], book{"books:" + e.ID + "/" + b.Key + name, b.Key, prices})
			}
		}
	}
	return bets
}

func (m *polledMarket) read(home string) (name string, prices chances) {
	name = "/" + m.Key
	prices = chances{}
	for _, o := range m.Outcomes {
		prices[o.Name] = 1 + o.Price/100
		if o.Price < 0 {
			prices[o.Name] = 1 - 100/o.Price
		}
		if o.Point != nil && (o.Name == home || o.Name == "Over") {
			name += fmt.Sprint("/", *o.Point)
		}
	}
	return name, prices
}

func (c chances) each(f func(float64) float64) chances {
	result := chances{}
	for name, x := range c {
		result[name] = f(x)
	}
	return result
}

func (c chances) sum() (sum float64) {
	for _, x := range c {
		sum += x
	}
	return sum
}

func (c chances) normalised() chances {
	sum := c.sum()
	return c.each(func(p float64) float64 { return p / sum })
}

func inverse(x float64) float64 { return 1 / x }

// bisect finds the parameter at which chances that fall as it rises sum to 1.
func (c chances) bisect(low, high float64, f func(p, parameter float64) float64) (result chances) {
	for range 60 {
		middle := (low + high) / 2
		result = c.each(func(p float64) float64 { return f(p, middle) })
		if result.sum() > 1 {
			low = middle
		} else {
			high = middle
		}
	}
	return result
}

func withoutMargin(prices chances, method string) chances {
	implied := prices.each(inverse)
	sum := implied.sum()
	switch method {
	case "power":
		return implied.bisect(0.01, 100, math.Pow)
	case "shin":
		return implied.bisect(-1, 0.99, func(p, z float64) float64 { return (math.Sqrt(z*z+4*(1-z)*p*p/sum) - z) / (2 * (1 - z)) })
	}
	return implied.normalised()
}

// comparisonModel is one bet under one set of settings.
type comparisonModel struct {
	books     []book
	reference string
	net       func(price float64) float64
	// opinions has each bookmaker's chances with no margin.
	opinions map[string]chances
}

func newComparisonModel(books []book, method, reference string, net func(float64) float64) *comparisonModel {
	m := &comparisonModel{books, reference, net, map[string]chances{}}
	for _, b := range books {
		m.opinions[b.bookmaker] = withoutMargin(b.prices, method)
	}
	return m
}

func (m *comparisonModel) isOutlier(bookmaker string) bool {
	for name, own := range m.opinions[bookmaker] {
		var others []float64
		for other, opinion := range m.opinions {
			if other != bookmaker {
				others = append(others, opinion[name])
			}
		}
		slices.Sort(others)
		if n := len(others); n >= 3 && math.Abs(own-(others[n/2]+others[(n-1)/2])/2) > 0.1 {
			return true
		}
	}
	return false
}

// fair is empty if there is no fair price to measure that bookmaker against.
func (m *comparisonModel) fair(measured string) chances {
	if m.reference != "" {
		return m.opinions[m.reference]
	}
	total := chances{}
	for bookmaker, opinion := range m.opinions {
		if bookmaker == measured || m.isOutlier(bookmaker) {
			continue
		}
		for name, p := range opinion {
			total[name] += p
		}
	}
	return total.normalised()
}

// arbitrage returns the edge of backing each outcome at its best net price, and those prices.
func (m *comparisonModel) arbitrage(outliers bool) (edge float64, best chances) {
	best = chances{}
	for _, b := range m.books {
		for name, price := range b.prices {
			if outliers || !m.isOutlier(b.bookmaker) {
				best[name] = max(best[name], m.net(price))
			}
		}
	}
	return 1/cmp.Or(best.each(inverse).sum(), 1) - 1, best
}
