package betfair

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// noSettlement takes away the figures that an earlier definition gave.
var noSettlement = feed.Settlement{
	SP: feed.Some(odds.Price{}), AdjustmentFactor: feed.Some(odds.Amount{}), DeadHeatFactor: feed.Some(odds.Amount{}),
}

// noDetails takes away what an earlier definition gave and this one may lack.
var noDetails = feed.MarketDetails{
	SizeUnit: feed.Some("GBP"), NotOdds: feed.Some(false), ResultIncomplete: feed.Some(false),
	Fee: feed.Some(odds.Fee{}), Winners: feed.Some(0), EachWayDivisor: feed.Some(odds.Amount{}),
	Venue: feed.Some(""), Country: feed.Some(""),
}

const linkPrefix = "https://www.betfair.com/exchange/plus/market/"

// definition reads a marketDefinition, which is always sent whole. Names are
// the exception: live streams have none, so a definition without keeps ours.
type definition struct {
	market  *feed.MarketChange
	report  *feed.Report
	version uint64
	// classified is set if the market has a canonical type.
	classified bool
	// listed has the runners of the definition, until the market's next selection is added.
	listed []feed.SelectionChange
	// priorities has the sortPriority of each runner read so far.
	priorities []uint64
}

// readDefinition returns the zero definition for null.
func readDefinition(in *wire.Reader, m *feed.MarketChange, report *feed.Report) definition {
	if in.Peek() == wire.Null {
		return definition{}
	}
	m.Roster = true
	m.Status = feed.Some(feed.Suspended)
	m.InPlay = feed.Some(false)
	m.BetDelayMS = feed.Some[int64](0)
	m.Details = new(noDetails)
	d := definition{market: m, report: report}
	for key := range in.Object() {
		if string(key) == "runners" {
			d.runners(in)
		} else if v := in.Value(); !v.Null() {
			invalid(m, d.field(key, v))
		}
	}
	d.classified = classify(m.Details, d.listed)
	nameRace(m.Details)
	settleDeadHeat(m.Details, d.listed)
	return d
}

// identify does what needs the market's ID, which may come after the definition.
func (d *definition) identify() {
	id := d.market.ID
	details := d.market.Details
	details.Link = feed.Some(linkPrefix + string(id))
	var cause string
	switch {
	case strings.HasPrefix(details.Sport.Value, unknownSportPrefix):
		cause = "unknown_sport"
	case d.classified:
		return
	case details.NotOdds.Value:
		cause = "prices_are_not_odds"
	case slices.Contains(typesWithLines, details.Type.Value):
		cause = "several_lines"
	default:
		cause = "unknown_market_type"
	}
	d.report.Omit(cause, string(id)+": "+details.Type.Value+" in "+details.Sport.Value)
}

func (d *definition) field(key []byte, v wire.Value) (err error) {
	m := d.market
	details := d.market.Details
	switch string(key) {
	case "status":
		m.Status.Value, err = marketStatus(v)
	case "inPlay":
		m.InPlay.Value, err = v.Bool()
	case "betDelay":
		seconds, _ := v.Uint()
		m.BetDelayMS.Value = int64(min(seconds, 1<<32)) * 1000
	case "version":
		d.version, _ = v.Uint()
	case "bettingType":
		details.NotOdds.Value = v.Is("LINE") || v.Is("RANGE")
	case "marketType":
		details.Type = feed.Some(strings.ToLower(string(v.Text)))
	case "name":
		details.Name = feed.Some(string(v.Text))
	case "eventId":
		details.EventID = feed.Some(string(v.Text))
	case "eventTypeId":
		details.Sport = feed.Some(sport(v.Text))
	case "eventName":
		nameEvent(details, string(v.Text))
	case "marketTime":
		start, err := v.Time()
		details.Start = feed.Optional[int64]{Value: start, Set: err == nil}
		d.noteUnreadable(key, err)
	default:
		d.noteUnreadable(key, d.term(key, v))
	}
	return err
}

// term reads a field that no price depends on.
func (d *definition) term(key []byte, v wire.Value) (err error) {
	details := d.market.Details
	switch string(key) {
	case "venue":
		details.Venue.Value = string(v.Text)
	case "countryCode":
		details.Country.Value = string(v.Text)
	case "marketBaseRate":
		details.Fee.Value, err = commission(v)
	case "eachWayDivisor":
		details.EachWayDivisor.Value, err = v.Amount()
	case "numberOfWinners":
		var winners uint64
		winners, err = v.Uint()
		details.Winners.Value = int(min(winners, math.MaxInt16))
	case "bspMarket", "bspReconciled", "turnInPlayEnabled", "persistenceEnabled", "complete", "crossMatching", "runnersVoidable",
		"discountAllowed", "numberOfActiveRunners", "regulators", "timezone", "openDate", "suspendTime", "settledTime", "suspendReason",
		"raceType", "betDelayModels", "priceLadderDefinition", "keyLineDefinition", "lineMinUnit", "lineMaxUnit", "lineInterval":
	default:
		omitField(d.report, key)
	}
	return err
}

func (d *definition) noteUnreadable(key []byte, err error) {
	if err != nil {
		d.report.Omit("unreadable_value", fmt.Sprintf("%s: %v", key, err))
	}
}

// commission reads a rate in percent.
func commission(v wire.Value) (odds.Fee, error) {
	percent, err := v.Amount()
	fee := odds.Fee{Model: odds.Commission, Rate: odds.Millionths(percent.Millionths() / 100)}
	if err = cmp.Or(err, fee.Validate()); err != nil {
		return odds.Fee{}, err
	}
	return fee, nil
}

func (d *definition) runners(in *wire.Reader) {
	first := len(d.market.Selections)
	d.priorities = make([]uint64, 0, 16)
	for range in.Array() {
		d.runner(in)
	}
	d.listed = d.market.Selections[first:]
	if !slices.IsSorted(d.priorities) {
		sortByPriority(d.listed, d.priorities)
	}
}

func sortByPriority(runners []feed.SelectionChange, priorities []uint64) {
	order := make([]int, len(runners))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(priorities[a], priorities[b]) })
	unsorted := slices.Clone(runners)
	for i, from := range order {
		runners[i] = unsorted[from]
	}
}

func (d *definition) runner(in *wire.Reader) {
	m := d.market
	s := m.AddSelection()
	s.Status.Set = true
	var (
		runner     runnerID
		priority   uint64
		settlement = noSettlement
	)
	for key := range in.Object() {
		v := in.Value()
		if v.Null() {
			continue
		}
		switch string(key) {
		case "id":
			runner.id = v
		case "hc":
			runner.handicap = v
		case "status":
			status, err := runnerStatus(v)
			s.Status.Value = status
			invalid(m, err)
		case "sortPriority":
			priority, _ = v.Uint()
		case "name":
			s.Name = feed.Some(string(v.Text))
		case "bsp":
			settlement.SP.Value = priceIfAny(v).Value
		case "adjustmentFactor":
			settlement.AdjustmentFactor.Value = amountIfAny(v).Value
		case "removalDate":
		default:
			omitField(d.report, key)
		}
	}
	s.Settlement = &noSettlement
	if settlement != noSettlement {
		s.Settlement = new(settlement)
	}
	count := len(m.Selections)
	runner.assign(m)
	if len(m.Selections) == count {
		d.priorities = append(d.priorities, priority)
	}
}

func marketStatus(v wire.Value) (feed.Status, error) {
	switch string(v.Text) {
	case "OPEN":
		return feed.Open, nil
	case "CLOSED":
		return feed.Closed, nil
	case "SUSPENDED", "INACTIVE":
		return feed.Suspended, nil
	}
	return feed.Suspended, fmt.Errorf("unknown market status %.40q", v.Text)
}

func runnerStatus(v wire.Value) (feed.SelectionStatus, error) {
	switch string(v.Text) {
	case "ACTIVE":
		return feed.SelectionActive, nil
	case "WINNER":
		return feed.SelectionWon, nil
	case "LOSER":
		return feed.SelectionLost, nil
	case "PLACED":
		return feed.SelectionPlaced, nil
	case "REMOVED", "REMOVED_VACANT":
		return feed.SelectionRemoved, nil
	case "HIDDEN":
		return feed.SelectionSuspended, nil
	}
	return feed.SelectionSuspended, fmt.Errorf("unknown runner status %.40q", v.Text)
}
