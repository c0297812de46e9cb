package main

import "github.com/spf13/cobra"

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "oddspine",
		Short: "Live betting odds from many providers, with no wrong price shown as open",
		Long: `Oddspine collects live betting odds from several providers, keeps them on disk,
and serves them over HTTP and WebSocket. Start with 'oddspine demo'.

Results go to standard output, logs to standard error. The exit status is 0 when
done, 1 when the answer is no, and 2 for wrong usage or configuration.`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	addGroup(root, "Run the service", newDemoCommand(), newServeCommand(), newValidateCommand(), newProbeCommand(), newSimulateCommand())
	addGroup(root, "Use the prices", newWatchCommand(), newCheckCommand(), newResultsCommand(), newTokenCommand())
	addGroup(root, "Operate a running service", newStatusCommand(), newHoldCommand(), newReleaseCommand(), newHoldsCommand(),
		newResyncCommand(), newReloadCommand(), newHandoffCommand(), newMapCommand(), newAuditCommand(), newReadyCommand())
	addGroup(root, "Check and protect the data", newReconcileCommand(), newBackupCommand(), newRestoreCommand())
	addGroup(root, "Study the past", newNormalizeCommand(), newReplayCommand())
	root.AddCommand(newPagesCommand(), newVersionCommand())
	return root
}

// addGroup adds commands that the help lists under one title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, cmd := range commands {
		cmd.GroupID = title
	}
	root.AddCommand(commands...)
}
