package main

import (
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oddspine/oddspine/cmd/internal/node"
	"github.com/oddspine/oddspine/feed/providers"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/normalizer"
	"github.com/oddspine/oddspine/replay"
)

// mergeFlags are those with which normalize reads several feeds at once.
type mergeFlags struct {
	feeds []string
	cfg   node.Config
}

func (f *mergeFlags) register(flags *pflag.FlagSet) {
	f.cfg = node.Defaults()
	flags.StringArrayVar(&f.feeds, "feed", nil, "a recording to merge and match with the others, as `NAME=KIND:PATH` (repeatable)")
	flags.StringVar(&f.cfg.Matching.Aliases, "aliases", "", "with --feed, a CSV `file` of teams' other names")
	flags.StringSliceVar(&f.cfg.Failover.Priority, "priority", nil, "with --feed, the `feeds` for canonical markets to follow, best first (default: as listed)")
}

// read gives the job its feeds, and returns mistakes of usage.
func (f *mergeFlags) read(flags *pflag.FlagSet, paths []string, job *replay.Normalizer) error {
	switch merging := len(f.feeds) > 0; {
	case !merging && (flags.Changed("aliases") || flags.Changed("priority")):
		return errors.New("--aliases and --priority are for matching, which needs --feed")
	case merging && (len(paths) > 0 || flags.Changed("kind") || flags.Changed("name")):
		return errors.New("--feed does not combine with a FILE, --kind or --name: give each recording as --feed NAME=KIND:PATH")
	}
	for i, text := range f.feeds {
		feed, ok := parseFeedFlag(text)
		switch {
		case !ok || feed.Target == "" || strings.Contains(feed.Target, "://"):
			return fmt.Errorf("--feed number %d is not NAME=KIND:PATH, as in bf=betfair:october.tar", i+1)
		case slices.ContainsFunc(f.cfg.Feeds, func(other node.Feed) bool { return other.Name == feed.Name }):
			return fmt.Errorf("two feeds are named %q: put one feed's files in a folder", feed.Name)
		}
		if err := errors.Join(normalizer.CheckFeedName(feed.Name), checkKind(feed.Kind)); err != nil {
			return err
		}
		f.cfg.Feeds = append(f.cfg.Feeds, feed)
		job.Feeds = append(job.Feeds, providers.RecordedFeed{Name: feed.Name, Kind: feed.Kind, Path: feed.Target})
	}
	return nil
}

func (f *mergeFlags) openMatching(cmd *cobra.Command, job *replay.Normalizer) (err error) {
	if len(job.Feeds) > 0 {
		job.Matching, err = f.cfg.OpenMatching(slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	}
	return badinput.Mark(err)
}
