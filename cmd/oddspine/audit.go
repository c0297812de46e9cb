package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/market/archive"
)

func newAuditCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "audit", Short: "List what operators have done"}
	limit := cmd.Flags().Int("limit", 50, "how many of the newest actions to list, up to 1000")
	below := cmd.Flags().Uint64("below", 0, "list only actions before this `position`")
	data := cmd.Flags().String("data", "", "read a stopped service's `folder`, or a backup, instead")
	return opsCommand(cmd, func(c *admin.Client) (admin.Audit, error) {
		if *limit < 1 || *limit > 1000 {
			return admin.Audit{}, badinput.Errorf("--limit is from 1 to 1000")
		}
		if *data == "" {
			return c.Audit(cmd.Context(), *below, *limit)
		}
		archive, err := archive.Open(*data)
		if err != nil {
			return admin.Audit{}, badinput.Mark(err)
		}
		page, err := admin.ReadAudit(archive, *below, *limit)
		return page, errors.Join(err, archive.Close())
	}, printAudit)
}

// printAudit ends with the newest, which is then next to the prompt.
func printAudit(out io.Writer, page admin.Audit) error {
	if len(page.Actions) == 0 {
		_, err := fmt.Fprintln(out, "No action is on record.")
		return err
	}
	if page.Next != 0 {
		fmt.Fprintf(out, "For older ones, add --below %d.\n\n", page.Next)
	}
	table := newTable(out)
	fmt.Fprintln(table, "TIME (UTC)\tPOSITION\tBY\tACTION\tDETAIL")
	for _, a := range slices.Backward(page.Actions) {
		if a.Refusal != "" {
			a.Detail += " (refused: " + clipped(a.Refusal) + ")"
		}
		fmt.Fprintf(table, "%s\t%d\t%s\t%s\t%s\n", utcSecond(a.Time), a.Position, printable(a.By), printable(a.Name), printable(a.Detail))
	}
	return table.Flush()
}
