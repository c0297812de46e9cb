package compare

import (
	"cmp"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/distribution/internal/protocol"
	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer/shape"
)

// roundingError is more than floats can be out by, and less than an edge's last place.
const roundingError = 1e-10

// leg is one side of what a source offers on a selection. The zero leg is none.
type leg struct {
	fill
	source    *source
	selection int
	side      market.Side
}

// cost is what must be put at risk for the leg to pay 1.
func (l *leg) cost() *big.Rat {
	if l.side == market.Lay {
		return minus(one, over(one, l.exact))
	}
	return over(one, l.exact)
}

// Opportunities returns those that the settings ask for, in order of ID.
func (a *Analysis) Opportunities() (found []client.Opportunity) {
	a.slack = outlierDistance // A longer move can change which sources count.
	if a.settings.Kind != protocol.Value {
		found = a.arbitrages()
	}
	if a.settings.Kind != protocol.Arbitrage {
		found = a.appendValues(found)
	}
	slices.SortFunc(found, func(x, y client.Opportunity) int { return strings.Compare(x.ID, y.ID) })
	return found
}

// noteSlack lowers the slack to how far a bet is from the minimum edge. Its cost and worth are probabilities.
func (a *Analysis) noteSlack(cost, worth float64) {
	a.slack = min(a.slack, max(cost-worth/(1+a.minEdge), 0))
}

// mayTake reports whether a source can be a leg.
func (a *Analysis) mayTake(s *source) bool {
	return s.offered && a.counts(s) && (!s.outlier || a.settings.Outliers)
}

// best returns the highest net back price or the lowest net lay price on a selection, leaving out one venue or with nil none.
func (a *Analysis) best(selection int, side market.Side, except *source) (best leg) {
	better := 1
	if side == market.Lay {
		better = -1
	}
	for _, s := range a.sources {
		if !a.mayTake(s) || except != nil && except.sharesVenue(s) {
			continue
		}
		// Fees and depth only lower a back price.
		o := s.offers[selection]
		if side == market.Back && o.hasBack() && probabilityOf(o.Back[0].Price)*best.value > 1+roundingError {
			continue
		}
		if f := a.fill(o, side); f.levels != nil && (best.source == nil || f.compare(best.net) == better) {
			best = leg{f, s, selection, side}
		}
	}
	return best
}

func (a *Analysis) arbitrages() (found []client.Opportunity) {
	backs := make([]leg, 0, 3)
	complete, cost := true, 0.0
	for i := range a.canonical.Selections {
		back := a.best(i, market.Back, nil)
		if back.source == nil {
			complete = complete && isOut(a.canonical.Selections[i].Status)
			continue
		}
		backs = append(backs, back)
		cost += 1 / back.value
	}
	if complete && len(backs) > 1 && a.listsEveryOutcome() {
		a.noteSlack(cost, 1)
		if cost < 1+roundingError {
			found = a.appendArbitrage(found, "arbitrage", backs)
		}
	}
	// Where a lay is the venue's back of the other outcome, it would be the same bet again.
	mirrored := len(found) == 1 && len(backs) == 2
	for i := range backs {
		legs := a.backAndLay(&backs[i])
		if legs == nil || mirrored && legs[1].source == backs[1-i].source && legs[1].cost().Cmp(backs[1-i].cost()) == 0 {
			continue
		}
		found = a.appendArbitrage(found, "lay:"+a.canonical.Selections[backs[i].selection].ID, legs)
	}
	return found
}

// listsEveryOutcome reports whether one of the market's selections is sure to win.
func (a *Analysis) listsEveryOutcome() bool {
	if a.canonical.MarketType == catalog.Outright {
		return slices.ContainsFunc(a.sources, func(s *source) bool { return s.chances != nil })
	}
	return !shape.IsAlone(a.canonical.Market)
}

// backAndLay returns a back price with another venue's lay price that may be below it, or nil.
func (a *Analysis) backAndLay(back *leg) []leg {
	lay := a.best(back.selection, market.Lay, back.source)
	if lay.source == nil {
		return nil
	}
	a.noteSlack(1/back.value+1-1/lay.value, 1)
	if lay.value > back.value {
		return nil
	}
	return []leg{*back, lay}
}

func (a *Analysis) appendArbitrage(found []client.Opportunity, name string, legs []leg) []client.Opportunity {
	s := a.splitOf(legs)
	if !a.isEnough(s.edge) {
		return found
	}
	o := a.newOpportunity(protocol.Arbitrage, name, s.edgeText, legs, nil)
	for i := range legs {
		o.Legs[i].Share = s.shareTexts[i]
		o.RulesDiffer = o.RulesDiffer || legs[i].source.Rules != legs[0].source.Rules
	}
	o.MaxStake, o.StakeUnit = maxStake(legs, s.shares)
	return append(found, o)
}

// isEnough also leaves out an edge that would be written as 0.
func (a *Analysis) isEnough(edge float64) bool {
	return edge >= 0.5e-8 && edge >= a.minEdge-roundingError
}

func (a *Analysis) appendValues(found []client.Opportunity) []client.Opportunity {
	if len(a.basis) == 0 || a.basis[0].outlier && !a.settings.Outliers {
		return found
	}
	for _, s := range a.sources {
		// A reference has no value against itself.
		if !a.mayTake(s) || len(a.basis) == 1 && a.basis[0].sharesVenue(s) {
			continue
		}
		for i, o := range s.offers {
			if !o.hasBack() {
				continue
			}
			implied := probabilityOf(o.Back[0].Price)
			chance := a.fairChance(i, s)
			a.noteSlack(implied, chance)
			// Fees and depth only lower a price.
			if chance > implied {
				found = a.appendValue(found, leg{a.fill(o, market.Back), s, i, market.Back}, chance)
			}
		}
	}
	return found
}

func (a *Analysis) appendValue(found []client.Opportunity, l leg, chance float64) []client.Opportunity {
	edge := chance*l.value - 1
	if !a.isEnough(edge) {
		return found
	}
	basis := slices.DeleteFunc(slices.Clone(a.basis), func(s *source) bool { return !a.measures(s, l.source) })
	name := "value:" + a.canonical.Selections[l.selection].ID + ":" + l.source.Source
	o := a.newOpportunity(protocol.Value, name, decimal(edge), []leg{l}, basis)
	o.Fair = a.fairOf(chance)
	o.Legs[0].Share = decimal(1)
	o.MaxStake, o.StakeUnit = maxStake([]leg{l}, []*big.Rat{one})
	return append(found, o)
}

// newOpportunity makes one that rests on its legs, and on the sources of a fair price.
func (a *Analysis) newOpportunity(kind, name, edge string, legs []leg, basis []*source) client.Opportunity {
	q := a.canonical
	o := client.Opportunity{
		ID: q.Market + "#" + name, Kind: kind, Market: q.Market, Name: q.Name, MarketType: q.MarketType, Line: q.Line, Period: q.Period,
		Subject: subjectOf(q), Event: *eventOf(q), Edge: edge, Push: mayPush(q), ExpiresAt: math.MaxInt64,
	}
	o.Event.InPlay = a.inPlay
	o.Legs = make([]client.Leg, 0, len(legs))
	for i := range legs {
		o.Legs = append(o.Legs, a.show(&legs[i]))
		basis = append(basis, legs[i].source)
	}
	o.Life = lifeOf(basis)
	for _, s := range basis {
		o.Since = max(o.Since, s.changedAt)
		o.ExpiresAt = min(o.ExpiresAt, s.ExpiresAt, cmp.Or(s.staleAt, math.MaxInt64))
		o.Outlier = o.Outlier || s.outlier
		o.Recorded = o.Recorded || s.Recorded
	}
	return o
}

func (a *Analysis) show(l *leg) client.Leg {
	o, selection := l.source.offers[l.selection], &a.canonical.Selections[l.selection]
	return client.Leg{
		Origin: o.origin(l.source), SourceTerms: l.source.SourceTerms, Key: selection.ID, Name: selection.Name, Side: l.side,
		Price: l.worst().Price.Text(a.view.Format), Net: l.text(a.view.Format), Size: sizeOf(l.worst()), SizeUnit: o.quote.SizeUnit, Link: o.quote.Link,
	}
}

// mayPush reports whether a result can return the stakes, or half of them.
func mayPush(q *market.Quote) bool {
	if q.Line != "" {
		return !strings.HasSuffix(q.Line, ".5")
	}
	if len(q.Selections) != 2 || q.MarketType != catalog.Moneyline && q.MarketType != catalog.StatMoneyline {
		return false
	}
	// The NFL's overtime can end in a tie.
	sport := catalog.FindSport(q.Event.Sport)
	decided := sport.Drawless || sport.Overtime
	return q.Period != "" || q.Stat != "" || !decided || sport.ID == "american_football"
}

// maxStake returns the most that can be spread over some legs, or nothing if none states a size or their units differ.
func maxStake(legs []leg, shares []*big.Rat) (stake, unit string) {
	most := math.Inf(1)
	for i := range legs {
		room, legUnit := legs[i].room()
		if room == nil {
			continue
		}
		if !math.IsInf(most, 1) && legUnit != unit {
			return "", ""
		}
		value, _ := over(room, shares[i]).Float64()
		most = min(most, value)
		unit = legUnit
	}
	if math.IsInf(most, 1) {
		return "", ""
	}
	return strconv.FormatFloat(math.Floor(most*100+1e-6)/100, 'f', -1, 64), unit
}

// room returns the money that the leg's levels can put at risk, or nil if one states no size.
func (l *leg) room() (money *big.Rat, unit string) {
	unit = l.source.offers[l.selection].quote.SizeUnit
	money = new(big.Rat)
	for _, level := range l.levels {
		if !level.Size.Stated() {
			return nil, ""
		}
		stake := stakeAt(level, unit)
		if l.side == market.Lay {
			stake = times(stake, minus(exactPrice(level.Price), one))
		}
		money.Add(money, stake)
	}
	if countsContracts(unit) {
		return money, "USD"
	}
	return money, unit
}
