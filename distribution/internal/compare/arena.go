package compare

import (
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// memory is what an Analysis is made of. Most find nothing, and then leave nothing for the collector.
type memory struct {
	analysis Analysis
	quotes   arena[*market.Quote]
	sources  arena[source]
	lists    arena[*source]
	offers   arena[offer]
	prices   arena[odds.Price]
	floats   arena[float64]
}

func (m *memory) reset() {
	m.quotes.reset()
	m.sources.reset()
	m.lists.reset()
	m.offers.reset()
	m.prices.reset()
	m.floats.reset()
}

// arena hands out slices that last until it is reset.
type arena[T any] []T

func (a *arena[T]) reset() { *a = (*a)[:0] }

// take returns n zero values.
func (a *arena[T]) take(n int) []T {
	if len(*a)+n > cap(*a) {
		*a = make([]T, 0, 2*(cap(*a)+n))
	}
	used := len(*a)
	*a = (*a)[:used+n]
	taken := (*a)[used : used+n : used+n]
	clear(taken)
	return taken
}
