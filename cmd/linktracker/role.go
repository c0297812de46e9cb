package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/cli"
	"github.com/oddspine/oddspine/tracker"
)

func newRoleCommand(role tracker.Role, short string) *cobra.Command {
	cmd := &cobra.Command{Use: string(role), Short: short, Args: cobra.NoArgs}
	path := cmd.Flags().String("config", "", "YAML `file` of settings, the same for every subcommand")
	onlyCheck := cmd.Flags().Bool("check", false, "check the settings, connect to nothing, and exit")
	var log cli.LogFlags
	log.AddTo(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		logger, err := log.Logger(cmd)
		if err != nil {
			return badinput.Mark(err)
		}
		service, err := tracker.Load(role, *path)
		if err != nil {
			return badinput.Mark(err)
		}
		if *onlyCheck {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "The settings are valid.")
			return err
		}
		return service.Run(cmd.Context(), logger)
	}
	return cmd
}
