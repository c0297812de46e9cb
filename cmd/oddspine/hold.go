package main

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/market"
)

func scopeFlags(cmd *cobra.Command, scope *market.Scope) {
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&scope.Market, "market", "", "a market's `ID`, ours or a provider's")
	flags.StringVar(&scope.Selection, "selection", "", "the `ID` of one selection of that market")
	flags.StringVar(&scope.Event, "event", "", "an event's `ID`, or FEED:PROVIDER_ID")
	flags.StringVar(&scope.Feed, "feed", "", "a feed's `name`")
	flags.BoolVar(&scope.Everything, "everything", false, "all markets of all feeds")
	cmd.MarkFlagsMutuallyExclusive("market", "event", "feed", "everything")
}

func newHoldCommand() *cobra.Command {
	var order admin.Hold
	cmd := &cobra.Command{
		Use:   "hold",
		Short: "Stop betting on a selection, market, event, feed or everything",
		Long: `Hold suspends its scope, and whatever comes into it later, until it is released.
It outlasts restarts and failovers. Canonical markets leave a feed that is held.`,
		Example: `  oddspine hold --everything --reason "prices look wrong"
  oddspine hold --market acme:m1 --reason "late team news"
  oddspine hold --market acme:m1 --selection h --reason "suspicious bets"`,
	}
	scopeFlags(cmd, &order.Scope)
	cmd.Flags().BoolVar(&order.Everything, "all", false, "the same as --everything")
	cmd.Flags().StringVar(&order.Reason, "reason", "", "`text` that says why (required)")
	byFlag(cmd, &order.By)
	cmd.MarkFlagsOneRequired("market", "event", "feed", "everything", "all")
	_ = cmd.MarkFlagRequired("reason") // It fails only for a flag that does not exist.
	return opsCommand(cmd, func(c *admin.Client) (admin.HoldReceipt, error) { return c.Hold(cmd.Context(), order) }, printHold)
}

func printHold(out io.Writer, r admin.HoldReceipt) error {
	effect := "It covers " + countOf(r.Markets, "market") + " now."
	switch {
	case len(r.Confirmed)+len(r.Unconfirmed) > 1 && len(r.Confirmed) > 0:
		fmt.Fprintf(out, "Everything is held in %s: %s. %s\nTo lift it: oddspine release --everything\n",
			countOf(len(r.Confirmed), "shard"), strings.Join(r.Confirmed, ", "), effect)
	case len(r.Holds) > 0:
		h := r.Holds[0]
		if r.Markets == 0 && !h.Everything {
			effect = "It covers nothing yet: check the ID, unless the market is still to come."
		}
		fmt.Fprintf(out, "Hold %s is on %s. %s\nTo lift it: oddspine release %s\n", h.ID, printable(h.String()), effect, h.ID)
	}
	if len(r.StillOpen) > 0 {
		fmt.Fprintf(out, "The same bets are still open at %s. To cover those too, hold %s.\n",
			printable(strings.Join(r.StillOpen, ", ")), printable(r.Wider.String()))
	}
	return nil
}

func newReleaseCommand() *cobra.Command {
	var order admin.Release
	cmd := &cobra.Command{
		Use:   "release [HOLD]",
		Short: "Lift a hold",
		Long: `Release lifts the hold with an ID, or the one on a scope. If several are on that
scope it refuses, unless given --all. A market's scope takes in its selections.
--all alone lifts the holds on everything, and leaves narrower ones in force.`,
		Example: `  oddspine release h-hpg1l3kx0w
  oddspine release --market acme:m1 --all`,
		Args: cobra.MaximumNArgs(1),
	}
	scopeFlags(cmd, &order.Scope)
	cmd.Flags().StringVar(&order.ID, "id", "", "the hold's `ID`")
	cmd.Flags().BoolVar(&order.All, "all", false, "lift every hold on the scope")
	cmd.Flags().StringVar(&order.Reason, "reason", "", "`text` that says why, for the audit list")
	byFlag(cmd, &order.By)
	return opsCommand(cmd, func(c *admin.Client) (admin.HoldReceipt, error) {
		if cmd.Flags().NArg() > 0 {
			order.ID = cmd.Flags().Arg(0)
		}
		// An ID from an empty shell variable must not widen the order.
		scoped := cmd.Flags().NArg() > 0
		for _, name := range []string{"id", "market", "selection", "event", "feed"} {
			scoped = scoped || cmd.Flags().Changed(name)
		}
		order.Everything = order.Everything || order.All && !scoped
		return c.Release(cmd.Context(), order)
	}, printRelease)
}

func printRelease(out io.Writer, r admin.HoldReceipt) error {
	for _, h := range r.Holds {
		fmt.Fprintf(out, "Released %s on %s.\n", h.ID, printable(h.String()))
	}
	if len(r.Remaining) == 0 {
		return nil
	}
	fmt.Fprint(out, "\nStill in force there:\n")
	return printHolds(out, r.Remaining)
}

func newHoldsCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "holds", Short: "List the holds in force"}
	marketID := cmd.Flags().String("market", "", "only those that bear on the market with this `ID`")
	return opsCommand(cmd, func(c *admin.Client) (admin.Holds, error) { return c.Holds(cmd.Context(), *marketID) },
		func(out io.Writer, list admin.Holds) error { return printHolds(out, list.Holds) })
}

func printHolds(out io.Writer, holds []market.Hold) error {
	if len(holds) == 0 {
		_, err := fmt.Fprintln(out, "No hold is in force.")
		return err
	}
	table := newTable(out)
	fmt.Fprintln(table, "HOLD\tON\tSINCE (UTC)\tBY\tREASON")
	for _, h := range holds {
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", h.ID, printable(h.String()), utcSecond(h.Time), printable(h.By), printable(h.Reason))
	}
	return table.Flush()
}

func utcSecond(unixMS int64) string { return time.UnixMilli(unixMS).UTC().Format(time.DateTime) }

func countOf(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
