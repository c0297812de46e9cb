package main

import (
	"context"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
)

func newReloadCommand() *cobra.Command {
	var by string
	cmd := &cobra.Command{
		Use:   "reload",
		Short: "Have the service read its file again, to add, change or remove feeds",
		Long: `Reload has the service read its --config file again, as SIGHUP does. Clients stay
connected, and feeds that are the same are not disturbed. A file with a mistake
changes nothing.`,
	}
	byFlag(cmd, &by)
	return opsCommand(cmd, func(c *admin.Client) (admin.Reloaded, error) { return c.Reload(cmd.Context(), by) }, printReload)
}

func printReload(out io.Writer, r admin.Reloaded) error {
	text := "Reloaded.\n"
	add := func(label string, names []string) {
		if len(names) > 0 {
			text += label + ": " + strings.Join(names, ", ") + "\n"
		}
	}
	add("Feeds added", r.Added)
	add("Feeds changed", r.Changed)
	add("Feeds removed", r.Removed)
	add("Not applied until a restart", r.NeedsRestart)
	_, err := io.WriteString(out, text)
	return err
}

// reloadOnHangUp runs until ctx is done. The node logs how each reload went.
func reloadOnHangUp(ctx context.Context, n *node.Node) {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP)
	context.AfterFunc(ctx, func() { signal.Stop(hangUps); close(hangUps) })
	go func() {
		for range hangUps {
			_, _ = n.Reload(ctx, "SIGHUP")
		}
	}()
}
