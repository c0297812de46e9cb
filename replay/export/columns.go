package export

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer"
)

// cellKind is the type of a column.
type cellKind uint8

const (
	textCell cellKind = iota
	integerCell
	timeCell
	flagCell
	numberCell
)

// cell is one value. Text and numbers are both kept as they are written.
type cell struct {
	name    string
	kind    cellKind
	text    []byte
	integer int64
}

// isNull is true of empty text, of no number, and of the time or integer 0.
func (c *cell) isNull() bool { return c.kind != flagCell && c.integer == 0 && len(c.text) == 0 }

// table lays a sample out as rows. An output encodes the parts that describe the market
// once for all its selections.
type table struct {
	format odds.Format
	levels [][4]string
	// These are the parts of the current row, in order.
	market, selection, details cells
}

// columns returns a cell of each column, in order.
func (t *table) columns() []cell { return slices.Concat(t.market.all, t.selection.all, t.details.all) }

// newTable returns a table whose cells have their names and kinds.
func newTable(e Options) *table {
	t := &table{format: e.Format}
	for i := range e.Depth {
		n := strconv.Itoa(i + 1)
		t.levels = append(t.levels, [4]string{"back_price_" + n, "back_size_" + n, "lay_price_" + n, "lay_size_" + n})
	}
	t.setMarket(&sample{quote: &market.Quote{}})
	t.setSelection(&market.Selection{})
	t.setDetails(&market.Quote{})
	return t
}

func (t *table) setMarket(s *sample) []cell {
	c := t.market.reset()
	q := s.quote
	c.integer("time", timeCell, s.time)
	c.text("sample", s.label)
	c.text("market", q.Market)
	c.integer("revision", integerCell, int64(q.Revision))
	c.text("status", q.Status.String())
	c.text("reasons", q.Reasons.String())
	c.flag("in_play", q.InPlay)
	c.integer("event_time", timeCell, q.EventTime)
	c.integer("ingest_time", timeCell, q.IngestTime)
	c.text("feed", q.Feed)
	c.text("source", q.Source)
	c.text("market_name", q.Name)
	c.text("market_type", q.MarketType)
	c.number("line", q.Line)
	c.text("period", q.Period)
	c.text("event_id", q.Event.ID)
	c.text("provider_event_id", q.Event.ProviderID)
	c.text("event_name", q.Event.Name)
	c.text("sport", q.Event.Sport)
	c.text("league", q.Event.League)
	c.integer("start", timeCell, q.Event.Start)
	c.text("size_unit", q.SizeUnit)
	c.text("file", normalizer.Text(s.origin.File))
	c.integer("input_line", integerCell, int64(s.origin.Line))
	return c.all
}

func (t *table) setSelection(s *market.Selection) []cell {
	c := t.selection.reset()
	c.text("selection", s.ID)
	c.text("selection_name", s.Name)
	c.text("selection_status", s.Status.String())
	c.price("last", s.Last, t.format)
	c.amount("volume", s.Volume)
	c.price("sp", s.SP, t.format)
	c.amount("adjustment_factor", s.AdjustmentFactor)
	c.amount("void_factor", s.VoidFactor)
	c.amount("dead_heat_factor", s.DeadHeatFactor)
	for i, names := range t.levels {
		back, lay := levelAt(s.Back, i), levelAt(s.Lay, i)
		c.price(names[0], back.Price, t.format)
		c.amount(names[1], back.Size)
		c.price(names[2], lay.Price, t.format)
		c.amount(names[3], lay.Size)
	}
	c.text("key", s.Key)
	c.price("projected_sp", s.ProjectedSP, t.format)
	return c.all
}

func (t *table) setDetails(q *market.Quote) []cell {
	t.details.reset().details(q)
	return t.details.all
}

// details appends the columns that end a row.
func (c *cells) details(q *market.Quote) {
	c.text("canonical", q.Canonical)
	c.text("canonical_type", q.CanonicalType)
	c.text("stat", q.Stat)
	c.text("participant", q.Participant)
	c.flag("main", q.Main)
	c.text("home", q.Event.Home)
	c.text("away", q.Event.Away)
	c.text("date", q.Event.Date)
	c.text("venue", q.Event.Venue)
	c.text("country", q.Event.Country)
	c.text("race", q.Event.Race)
	c.text("bookmaker", q.Bookmaker)
	c.text("bookmaker_name", q.BookmakerName)
	c.integer("updated_at", timeCell, q.UpdatedAt)
	c.text("link", q.Link)
	c.text("fee_model", string(q.Fee.Model))
	c.amount("fee_rate", q.Fee.Rate)
	c.text("rules", q.Rules.String())
	c.integer("winners", integerCell, int64(q.Winners))
	c.amount("each_way_divisor", q.EachWayDivisor)
	c.amount("total_matched", q.TotalMatched)
	c.flag("result_incomplete", q.ResultIncomplete)
	c.integer("certainty", integerCell, int64(q.Certainty))
	var cancels []byte
	if len(q.Cancels) > 0 {
		cancels, _ = json.Marshal(q.Cancels) // Numbers always encode.
	}
	c.text("cancels", string(cancels))
}

func levelAt(ladder []market.Level, i int) market.Level {
	if i < len(ladder) {
		return ladder[i]
	}
	return market.Level{}
}

// cells is part of a row. It reuses its memory from one row to the next.
type cells struct{ all []cell }

func (c *cells) reset() *cells {
	c.all = c.all[:0]
	return c
}

func (c *cells) next(name string, kind cellKind) *cell {
	if len(c.all) < cap(c.all) {
		c.all = c.all[:len(c.all)+1]
	} else {
		c.all = append(c.all, cell{})
	}
	next := &c.all[len(c.all)-1]
	next.name = name
	next.kind = kind
	next.text = next.text[:0]
	next.integer = 0
	return next
}

func (c *cells) integer(name string, kind cellKind, n int64) { c.next(name, kind).integer = n }

func (c *cells) flag(name string, set bool) {
	if next := c.next(name, flagCell); set {
		next.integer = 1
	}
}

func (c *cells) text(name, text string) {
	next := c.next(name, textCell)
	next.text = append(next.text, text...)
}

func (c *cells) number(name, decimal string) {
	next := c.next(name, numberCell)
	next.text = append(next.text, decimal...)
}

func (c *cells) amount(name string, a odds.Amount) {
	next := c.next(name, numberCell)
	next.text = a.Append(next.text)
}

// price makes a fraction text, and drops the plus of American odds: JSON has no such
// number, and a spreadsheet's formula may start with one.
func (c *cells) price(name string, p odds.Price, format odds.Format) {
	next := c.next(name, numberCell)
	next.text = p.Append(next.text, format)
	if format == odds.Fractional {
		next.kind = textCell
	} else if len(next.text) > 0 && next.text[0] == '+' {
		next.text = append(next.text[:0], next.text[1:]...)
	}
}
