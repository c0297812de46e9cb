package export

import (
	"cmp"
	"fmt"
	"io"
	"runtime"
	"slices"

	"github.com/parquet-go/parquet-go"
	"golang.org/x/sync/errgroup"

	"github.com/oddspine/oddspine/market"
)

const (
	// rowGroupCells bounds what the writer holds in memory: 87,000 rows at depth 3.
	rowGroupCells = 6_000_000
	// batchRows is how many rows are handed to the writer at once.
	batchRows = 512
)

// parquetTable is the output Parquet. While it fills one batch, other goroutines encode the last.
type parquetTable struct {
	*table
	// writer is given columns, so its type of row is none.
	writer *parquet.GenericWriter[struct{}]
	// filling and encoding each have an entry for each column.
	filling, encoding []column
	encoders          errgroup.Group
	rows, groupRows   int
	// These remember the values of the last quote, as most of them come again in the next.
	head, tail converter
	selections []selectionValues
}

// selectionValues are those of the selection that was last at one place in a quote.
type selectionValues struct {
	converter
	of market.Selection
}

func newParquetTable(out io.Writer, e Options, columns []cell) *parquetTable {
	t := &parquetTable{table: newTable(e)}
	root := orderedGroup{Group: parquet.Group{}}
	for _, c := range columns {
		root.Group[c.name] = parquet.Optional(parquetNode(c.kind))
		root.fields = append(root.fields, parquet.Group{c.name: root.Group[c.name]}.Fields()...)
	}
	t.filling = make([]column, len(root.fields))
	t.encoding = make([]column, len(root.fields))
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
	selections := s.quote.Selections
	if len(selections) == 0 {
		return nil
	}
	head, tail := t.head.convert(t.setMarket(s)), t.tail.convert(t.setDetails(s.quote))
	t.add(0, head, len(selections))
	t.add(len(t.filling)-len(tail), tail, len(selections))
	for i := range selections {
		t.add(len(head), t.valuesOf(i, &selections[i]), 1)
	}
	return t.endRows(len(selections))
}

func (t *parquetTable) valuesOf(place int, s *market.Selection) []parquet.Value {
	if place == len(t.selections) {
		t.selections = append(t.selections, selectionValues{})
	}
	last := &t.selections[place]
	if last.values != nil && sameSelection(&last.of, s) {
		return last.values
	}
	back, lay := last.of.Back[:0], last.of.Lay[:0]
	back = append(back, s.Back...)
	lay = append(lay, s.Lay...)
	last.of = *s
	last.of.Back = back
	last.of.Lay = lay
	return last.convert(t.setSelection(s))
}

func sameSelection(a, b *market.Selection) bool {
	return a.ID == b.ID && a.Name == b.Name && a.Key == b.Key && a.Status == b.Status && a.Figures == b.Figures &&
		slices.Equal(a.Back, b.Back) && slices.Equal(a.Lay, b.Lay)
}

func (t *parquetTable) writeRow(row []cell) error {
	t.add(0, t.head.convert(row), 1)
	return t.endRows(1)
}

// add gives the columns from the first on a value each, for so many rows.
func (t *parquetTable) add(first int, values []parquet.Value, rows int) {
	columns := t.filling[first:][:len(values)]
	for i := range values {
		columns[i].add(&values[i], rows)
	}
}

func (t *parquetTable) endRows(added int) error {
	t.rows += added
	if t.rows < batchRows {
		return nil
	}
	return t.flush()
}

// flush starts encoding the batch, once the last is done.
func (t *parquetTable) flush() error {
	if err := t.finishEncoding(); err != nil {
		return err
	}
	t.filling, t.encoding = t.encoding, t.filling
	t.groupRows += t.rows
	t.rows = 0
	writers, workers := t.writer.ColumnWriters(), runtime.GOMAXPROCS(0)
	for worker := range workers {
		t.encoders.Go(func() (err error) {
			for i := worker; i < len(writers) && err == nil; i += workers {
				err = t.encoding[i].drain(writers[i])
			}
			return err
		})
	}
	return nil
}

func (t *parquetTable) finishEncoding() error {
	if err := t.encoders.Wait(); err != nil {
		return fmt.Errorf("writing Parquet: %w", err)
	}
	if t.groupRows*len(t.filling) < rowGroupCells {
		return nil
	}
	t.groupRows = 0
	return t.writer.Flush()
}

func (t *parquetTable) close() error {
	if t.rows > 0 {
		if err := t.flush(); err != nil {
			return err
		}
	}
	if err := t.finishEncoding(); err != nil {
		return err
	}
	return t.writer.Close()
}
