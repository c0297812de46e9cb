package betfair

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/wire"
	"github.com/oddspine/oddspine/feed/odds"
)

// noSettlement takes away the figures that an earlier definition gave.
var noSettlement = feed.Settlement{SP: feed.Some(odds.Price{}), AdjustmentFactor: feed.Some(odds.Amount{})}

// definition reads a marketDefinition, which is always sent whole. Names are
// the exception: live streams have none, so a definition without keeps ours.
type definition struct {
	market  *feed.MarketChange
	version uint64
	// priorities has the sortPriority of each runner read so far.
	priorities []uint64
}

func readDefinition(in *wire.Reader, m *feed.MarketChange) (version uint64) {
	if in.Peek() == wire.Null {
		return 0
	}
	m.Roster = true
	m.Status = feed.Some(feed.Suspended)
	m.InPlay = feed.Some(false)
	m.BetDelayMS = feed.Some[int64](0)
	m.Details = &feed.MarketDetails{SizeUnit: feed.Some("GBP"), NotOdds: feed.Some(false)}
	d := definition{market: m}
	for key := range in.Object() {
		if string(key) == "runners" {
			d.runners(in)
		} else if v := in.Value(); !v.Null() {
			invalid(m, d.field(key, v))
		}
	}
	translateType(m.Details)
	return d.version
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
		details.Line = feed.Some("")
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
	}
	return err
}

func (d *definition) runners(in *wire.Reader) {
	first := len(d.market.Selections)
	d.priorities = make([]uint64, 0, 16)
	for range in.Array() {
		d.runner(in)
	}
	if runners := d.market.Selections[first:]; !slices.IsSorted(d.priorities) {
		sortByPriority(runners, d.priorities)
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
