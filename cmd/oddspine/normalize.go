package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/progress"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/normalizer"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/export"
)

// maxWarnings keeps a file that is all bad from flooding the terminal.
const maxWarnings = 1000

const maxWorkers = 64

func newNormalizeCommand() *cobra.Command {
	var (
		job    replay.Normalizer
		output exportFlags
		merge  mergeFlags
	)
	cmd := &cobra.Command{
		Use:   "normalize {FILE... | --feed NAME=KIND:PATH...}",
		Short: "Turn recordings into quotes, one JSON line per revision",
		Long: `Turn recordings into quotes, one JSON line per revision, with no store or network.

A FILE may be plain, gz, bz2, zst, zip, tar or a folder, or - for standard input.
--output gives a table instead, with a row for each selection.

With --feed in place of files, several recordings are merged by their own times,
and matched into canonical markets.`,
		Example: `  oddspine normalize 1.234567.bz2
  oddspine normalize --final --format american data.tar
  oddspine normalize --market-types WIN --before-start 60s --last-pre-play -o prices.csv data.tar
  oddspine normalize --before-start 10m --every 1s -o prices.parquet data.tar
  oddspine normalize --table trades -o trades.parquet data.tar
  oddspine normalize --feed bf=betfair:data.tar --feed books=oddsapi:polls/`,
		Args: func(cmd *cobra.Command, paths []string) error {
			if err := merge.read(cmd.Flags(), paths, &job); err != nil {
				return err
			}
			for _, f := range job.Feeds {
				paths = append(paths, f.Path)
			}
			if len(paths) == 0 {
				return errors.New("name a recording, or - for standard input")
			}
			if job.Final && output.Sampled() {
				return errors.New("--final does not combine with --every, --before-start or --last-pre-play")
			}
			if job.Final && output.Table != "" {
				return errors.New("--final does not combine with --table")
			}
			if slices.ContainsFunc(paths, output.replaces) {
				return fmt.Errorf("-o %s would replace a recording that is to be read", output.file)
			}
			return errors.Join(cmp.Or(output.check(cmd), output.Check()), checkNormalizeFlags(&job))
		},
		RunE: func(cmd *cobra.Command, paths []string) error {
			job.Recording.Paths = paths
			job.Recording.Stdin = cmd.InOrStdin()
			job.Depth = output.Depth
			err := merge.openMatching(cmd, &job)
			if err == nil {
				err = normalize(cmd, job, &output)
			}
			if errors.Is(err, fs.ErrNotExist) {
				return badinput.Mark(err)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&job.Final, "final", false, "print only each market's last quote")
	output.add(cmd, export.Quotes)
	output.addMarkets(cmd)
	merge.register(flags)
	flags.StringVar(&job.Recording.Kind, "kind", "", "the recordings' `kind`: "+strings.Join(providers.Kinds(), ", ")+" (default: detected)")
	flags.StringVar(&job.Name, "name", "", "the feed's `name` (default: the kind)")
	flags.BoolVar(&job.Strict, "strict", false, "exit 1 at the first bad line")
	flags.IntVar(&job.Recording.Workers, "workers", 0, "files to decompress at once (default: one per core, up to 8)")
	job.Recording.Options = map[string][]string{}
	option := func(name, usage string) {
		flags.Func(name, usage, func(value string) error {
			job.Recording.Options[strings.ReplaceAll(name, "-", "_")] = []string{value}
			return nil
		})
	}
	option("odds-format", "`format` of The Odds API's prices: decimal or american (default: inferred)")
	option("max-age", "`age` beyond which The Odds API's markets are stale (default: none)")
	option("in-play-max-age", "`age` beyond which they are stale in play (default: none)")
	option("virtual-prices", "whether Betfair's virtual prices are served first: `true|false` (default: false)")
	option("use-yes-price", "whether Kalshi's no side is priced as yes: `true|false` (default: inferred)")
	flags.Bool("json", true, "print JSON lines, as is done anyway")
	flags.Lookup("json").Hidden = true
	return cmd
}

// checkKind lets the empty kind pass.
func checkKind(kind string) error {
	if kind != "" && !slices.Contains(providers.Kinds(), kind) {
		return fmt.Errorf("unknown kind %.40q: use %s", kind, strings.Join(providers.Kinds(), ", "))
	}
	return nil
}

func checkNormalizeFlags(job *replay.Normalizer) error {
	if err := checkKind(job.Recording.Kind); err != nil {
		return err
	}
	if n := job.Recording.Workers; n < 0 || n > maxWorkers {
		return fmt.Errorf("--workers is %d: use 1 to %d", n, maxWorkers)
	}
	if job.Name != "" {
		return normalizer.CheckFeedName(job.Name)
	}
	return nil
}

func normalize(cmd *cobra.Command, job replay.Normalizer, output *exportFlags) error {
	// A bar would tear up the quotes that stream to the same terminal.
	meter := progress.New(cmd.ErrOrStderr(), job.Final || output.file != "" || !progress.IsTerminal(cmd.OutOrStdout()))
	defer meter.Close()
	warnings := 0
	warn := func(text string) {
		warnings++
		if warnings <= maxWarnings {
			meter.Println(text)
		}
	}
	job.Recording.Progress = meter.Set
	job.Recording.Skipped = func(file, why string) { warn(file + ": skipped: " + why) }
	job.Warn = func(at replay.Origin, problem string) { warn(at.String() + ": " + problem) }

	err := output.run(cmd, func(x *export.Writer) error {
		if output.NeedsTrading() {
			job.Trading = x.WriteTrading
		}
		return job.Run(cmd.Context(), x.Write)
	})
	if warnings > maxWarnings {
		meter.Println(fmt.Sprintf("%d more warnings were not shown", warnings-maxWarnings))
	}
	return err
}
