package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/internal/cli"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/replay"
	"github.com/oddspine/oddspine/replay/jobs"
)

func replayTime(ms int64) string { return cmp.Or(replay.Mark{Time: ms}.String(), "-") }

func (o *replayOptions) runVerify(cmd *cobra.Command) error {
	job, err := o.ask(cmd, func(io.Reader) error { return nil })
	if err != nil {
		return err
	}
	if o.json {
		err = printJSON(cmd.OutOrStdout(), job)
	} else {
		printVerification(cmd.OutOrStdout(), &job)
	}
	if err == nil && job.Report.Differences > 0 {
		return cli.ErrNo
	}
	return err
}

func printVerification(out io.Writer, job *jobs.Status) {
	r := job.Report
	switch {
	case r.Differences > 0:
		fmt.Fprintf(out, "DIFFERS: the store does not match its journal in %s. The first:\n\n", countOf(int(r.Differences), "place"))
		printDifference(out, &r.Named[0])
	case len(r.Unverified) > 0:
		fmt.Fprintln(out, "No difference in what could be compared, but some of the range could not be: see below.")
	default:
		fmt.Fprintln(out, "Verified: the journal rebuilds exactly what was committed.")
	}
	compared := []string{countOf(int(r.Updates), "update"), countOf(int(r.Checks), "check"), countOf(r.Checkpoints, "checkpoint")}
	if r.State {
		compared = append(compared, "the stored state")
	}
	fmt.Fprintf(out, "\nPositions  %d to %d\nTimes      %s to %s\n", r.From, r.To, replayTime(r.FromTime), replayTime(r.ToTime))
	fmt.Fprintf(out, "Replayed   %s in %s\n", countOf(int(r.Inputs), "input"), time.Duration(job.Ended-job.Started)*time.Millisecond)
	fmt.Fprintf(out, "Compared   %s\nSHA-256    %s\n", strings.Join(compared, ", "), r.Digest)
	if len(r.Unverified)+len(r.Notes)+len(r.Streams) > 0 {
		fmt.Fprintln(out)
	}
	printCaveats(out, r, true)
	for _, asked := range job.Resyncs {
		if stream := printable(strings.TrimSuffix(asked.Stream, "/")); asked.Error != "" {
			fmt.Fprintf(out, "Could not resync %s: %s\n", stream, printable(asked.Error))
		} else {
			fmt.Fprintf(out, "Asked %s for a fresh snapshot at position %d. Its markets are suspended until that comes.\n", stream, asked.Position)
		}
	}
	if len(r.Streams) > 0 && !job.Request.Resync {
		names := strings.ReplaceAll(strings.Join(r.Streams[:min(len(r.Streams), 10)], ", ")+".", "/,", ",")
		fmt.Fprintf(out, "It differs in %s: %s On a running service, --resync asks for fresh snapshots.\n",
			countOf(len(r.Streams), "stream"), printable(strings.ReplaceAll(names, "/.", ".")))
	}
}

func printDifference(out io.Writer, d *replay.Difference) {
	for _, row := range [][2]string{
		{"position", fmt.Sprintf("%d, at %s", d.Position, replayTime(d.Time))}, {"in", "the " + d.In}, {"feed", d.Feed},
		{"stream", strings.TrimPrefix(d.Stream, d.Feed+"/")}, {"market", d.Market},
		{"field", d.Field}, {"stored", d.Stored}, {"rebuilt", d.Rebuilt},
	} {
		if row[1] != "" {
			fmt.Fprintf(out, "  %-9s %s\n", row[0], printable(row[1]))
		}
	}
}

func printCaveats(out io.Writer, r *replay.Report, withDifferences bool) {
	for _, u := range r.Unverified {
		fmt.Fprintf(out, "Positions %d to %d (%s) ", u.From, u.To, countOf(int(u.Inputs), "input"))
		switch u.Why {
		case replay.OutboxTrimmed:
			fmt.Fprintln(out, "are unconfirmed: they rest on rebuilt quotes, and retention has trimmed the outbox that would confirm each revision.")
			if u.Version != engine.Version {
				fmt.Fprintf(out, "Engine version %d wrote them, so what was served may have been different.\n", u.Version)
			}
		case replay.OtherVersion:
			fmt.Fprintf(out, "were written by engine version %d. Their quotes are those that it stored, and today's rules differ in %s.\n",
				u.Version, countOf(int(u.Differences), "place"))
		default:
			fmt.Fprintf(out, "build on another engine version's state. Their quotes are those that were stored, and a rebuild differs in %s.\n",
				countOf(int(u.Differences), "place"))
		}
		if u.First != nil && withDifferences {
			printDifference(out, u.First)
		}
	}
	for _, note := range r.Notes {
		fmt.Fprintln(out, printable(note))
	}
}

// conclude says what a reader must know about results, and gives the exit status.
func (o *replayOptions) conclude(out io.Writer, job *jobs.Status) (err error) {
	switch {
	case job.Results == 0 && o.unreadable:
		fmt.Fprintln(out, "No payload was unreadable.")
	case job.Results == 0:
		fmt.Fprintf(out, "The input at position %d made no such revision. --raw shows the input.\n", o.order.Revision)
		err = cli.ErrNo
	case o.export.file != "":
		fmt.Fprintf(out, "Wrote %s to %s.\n", countOf(int(job.Results), o.export.unit()), o.export.file)
	}
	r := job.Report
	if r == nil {
		return err
	}
	printCaveats(out, r, false)
	if r.Differences > 0 {
		fmt.Fprintln(out, "DIFFERS: this was rebuilt from the journal, but the store committed something else. The first place:")
		printDifference(out, &r.Named[0])
		return cli.ErrNo
	}
	return err
}

func printReplayJobs(out io.Writer, jobs []jobs.Status) error {
	if len(jobs) == 0 {
		_, err := fmt.Fprintln(out, "No replay has run since the service started.")
		return err
	}
	table := newTable(out)
	fmt.Fprintln(table, "ID\tSTARTED\tBY\tSTATE\tJOB")
	for _, job := range jobs {
		what := job.Request.String()
		if job.Error != "" {
			what += " (" + clipped(job.Error) + ")"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", job.ID, replayTime(job.Started), printable(job.Request.By), replayResult(&job), printable(what))
	}
	return table.Flush()
}

func replayResult(job *jobs.Status) string {
	switch r := job.Report; {
	case job.State == jobs.Running:
		return fmt.Sprintf("running, %.0f%%", job.Progress.Share*100)
	case job.State != jobs.Done:
		return job.State
	case r != nil && r.Differences > 0:
		return fmt.Sprintf("done, DIFFERS from position %d", r.Named[0].Position)
	case job.Request.Kind != jobs.Verify:
		return "done, " + countOf(int(job.Results), "result")
	case len(r.Unverified) > 0:
		return "done, verified in part"
	}
	return "done, verified"
}
