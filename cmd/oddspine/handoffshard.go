package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/distribution/relay"
	"github.com/oddspine/oddspine/internal/badinput"
)

// natsFlags adds the flags that say how to reach an external NATS.
func natsFlags(flags *pflag.FlagSet, to *node.NATS, usage string) {
	flags.StringVar(&to.URL, "nats", "", usage)
	flags.StringVar(&to.Credentials, "nats-creds", "", "NATS credentials `file`")
	flags.StringVar(&to.CA, "nats-ca", "", "PEM `file` of the CA behind NATS's certificates")
	flags.StringVar(&to.Cert, "nats-cert", "", "PEM `file` of our certificate for NATS")
	flags.StringVar(&to.Key, "nats-key", "", "PEM `file` of that certificate's key")
}

// handOffDirectly needs no process of the service to be running.
func handOffDirectly(cmd *cobra.Command, through *node.NATS, order admin.Handoff) (receipt admin.HandoffReceipt, err error) {
	if err := through.Remote().Check(); err != nil {
		return receipt, badinput.Mark(err)
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), 15*time.Second)
	defer cancel()
	conn, err := through.Remote().Connect(ctx, "handoff", slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	if err != nil {
		return receipt, err
	}
	defer conn.Close()
	done, err := relay.Handoff(ctx, conn, order.Shard, order.By)
	return admin.HandoffReceipt{HandedOff: &done}, err
}

func printShardHandoff(out io.Writer, done *relay.HandedOff) error {
	how := "has let go of"
	if done.Lapsed {
		how = "did not answer, and has lost"
	}
	_, err := fmt.Fprintf(out, "The writer (%s) %s shard %s. A standby takes it at once, or else any writer that you start.\n",
		printable(cmp.Or(done.From, "unknown")), how, done.Shard)
	return err
}
