package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/market/engine"
	"github.com/oddspine/oddspine/market/review"
)

// mapOrder completes a command that sends one order, and says what it did.
func mapOrder(cmd *cobra.Command, done string, send func(c *admin.Client, args []string, by string) (admin.Receipt, error)) *cobra.Command {
	var by string
	byFlag(cmd, &by)
	return opsCommand(cmd, func(c *admin.Client) (admin.Receipt, error) { return send(c, cmd.Flags().Args(), by) },
		func(out io.Writer, r admin.Receipt) error {
			fmt.Fprintln(out, printable(strings.Join(cmd.Flags().Args(), " and ")+" "+done))
			return printReceipt(out, review.Receipt{Position: r.Position})
		})
}

func newMapUnlinkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "unlink SOURCE", Short: "Take a source out of its event, and keep it apart", Args: cobra.ExactArgs(1)}
	return mapOrder(cmd, "is now an event of its own.", func(c *admin.Client, args []string, by string) (admin.Receipt, error) {
		return c.Unlink(cmd.Context(), admin.Unlink{Source: args[0], By: by})
	})
}

func newMapUndoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "undo SOURCE",
		Short: "Take back the decisions on an event or a market",
		Long: `Take back every decision on a provider's event, with the spellings that those had
remembered, or the accept-market whose source is a market. It is then judged afresh.`,
		Args: cobra.ExactArgs(1),
	}
	return mapOrder(cmd, "has been judged afresh.", func(c *admin.Client, args []string, by string) (admin.Receipt, error) {
		return c.Undo(cmd.Context(), admin.Unlink{Source: args[0], By: by})
	})
}

func newMapForgetCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "forget SPELLING", Short: "Drop a spelling that accept --remember has kept", Args: cobra.ExactArgs(1)}
	return mapOrder(cmd, "is no longer remembered.", func(c *admin.Client, args []string, by string) (admin.Receipt, error) {
		return c.Forget(cmd.Context(), admin.Forget{Spelling: args[0], By: by})
	})
}

func newMapAcceptMarketCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "accept-market SOURCE TARGET",
		Short: "Make one canonical market of two providers' markets",
		Long: `Join two markets that only a person can judge, such as two wordings of one question.
Each is written FEED:MARKET_ID. The source joins the target's canonical market, for as
long as neither changes its name, line or selections.`,
		Args: cobra.ExactArgs(2),
	}
	swapped := cmd.Flags().Bool("swapped", false, "one's yes is the other's no")
	return mapOrder(cmd, "are one market.", func(c *admin.Client, args []string, by string) (admin.Receipt, error) {
		order := engine.AcceptMarket{Source: args[0], Target: args[1], Swapped: *swapped}
		return c.AcceptMarket(cmd.Context(), admin.AcceptMarket{AcceptMarket: order, By: by})
	})
}
