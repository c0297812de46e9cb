package simfeed

import (
	"math/rand/v2"
	"slices"
	"strconv"
)

// Chances are in basis points and odds in hundredths. Floating point could
// round differently between processors, and a seed must mean one stream.
const (
	certain        = 10_000
	minChance      = 300
	maxChance      = 9_000 // leaves room on the ladder for margin, shade and depth
	marginPct      = 3
	rivalMarginPct = 4
	maxShade       = 4
	depth          = 3
)

// ladder lists the odds that may be quoted; a tick is an index into it.
var ladder, ladderText = buildLadder()

func buildLadder() (odds []int, text []string) {
	bands := []struct{ upTo, step int }{
		{200, 1}, {300, 2}, {400, 5}, {600, 10}, {1000, 20}, {2000, 50}, {3000, 100}, {5000, 200},
	}
	price := 100
	for _, band := range bands {
		for price < band.upTo {
			price += band.step
			odds = append(odds, price)
			text = append(text, strconv.FormatFloat(float64(price)/100, 'f', -1, 64))
		}
	}
	return odds, text
}

// tickBelow returns the highest tick that is shorter than odds.
func tickBelow(odds int) int {
	i, _ := slices.BinarySearch(ladder, odds)
	return i - 1
}

type level struct{ tick, size uint16 }

type side [depth]level

// sizeAt returns the size offered at tick, or 0.
func (s *side) sizeAt(tick uint16) uint16 {
	for _, l := range s {
		if l.tick == tick {
			return l.size
		}
	}
	return 0
}

// moveTo lays the side out from a new best tick. Money stays where a price
// does, as on a real exchange.
func (s *side) moveTo(best, direction int, rng *rand.Rand) {
	old := *s
	for i := range s {
		tick := uint16(best + i*direction)
		size := old.sizeAt(tick)
		if size == 0 {
			size = randomSize(rng)
		}
		s[i] = level{tick, size}
	}
}

func randomSize(rng *rand.Rand) uint16 { return uint16(2 + rng.IntN(1500)) }

// offer is all that a selection shows of its prices. A bookmaker's has only
// back[0].tick.
type offer struct{ back, lay side }

// reprice derives a selection's offer from its chance. Back prices stay below
// the fair odds and lay prices at or above, so no book crosses or gives away
// its margin.
func (m *market) reprice(s *selection, rng *rand.Rand) {
	fair := 100 * certain / int(s.chance)
	if !m.exchange {
		margin := marginPct
		if m.rival {
			margin = rivalMarginPct
		}
		s.back[0].tick = uint16(tickBelow(fair*100/(100+margin)) - int(s.shade))
		return
	}
	best := tickBelow(fair)
	s.back.moveTo(best, -1, rng)
	s.lay.moveTo(best+1, +1, rng)
}

// nudge makes the smallest move: one tick at a bookmaker, which is always a
// change, or one size on an exchange.
func (m *market) nudge(rng *rand.Rand) {
	s := &m.selections[rng.IntN(m.count())]
	if m.exchange {
		levels := &s.back
		if rng.IntN(2) == 0 {
			levels = &s.lay
		}
		levels[rng.IntN(depth)].size = randomSize(rng)
		return
	}
	if s.shade == 0 || s.shade < maxShade && rng.IntN(2) == 0 {
		s.shade++
	} else {
		s.shade--
	}
	m.reprice(s, rng)
}

// shift moves up to amount of chance from one selection to another.
func (m *market) shift(from, to, amount int, rng *rand.Rand) {
	loser := &m.selections[from]
	gainer := &m.selections[to]
	moved := uint16(min(amount, int(loser.chance)-minChance, maxChance-int(gainer.chance)))
	loser.chance -= moved
	gainer.chance += moved
	m.reprice(loser, rng)
	m.reprice(gainer, rng)
}

// walk takes one random step, which always changes an offer.
func (m *market) walk(rng *rand.Rand) {
	before := m.offers()
	if rng.IntN(3) == 0 {
		from := rng.IntN(m.count())
		to := (from + 1 + rng.IntN(m.count()-1)) % m.count()
		m.shift(from, to, 20+rng.IntN(100), rng)
	}
	for m.offers() == before {
		m.nudge(rng)
	}
}

func (m *market) offers() [3]offer {
	return [3]offer{m.selections[0].offer, m.selections[1].offer, m.selections[2].offer}
}
