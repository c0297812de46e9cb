package export_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/export"
)

func newExporter(t *testing.T, w io.Writer, e export.Options) *export.Writer {
	t.Helper()
	x, err := export.NewWriter(w, e)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// awkward exports a quote that is full of what spreadsheets get wrong, a number of times.
func awkward(t *testing.T, e export.Options, times int) []byte {
	t.Helper()
	long, _ := odds.Ratio(5, 2)
	short, _ := odds.Ratio(21, 11)
	q := &market.Quote{
		Market: "f:1.20", Stamp: market.Stamp{Revision: 1798171200009121, IngestTime: 1798171200004},
		Description: market.Description{Name: "=SUM(A1;\"x\")", MarketType: "total", Line: "-2.5", Event: market.Event{ProviderID: "1.234567890", Name: "2-1"}},
		Selections: []market.Selection{
			{ID: "47972", Name: "Malmö", Back: []market.Level{{Price: long, Size: odds.Millionths(1_500_000)}}, Lay: []market.Level{{Price: short}}},
			{ID: "007", Name: "+1;=2"},
		},
	}
	q.Bookmaker = "acme"
	q.Fee = odds.Fee{Model: odds.Commission, Rate: odds.Millionths(50_000)}
	q.Rules = market.TieHalf | market.RetirementStands
	q.Selections[0].Key = "home"
	var out bytes.Buffer
	x := newExporter(t, &out, e)
	for range times {
		if err := x.Write(q, replay.Origin{}); err != nil {
			t.Fatal(err)
		}
		q.Revision++
	}
	if err := x.Close(); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func TestCSVKeepsTextAsTextAndNumbersAsNumbers(t *testing.T) {
	for format, prices := range map[odds.Format]string{
		odds.Decimal: "2.5|1.5|1.909091|", odds.American: "150|1.5|-110|", odds.Fractional: "'3/2|1.5|'10/11|",
	} {
		rows, err := csv.NewReader(bytes.NewReader(awkward(t, export.Options{Output: export.CSV, Depth: 1, Format: format}, 1))).ReadAll()
		if err != nil || len(rows) != 3 {
			t.Fatalf("got %q, %v", rows, err)
		}
		got := strings.Join(append(rows[1], rows[2]...), "|")
		for _, want := range []string{
			"2026-12-25T04:00:00.004Z||f:1.20|'1798171200009121|", `|'=SUM(A1;"x")|total|-2.5|||'1.234567890|'2-1|`,
			"|47972|Malmö|", "|'007|'+1;=2|", prices + "|home|", "|acme||||commission|0.05|tie_half,retirement_stands|",
		} {
			if !strings.Contains(got, want) {
				t.Errorf("%s lacks %s", got, want)
			}
		}
	}
}

func TestTheManualListsEveryColumn(t *testing.T) {
	manual, err := os.ReadFile("../../docs/tables.md")
	if err != nil {
		t.Fatal(err)
	}
	header := strings.Trim(string(awkward(t, export.Options{Output: export.CSV, Depth: 1}, 0)), "\ufeff\n")
	_, rest, _ := strings.Cut(string(manual), "| Columns, in order")
	for name := range strings.SplitSeq(header, ",") {
		var found bool
		if _, rest, found = strings.Cut(rest, "`"+name+"`"); !found {
			t.Fatalf("%s is missing or out of order", name)
		}
	}
}

func TestParquetIsTypedAndComesInRowGroups(t *testing.T) {
	const quotes = 2500
	data := awkward(t, export.Options{Output: export.Parquet, Depth: 350, Format: odds.American}, quotes)
	type row struct {
		Time      time.Time `parquet:"time,timestamp(millisecond),optional"`
		Revision  int64     `parquet:"revision,optional"`
		Selection string    `parquet:"selection,optional"`
		Back      *float64  `parquet:"back_price_1,optional"`
		FeeRate   float64   `parquet:"fee_rate,optional"`
	}
	rows, err := parquet.Read[row](bytes.NewReader(data), int64(len(data)))
	if err != nil || len(rows) != 2*quotes {
		t.Fatalf("%d rows, %v", len(rows), err)
	}
	for i, r := range rows {
		first := i%2 == 0
		if r.Time.UnixMilli() != 1798171200004 || r.FeeRate != 0.05 || r.Revision != 1798171200009121+int64(i/2) ||
			first && (r.Selection != "47972" || *r.Back != 150) || !first && (r.Selection != "007" || r.Back != nil) {
			t.Fatalf("row %d is %+v", i, r)
		}
	}
	if file, err := parquet.OpenFile(bytes.NewReader(data), int64(len(data))); err != nil || len(file.RowGroups()) != 2 {
		t.Errorf("want two row groups (%v)", err)
	}
}

func ExampleWriter() {
	var table strings.Builder
	x, err := export.NewWriter(&table, export.Options{Output: export.CSV, Depth: 1, LastPrePlay: true})
	if err != nil {
		panic(err)
	}
	job := replay.Normalizer{Recording: providers.Recording{Paths: []string{"-"}, Stdin: strings.NewReader(`
{"type":"snapshot","seq":1,"time":1000,"markets":[{"id":"m","selections":[{"id":"h","price":2.5}]}]}
{"type":"delta","seq":2,"time":2000,"markets":[{"id":"m","in_play":true,"selections":[{"id":"h","price":4}]}]}`)}}
	if err := errors.Join(job.Run(context.Background(), x.Write), x.Close()); err != nil {
		panic(err)
	}
	lines := strings.Fields(table.String())
	header, row := strings.Split(lines[0], ","), strings.Split(lines[1], ",")
	fmt.Println(row[:3], row[slices.Index(header, "back_price_1")])
	// Output: [1970-01-01T00:00:01.000Z last_pre_play native:m] 2.5
}
