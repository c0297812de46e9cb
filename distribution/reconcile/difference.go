package reconcile

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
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

func clip(text string) string { return fmt.Sprintf("%.200s", text) }

func (c *Comparison) add(marketID string, d record.Difference) {
	c.Total++
	if len(c.Differences) == maxListed {
		return
	}
	// Decimal odds are shown, unless their rounding would hide the difference.
	format := odds.Decimal
	if shown(d.A, format) == shown(d.B, format) {
		format = odds.Fractional
	}
	c.Differences = append(c.Differences, Difference{clip(marketID), clip(d.Selection), d.Field, clip(shown(d.A, format)), clip(shown(d.B, format))})
}

func shown(value any, format odds.Format) string {
	text := fmt.Sprintf("%+v", value)
	switch value := value.(type) {
	case []market.Level:
		text = ladder(value, format)
	case odds.Price:
		text = ladder([]market.Level{{Price: value}}, format)
	}
	return cmp.Or(text, "none")
}

// compareQuotes takes nil for a side that lacks the market.
func (c *Comparison) compareQuotes(want, got *market.Quote) {
	var found []record.Difference
	switch {
	case got == nil:
		found = append(found, record.Difference{Field: "market", A: record.Present, B: record.Missing})
	case want == nil:
		found = append(found, record.Difference{Field: "market", A: record.Missing, B: record.Present})
	default:
		found = record.Diff(want, got)
		// Only a difference in some selection changes the count, which goes ahead of the first such.
		if a, b := countActive(want), countActive(got); a != b {
			first := slices.IndexFunc(found, func(d record.Difference) bool { return d.Selection != "" })
			found = slices.Insert(found, max(first, 0), record.Difference{Field: "active_selections", A: a, B: b})
		}
	}
	for _, d := range found {
		c.add(cmp.Or(want, got).Market, d)
	}
}

func countActive(q *market.Quote) (n int) {
	for i := range q.Selections {
		if q.Selections[i].Status == market.SelectionActive {
			n++
		}
	}
	return n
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
