package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/internal/cli"
	"github.com/oddspine/oddspine/market/engine"
)

type versionInfo struct {
	Version string `json:"version"`
	Engine  int    `json:"engine"`
	Go      string `json:"go"`
}

func newVersionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Args: cobra.NoArgs}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		v := versionInfo{Version: cli.Version(), Engine: engine.Version, Go: runtime.Version()}
		if *asJSON {
			return printJSON(cmd.OutOrStdout(), v)
		}
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "oddspine %s (engine %d, %s)\n", v.Version, v.Engine, v.Go)
		return err
	}
	return cmd
}
