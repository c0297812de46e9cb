package main

import (
	"io"
	"os"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
)

// opsCommand completes an operator's command. It calls the service, and prints
// the result as JSON or with show.
func opsCommand[T any](cmd *cobra.Command, call func(*admin.Client) (T, error), show func(io.Writer, T) error) *cobra.Command {
	connect := opsFlags(cmd)
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	if cmd.Args == nil {
		cmd.Args = cobra.NoArgs
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		client, err := connect()
		if err != nil {
			return err
		}
		result, err := call(client)
		if err != nil {
			return err
		}
		if *asJSON {
			err = printJSON(cmd.OutOrStdout(), result)
		} else {
			err = show(cmd.OutOrStdout(), result)
		}
		// A result may be worth printing and still be short of what was asked.
		if partial, ok := any(result).(interface{ Failure() error }); ok && err == nil {
			return partial.Failure()
		}
		return err
	}
	return cmd
}

// adminTokenVariable is no flag, since a command line shows in the list of processes.
const adminTokenVariable = "ODDSPINE_ADMIN_TOKEN"

// opsFlags adds --ops, and returns what makes its client once the flags are read.
func opsFlags(cmd *cobra.Command) (connect func() (*admin.Client, error)) {
	address := cmd.Flags().String("ops", "http://"+node.Defaults().OpsListen,
		"`URL` of the service's operators' port; "+adminTokenVariable+" holds its token, if it has one")
	return func() (*admin.Client, error) {
		client, err := admin.NewClient(*address)
		if err != nil {
			return nil, err
		}
		client.Token = strings.TrimSpace(os.Getenv(adminTokenVariable))
		return client, nil
	}
}

// byFlag adds --by, whose default is whoever runs the command.
func byFlag(cmd *cobra.Command, by *string) {
	cmd.Flags().StringVar(by, "by", operator(), "`name` to journal the command under")
}

// operator names whoever runs the command, for the journal.
func operator() string {
	if u, err := user.Current(); err == nil {
		return u.Username
	}
	return os.Getenv("USER")
}
