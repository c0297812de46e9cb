package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/review"
	"github.com/oddspine/oddspine/normalizer"
)

func newMapCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "map",
		Short: "Review which providers' events are the same",
		Long: `Review which providers' events are the same. A provider's event is a source,
written FEED:EVENT_ID. Decisions are journaled, and outlast a restart.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(
		newMapListCommand(), newMapAcceptCommand(), newMapRejectCommand(),
		newMapUnlinkCommand(), newMapImportCommand(), newMapExportCommand(),
		newMapWhyCommand(), newMapAcceptMarketCommand(), newMapUndoCommand(), newMapForgetCommand(),
	)
	return cmd
}

func newMapAcceptCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept ID... | SOURCE TARGET",
		Short: "Make one event of two sources",
		Long: `Accept suggestions by ID, or link any two sources. The source takes the target's
canonical IDs, and its own canonical markets are removed.`,
		Example: "  oddspine map accept 3f9c01ab42\n  oddspine map accept zenith:7005 acme:e5 --swapped",
	}
	swapped := cmd.Flags().Bool("swapped", false, "one's home side is the other's away side (default: as suggested or linked, or else false)")
	remember := cmd.Flags().Bool("remember", false, "take the pair's spellings for the same sides from now on")
	return reviewCommand(cmd, func(c *admin.Client, ctx context.Context, order review.Request) (review.Receipt, error) {
		if cmd.Flags().Changed("swapped") {
			order.Swapped = swapped
		}
		order.Remember = *remember
		return c.Accept(ctx, order)
	})
}

func newMapRejectCommand() *cobra.Command {
	return reviewCommand(&cobra.Command{Use: "reject ID... | SOURCE TARGET", Short: "Keep two sources apart"}, (*admin.Client).Reject)
}

func reviewCommand(cmd *cobra.Command, send func(*admin.Client, context.Context, review.Request) (review.Receipt, error)) *cobra.Command {
	var order review.Request
	byFlag(cmd, &order.By)
	cmd.Args = func(_ *cobra.Command, args []string) error {
		isSource := func(arg string) bool { return strings.Contains(arg, ":") }
		switch {
		case len(args) == 2 && isSource(args[0]) && isSource(args[1]):
			order.Source, order.Target = args[0], args[1]
		case len(args) > 0 && !slices.ContainsFunc(args, isSource):
			order.IDs = args
		default:
			return errors.New("give IDs from 'oddspine map list', or two sources as FEED:EVENT_ID")
		}
		return nil
	}
	return opsCommand(cmd, func(c *admin.Client) (review.Receipt, error) { return send(c, cmd.Context(), order) },
		func(out io.Writer, r review.Receipt) error {
			for _, d := range r.Decisions {
				fmt.Fprintln(out, printable(fmt.Sprintf("%s and %s are %s.", d.Source, d.Target, rulingsInWords[d.Ruling])))
				if d.Remember {
					fmt.Fprintln(out, "Their spellings are remembered. 'oddspine map list --all' shows them.")
				}
			}
			return printReceipt(out, r)
		})
}

var rulingsInWords = map[normalizer.Ruling]string{
	normalizer.Same: "one event", normalizer.Swapped: "one event, with home and away swapped", normalizer.Different: "different events",
}

func printReceipt(out io.Writer, r review.Receipt) (err error) {
	if len(r.Unseen) > 0 {
		fmt.Fprintf(out, "No feed lists these now, so check their spelling. Their decisions wait for them: %s\n", printable(strings.Join(r.Unseen, ", ")))
	}
	if r.Position != 0 {
		_, err = fmt.Fprintf(out, "Journaled at position %d.\n", r.Position)
	}
	return err
}

func newMapImportCommand() *cobra.Command {
	var by string
	cmd := &cobra.Command{
		Use:   "import FILE",
		Short: "Apply the rulings in a CSV file",
		Long: `Apply all of the rulings in a CSV file, or if it has a mistake none. - is standard
input. The columns are source, target and ruling, and others are ignored. A ruling
is yes, no, same, swapped, different or undecided. Rows with none are skipped.`,
		Args: cobra.ExactArgs(1),
	}
	byFlag(cmd, &by)
	return opsCommand(cmd, func(c *admin.Client) (review.Receipt, error) {
		name, in := "standard input", cmd.InOrStdin()
		if path := cmd.Flags().Arg(0); path != "-" {
			file, err := os.Open(path)
			if err != nil {
				return review.Receipt{}, badinput.Mark(err)
			}
			defer file.Close()
			name, in = path, file
		}
		receipt, err := c.Import(cmd.Context(), in, by)
		if badinput.Is(err) {
			err = fmt.Errorf("nothing was imported from %s:\n%w", name, err)
		}
		return receipt, err
	}, func(out io.Writer, r review.Receipt) error {
		fmt.Fprintf(out, "Rulings imported: %d. Rows skipped for having none: %d.\n", len(r.Decisions), r.Skipped)
		return printReceipt(out, r)
	})
}

func newMapExportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "export",
		Short:   "Write the review queue and the decisions as CSV",
		Long:    "Write the review queue and the decisions as CSV. Fill in the ruling column in a\nspreadsheet, and import the same file.",
		Example: "  oddspine map export > review.csv",
	}
	return opsCommand(cmd, func(c *admin.Client) (engine.Mappings, error) { return c.Mappings(cmd.Context()) },
		func(out io.Writer, m engine.Mappings) error { return review.WriteCSV(out, &m) })
}
