package main

import "github.com/spf13/cobra"

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "oddspine",
		Short: "One durable, versioned state per market, from unreliable odds feeds",
		Long: `Oddspine turns unreliable odds feeds into one durable, versioned state per
market, and serves it over HTTP and WebSocket. Start with 'oddspine demo'.

Results go to standard output, logs to standard error. The exit status is 0 when
done, 1 when the answer is no, and 2 for wrong usage or configuration.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(
		newDemoCommand(), newServeCommand(), newProbeCommand(), newNormalizeCommand(),
		newWatchCommand(), newCheckCommand(), newResultsCommand(), newTokenCommand(),
		newStatusCommand(), newHoldCommand(), newReleaseCommand(), newHoldsCommand(),
		newResyncCommand(), newReloadCommand(), newAuditCommand(), newHandoffCommand(), newMapCommand(),
		newReplayCommand(), newReconcileCommand(), newBackupCommand(), newRestoreCommand(),
		newValidateCommand(), newReadyCommand(), newSimulateCommand(), newPagesCommand(), newVersionCommand(),
	)
	return root
}
