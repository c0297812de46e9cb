package main

import (
	"cmp"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/broker"
	"github.com/oddspine/oddspine/pages/flow"
)

type pagesFlags struct {
	config   flow.Config
	remote   broker.Remote
	subjects flow.Subjects
}

func newPagesCommand() *cobra.Command {
	var f pagesFlags
	cmd := &cobra.Command{
		Use:   "pages",
		Short: "Merge the versions of crawled pages into one record per URL",
		Long: `Merge the versions of crawled pages into one record per URL.

It reads JSON lines with url, published_at, seen_at and body from standard input,
and prints the URL's record, with first_seen_at, whenever that changes. A bad line
is reported on standard error and skipped. With --nats it goes from one JetStream
subject to another instead, and ` + natsTokenVariable + ` may hold a token.`,
		Example: `  oddspine pages < crawl.jsonl
  oddspine pages --data pages-data < crawl.jsonl >> merged.jsonl
  oddspine pages --data pages-data --nats nats://127.0.0.1:4222 --from pages.seen --to pages.merged`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("pages takes no arguments: give it a file as standard input, with < FILE")
			}
			return f.check(cmd)
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			err := f.run(cmd)
			if errors.Is(err, flow.ErrOtherPart) {
				return badinput.Mark(err)
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&f.config.Data, "data", "", "`folder` that keeps the state across runs (default: memory, which grows with the URLs)")
	flags.IntVar(&f.config.CacheMiB, "cache-mib", flow.DefaultCacheMiB, "memory for the store's cache, in `MiB`")
	flags.IntVar(&f.config.Workers, "workers", 0, "workers that split the URLs by hash (default: one per core, up to 8)")
	flags.Var(&f.config.Part, "part", "merge only this share of the URLs, as one of N processes")
	flags.StringVar(&f.remote.URL, "nats", "", "`URL` of NATS servers, separated by commas")
	flags.StringVar(&f.subjects.From, "from", "", "`subject` to read, which may have wildcards")
	flags.StringVar(&f.subjects.To, "to", "", "`subject` for merged records")
	flags.StringVar(&f.subjects.Dead, "dead", "", "`subject` for bad messages (default: that of --to, with .dead added)")
	flags.StringVar(&f.remote.Credentials, "nats-creds", "", "NATS credentials `file`")
	flags.StringVar(&f.remote.CA, "nats-ca", "", "PEM `file` of the CA behind NATS's certificates")
	flags.StringVar(&f.remote.Cert, "nats-cert", "", "PEM `file` of our certificate for NATS")
	flags.StringVar(&f.remote.Key, "nats-key", "", "PEM `file` of that certificate's key")
	return cmd
}

func (f *pagesFlags) check(cmd *cobra.Command) error {
	if n := f.config.Workers; n < 0 || n > flow.MaxWorkers {
		return fmt.Errorf("--workers is %d: use 1 to %d", n, flow.MaxWorkers)
	}
	if n := f.config.CacheMiB; n < flow.MinCacheMiB || n > flow.MaxCacheMiB {
		return fmt.Errorf("--cache-mib is %d: use %d to %d", n, flow.MinCacheMiB, flow.MaxCacheMiB)
	}
	if cmd.Flags().Changed("cache-mib") && f.config.Data == "" {
		return errors.New("--cache-mib needs --data: without a store, every URL is kept in memory")
	}
	if cmd.Flags().Changed("data") && f.config.Data == "" {
		return errors.New("--data is empty: name a folder, or leave the flag out to keep nothing")
	}
	if f.remote == (broker.Remote{}) && f.subjects == (flow.Subjects{}) {
		return nil
	}
	if f.remote.URL == "" || f.subjects.From == "" || f.subjects.To == "" {
		return errors.New("to run on JetStream, give all of --nats, --from and --to")
	}
	f.subjects.Dead = cmp.Or(f.subjects.Dead, f.subjects.To+".dead")
	f.remote.Token = os.Getenv(natsTokenVariable)
	return errors.Join(f.subjects.Check(), f.remote.Check())
}

func (f *pagesFlags) run(cmd *cobra.Command) error {
	f.config.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil))
	if f.remote.URL == "" {
		return flow.RunLines(cmd.Context(), f.config, cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
	}
	conn, err := f.remote.Connect(cmd.Context(), "pages", f.config.Logger)
	if err != nil {
		return err
	}
	defer conn.Close()
	return flow.RunJetStream(cmd.Context(), f.config, conn, f.subjects)
}
