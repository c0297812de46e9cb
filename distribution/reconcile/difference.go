package reconcile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// Difference is one thing on which a gateway and the writer disagree.
type Difference struct {
	Market    string `json:"market"`
	Selection string `json:"selection,omitempty"`
	// Field is "market" or "selection" where one side lacks it, "active_selections" for
	// their number, "order" for that of the selections, or else a field of the quote.
	Field string `json:"field"`
	// Writer and Gateway are the two values, for people, and at most 200 characters each.
	Writer  string `json:"writer"`
	Gateway string `json:"gateway"`
}

const present, missing = "present", "missing"

func clip(text string) string { return fmt.Sprintf("%.200s", text) }

// subject is the market or selection that is being compared.
type subject struct {
	*Comparison
	market, selection string
}

func (s subject) add(field, writer, gateway string) {
	s.Total++
	if len(s.Differences) < maxListed {
		s.Differences = append(s.Differences, Difference{clip(s.market), clip(s.selection), field, shown(writer), shown(gateway)})
	}
}

func shown(value string) string { return clip(cmp.Or(value, "none")) }

func differ[T comparable](s subject, field string, want, got T) {
	if want != got {
		s.add(field, fmt.Sprintf("%+v", want), fmt.Sprintf("%+v", got))
	}
}

// compareQuotes takes nil for a side that lacks the market.
func (c *Comparison) compareQuotes(want, got *market.Quote) {
	s := subject{Comparison: c, market: cmp.Or(want, got).Market}
	switch {
	case got == nil:
		s.add("market", present, missing)
		return
	case want == nil:
		s.add("market", missing, present)
		return
	case want.Revision != got.Revision:
		differ(s, "revision", want.Revision, got.Revision) // The rest of the stamp goes with it.
	default:
		differ(s, "epoch", want.Epoch, got.Epoch)
		differ(s, "seq", want.Seq, got.Seq)
		differ(s, "event_time", want.EventTime, got.EventTime)
		differ(s, "ingest_time", want.IngestTime, got.IngestTime)
	}
	differ(s, "generation", want.Generation, got.Generation)
	differ(s, "status", want.Status, got.Status)
	differ(s, "reasons", want.Reasons, got.Reasons)
	differ(s, "in_play", want.InPlay, got.InPlay)
	differ(s, "bet_delay_ms", want.BetDelayMS, got.BetDelayMS)
	s.compareDescriptions(&want.Description, &got.Description)
	differ(s, "active_selections", countActive(want), countActive(got))
	s.compareRosters(want, got)
}

func countActive(q *market.Quote) (n int) {
	for i := range q.Selections {
		if q.Selections[i].Status == market.SelectionActive {
			n++
		}
	}
	return n
}

func (s subject) compareDescriptions(want, got *market.Description) {
	differ(s, "feed", want.Feed, got.Feed)
	differ(s, "source", want.Source, got.Source)
	differ(s, "canonical", want.Canonical, got.Canonical)
	differ(s, "behind_play", want.BehindPlay, got.BehindPlay)
	differ(s, "name", want.Name, got.Name)
	differ(s, "market_type", want.MarketType, got.MarketType)
	differ(s, "line", want.Line, got.Line)
	differ(s, "period", want.Period, got.Period)
	differ(s, "size_unit", want.SizeUnit, got.SizeUnit)
	differ(s, "event", want.Event, got.Event)
	differ(s, "certainty", want.Certainty, got.Certainty)
	differ(s, "cancels", fmt.Sprint(want.Cancels), fmt.Sprint(got.Cancels))
}

func (s subject) compareRosters(want, got *market.Quote) {
	var wantOrder, gotOrder []string
	for i := range want.Selections {
		w := &want.Selections[i]
		s.selection = w.ID
		if g := got.Selection(w.ID); g == nil {
			s.add("selection", present, missing)
		} else {
			wantOrder = append(wantOrder, w.ID)
			s.compareSelections(w, g)
		}
	}
	for i := range got.Selections {
		s.selection = got.Selections[i].ID
		if want.Selection(s.selection) == nil {
			s.add("selection", missing, present)
		} else {
			gotOrder = append(gotOrder, s.selection)
		}
	}
	s.selection = ""
	if !slices.Equal(wantOrder, gotOrder) {
		s.add("order", strings.Join(wantOrder, ", "), strings.Join(gotOrder, ", "))
	}
}

func (s subject) compareSelections(want, got *market.Selection) {
	differ(s, "status", want.Status, got.Status)
	s.compareLevels("back", want.Back, got.Back)
	s.compareLevels("lay", want.Lay, got.Lay)
	s.compareLevels("last", []market.Level{{Price: want.Last}}, []market.Level{{Price: got.Last}})
	s.compareLevels("sp", []market.Level{{Price: want.SP}}, []market.Level{{Price: got.SP}})
	differ(s, "volume", want.Volume, got.Volume)
	differ(s, "void_factor", want.VoidFactor, got.VoidFactor)
	differ(s, "dead_heat_factor", want.DeadHeatFactor, got.DeadHeatFactor)
	differ(s, "adjustment_factor", want.AdjustmentFactor, got.AdjustmentFactor)
	differ(s, "name", want.Name, got.Name)
	differ(s, "key", want.Key, got.Key)
}

// compareLevels shows decimal odds, unless their rounding would hide the difference.
func (s subject) compareLevels(field string, want, got []market.Level) {
	if slices.Equal(want, got) {
		return
	}
	format := odds.Decimal
	if ladder(want, format) == ladder(got, format) {
		format = odds.Fractional
	}
	s.add(field, ladder(want, format), ladder(got, format))
}

func ladder(levels []market.Level, format odds.Format) string {
	var text []byte
	for i, level := range levels {
		if i > 0 {
			text = append(text, ", "...)
		}
		if !level.Price.IsZero() {
			text = level.Price.Append(text, format)
		}
		if level.Size.Stated() {
			text = level.Size.Append(append(text, " for "...))
		}
	}
	return string(text)
}
