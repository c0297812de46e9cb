package main

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/distribution/reconcile"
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
		Args:    cobra.NoArgs,
	}
	var order admin.Reconcile
	connect := opsFlags(cmd)
	urls := cmd.Flags().StringArray("url", nil, "`URL` of a gateway; repeatable (default: the service's own, and any in its reconcile.urls)")
	cmd.Flags().BoolVar(&order.Fix, "fix", false, "reload the gateways that differ, and compare them again")
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	byFlag(cmd, &order.By)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client, err := connect()
		if err != nil {
			return err
		}
		run, err := runReconciliation(cmd.Context(), client, *urls, order)
		switch {
		case err != nil:
			return asUsage(err)
		case *asJSON:
			err = printJSON(cmd.OutOrStdout(), run)
		default:
			err = printReconciliation(cmd.OutOrStdout(), &run.Report)
		}
		if err == nil && run.Outcome != reconcile.Agreed {
			return cli.ErrNo
		}
		return err
	}
	return cmd
}

// runReconciliation compares named gateways here, since the service calls no URL that a
// caller chooses.
func runReconciliation(ctx context.Context, client *admin.Client, urls []string, order admin.Reconcile) (admin.Reconciliation, error) {
	if len(urls) == 0 {
		return client.Reconcile(ctx, order)
	}
	var gateways []*reconcile.Gateway
	for _, address := range urls {
		g, err := reconcile.NewGateway(address)
		if err != nil {
			return admin.Reconciliation{}, cli.Usage(fmt.Errorf("--url: %w", err))
		}
		g.Token = gatewayToken()
		gateways = append(gateways, g)
	}
	return admin.Reconciliation{By: order.By, Report: reconcile.Run(ctx, client.Writer(order.By), gateways, order.Fix)}, nil
}

func printReconciliation(out io.Writer, report *reconcile.Report) error {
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
		subject, numbered(c.Total, "difference"), censusText(c.Gateway), censusText(c.Writer))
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
	return numbered(c.Markets, "market") + " with " + numbered(c.Active, "active selection")
}

func numbered(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
