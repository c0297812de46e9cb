package export

import (
	"cmp"
	"fmt"
	"io"
	"strconv"

	"github.com/parquet-go/parquet-go"
)

const (
	// rowGroupCells bounds what the writer holds in memory: 87,000 rows at depth 3.
	rowGroupCells = 6_000_000
	// batchRows is how many rows are handed to the writer at once.
	batchRows = 256
)

// parquetTable is the output Parquet.
type parquetTable struct {
	*table
	// writer is given columns, so its type of row is none.
	writer *parquet.GenericWriter[struct{}]
	// values holds, by column, the rows that the writer has yet to get, and texts their text.
	values    [][]parquet.Value
	texts     []byte
	groupRows int
}

func newParquetTable(out io.Writer, e Options, columns []cell) *parquetTable {
	t := &parquetTable{table: newTable(e)}
	root := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		root.Group[c.name] = parquet.Optional(parquetNode(c.kind))
		root.fields = append(root.fields, parquet.Group{c.name: root.Group[c.name]}.Fields()...)
	}
	t.values = make([][]parquet.Value, len(root.fields))
	t.writer = parquet.NewGenericWriter[struct{}](out, parquet.NewSchema(cmp.Or(string(e.Table), "prices"), root), parquet.Compression(&parquet.Zstd),
		parquet.PageBufferSize(64<<10), parquet.KeyValueMetadata("oddspine.format", e.Format.String()))
	return t
}

// orderedGroup keeps its columns in the order given, where a Group sorts them by name.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

// Fields implements parquet.Node.
func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func parquetNode(kind cellKind) parquet.Node {
	switch kind {
	case textCell:
		return parquet.Encoded(parquet.String(), &parquet.RLEDictionary)
	case timeCell:
		return parquet.Timestamp(parquet.Millisecond)
	case flagCell:
		return parquet.Leaf(parquet.BooleanType)
	case numberCell:
		return parquet.Leaf(parquet.DoubleType)
	}
	return parquet.Int(64)
}

func (t *parquetTable) write(s *sample) error {
	head, tail := t.setMarket(s), t.setDetails(s.quote)
	tailStart := len(t.values) - len(tail)
	for i := range s.quote.Selections {
		if i == 0 {
			t.add(0, head)
			t.add(tailStart, tail)
		} else {
			repeatLast(t.values[:len(head)])
			repeatLast(t.values[tailStart:])
		}
		t.add(len(head), t.setSelection(&s.quote.Selections[i]))
	}
	return t.flushIfFull()
}

func (t *parquetTable) writeRow(row []cell) error {
	t.add(0, row)
	return t.flushIfFull()
}

func (t *parquetTable) flushIfFull() error {
	if len(t.values[0]) < batchRows {
		return nil
	}
	return t.flush()
}

func repeatLast(columns [][]parquet.Value) {
	for i, values := range columns {
		columns[i] = append(values, values[len(values)-1])
	}
}

func (t *parquetTable) add(column int, cells []cell) {
	for i := range cells {
		value := parquet.NullValue().Level(0, 0, column+i)
		if !cells[i].isNull() {
			value = t.value(&cells[i]).Level(0, 1, column+i)
		}
		t.values[column+i] = append(t.values[column+i], value)
	}
}

func (t *parquetTable) value(c *cell) parquet.Value {
	switch c.kind {
	case textCell:
		t.texts = append(t.texts, c.text...)
		return parquet.ByteArrayValue(t.texts[len(t.texts)-len(c.text):])
	case flagCell:
		return parquet.BooleanValue(c.integer != 0)
	case numberCell:
		number, _ := strconv.ParseFloat(string(c.text), 64) // We wrote it.
		return parquet.DoubleValue(number)
	}
	return parquet.Int64Value(c.integer)
}

func (t *parquetTable) flush() error {
	t.groupRows += len(t.values[0])
	for i, column := range t.writer.ColumnWriters() {
		if _, err := column.WriteRowValues(t.values[i]); err != nil {
			return fmt.Errorf("writing Parquet: %w", err)
		}
		t.values[i] = t.values[i][:0]
	}
	t.texts = t.texts[:0]
	if t.groupRows*len(t.values) < rowGroupCells {
		return nil
	}
	t.groupRows = 0
	return t.writer.Flush()
}

func (t *parquetTable) close() error {
	if len(t.values[0]) > 0 {
		if err := t.flush(); err != nil {
			return err
		}
	}
	return t.writer.Close()
}
