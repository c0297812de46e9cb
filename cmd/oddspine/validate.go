package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/node"
)

func newValidateCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Check a configuration, and start nothing",
		Long: `Validate takes the flags of serve, and reads the same file, environment variables,
secrets and certificates. It opens no store, port or connection, so it can run
beside the service. A mistake exits with status 2.`,
		Example: "  oddspine validate --config oddspine.yaml",
		Args:    noFileArgument,
		RunE: func(cmd *cobra.Command, _ []string) error {
			cfg, logger, err := flags.resolve(cmd, node.Defaults())
			if err != nil {
				return err
			}
			if err := node.Validate(cfg, logger); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "The configuration is valid, for the role %s.\n", cfg.Role)
			return err
		},
	}
	flags.register(cmd.Flags())
	return cmd
}
