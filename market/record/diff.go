package record

import (
	"slices"
	"strings"

	"github.com/oddspine/oddspine/market"
)

// Difference is one thing on which two quotes of a market disagree.
type Difference struct {
	// Selection is the ID of the one that differs, or empty for a field of the market.
	Selection string
	// Field is named as in a quote's JSON. It is "selection" where one quote lacks that, and "order"
	// for that of the selections.
	Field string
	// A and B are the two values, in the field's own type.
	A, B any
}

// Present and Missing are the values of a Difference in which one side lacks something.
const (
	Present = "present"
	Missing = "missing"
)

// Diff compares all of two quotes but their IDs and expiries. The market's own fields come first.
func Diff(a, b *market.Quote) []Difference {
	var d differ
	if a.Revision != b.Revision {
		d.add("revision", a.Revision, b.Revision) // The rest of the stamp goes with it.
	} else {
		compare(&d, "epoch", a.Epoch, b.Epoch)
		compare(&d, "seq", a.Seq, b.Seq)
		compare(&d, "event_time", a.EventTime, b.EventTime)
		compare(&d, "ingest_time", a.IngestTime, b.IngestTime)
	}
	compare(&d, "generation", a.Generation, b.Generation)
	compare(&d, "status", a.Status, b.Status)
	compare(&d, "reasons", a.Reasons, b.Reasons)
	compare(&d, "in_play", a.InPlay, b.InPlay)
	compare(&d, "bet_delay_ms", a.BetDelayMS, b.BetDelayMS)
	compare(&d, "updated_at", a.UpdatedAt, b.UpdatedAt)
	compare(&d, "total_matched", a.TotalMatched, b.TotalMatched)
	d.descriptions(&a.Description, &b.Description)
	d.rosters(a, b)
	return d.found
}

type differ struct {
	selection string
	found     []Difference
}

func (d *differ) add(field string, a, b any) {
	d.found = append(d.found, Difference{d.selection, field, a, b})
}

func compare[T comparable](d *differ, field string, a, b T) {
	if a != b {
		d.add(field, a, b)
	}
}

func compareLists[T comparable](d *differ, field string, a, b []T) {
	if !slices.Equal(a, b) {
		d.add(field, a, b)
	}
}

func (d *differ) descriptions(a, b *market.Description) {
	compare(d, "feed", a.Feed, b.Feed)
	compare(d, "source", a.Source, b.Source)
	compare(d, "canonical", a.Canonical, b.Canonical)
	compare(d, "behind_play", a.BehindPlay, b.BehindPlay)
	compare(d, "name", a.Name, b.Name)
	compare(d, "market_type", a.MarketType, b.MarketType)
	compare(d, "line", a.Line, b.Line)
	compare(d, "period", a.Period, b.Period)
	compare(d, "size_unit", a.SizeUnit, b.SizeUnit)
	compare(d, "canonical_type", a.CanonicalType, b.CanonicalType)
	compare(d, "stat", a.Stat, b.Stat)
	compare(d, "participant", a.Participant, b.Participant)
	compare(d, "main", a.Main, b.Main)
	d.offers(&a.Offer, &b.Offer)
	compare(d, "event", a.Event, b.Event)
	compare(d, "certainty", a.Certainty, b.Certainty)
	compareLists(d, "cancels", a.Cancels, b.Cancels)
	compare(d, "result_incomplete", a.ResultIncomplete, b.ResultIncomplete)
}

func (d *differ) offers(a, b *market.Offer) {
	compare(d, "bookmaker", a.Bookmaker, b.Bookmaker)
	compare(d, "bookmaker_name", a.BookmakerName, b.BookmakerName)
	compare(d, "link", a.Link, b.Link)
	compare(d, "fee", a.Fee, b.Fee)
	compare(d, "rules", a.Rules, b.Rules)
	compare(d, "winners", a.Winners, b.Winners)
	compare(d, "each_way_divisor", a.EachWayDivisor, b.EachWayDivisor)
}

func (d *differ) rosters(a, b *market.Quote) {
	var orderA, orderB []string
	for i := range a.Selections {
		d.selection = a.Selections[i].ID
		if other := b.Selection(d.selection); other == nil {
			d.add("selection", Present, Missing)
		} else {
			orderA = append(orderA, d.selection)
			d.selections(&a.Selections[i], other)
		}
	}
	for i := range b.Selections {
		d.selection = b.Selections[i].ID
		if a.Selection(d.selection) == nil {
			d.add("selection", Missing, Present)
		} else {
			orderB = append(orderB, d.selection)
		}
	}
	d.selection = ""
	if !slices.Equal(orderA, orderB) {
		d.add("order", strings.Join(orderA, ", "), strings.Join(orderB, ", "))
	}
}

func (d *differ) selections(a, b *market.Selection) {
	compare(d, "status", a.Status, b.Status)
	compareLists(d, "back", a.Back, b.Back)
	compareLists(d, "lay", a.Lay, b.Lay)
	compare(d, "last", a.Last, b.Last)
	compare(d, "sp", a.SP, b.SP)
	compare(d, "projected_sp", a.ProjectedSP, b.ProjectedSP)
	compare(d, "volume", a.Volume, b.Volume)
	compare(d, "void_factor", a.VoidFactor, b.VoidFactor)
	compare(d, "dead_heat_factor", a.DeadHeatFactor, b.DeadHeatFactor)
	compare(d, "adjustment_factor", a.AdjustmentFactor, b.AdjustmentFactor)
	compare(d, "name", a.Name, b.Name)
	compare(d, "key", a.Key, b.Key)
}
