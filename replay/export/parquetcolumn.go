package export

import (
	"bytes"
	"slices"
	"strconv"
	"sync"

	"github.com/parquet-go/parquet-go"
)

// converter turns the cells of a part of a row into values. It converts only those that differ from the last row's.
type converter struct {
	last   []cell
	values []parquet.Value
}

// convert returns a list that is valid until the next call. The values in it stay valid.
func (v *converter) convert(cells []cell) []parquet.Value {
	first := v.values == nil
	if first {
		v.last = make([]cell, len(cells))
		v.values = make([]parquet.Value, len(cells))
	}
	for i := range cells {
		c, last := &cells[i], &v.last[i]
		if first || c.integer != last.integer || !bytes.Equal(c.text, last.text) {
			last.integer = c.integer
			last.text = append(last.text[:0], c.text...)
			v.values[i] = valueOf(c)
		}
	}
	return v.values
}

func valueOf(c *cell) parquet.Value {
	var value parquet.Value
	switch {
	case c.isNull():
		return value
	case c.kind == textCell:
		value = parquet.ByteArrayValue(slices.Clone(c.text))
	case c.kind == flagCell:
		value = parquet.BooleanValue(c.integer != 0)
	case c.kind == numberCell:
		number, _ := strconv.ParseFloat(string(c.text), 64) // We wrote it.
		value = parquet.DoubleValue(number)
	default:
		value = parquet.Int64Value(c.integer)
	}
	const present = 1
	return value.Level(0, present, 0) // A column's own writer does not look at the column's index.
}

// column holds a batch of one column's values, as runs of equal ones.
type column struct{ runs []run }

type run struct {
	value parquet.Value
	rows  int
}

func (c *column) add(value *parquet.Value, rows int) {
	if last := len(c.runs) - 1; last >= 0 && value.IsNull() && c.runs[last].value.IsNull() {
		c.runs[last].rows += rows
		return
	}
	c.runs = append(c.runs, run{*value, rows})
}

var valueBuffers = sync.Pool{New: func() any { return new([]parquet.Value) }}

// drain hands the batch to the column's writer, and empties it.
func (c *column) drain(to *parquet.ColumnWriter) error {
	buffer := valueBuffers.Get().(*[]parquet.Value)
	defer valueBuffers.Put(buffer)
	values := (*buffer)[:0]
	for i := range c.runs {
		start := len(values)
		values = append(values, c.runs[i].value)
		for left := c.runs[i].rows - 1; left > 0; {
			copied := min(left, len(values)-start)
			values = append(values, values[start:start+copied]...)
			left -= copied
		}
	}
	*buffer = values
	c.runs = c.runs[:0]
	_, err := to.WriteRowValues(values)
	return err
}
