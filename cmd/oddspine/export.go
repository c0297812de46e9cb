package main

import (
	"errors"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/progress"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/config"
	"github.com/oddspine/oddspine/internal/terminal"
	"github.com/oddspine/oddspine/replay/export"
)

var errNothingExported = errors.New("no quote matches: check the markets, types and times that were asked for")

// nothingExported says what an empty export lacks.
func (f *exportFlags) nothingExported() error {
	switch {
	case f.NeedsTrading():
		return errors.New("no trade matches: trades come from Polymarket, Kalshi and Betfair's trd, which BASIC files lack and a live feed needs EX_TRADED for")
	case f.Table == export.Results:
		return errors.New("no market that was asked for has a result")
	}
	return errNothingExported
}

// unit names what an export counts.
func (f *exportFlags) unit() string {
	switch {
	case f.Output == export.Raw:
		return "payload"
	case f.Table != "":
		return "row"
	}
	return "quote"
}

// exportFlags are the flags that normalize and replay share. Options are complete after check.
type exportFlags struct {
	export.Options
	depth config.Depth
	file  string
}

// add declares all the flags but --markets, since replay takes one market for more than exports.
func (f *exportFlags) add(cmd *cobra.Command, output export.Output) {
	flags := cmd.Flags()
	f.depth = 3
	flags.TextVar(&f.Format, "format", odds.Decimal, "odds `format`: decimal, american, fractional or probability")
	flags.Var(&f.depth, "depth", "levels on each side")
	flags.StringVar((*string)(&f.Output), "output", string(output), "`form` of the output: whole quotes, or a row per selection as jsonl, csv or parquet")
	flags.StringVar((*string)(&f.Table), "table", "", "write this `table` in place of quotes: trades, traded or results")
	flags.StringVarP(&f.file, "out", "o", "", "write to `FILE`, whose ending .csv or .parquet sets the output")
	flags.StringSliceVar(&f.Types, "market-types", nil, "only markets of these `TYPES`, such as moneyline or WIN")
	flags.Func("every", "sample each market at this `interval`, when it has changed", setDuration(&f.Every))
	flags.BoolVar(&f.Fill, "fill", false, "with --every, sample even when nothing has changed")
	flags.Func("before-start", "sample this `long` before the scheduled start (repeatable); with --every, from then to the off",
		appendDurations(&f.BeforeStart))
	flags.BoolVar(&f.LastPrePlay, "last-pre-play", false, "take each market's last open quote before the off")
}

// addMarkets declares --markets. It does not split at commas, which an ID may hold.
func (f *exportFlags) addMarkets(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.Markets, "markets", nil, "only the market with this `ID`, ours or the provider's (repeatable)")
	acceptSingulars(cmd.Flags(), "markets", "market-types")
}

// check returns mistakes of usage, apart from those that the Options' own Check finds.
func (f *exportFlags) check(cmd *cobra.Command) error {
	f.Depth = int(f.depth)
	if f.file == "-" {
		f.file = ""
	}
	if f.Table != "" && !cmd.Flags().Changed("output") {
		f.Output = export.JSONLines
	}
	output, err := outputFor(f.file, f.Output, cmd.Flags().Changed("output"))
	if err != nil {
		return err
	}
	f.Output = output
	switch {
	case cmd.Flags().Changed("every") && f.Every == 0:
		return errors.New("--every needs an interval above 0, such as 1s")
	case f.Output == export.Parquet && f.file == "" && progress.IsTerminal(cmd.OutOrStdout()):
		return errors.New("a terminal cannot show Parquet: give -o FILE, or redirect the output")
	}
	return nil
}

// replaces reports whether the output would take the place of a file.
func (f *exportFlags) replaces(path string) bool {
	out, outErr := os.Stat(f.file)
	in, inErr := os.Stat(path)
	return outErr == nil && inErr == nil && os.SameFile(in, out)
}

// run gives fill an exporter to write to, and fails if nothing came of it.
func (f *exportFlags) run(cmd *cobra.Command, fill func(*export.Writer) error) error {
	var damage error
	err := f.write(cmd, func(w io.Writer) error {
		x, err := export.NewWriter(w, f.Options)
		if err != nil {
			return err
		}
		err = fill(x)
		if closeErr := x.Close(); closeErr != nil && !errors.Is(err, closeErr) {
			return errors.Join(err, closeErr)
		}
		switch {
		case err == nil && x.Written() == 0:
			return f.nothingExported()
		case errors.Is(err, providers.ErrDamaged) && x.Written() > 0:
			// One bad file among thousands is no reason to throw the rest away.
			damage = err
			err = nil
		}
		return err
	})
	return errors.Join(damage, err)
}

// standardOutput escapes control characters wherever that loses nothing, since a pipe often ends at a terminal.
func (f *exportFlags) standardOutput(cmd *cobra.Command) io.Writer {
	if f.Output == export.CSV || f.Output == export.Parquet {
		return cmd.OutOrStdout()
	}
	return terminal.Escaping(cmd.OutOrStdout())
}

// write gives fill standard output, or else the file.
func (f *exportFlags) write(cmd *cobra.Command, fill func(io.Writer) error) error {
	if f.file == "" {
		return fill(f.standardOutput(cmd))
	}
	return writeWhole(f.file, fill)
}
