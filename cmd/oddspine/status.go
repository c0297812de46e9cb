package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/market/archive"
	"github.com/oddspine/oddspine/market/engine"
)

func newStatusCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "status", Short: "Show each feed's state"}
	return opsCommand(cmd, func(c *admin.Client) (admin.Status, error) { return c.Status(cmd.Context()) }, printStatus)
}

func printStatus(out io.Writer, status admin.Status) error {
	if len(status.Shards) > 0 {
		printShards(out, status.Shards)
	}
	if status.Term == 0 {
		state := map[bool]string{true: "ready", false: "not ready"}[status.Ready]
		_, err := fmt.Fprintf(out, "This process has the role %s, and is %s. A shard's feeds show on its writer's port.\n", status.Role, state)
		return err
	}
	serving := "serving"
	if !status.Ready {
		serving = "loading"
	}
	fmt.Fprintf(out, "Shard %s is %s, at position %d of term %d.\n", status.Shard, serving, status.Position, status.Term)
	fmt.Fprintf(out, "%s\n\n", describeStorage(status.Storage))
	table := newTable(out)
	fmt.Fprintln(table, "FEED\tKIND\tOPEN\tSUSPENDED\tCLOSED\tFOLLOWED\tEPOCH\tSEQ\tLAG\tBEHIND\tQUIET\tSTATE")
	for _, f := range status.Feeds {
		summary := fmt.Sprintf("%s\t%s\t%d\t%d\t%d\t%d", f.Name, f.Kind, f.Open, f.Suspended, f.Closed, f.Followed)
		if len(f.Streams) == 0 {
			fmt.Fprintf(table, "%s\t-\t-\t-\t-\t-\t%s\n", summary, printable(cmp.Or(f.Cause, "starting")))
		}
		for _, s := range f.Streams {
			fmt.Fprintf(table, "%s\t%d\t%d\t%s\t%s\t%s\t%s\n", summary, s.Epoch, s.Seq,
				shortDuration(s.SourceLagMS), shortDuration(s.LagMS), shortDuration(s.SilenceMS), printable(streamState(&f, &s)))
			summary = "\t\t\t\t\t"
		}
	}
	if err := errors.Join(table.Flush(), printReports(out, status.Feeds)); err != nil || len(status.Holds) == 0 {
		return err
	}
	fmt.Fprintf(out, "\nIn force: %s.\n", countOf(len(status.Holds), "hold"))
	return printHolds(out, status.Holds)
}

// printReports shows what the adapters have left out, and what they have learned of their providers.
func printReports(out io.Writer, feeds []engine.FeedStatus) error {
	var omissions, facts string
	for _, f := range feeds {
		for _, o := range f.Omissions {
			omissions += fmt.Sprintf("%s\t%s\t%d\t%s\n", f.Name, printable(o.Cause), o.Count, printable(o.Example))
		}
		for _, fact := range f.Facts {
			facts += fmt.Sprintf("%s\t%s\t%s\n", f.Name, printable(fact.Name), printable(fact.Value))
		}
	}
	table := newTable(out)
	if omissions != "" {
		fmt.Fprint(table, "\nFEED\tLEFT OUT\tCOUNT\tEXAMPLE\n", omissions)
	}
	if facts != "" {
		fmt.Fprint(table, "\nFEED\tFACT\tVALUE\n", facts)
	}
	return table.Flush()
}

func printShards(out io.Writer, shards []relay.Ownership) {
	table := newTable(out)
	fmt.Fprintln(table, "SHARD\tWRITER\tTERM\tLEASE\tLAST BEAT (UTC)")
	for _, s := range shards {
		beat := "-"
		if s.LastBeat != 0 {
			beat = utcSecond(s.LastBeat)
		}
		fmt.Fprintf(table, "%s\t%s\t%d\t%s\t%s\n", printable(s.Shard), printable(s.Owner), s.Term, s.Lease, beat)
	}
	fmt.Fprintln(table)
	_ = table.Flush() // What is printed next fails likewise.
}

func describeStorage(s archive.Storage) string {
	text := fmt.Sprintf("Its store takes %d MiB", (s.Bytes+1<<20-1)>>20)
	if s.FreeBytes >= 0 {
		text += fmt.Sprintf(", with %d MiB free", s.FreeBytes>>20)
	}
	if s.OldestTime != 0 {
		text += ", and replays from " + utcSecond(s.OldestTime) + " UTC"
	}
	if s.Halted != "" {
		text += ".\nALL FEEDS ARE HALTED: " + s.Halted
	}
	return text + "."
}

func shortDuration(ms int64) string {
	if max(ms, -ms) < 10_000 {
		return fmt.Sprint(ms, " ms")
	}
	return (time.Duration(ms) * time.Millisecond).Round(time.Second).String()
}

func streamState(f *engine.FeedStatus, s *engine.StreamStatus) string {
	state := "in sync"
	if s.Reasons != 0 {
		state = "suspended (" + s.Reasons.String() + ")"
	}
	if cause := explainState(f, s); cause != "" {
		state += ": " + cause
	}
	if f.ClockOffsetMS != 0 {
		state += fmt.Sprintf(" (clock_offset is %v)", time.Duration(f.ClockOffsetMS)*time.Millisecond)
	}
	if s.Name != "" {
		state = s.Name + ": " + state
	}
	return state
}

// explainState says what is wrong with a stream and what to do about it, where that is known.
func explainState(f *engine.FeedStatus, s *engine.StreamStatus) string {
	handoff := fmt.Sprintf("'oddspine handoff --feed %s --epoch %d'", f.Name, s.Epoch)
	offset := (time.Duration(f.ClockOffsetMS-s.SourceLagMS) * time.Millisecond).Round(time.Second)
	switch {
	case s.AwaitsHandoff:
		return "waits for " + handoff
	case !s.Linked:
		return f.Cause
	case s.Renumbered:
		return "the provider restarted its numbering without a new epoch; to accept that, run " + handoff
	case s.Late:
		return fmt.Sprintf("messages are %s old; if the provider's clock is wrong instead, set clock_offset: %v", shortDuration(s.SourceLagMS), offset)
	case s.ClockAhead:
		return fmt.Sprintf("the provider's clock is ahead of ours, which hides lateness; set clock_offset: %v", offset)
	}
	return ""
}

// printable keeps a provider's or a file's text from steering the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if strconv.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}
