// Package cli is what the commands share: signals, exit statuses and the flags of the log.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/terminal"
)

const (
	exitNo    = 1
	exitUsage = 2
)

// ErrNo exits with 1, and adds nothing to what the command has printed.
var ErrNo = errors.New("the answer is no")

// Run executes a command until it ends or a signal ends its context, and returns the exit status.
func Run(root *cobra.Command) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // A second signal ends the process at once.

	// Results that go to a file or a pipe are data, and must stay as they are. Messages are always for people.
	if terminal.File(os.Stdout) != nil {
		root.SetOut(terminal.Escaping(os.Stdout))
	}
	root.SetErr(terminal.Escaping(os.Stderr))

	// Whatever fails before a command starts is a mistake in its flags or arguments.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups())
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, ErrNo):
		return exitNo
	}
	fmt.Fprintf(root.ErrOrStderr(), "%s: %v\n", root.Name(), err)
	if !started {
		fmt.Fprintf(root.ErrOrStderr(), "See '%s --help'.\n", cmd.CommandPath())
		return exitUsage
	}
	if badinput.Is(err) {
		return exitUsage
	}
	return exitNo
}

// Version is that of the module from which the program was built.
func Version() string {
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}
