package compare

import (
	"math"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/feed/odds"
)

const (
	// An outlier is over outlierDistance from the median of at least outlierWitnesses others.
	outlierDistance  = 0.10 + 1e-12
	outlierWitnesses = 3
	// A list of runners whose back prices add up to less than wholeField leaves out some that can win.
	wholeField = 0.98
)

// findBasis gives each complete source its chances, marks the outliers, and picks the sources of the fair price.
func (a *Analysis) findBasis() {
	for _, s := range a.sources {
		if a.counts(s) && s.book != nil && (a.canonical.MarketType != catalog.Outright || sum(s.book.Implied()) >= wholeField) {
			s.chances = a.chancesOf(s)
		}
	}
	voters := a.voters("")
	a.markOutliers(voters)
	for _, name := range a.settings.Reference {
		voters = a.voters(name)
		if len(voters) == 1 {
			a.basis = voters
			a.soleReference = true
			return
		}
		// A feed of several bookmakers gives their consensus.
		if slices.ContainsFunc(voters, func(s *source) bool { return !s.outlier }) {
			break
		}
	}
	a.basis = slices.DeleteFunc(voters, func(s *source) bool { return s.outlier })
}

// voters returns one complete source for each venue that a name picks, or with no name for every venue.
func (a *Analysis) voters(name string) []*source {
	voters := a.memory.lists.take(len(a.sources))[:0]
	for _, s := range a.sources {
		if s.chances == nil || name != "" && !s.isNamed(name) {
			continue
		}
		// A bookmaker may list one line twice, or come through two feeds.
		if i := slices.IndexFunc(voters, s.sharesVenue); i < 0 {
			voters = append(voters, s)
		} else if s.quotes[0].Main && !voters[i].quotes[0].Main {
			voters[i] = s
		}
	}
	return voters
}

// chancesOf returns one for each of the canonical market's selections. An exchange counts by the middle of its spread.
func (a *Analysis) chancesOf(s *source) []float64 {
	implied := Implied(a.memory.floats.take(len(s.book))[:0])
	for _, o := range s.offers {
		switch {
		case !o.hasBack():
		case len(o.Lay) > 0:
			implied = append(implied, (probabilityOf(o.Back[0].Price)+probabilityOf(o.Lay[0].Price))/2)
		default:
			implied = append(implied, probabilityOf(o.Back[0].Price))
		}
	}
	var fair []float64
	switch a.settings.Method {
	case protocol.Power:
		fair = implied.Power()
	case protocol.Shin:
		fair = implied.Shin()
	default:
		fair = scaled(implied)
	}
	if len(fair) == len(s.offers) {
		return fair
	}
	chances := make([]float64, len(s.offers))
	for i, o := range s.offers {
		if o.hasBack() {
			chances[i] = fair[0]
			fair = fair[1:]
		}
	}
	return chances
}

func (a *Analysis) markOutliers(voters []*source) {
	if len(voters) < outlierWitnesses {
		return
	}
	for i := range a.canonical.Selections {
		lowest, highest := 1.0, 0.0
		for _, voter := range voters {
			lowest = min(lowest, voter.chances[i])
			highest = max(highest, voter.chances[i])
		}
		for _, s := range a.sources {
			// Any median lies between those two, so most sources need none.
			if s.offers[i].hasBack() && a.counts(s) && (s.isFarFrom(i, lowest) || s.isFarFrom(i, highest)) {
				chance, known := medianWithout(s, voters, i)
				s.outlier = s.outlier || known && s.isFarFrom(i, chance)
			}
		}
	}
}

// isFarFrom judges a source that is not complete by whether its price is too good.
func (s *source) isFarFrom(selection int, chance float64) bool {
	if s.chances == nil {
		return chance-probabilityOf(s.offers[selection].Back[0].Price) > outlierDistance
	}
	return math.Abs(chance-s.chances[selection]) > outlierDistance
}

func medianWithout(s *source, voters []*source, selection int) (chance float64, known bool) {
	var others []float64
	for _, voter := range voters {
		if !s.sharesVenue(voter) {
			others = append(others, voter.chances[selection])
		}
	}
	if len(others) < outlierWitnesses {
		return 0, false
	}
	slices.Sort(others)
	return (others[(len(others)-1)/2] + others[len(others)/2]) / 2, true
}

// measures reports whether one of the basis counts when a source is measured. A consensus never includes the source itself.
func (a *Analysis) measures(basis, measured *source) bool {
	return measured == nil || a.soleReference || !measured.sharesVenue(basis)
}

// fairChance returns a selection's, as one source is measured against it or with nil as it is shown. It is 0 if there is none.
func (a *Analysis) fairChance(selection int, measured *source) float64 {
	total, count := 0.0, 0
	for _, s := range a.basis {
		if a.measures(s, measured) {
			total += s.chances[selection]
			count++
		}
	}
	return total / float64(max(count, 1))
}

// fairOf returns nil for a chance that no price can express.
func (a *Analysis) fairOf(chance float64) *client.Fair {
	const scale = 1e15
	price, err := odds.Ratio(scale, max(uint64(math.Round(chance*scale)), 1))
	if err != nil || price.IsZero() {
		return nil
	}
	return &client.Fair{Probability: strings.TrimRight(decimal(chance), "0"), Price: price.Text(a.view.Format)}
}
