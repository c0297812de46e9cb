package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/progress"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/export"
	"github.com/oddspine/oddspine/replay/jobs"
)

type replayOptions struct {
	order   jobs.Request
	export  exportFlags
	play    playFlags
	connect func() (*admin.Client, error)

	data, cancel                               string
	verify, raw, unreadable, serve, jobs, json bool
}

const replayHelp = `Replay the journal: prove what was offered, find out why, or play it again.

It asks the running service, as a job that Ctrl-C cancels, or with --data reads a stopped
store or a backup. With no action, it lists the revisions that are selected.

A MARK is a position or a time: 2026-12-25T08:00:00Z, Unix milliseconds, now, or -10m.
The exit status is 1 if the store differs from its journal, or nothing is found.`

func newReplayCommand() *cobra.Command {
	o := &replayOptions{}
	cmd := &cobra.Command{
		Use: "replay", Short: "Verify, inspect, export or play back the past", Long: replayHelp,
		Example: `  oddspine replay --verify
  oddspine replay --market acme:m1 --at 2026-12-25T08:00:00Z
  oddspine replay --market acme:m1 --revision 1798185600123456 --raw
  oddspine replay --feed acme --from -1h --every 1s --export prices.parquet
  oddspine replay --feed acme --output raw --export acme.jsonl
  oddspine replay --data backup --from -1h --serve --speed 60`,
		Args: func(cmd *cobra.Command, args []string) error { return cmp.Or(cobra.NoArgs(cmd, args), o.check(cmd)) },
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	mark := func(into *replay.Mark, name, usage string) {
		flags.Func(name, usage, func(text string) error { return into.UnmarshalText([]byte(text)) })
	}
	flags.BoolVar(&o.verify, "verify", false, "rebuild the quotes, and compare them with what was committed")
	flags.BoolVar(&o.order.Resync, "resync", false, "with --verify, ask for fresh snapshots of the streams that differ")
	mark(&o.order.At, "at", "show the quotes as they stood at a `MARK`")
	flags.Uint64Var(&o.order.Revision, "revision", 0, "show the quotes that the input at position `N` made")
	flags.BoolVar(&o.raw, "raw", false, "with --revision, show the inputs behind it; with --market too, back to a snapshot")
	flags.StringVar(&o.order.Ref, "check", "", "show the checks on record with this `REF`")
	flags.BoolVar(&o.unreadable, "unreadable", false, "show the payloads that could not be read, newest first")
	flags.StringVar(&o.export.file, "export", "", "write price history to `FILE`, or with - to standard output")
	flags.BoolVar(&o.serve, "serve", false, "play the range on a gateway of its own, for back-tests")
	flags.BoolVar(&o.jobs, "jobs", false, "list the service's recent jobs")
	flags.StringVar(&o.cancel, "cancel", "", "cancel the job with this `ID`")
	flags.StringVar(&o.order.Feed, "feed", "", "only the markets of this `feed`")
	flags.StringVar(&o.order.Market, "market", "", "only the market with this `ID`")
	mark(&o.order.From, "from", "start at this `MARK`")
	mark(&o.order.To, "to", "end at this `MARK`")
	o.export.add(cmd, "")
	acceptSingulars(flags, "market-types")
	flags.Lookup("out").Hidden = true // It is --export by the name that normalize gives it.
	flags.Lookup("output").Usage = "`form` of an export: jsonl, csv or parquet with a row per selection, quotes,\nor raw for one --feed's payloads (default: by the file's ending, else jsonl)"
	o.play.add(cmd)
	flags.StringVar(&o.data, "data", "", "read this stopped service's data `folder`, or backup, instead of asking the service")
	o.connect = opsFlags(cmd)
	byFlag(cmd, &o.order.By)
	flags.BoolVar(&o.json, "json", false, "print JSON")
	cmd.MarkFlagsMutuallyExclusive("verify", "at", "revision", "check", "unreadable", "export", "serve", "jobs", "cancel")
	for _, online := range []string{"ops", "resync", "jobs", "cancel"} {
		cmd.MarkFlagsMutuallyExclusive("data", online)
	}
	return cmd
}

// check completes the order.
func (o *replayOptions) check(cmd *cobra.Command) error {
	given := cmd.Flags().Changed
	for _, pair := range [][2]string{
		{"resync", "verify"}, {"raw", "revision"}, {"speed", "serve"}, {"listen", "serve"}, {"subscribers", "serve"}, {"exit", "serve"},
		{"allow-anonymous", "serve"},
	} {
		if given(pair[0]) && !given(pair[1]) {
			return fmt.Errorf("--%s needs --%s", pair[0], pair[1])
		}
	}
	if given("export") && o.export.file == "" || given("cancel") && o.cancel == "" || given("data") && o.data == "" {
		return errors.New("--export, --cancel and --data cannot be empty")
	}
	if o.export.file != "" && !given("output") {
		o.export.Output = export.JSONLines
	}
	if err := cmp.Or(o.export.check(cmd), o.play.check()); err != nil {
		return err
	}
	r := &o.order
	e := &o.export.Options
	r.Output = e.Output
	r.Table = e.Table
	r.Format = e.Format
	r.Depth = e.Depth
	r.Types = e.Types
	r.EveryMS = e.Every.Milliseconds()
	r.Fill = e.Fill
	r.LastPrePlay = e.LastPrePlay
	for _, lead := range e.BeforeStart {
		r.BeforeStartMS = append(r.BeforeStartMS, lead.Milliseconds())
	}
	r.Kind = o.kind(given)
	return cmp.Or(cmd.ValidateFlagGroups(), r.Validate(time.Now()))
}

func (o *replayOptions) kind(given func(flag string) bool) jobs.Kind {
	switch {
	case o.verify:
		return jobs.Verify
	case given("at"):
		return jobs.At
	case o.raw:
		return jobs.Raw
	case given("revision"):
		return jobs.Revision
	case given("check"):
		return jobs.Check
	case o.unreadable:
		return jobs.Unreadable
	case o.serve:
		return jobs.Frames
	}
	return jobs.Quotes
}

func (o *replayOptions) run(cmd *cobra.Command) error {
	switch {
	case o.jobs || o.cancel != "":
		return o.manage(cmd)
	case o.verify:
		return o.runVerify(cmd)
	case o.serve:
		return o.runServe(cmd)
	}
	var job jobs.Status
	err := o.export.write(cmd, func(to io.Writer) (err error) {
		out := bufio.NewWriterSize(to, 64<<10)
		job, err = o.ask(cmd, func(results io.Reader) error { return o.show(out, results) })
		if err == nil && job.Results == 0 && o.order.Kind == jobs.Quotes {
			return o.export.nothingExported()
		}
		return cmp.Or(err, out.Flush())
	})
	if err != nil {
		return err
	}
	return o.conclude(cmd.ErrOrStderr(), &job)
}

// ask runs the order, here or at the service, and hands read its results.
func (o *replayOptions) ask(cmd *cobra.Command, read func(io.Reader) error) (jobs.Status, error) {
	// A bar would tear up the results that stream to the same terminal.
	meter := progress.New(cmd.ErrOrStderr(), o.verify || o.serve || o.export.file != "" || !progress.IsTerminal(cmd.OutOrStdout()))
	defer meter.Close()
	show := func(p replay.Progress) { meter.Inputs(p.Inputs, p.Share) }
	if o.data != "" {
		return o.askStore(cmd, read, show)
	}
	client, err := o.connect()
	if err != nil {
		return jobs.Status{}, err
	}
	return client.Replay(cmd.Context(), o.order, read, show)
}

func (o *replayOptions) askStore(cmd *cobra.Command, read func(io.Reader) error, show func(replay.Progress)) (jobs.Status, error) {
	job := jobs.Status{Request: o.order, State: jobs.Done, Started: time.Now().UnixMilli()}
	archive, err := archive.Open(o.data)
	if err != nil {
		return job, badinput.Mark(err)
	}
	defer archive.Close()
	results, out := io.Pipe()
	reading := make(chan error)
	go func() {
		err := read(results)
		results.CloseWithError(err)
		reading <- err
	}()
	job.Outcome, err = o.order.Run(cmd.Context(), replay.Journal{Archive: archive, Progress: func(p replay.Progress) {
		job.Progress = p
		show(p)
	}}, out)
	out.CloseWithError(err)
	job.Ended = time.Now().UnixMilli()
	job.Progress.Share = 1
	if err = cmp.Or(<-reading, err); err != nil && cmd.Context().Err() != nil {
		err = errors.New("the replay was interrupted")
	}
	return job, err
}

func (o *replayOptions) manage(cmd *cobra.Command) error {
	client, err := o.connect()
	if err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	if o.jobs {
		list, err := client.Replays(cmd.Context())
		if err != nil {
			return err
		} else if o.json {
			return printJSON(out, list)
		}
		return printReplayJobs(out, list.Jobs)
	}
	job, err := client.CancelReplay(cmd.Context(), o.cancel, o.order.By)
	switch {
	case err != nil:
	case o.json:
		err = printJSON(out, job)
	case job.State == jobs.Done || job.State == jobs.Failed:
		_, err = fmt.Fprintf(out, "Replay %s had already ended: %s.\n", job.ID, replayResult(&job))
	default:
		_, err = fmt.Fprintf(out, "Replay %s is cancelled.\n", job.ID)
	}
	return err
}
