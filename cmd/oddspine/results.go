package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/terminal"
	"github.com/oddspine/oddspine/market"
)

type resultsOptions struct {
	urls         []string
	after        string
	follow, json bool
}

func newResultsCommand() *cobra.Command {
	var o resultsOptions
	cmd := &cobra.Command{
		Use:   "results",
		Short: "List results and corrections from a gateway",
		Long: `Results prints the results log, oldest first. In a pipe, or with --json, it prints
one whole entry per line. When it ends, it prints on standard error the cursor
from which --after goes on.`,
		Example: `  oddspine results
  oddspine results --after CURSOR --follow | jq -r .market`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	addGatewayFlag(cmd, &o.urls)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.after, "after", "", "start after this `CURSOR` (default: at the oldest kept)")
	flags.BoolVar(&o.follow, "follow", false, "wait for more, and ride out failures")
	flags.BoolVar(&o.json, "json", false, "print JSON lines even on a terminal")
	return cmd
}

func (o *resultsOptions) run(cmd *cobra.Command) error {
	c, err := client.New(client.Config{URLs: o.urls, Token: gatewayToken()})
	if err != nil {
		return badinput.Mark(err)
	}
	o.json = o.json || terminal.File(cmd.OutOrStdout()) == nil
	defer func() {
		if o.after != "" {
			fmt.Fprintln(cmd.ErrOrStderr(), "To go on from here: --after", printable(o.after))
		}
	}()
	for atEnd := false; !atEnd; {
		page, err := c.Results(cmd.Context(), o.after)
		if err != nil {
			return withGatewayHint(err)
		}
		atEnd = page.Next == o.after
		if err := o.print(cmd.OutOrStdout(), page); err != nil {
			return err
		}
	}
	if !o.follow {
		return nil
	}
	return o.keepFollowing(cmd, c)
}

// keepFollowing ends with the failure that ended the reader, unless the user did.
func (o *resultsOptions) keepFollowing(cmd *cobra.Command, c *client.Client) (failure error) {
	for page, err := range c.FollowResults(cmd.Context(), o.after) {
		if err != nil && failure == nil {
			fmt.Fprintln(cmd.ErrOrStderr(), "Cannot read the results:", printable(err.Error()))
		}
		failure = err
		if err != nil {
			continue
		}
		if err := o.print(cmd.OutOrStdout(), page); err != nil {
			return err
		}
	}
	if cmd.Context().Err() != nil {
		return nil
	}
	return failure
}

// print moves the cursor past a page once all of it has been written.
func (o *resultsOptions) print(out io.Writer, page market.ResultsPage) (err error) {
	for i := 0; i < len(page.Results) && err == nil; i++ {
		if o.json {
			err = printJSON(out, page.Results[i])
		} else {
			_, err = fmt.Fprintln(out, printable(describeResult(&page.Results[i])))
		}
	}
	if err == nil {
		o.after = page.Next
	}
	return err
}

func describeResult(r *market.Result) string {
	var outcomes []string
	for i := range r.Selections {
		s := &r.Selections[i]
		outcomes = append(outcomes, cmp.Or(s.Name, s.ID)+" "+s.Status.String()+
			describeFactor("dead heat", s.DeadHeatFactor)+describeFactor("void", s.VoidFactor))
	}
	text := fmt.Sprintf("%s  %s  %s: %s", replayTime(r.Time), r.Market, strings.Trim(r.Event.Name+", "+r.Name, ", "), strings.Join(outcomes, ", "))
	if len(r.Cancels) > 0 {
		text += "; bets are cancelled in " + countOf(len(r.Cancels), "span")
	}
	if r.Supersedes != "" {
		text += "; supersedes " + r.Supersedes
	}
	return text
}

func describeFactor(name string, factor odds.Amount) string {
	if !factor.Stated() {
		return ""
	}
	return " (" + name + " " + factor.String() + ")"
}
