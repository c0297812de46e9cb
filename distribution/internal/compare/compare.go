// Package compare sets the sources of a canonical market side by side: their best prices, the fair
// price that is left when their margins are taken out, and the value bets and arbitrages among them.
//
// Only usable prices count. Net prices, margins and an arbitrage's edge are exact until they are
// written. Floats serve for the probabilities, and to pick what is worth working out exactly.
package compare

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// Comparer compares markets with one set of settings. It is not safe for concurrent use.
type Comparer struct {
	settings protocol.Settings
	view     market.View
	// stake is not stated if the best level alone is priced.
	stake   odds.Amount
	minEdge float64
	memory  memory
	splits  map[splitKey]*split
}

// New takes settings that have been completed.
func New(settings protocol.Settings, view market.View) *Comparer {
	c := &Comparer{settings: settings, view: view, splits: map[splitKey]*split{}}
	// Neither fails, except for a setting that is not given.
	c.stake, _ = odds.ParseAmount(settings.Stake)
	c.minEdge, _ = strconv.ParseFloat(string(settings.MinEdge), 64)
	return c
}

// Analysis is one market's sources, judged at one moment. It is valid while their quotes are, and until the next.
type Analysis struct {
	*Comparer
	canonical *market.Quote
	now       time.Time
	// sources are in order of ID.
	sources []*source
	// inPlay is set if any usable source is. Prices from before play then count for no fair price and no opportunity.
	inPlay bool
	// basis has the sources that the fair price is taken from: a reference, or those of the consensus.
	basis []*source
	// soleReference is set if that is one bookmaker or exchange that the settings name.
	soleReference bool
	// slack is how far the nearest bet is from being an opportunity, in implied probability. Opportunities sets it.
	slack float64
}

// Analyze judges the sources of a canonical market at a time on the gateway's clock.
func (c *Comparer) Analyze(canonical *market.Quote, quotes []*market.Quote, now time.Time) *Analysis {
	c.memory.reset()
	a := &c.memory.analysis
	*a = Analysis{Comparer: c, canonical: canonical, now: now, sources: c.sourcesOf(quotes, now)}
	keys := keysOf(canonical)
	for _, s := range a.sources {
		s.limitAge(int64(c.settings.MaxAgeMS), now)
		s.Usable = s.Usable && !s.overtaken(canonical)
		s.offered = len(c.settings.Bookmakers) == 0 || slices.ContainsFunc(c.settings.Bookmakers, s.isNamed)
		a.pick(s, keys)
		a.inPlay = a.inPlay || s.Usable && s.inPlay
	}
	a.findBasis()
	return a
}

// counts reports whether a source's prices can be set against the others'.
func (a *Analysis) counts(s *source) bool { return s.Usable && s.inPlay == a.inPlay }

// StaleAt returns when the first usable price becomes too old, or 0.
func (a *Analysis) StaleAt() int64 {
	if a.settings.MaxAgeMS == 0 {
		return 0
	}
	return lifeOf(a.sources).StaleAt
}

// places is how many decimal places margins, probabilities and edges are written with.
const places = 8

func decimal(value float64) string {
	return withoutNegativeZero(strconv.FormatFloat(value, 'f', places, 64))
}

func withoutNegativeZero(text string) string {
	if strings.Trim(text, "-0.") == "" {
		return strings.TrimPrefix(text, "-")
	}
	return text
}
