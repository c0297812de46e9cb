package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/cmd/internal/probe"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/cli"
	"github.com/oddspine/oddspine/internal/config"
)

type probeOptions struct {
	serve      serveFlags
	feed, save string
	duration   config.Duration
	json       bool
}

func newProbeCommand() *cobra.Command {
	o := probeOptions{duration: config.Duration(time.Minute)}
	cmd := &cobra.Command{
		Use:   "probe",
		Short: "Connect one feed for a minute, and say what worked and what did not",
		Long: `Probe runs one live feed through the whole service, with a temporary store. It then
reports on log-in, discovery, books, sequence, clock, quota, what was left out and
suspensions, with what to do about each. It exits 1 if no market opened.

It uses the account as serve does, so it counts against the provider's quota.
Ctrl-C ends it early, with a report.`,
		Example: `  oddspine probe --config oddspine.yaml --feed bf --save bf.jsonl
  oddspine probe --feed poly=polymarket --set poly.tags=nba`,
		Args: noFileArgument,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.serve.file, "config", "", "the service's YAML `file`")
	flags.StringVar(&o.feed, "feed", "", "the `NAME` of a feed in the file, or a feed as NAME=KIND:TARGET")
	flags.StringArrayVar(&o.serve.options, "set", nil, "a key of the feed's kind, as `NAME.KEY=VALUE` (repeatable)")
	flags.Var(&o.duration, "for", "how long to listen")
	flags.StringVar(&o.save, "save", "", "keep a recording with no secrets in `FILE`")
	flags.BoolVar(&o.json, "json", false, "print the report as JSON")
	o.serve.log.AddTo(flags)
	return cmd
}

func (o *probeOptions) run(cmd *cobra.Command) error {
	name, _, inline := strings.Cut(o.feed, "=")
	if inline {
		o.serve.feeds = []string{o.feed}
	}
	cfg, logger, err := o.serve.resolve(cmd, node.Defaults())
	if err != nil {
		return err
	}
	feed, err := chooseFeed(cfg.Feeds, name)
	if err != nil {
		return badinput.Mark(err)
	}
	logger.Info("probing", "feed", feed.Name, "for", o.duration.String())
	var report *probe.Report
	err = saving(o.save, func(save io.Writer) (err error) {
		report, err = probe.Run(cmd.Context(), probe.Config{
			Feed: feed, Limits: cfg.Limits, Duration: time.Duration(o.duration), Save: save, Logger: logger,
		})
		return err
	})
	if err != nil {
		return err
	}
	if o.json {
		err = printJSON(cmd.OutOrStdout(), report)
	} else {
		err = printProbe(cmd.OutOrStdout(), report)
	}
	if err == nil && report.Opened == 0 {
		return cli.ErrNo
	}
	return err
}

// chooseFeed takes the empty name for the only feed. Of two with one name, it takes the flag's and not the file's.
func chooseFeed(feeds []node.Feed, name string) (node.Feed, error) {
	var names []string
	for _, f := range slices.Backward(feeds) {
		if f.Name == name || name == "" && len(feeds) == 1 {
			return f, nil
		}
		names = append(names, f.Name)
	}
	if len(feeds) == 0 {
		return node.Feed{}, errors.New("no feed is configured: give --config FILE --feed NAME, or --feed NAME=KIND:TARGET")
	}
	slices.Sort(names)
	return node.Feed{}, fmt.Errorf("--feed must name one of the file's feeds: %s", strings.Join(names, ", "))
}

// saving gives fill a file as writeWhole does, or nil for no path.
func saving(path string, fill func(io.Writer) error) error {
	if path == "" {
		return fill(nil)
	}
	return writeWhole(path, func(file io.Writer) error {
		buffered := bufio.NewWriter(file)
		return errors.Join(fill(buffered), buffered.Flush())
	})
}

func printProbe(out io.Writer, report *probe.Report) error {
	table := newTable(out)
	fmt.Fprintln(table, "CHECK\tRESULT\tFINDING")
	for _, f := range report.Findings {
		fmt.Fprintf(table, "%s\t%s\t%s\n", f.Check, f.Grade, printable(f.Text))
		if f.Advice != "" {
			fmt.Fprintf(table, "\t\tTo do: %s\n", f.Advice)
		}
	}
	fmt.Fprintf(table, "\n%s\n", report.Summary())
	return table.Flush()
}
