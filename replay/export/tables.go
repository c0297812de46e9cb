package export

import (
	"errors"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
)

// Table says what the rows of an export are. Without one, they are the selections of quotes.
type Table string

// The tables.
const (
	// Trades has a row for each trade.
	Trades Table = "trades"
	// Traded has a row for each selection and price, with all that was matched there.
	Traded Table = "traded"
	// Results has a row for each selection of each settled market.
	Results Table = "results"
)

func (e Options) checkTable() error {
	switch {
	case e.Table == "":
		return nil
	case e.Table != Trades && e.Table != Traded && e.Table != Results:
		return fmt.Errorf("unknown table %.40q: use trades, traded or results", e.Table)
	case e.Output == Quotes:
		return fmt.Errorf("the table %s has rows and not quotes: use the output jsonl, csv or parquet", e.Table)
	case e.Sampled():
		return errors.New("the tables trades, traded and results take no samples")
	}
	return nil
}

// NeedsTrading reports whether the Writer must be given what was matched, besides the quotes.
func (e Options) NeedsTrading() bool { return e.Table == Trades || e.Table == Traded }

// WriteTrading takes what was matched next, and keeps its ladder.
func (x *Writer) WriteTrading(t replay.Trading) error {
	if x.trading == nil || !x.filter.matches(t.Quote) {
		return nil
	}
	return x.trading.add(t)
}

func (x *Writer) writeRow(row []cell) error {
	x.written++
	return x.rows.writeRow(row)
}

// closeTable writes the rows that have waited for the end.
func (x *Writer) closeTable() error {
	switch {
	case x.trading != nil:
		return x.trading.close()
	case x.results != nil:
		return x.results.close()
	}
	return nil
}

// rowEncoder is an output for a table.
type rowEncoder interface {
	encoder
	writeRow(row []cell) error
}

// coverage tells which of a market's messages an earlier file has given already. A download
// may hold a market twice: in its own file, and in its event's.
type coverage struct {
	file    string
	current period
	earlier []period
}

// period includes both its ends.
type period struct{ from, until int64 }

func (c *coverage) isRepeat(file string, time int64) bool {
	if file != c.file {
		if time <= c.current.from && c.current.from > 0 || time < c.current.until {
			c.earlier = append(c.earlier, c.current)
			c.current = period{}
		}
		c.file = file
	}
	if c.current.from == 0 {
		c.current.from = time
	}
	c.current.until = max(c.current.until, time)
	return slices.ContainsFunc(c.earlier, func(p period) bool { return p.from <= time && time <= p.until })
}

// isSuperseded reports whether an earlier file went on beyond a time.
func (c *coverage) isSuperseded(time int64) bool {
	return slices.ContainsFunc(c.earlier, func(p period) bool { return time < p.until })
}

// byMarket holds something of each market, in order of first sight.
type byMarket[T any] struct {
	ids    []string
	values map[string]*T
}

func (b *byMarket[T]) of(q *market.Quote) *T {
	if b.values[q.Market] == nil {
		if b.values == nil {
			b.values = map[string]*T{}
		}
		b.values[q.Market] = new(T)
		b.ids = append(b.ids, q.Market)
	}
	return b.values[q.Market]
}
