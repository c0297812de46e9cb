package jobs

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/market/record"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/export"
)

// Kind says what a replay job is for.
type Kind string

// The kinds. All but the first have results to read.
const (
	Verify     Kind = "verify"
	Quotes     Kind = "quotes"
	At         Kind = "at"
	Revision   Kind = "revision"
	Raw        Kind = "raw"
	Frames     Kind = "frames"
	Check      Kind = "check"
	Unreadable Kind = "unreadable"
)

const maxSelectorBytes = 2048

// Request says what a job is to do. It is the body of POST /admin/replays.
type Request struct {
	Kind Kind `json:"kind"`
	replay.Selection
	At       replay.Mark `json:"at,omitzero"`
	Revision uint64      `json:"revision,omitempty"`
	Ref      string      `json:"ref,omitempty"`
	Resync   bool        `json:"resync,omitempty"`

	// These are as in export.Options.
	Output        export.Output `json:"output,omitempty"`
	Table         export.Table  `json:"table,omitempty"`
	Format        odds.Format   `json:"format,omitempty"`
	Depth         int           `json:"depth,omitempty"`
	Types         []string      `json:"types,omitempty"`
	EveryMS       int64         `json:"every_ms,omitempty"`
	Fill          bool          `json:"fill,omitempty"`
	BeforeStartMS []int64       `json:"before_start_ms,omitempty"`
	LastPrePlay   bool          `json:"last_pre_play,omitempty"`

	By string `json:"by,omitempty"`
}

func (r *Request) exportOptions() export.Options {
	e := export.Options{
		Output: r.Output, Table: r.Table, Format: r.Format, Depth: r.Depth, Types: r.Types,
		Every: time.Duration(r.EveryMS) * time.Millisecond, Fill: r.Fill, LastPrePlay: r.LastPrePlay,
	}
	for _, ms := range r.BeforeStartMS {
		e.BeforeStart = append(e.BeforeStart, time.Duration(ms)*time.Millisecond)
	}
	if e.Depth == 0 && cmp.Or(e.Output, export.Quotes) != export.Quotes {
		e.Depth = 3 // A table cannot hold all levels.
	}
	return e
}

// Validate refuses a field that the kind would ignore, since the answer would pass for one
// that heeds it. Its errors are marked as bad input.
func (r *Request) Validate(now time.Time) error {
	is := func(kinds string) bool {
		return r.Kind != "" && strings.Contains(" "+kinds+" ", " "+string(r.Kind)+" ")
	}
	if !is("verify quotes at revision raw frames check unreadable") || strings.Contains(string(r.Kind), " ") {
		return badinput.Errorf("unknown kind %.40q: use verify, quotes, at, revision, raw, frames, check or unreadable", r.Kind)
	}
	e := r.exportOptions()
	for _, field := range []struct {
		name, kinds string
		set, needed bool
	}{
		{"at", "at", r.At != replay.Mark{}, true},
		{"revision", "revision raw", r.Revision != 0, true},
		{"ref", "check", r.Ref != "", true},
		{"resync", "verify", r.Resync, false},
		{"from or to", "verify quotes frames unreadable", r.From != replay.Mark{} || r.To != replay.Mark{}, false},
		{"feed", "verify quotes at revision frames unreadable", r.Feed != "", false},
		{"market", "verify quotes at revision raw frames", r.Market != "", false},
		{"output, type or sampling", "quotes", cmp.Or(e.Output, export.Quotes) != export.Quotes || len(e.Types) > 0 || e.Sampled(), false},
		{"table", "quotes", r.Table != "", false},
	} {
		if field.set && !is(field.kinds) {
			return badinput.Errorf("a replay of the kind %s takes no %s", r.Kind, field.name)
		} else if field.needed && !field.set && is(field.kinds) {
			return badinput.Errorf("a replay of the kind %s needs its %s", r.Kind, field.name)
		}
	}
	err := errors.Join(r.Selection.Validate(), r.checkExport(e))
	if max(len(r.Market), len(r.Ref)) > maxSelectorBytes || r.Depth < 0 {
		err = fmt.Errorf("a market's ID or a ref may have %d bytes, and a depth cannot be negative", maxSelectorBytes)
	}
	if r.At.Time > now.Add(time.Second).UnixMilli() {
		err = fmt.Errorf("%s is still to come", r.At)
	}
	return badinput.Mark(err)
}

func (r *Request) checkExport(e export.Options) error {
	switch {
	case r.Output != export.Raw:
		return e.Check()
	case r.Feed == "":
		return errors.New("the output raw is a recording of one feed: name it")
	case r.Market != "" || r.Table != "" || len(e.Types) > 0 || e.Sampled() || e.Fill:
		return errors.New("the output raw has all of a feed's payloads, so it takes no market, type, table or sampling")
	}
	return nil
}

// String describes the job in a few words.
func (r *Request) String() string {
	words := []string{string(r.Kind)}
	add := func(name, value string) {
		if value != "" {
			words = append(words, strings.TrimSpace(name+" "+value))
		}
	}
	add("", r.At.String()+replay.Mark{Position: r.Revision}.String()+r.Ref)
	add("feed", r.Feed)
	add("market", r.Market)
	add("from", r.From.String())
	add("to", r.To.String())
	add("table", string(r.Table))
	if r.Output != export.Quotes {
		add("as", string(r.Output))
	}
	if r.Resync {
		add("", "with resync")
	}
	return strings.Join(words, " ")
}

// Outcome is what a job has to say besides its results.
type Outcome struct {
	// Results counts the quotes, rows, inputs or frames written.
	Results int64 `json:"results"`
	// Report is nil for the kinds that only look up an index.
	Report *replay.Report `json:"report,omitempty"`
}

// Run answers a valid Request from a journal. It is all of a job but its resync.
func (r *Request) Run(ctx context.Context, j replay.Journal, to io.Writer) (o Outcome, err error) {
	out := bufio.NewWriterSize(to, 64<<10)
	lines := json.NewEncoder(out)
	lines.SetEscapeHTML(false)
	entry := func(e *replay.Entry) error { o.Results++; return lines.Encode(e) }
	var report replay.Report
	switch r.Kind {
	case Verify:
		report, err = j.Verify(ctx, r.Selection)
	case Quotes, Revision:
		report, o.Results, err = r.writeQuotes(ctx, j, out)
	case At:
		report, err = j.At(ctx, r.At, r.Selection, func(q *market.Quote, why replay.Unusable) error {
			o.Results++
			return r.writeStanding(out, q, why)
		})
	case Raw:
		report, err = j.Behind(ctx, r.Revision, r.Market, entry)
	case Frames:
		report, err = j.Frames(ctx, r.Selection, func(f *record.Frame) error { o.Results++; return lines.Encode(f) })
	case Check:
		err = j.Checks(r.Ref, entry)
	case Unreadable:
		err = j.Unreadable(ctx, r.Selection, entry)
	}
	if err != nil {
		return o, err
	}
	if r.Kind != Check && r.Kind != Unreadable {
		o.Report = &report
	}
	return o, out.Flush()
}

func (r *Request) writeQuotes(ctx context.Context, j replay.Journal, out io.Writer) (replay.Report, int64, error) {
	sel := r.Selection
	if r.Kind == Revision {
		sel.From.Position, sel.To.Position = r.Revision, r.Revision
	}
	if r.Output == export.Raw {
		return j.Payloads(ctx, sel, out)
	}
	x, err := export.NewWriter(out, r.exportOptions())
	if err != nil {
		return replay.Report{}, 0, err
	}
	if r.exportOptions().NeedsTrading() {
		j.Trading = x.WriteTrading
	}
	report, err := j.Quotes(ctx, sel, func(q *market.Quote) error { return x.Write(q, replay.Origin{}) })
	if err == nil {
		err = x.Close()
	}
	return report, x.Written(), err
}

// writeStanding adds two fields to a quote.
func (r *Request) writeStanding(out *bufio.Writer, q *market.Quote, why replay.Unusable) error {
	line := q.AppendJSON(out.AvailableBuffer(), market.View{Format: r.Format, Depth: r.Depth})
	line = fmt.Appendf(line[:len(line)-1], `,"usable":%t`, why == "")
	if why != "" {
		line = fmt.Appendf(line, `,"why":%q`, why)
	}
	_, err := out.Write(append(line, "}\n"...))
	return err
}
