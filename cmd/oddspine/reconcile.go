package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/distribution/reconcile"
	"github.com/oddspine/oddspine/distribution/reconciler"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/cli"
)

func newReconcileCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "reconcile",
		Short: "Compare gateways with the writer at one position",
		Long: "Put a marker in the log, and compare what each gateway served at that position with what the writer held.\n" +
			"The exit status is 1 if a gateway differed, even if --fix then mended it, or could not be compared.\n" +
			"If a gateway named by --url asks for a token, put one with no limits in " + tokenVariable + ".",
		Example: "  oddspine reconcile\n  oddspine reconcile --url http://10.0.0.5:7410 --url http://10.0.0.6:7410 --fix",
	}
	var order reconciler.Request
	urls := cmd.Flags().StringArray("url", nil, "`URL` of a gateway; repeatable (default: the service's own, and any in its reconcile.urls)")
	cmd.Flags().BoolVar(&order.Fix, "fix", false, "reload the gateways that differ, and compare them again")
	byFlag(cmd, &order.By)
	return opsCommand(cmd, func(c *admin.Client) (reconciliation, error) {
		run, err := runReconciliation(cmd.Context(), c, *urls, order)
		return reconciliation{run}, err
	}, printReconciliation)
}

type reconciliation struct{ reconciler.Reconciliation }

// Failure gives the exit status.
func (r reconciliation) Failure() error {
	if r.Outcome != reconcile.Agreed {
		return cli.ErrNo
	}
	return nil
}

// runReconciliation compares named gateways here, since the service calls no URL that a
// caller chooses.
func runReconciliation(ctx context.Context, client *admin.Client, urls []string, order reconciler.Request) (reconciler.Reconciliation, error) {
	if len(urls) == 0 {
		return client.Reconcile(ctx, order)
	}
	var gateways []*reconcile.Gateway
	for _, address := range urls {
		g, err := reconcile.NewGateway(address)
		if err != nil {
			return reconciler.Reconciliation{}, badinput.Errorf("--url: %w", err)
		}
		g.Token = gatewayToken()
		gateways = append(gateways, g)
	}
	return reconciler.Reconciliation{By: order.By, Report: reconcile.Run(ctx, client.Writer(order.By), gateways, order.Fix)}, nil
}

func printReconciliation(out io.Writer, report reconciliation) error {
	table := newTable(out)
	if report.Position != 0 {
		fmt.Fprintf(table, "Cut at position %d of shard %s.\n", report.Position, printable(report.Shard))
	}
	for _, r := range report.Gateways {
		printGatewayResult(table, printable(r.URL), &r)
		switch after := r.AfterFix; {
		case after != nil && after.Comparison != nil:
			printGatewayResult(table, fmt.Sprintf("It was reloaded, and at position %d it", after.Comparison.Position), after)
		case after != nil:
			printGatewayResult(table, "It may still be wrong, since after --fix it", after)
		case r.Outcome == reconcile.Differed:
			fmt.Fprintln(table, "--fix reloads it.")
		}
	}
	return table.Flush()
}

func printGatewayResult(table io.Writer, subject string, r *reconcile.Result) {
	c := r.Comparison
	switch {
	case c == nil:
		fmt.Fprintf(table, "%s was not compared: %s\n", subject, printable(r.Problem))
		return
	case c.Total == 0:
		fmt.Fprintf(table, "%s agrees: %s.\n", subject, censusText(c.Gateway))
		return
	}
	fmt.Fprintf(table, "%s has %s. It serves %s; the writer holds %s.\n\n",
		subject, countOf(c.Total, "difference"), censusText(c.Gateway), censusText(c.Writer))
	fmt.Fprintln(table, "  MARKET\tSELECTION\tFIELD\tWRITER\tGATEWAY")
	for _, d := range c.Differences {
		fmt.Fprintf(table, "  %s\t%s\t%s\t%s\t%s\n",
			printable(d.Market), printable(d.Selection), printable(d.Field), printable(d.Writer), printable(d.Gateway))
	}
	if more := c.Total - len(c.Differences); more > 0 {
		fmt.Fprintf(table, "  and %d more\n", more)
	}
	fmt.Fprintln(table)
}

func censusText(c reconcile.Census) string {
	return countOf(c.Markets, "market") + " with " + countOf(c.Active, "active selection")
}
