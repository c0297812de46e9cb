// Package export writes price history as JSON lines, CSV or Parquet: every revision, or samples.
//
// It is public only so that other folders of this module can import it, and may change.
package export

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
)

// Output is the form of an export.
type Output string

// The outputs. All but Quotes and Raw are tables, with a row for each selection.
const (
	// Quotes is a whole quote on each line, as JSON.
	Quotes    Output = "quotes"
	JSONLines Output = "jsonl"
	CSV       Output = "csv"
	Parquet   Output = "parquet"
	// Raw is a feed's payloads. A journal writes those, and not a Writer.
	Raw Output = "raw"
)

// maxTableDepth is the length of Betfair's whole ladder.
const maxTableDepth = 350

// Options say which quotes to write, and how. With neither Every, BeforeStart
// nor LastPrePlay it takes every revision. Samples go by ingest time.
type Options struct {
	// Output is Quotes if empty, or with a Table JSONLines.
	Output Output
	Table  Table
	Format odds.Format
	// Depth is how many levels of each side are written. 0 means all, which a
	// table cannot hold.
	Depth int

	// Markets and Types, unless empty, name all that is wanted, in our terms or the provider's.
	Markets, Types []string

	// Every samples each market at the multiples of an interval, leaving out those at
	// which it has not changed, unless Fill is set.
	Every time.Duration
	Fill  bool
	// BeforeStart samples each market that long before its scheduled start. With Every
	// it has one entry, and is where the samples begin; they end at the off.
	BeforeStart []time.Duration
	// LastPrePlay takes each market's last open quote before it went in play or closed.
	LastPrePlay bool
}

// Check reports settings that make no sense, alone or together.
func (e Options) Check() error {
	table := e.Output != "" && e.Output != Quotes
	switch {
	case e.Output == Raw:
		return errors.New("raw payloads come from a journal: use oddspine replay --feed NAME --output raw --export FILE")
	case table && e.Output != JSONLines && e.Output != CSV && e.Output != Parquet:
		return fmt.Errorf("unknown output %.40q: use quotes, jsonl, csv or parquet", e.Output)
	case table && e.Table == "" && (e.Depth < 1 || e.Depth > maxTableDepth):
		return fmt.Errorf("%s has columns for each level, so the depth must be a number from 1 to %d", e.Output, maxTableDepth)
	case slices.Contains(e.Markets, "") || slices.Contains(e.Types, ""):
		return errors.New("a market or type to filter by is empty")
	case e.Every < 0 || e.Every%time.Millisecond != 0:
		return fmt.Errorf("cannot sample every %s: give a positive number of whole milliseconds, such as 1s", e.Every)
	case e.Fill && e.Every == 0:
		return errors.New("there is nothing to fill without an interval to sample at")
	case e.Every > 0 && len(e.BeforeStart) > 1:
		return errors.New("samples at an interval can begin at only one time before the start")
	case slices.ContainsFunc(e.BeforeStart, func(d time.Duration) bool { return d < 0 }):
		return errors.New("a time before the start cannot be negative")
	}
	return e.checkTable()
}

// Sampled reports whether the export takes samples, and not every revision.
func (e Options) Sampled() bool { return e.Every > 0 || len(e.BeforeStart) > 0 || e.LastPrePlay }

// Writer writes price history. The same quotes always give the same bytes.
type Writer struct {
	filter  filter
	sampler *sampler
	encoder encoder
	// rows is the encoder of any output but Quotes. Of trading and results, only that of the Table is set.
	rows    rowEncoder
	trading *tradingTable
	results *resultsTable
	out     *bufio.Writer
	written int64
	// revision is reused, to save an allocation for each.
	revision sample
}

// encoder is an output.
type encoder interface {
	write(s *sample) error
	close() error
}

// NewWriter returns a Writer that writes to w. It must be closed.
func NewWriter(w io.Writer, e Options) (*Writer, error) {
	if err := e.Check(); err != nil {
		return nil, err
	}
	if e.Table != "" {
		e.Depth = 0 // It has no ladders.
	}
	x := &Writer{filter: newFilter(e.Markets, e.Types), out: bufio.NewWriterSize(w, 256<<10)}
	columns := x.chooseRows(e)
	switch {
	case e.Output == CSV:
		x.rows = newCSVTable(x.out, e, columns)
	case e.Output == Parquet:
		x.rows = newParquetTable(x.out, e, columns)
	case e.Output == JSONLines || e.Table != "":
		x.rows = newJSONTable(x.out, e)
	default:
		x.encoder = &quoteLines{out: x.out, view: market.View{Format: e.Format, Depth: e.Depth}}
		return x, nil
	}
	x.encoder = x.rows
	return x, nil
}

// chooseRows sets up what makes the rows, and returns their columns.
func (x *Writer) chooseRows(e Options) []cell {
	switch {
	case e.NeedsTrading():
		x.trading = &tradingTable{table: e.Table, format: e.Format, emit: x.writeRow}
		return x.trading.columns()
	case e.Table == Results:
		x.results = &resultsTable{format: e.Format, emit: x.writeRow}
		x.sampler = newSampler(Options{LastPrePlay: true}, x.results.takeSample)
		return x.results.columns()
	case e.Sampled():
		x.sampler = newSampler(e, x.encode)
	}
	return newTable(Options{Format: e.Format, Depth: min(e.Depth, maxTableDepth)}).columns()
}

// Write takes the next quote, and does not keep it. Each market's quotes must come in
// order. The origin is zero for a quote that is from no recording.
func (x *Writer) Write(q *market.Quote, at replay.Origin) error {
	if x.sampler != nil {
		// Markets that are filtered out still show how far time has come.
		if err := x.sampler.advance(q.IngestTime, at.File); err != nil {
			return err
		}
	}
	switch {
	case x.trading != nil || !x.filter.matches(q):
		return nil
	case x.results != nil:
		x.results.add(q, at)
		return x.sampler.add(q, at)
	case x.sampler != nil:
		return x.sampler.add(q, at)
	}
	x.revision = sample{quote: q, origin: at, time: q.IngestTime}
	return x.encode(&x.revision)
}

func (x *Writer) encode(s *sample) error {
	x.written++
	return x.encoder.write(s)
}

// Written returns how many quotes have been written, or rows of a Table. It is final after Close.
func (x *Writer) Written() int64 { return x.written }

// Close writes the samples that were waiting for more quotes, and ends the output. It
// leaves the writer open.
func (x *Writer) Close() error {
	if x.sampler != nil {
		if err := x.sampler.close(); err != nil {
			return err
		}
	}
	if err := x.closeTable(); err != nil {
		return err
	}
	if err := x.encoder.close(); err != nil {
		return err
	}
	return x.out.Flush()
}
