package main

import (
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/market/archive"
)

func newRestoreCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "restore BACKUP",
		Short: "Make a data folder's store from a backup",
		Long: `Copy a backup into a data folder that has no store. The backup is left as it is.

The service then starts above every revision that it can know of, and with a hold
on everything: the backup lacks what operators did after it was taken. Check the
machine's clock first, since new revisions come from it.`,
		Example: `  oddspine restore /backups/monday --data oddspine-data`,
		Args:    cobra.ExactArgs(1),
	}
	data := cmd.Flags().String("data", node.Defaults().Data, "the data `folder` to restore into")
	above := cmd.Flags().Uint64("above", 0, "the highest `revision` that any client has seen, if the clock may be behind")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		made, err := copyStore(cmd,
			func() (io.ReadCloser, error) { return dumpOf(archive.OpenBackup(args[0])) },
			func(dump io.Reader) (archive.Backup, error) { return archive.RestoreBackup(dump, *data, *above) })
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "Restored the backup of %s, up to position %d, into %s.\n"+
			"The service will start with a hold on everything: 'oddspine holds' shows it, and 'oddspine release' lifts it.\n",
			time.UnixMilli(made.Time).UTC().Format(time.RFC3339), made.Position, *data)
		return err
	}
	return cmd
}
