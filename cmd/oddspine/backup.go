package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/cmd/internal/progress"
	"github.com/oddspine/oddspine/market/archive"
)

func newBackupCommand() *cobra.Command {
	var by string
	cmd := &cobra.Command{
		Use:   "backup DIR",
		Short: "Copy the store to a new folder, while the service runs",
		Long: `Copy the store as it stands at one position: state, journal, outbox and audit list.
DIR is on the machine where you run this, and must be new or empty. It gets the
whole backup or none. 'oddspine restore' and 'oddspine replay --data' read it.`,
		Example: `  oddspine backup /backups/monday
  oddspine backup /backups/monday --data oddspine-data`,
		Args: cobra.ExactArgs(1),
	}
	data := cmd.Flags().String("data", "", "copy the stopped store in this `folder`, and call no service")
	byFlag(cmd, &by)
	opsCommand(cmd, func(c *admin.Client) (archive.Backup, error) {
		open := func() (io.ReadCloser, error) {
			if cmd.Flags().Changed("data") {
				return dumpOf(archive.Open(*data))
			}
			return c.Backup(cmd.Context(), by)
		}
		return copyStore(cmd, open, func(dump io.Reader) (archive.Backup, error) { return archive.SaveBackup(dump, cmd.Flags().Arg(0)) })
	}, func(out io.Writer, made archive.Backup) error {
		_, err := fmt.Fprintf(out, "Backed up to position %d in %s.\n", made.Position, cmd.Flags().Arg(0))
		return err
	})
	cmd.MarkFlagsMutuallyExclusive("data", "ops")
	return cmd
}

// copyStore opens the dump only when save first reads, which is after it has looked at its folder.
func copyStore(cmd *cobra.Command, open func() (io.ReadCloser, error), save func(io.Reader) (archive.Backup, error)) (archive.Backup, error) {
	dump := &meteredDump{ctx: cmd.Context(), open: open, meter: progress.New(cmd.ErrOrStderr(), true)}
	defer dump.meter.Close()
	made, err := save(dump)
	if dump.refusal != nil {
		return made, dump.refusal
	}
	if dump.from != nil {
		err = errors.Join(err, dump.from.Close())
	}
	return made, err
}

type meteredDump struct {
	ctx     context.Context
	open    func() (io.ReadCloser, error)
	from    io.ReadCloser
	refusal error
	meter   *progress.Meter
	bytes   int64
}

func (d *meteredDump) Read(into []byte) (int, error) {
	if d.from == nil && d.refusal == nil {
		d.from, d.refusal = d.open()
	}
	if err := errors.Join(d.refusal, context.Cause(d.ctx)); err != nil {
		return 0, err
	}
	n, err := d.from.Read(into)
	d.bytes += int64(n)
	d.meter.Set(d.bytes, -1)
	return n, err
}

// archiveDump is the dump of a store that no service has open.
type archiveDump struct {
	*io.PipeReader
	closed chan error
}

func dumpOf(archive *archive.Archive, err error) (io.ReadCloser, error) {
	if err != nil {
		return nil, err
	}
	from, to := io.Pipe()
	d := archiveDump{from, make(chan error)}
	go func() {
		to.CloseWithError(archive.Dump(to, time.Now()))
		d.closed <- archive.Close()
	}()
	return d, nil
}

func (d archiveDump) Close() error { return errors.Join(d.PipeReader.Close(), <-d.closed) }
