package main

import (
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/oddspine/oddspine/cmd/internal/screen"
	"github.com/oddspine/oddspine/distribution/client"
)

type opportunityUpdate = client.Update[client.Opportunity]

func (o *watchOptions) addOpportunityFlags(flags *pflag.FlagSet) {
	s := &o.settings
	flags.BoolVar(&o.opportunities, "opportunities", false, "show arbitrages and value bets in place of quotes; the flags below need it")
	flags.StringVar(&s.Kind, "kind", "", "only this `KIND`: arbitrage or value")
	flags.StringVar(&s.MinEdge, "min-edge", "", "the least `EDGE`, such as 0.02 for 2%")
	flags.StringSliceVar(&s.Reference, "reference", nil, "take the fair price from the first usable `FEED/BOOKMAKER` or feed (default: the consensus)")
	flags.StringVar(&s.Method, "method", "", "`METHOD` of taking a margin out: multiplicative (the default), power or shin")
	flags.Func("max-age", "use no price that was confirmed over this `long` ago, such as 30s", setDuration(&s.MaxAge))
	flags.StringVar(&s.Stake, "stake", "", "price this `AMOUNT` by walking each ladder")
	flags.BoolVar(&s.Outliers, "outliers", false, "also those that rest on a price far from all others")
}

func (o *watchOptions) checkOpportunityFlags(flags *pflag.FlagSet) error {
	if o.opportunities {
		if o.sources || o.config.EveryRevision {
			return errors.New("--opportunities takes neither --sources nor --every-revision: it shows the newest state of canonical markets")
		}
		return o.settings.Validate()
	}
	names := []string{"kind", "min-edge", "reference", "method", "max-age", "stake", "outliers"}
	if i := slices.IndexFunc(names, flags.Changed); i >= 0 {
		return fmt.Errorf("--%s needs --opportunities", names[i])
	}
	return nil
}

func (o *watchOptions) showOpportunities(cmd *cobra.Command, c *client.Client) error {
	watch, err := c.WatchOpportunities(cmd.Context(), o.filter, o.settings)
	if err != nil {
		return err
	}
	defer watch.Close()
	if watch.Replay() {
		fmt.Fprintln(cmd.ErrOrStderr(), replayNote)
	}
	updates, usable := watch.Updates(), watch.Usable
	if o.once {
		current := o.firstCounted(watch.Usable())
		if len(current) == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "no opportunity matches at present")
			return watch.Err()
		}
		updates = asUpdates(current)
		usable = func() []client.Opportunity { return current }
	}
	updates = untilCount(updates, o.count, func(u opportunityUpdate) bool { return u.Kind == client.Changed })
	if window := o.window(cmd); window == nil {
		err = printOpportunities(cmd.OutOrStdout(), cmd.ErrOrStderr(), updates)
	} else {
		err = o.showOpportunityTable(window, screen.NewOpportunities(o.look(), usable), updates)
	}
	return errors.Join(err, watch.Err())
}

func (o *watchOptions) firstCounted(all []client.Opportunity) []client.Opportunity {
	if o.count > 0 {
		return all[:min(len(all), o.count)]
	}
	return all
}

func asUpdates(all []client.Opportunity) iter.Seq[opportunityUpdate] {
	updates := make([]opportunityUpdate, len(all))
	for i := range all {
		updates[i] = opportunityUpdate{Event: client.Event{Kind: client.Changed, Market: all[i].ID}, Value: &all[i]}
	}
	return slices.Values(updates)
}

func (o *watchOptions) showOpportunityTable(window *os.File, table *screen.Opportunities, updates iter.Seq[opportunityUpdate]) error {
	if !o.once {
		if err := table.Show(window, os.Stdin, updates); err != nil || o.count == 0 {
			return err
		}
	}
	// A run that ends by itself leaves its table to be read.
	width, _ := screen.Size(window)
	_, err := fmt.Fprintln(window, strings.Join(table.All(width), "\n"))
	return err
}

func printOpportunities(out, notes io.Writer, updates iter.Seq[opportunityUpdate]) (err error) {
	type line struct {
		Type string `json:"type"`
		ID   string `json:"id"`
		*client.Opportunity
	}
	reporter := newLinkReporter(notes)
	for u := range updates {
		switch u.Kind {
		case client.Changed:
			err = printJSON(out, line{"opportunity", u.Market, u.Value})
		case client.Removed:
			err = printJSON(out, line{"withdrawn", u.Market, nil})
		default:
			reporter.report(u.Event)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
