package main

import (
	"errors"
	"fmt"
	"iter"
	"net/http"
	"os"
	"os/signal"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/screen"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/cli"
	"github.com/oddspine/oddspine/internal/terminal"
	"github.com/oddspine/oddspine/market"
)

const replayNote = "this is a replay: its prices are from the past, and none can be bet on"

type watchOptions struct {
	config             client.Config
	filter             client.Filter
	format, depth      string
	json, once         bool
	canonical, sources bool
	mainLines          bool
	count              int
	opportunities      bool
	settings           client.Settings
}

func newWatchCommand() *cobra.Command {
	var o watchOptions
	cmd := &cobra.Command{
		Use:   "watch [MARKET...]",
		Short: "Show live quotes or opportunities from a gateway",
		Long: `Watch shows a live table on a terminal. In a pipe, or with --json, it prints one
whole quote per line, and tells of connections and expired feeds on standard error.

A market is shown if --markets, --events, --sports or --feeds names it, or if none
of them is given. --market-types, --leagues, --bookmakers, --stats and --periods
narrow that. Each can be repeated. --canonical keeps only the markets that fail
over between providers, and --sources only the providers' own.

With --opportunities it shows the arbitrages and value bets in those markets, net
of fees and with the best first. --bookmakers then says whose prices you can take.

It fails if no gateway answers at the start, and from then on reconnects for good.`,
		Example: `  oddspine watch --sports soccer --market-types moneyline --format american
  oddspine watch --canonical
  oddspine watch --opportunities --reference books/pinnacle --min-edge 0.02
  oddspine watch --once | jq -r .market
  oddspine watch acme:m1 --every-revision --json`,
		RunE: func(cmd *cobra.Command, markets []string) error {
			o.filter.Markets = append(o.filter.Markets, markets...)
			return o.run(cmd)
		},
	}
	addGatewayFlag(cmd, &o.config.URLs)
	flags := cmd.Flags()
	flags.SortFlags = false
	// Commas separate only where no name can hold one.
	flags.StringArrayVar(&o.filter.Markets, "markets", nil, "show the market with this `ID`")
	flags.StringArrayVar(&o.filter.Events, "events", nil, "show the event with this `ID`, ours or the provider's")
	flags.StringSliceVar(&o.filter.Sports, "sports", nil, "show these `SPORTS`, such as soccer,tennis")
	flags.StringSliceVar(&o.filter.Feeds, "feeds", nil, "show the feeds with these `NAMES`")
	flags.StringSliceVar(&o.filter.MarketTypes, "market-types", nil, "only markets of these `TYPES`, such as moneyline")
	flags.StringArrayVar(&o.filter.Leagues, "leagues", nil, "only markets of this `LEAGUE`")
	flags.StringSliceVar(&o.filter.Bookmakers, "bookmakers", nil, "only the prices of this `FEED/BOOKMAKER`, or of a whole feed")
	flags.StringSliceVar(&o.filter.Stats, "stats", nil, "only markets that count this `STAT`, such as corners")
	flags.StringSliceVar(&o.filter.Periods, "periods", nil, "only markets on this `PERIOD`, such as first_half or full_time")
	flags.BoolVar(&o.mainLines, "main", false, "only the main lines of spreads and totals; with =false, all other markets")
	flags.BoolVar(&o.canonical, "canonical", false, "only canonical markets")
	flags.BoolVar(&o.sources, "sources", false, "only the providers' own markets")
	flags.StringVar(&o.format, "format", "decimal", "`FORMAT` of prices: decimal, american, fractional or probability")
	flags.StringVar(&o.depth, "depth", "", "`N` levels on each side, or all (default: the gateway's)")
	flags.Func("interval", "let a change wait this `long` for newer ones, such as 250ms", setDuration(&o.config.Interval))
	flags.BoolVar(&o.config.EveryRevision, "every-revision", false, "skip no revision while connected")
	flags.BoolVar(&o.json, "json", false, "print JSON lines even on a terminal")
	flags.BoolVar(&o.once, "once", false, "print the current quotes or opportunities and exit")
	flags.IntVar(&o.count, "count", 0, "exit after `N` quotes or opportunities")
	o.addOpportunityFlags(flags)
	acceptSingulars(flags, "markets", "events", "sports", "feeds", "market-types", "leagues", "bookmakers", "stats", "periods")
	return cmd
}

func addGatewayFlag(cmd *cobra.Command, urls *[]string) {
	cmd.Flags().StringSliceVar(urls, "url", []string{"http://127.0.0.1:7410"}, "a gateway's `URL`; repeat it for others to fall back on")
	cmd.Long += "\n\nIf the gateway asks for an API key or a JWT, put it in " + tokenVariable + "."
}

// tokenVariable stands in for a flag, which others could read in the list of processes.
const tokenVariable = "ODDSPINE_TOKEN"

func gatewayToken() string { return strings.TrimSpace(os.Getenv(tokenVariable)) }

func (o *watchOptions) newClient(cmd *cobra.Command) (c *client.Client, err error) {
	if o.config.Format, err = odds.ParseFormat(o.format); err != nil {
		return nil, fmt.Errorf("--format: %w", err)
	}
	if o.depth == "all" {
		o.config.Depth = client.AllLevels
	} else if o.depth != "" {
		if o.config.Depth, err = strconv.Atoi(o.depth); err != nil || o.config.Depth < 1 {
			return nil, fmt.Errorf("--depth is %.40q: use a number from 1 up, or all", o.depth)
		}
	}
	if cmd.Flags().Changed("count") && o.count < 1 {
		return nil, fmt.Errorf("--count is %d: use a number from 1 up", o.count)
	}
	if o.canonical && o.sources {
		return nil, errors.New("--canonical and --sources exclude each other: leave both out to see all markets")
	}
	f := &o.filter
	if o.canonical || o.sources {
		f.Canonical = &o.canonical
	}
	if cmd.Flags().Changed("main") {
		f.Main = &o.mainLines
	}
	if slices.Contains(slices.Concat(f.Markets, f.Events, f.Sports, f.Feeds, f.MarketTypes, f.Leagues, f.Bookmakers, f.Stats, f.Periods), "") {
		return nil, errors.New("a market, event, sport, feed, type, league, bookmaker, stat or period is empty")
	}
	if err := o.checkOpportunityFlags(cmd.Flags()); err != nil {
		return nil, err
	}
	o.config.Token = gatewayToken()
	return client.New(o.config)
}

func (o *watchOptions) run(cmd *cobra.Command) error {
	c, err := o.newClient(cmd)
	if err != nil {
		return badinput.Mark(err)
	}
	// A reader that has had enough, such as head, is no failure.
	signal.Ignore(syscall.SIGPIPE)
	if o.opportunities {
		err = o.showOpportunities(cmd, c)
	} else {
		err = o.showQuotes(cmd, c)
	}
	if cmd.Context().Err() != nil || errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return withGatewayHint(err)
}

func withGatewayHint(err error) error {
	if errors.Is(err, syscall.ECONNREFUSED) {
		return fmt.Errorf("%w\nStart a gateway with 'oddspine demo' or 'oddspine serve', or name one with --url", err)
	}
	if r, refused := errors.AsType[*client.Refusal](err); refused && r.Status == http.StatusUnauthorized {
		return fmt.Errorf("%w\nSet %s to a valid API key or JWT", err, tokenVariable)
	}
	return err
}

func (o *watchOptions) showQuotes(cmd *cobra.Command, c *client.Client) error {
	sub, err := c.Subscribe(cmd.Context(), o.filter)
	if err != nil {
		return err
	}
	defer sub.Close()
	missing := slices.DeleteFunc(slices.Clone(o.filter.Markets), func(id string) bool { return sub.Quote(id) != nil })
	for _, id := range missing {
		fmt.Fprintf(cmd.ErrOrStderr(), "no market %q matches at present\n", id)
	}
	if sub.Replay() {
		fmt.Fprintln(cmd.ErrOrStderr(), replayNote)
	}
	events := sub.Events()
	if o.once {
		quotes := sub.Quotes()
		if len(quotes)+len(missing) == 0 {
			fmt.Fprintln(cmd.ErrOrStderr(), "no market matches at present")
		}
		events = asEvents(quotes)
	}
	events = untilCount(events, o.count, func(e client.Event) bool { return e.Kind == client.Changed })
	if window := o.window(cmd); window == nil {
		err = printEvents(terminal.Escaping(cmd.OutOrStdout()), cmd.ErrOrStderr(), events, o.config.Format)
	} else {
		err = o.showTable(window, sub, events)
	}
	if err == nil && o.once && len(missing) > 0 {
		return cli.ErrNo
	}
	return errors.Join(err, sub.Err())
}

// window returns the terminal on which to draw a table, or nil if lines are wanted.
func (o *watchOptions) window(cmd *cobra.Command) *os.File {
	if o.json || os.Getenv("TERM") == "dumb" {
		return nil
	}
	return terminal.File(cmd.OutOrStdout())
}

func (o *watchOptions) look() screen.Options {
	return screen.Options{Format: o.config.Format, Depth: max(o.config.Depth, 3), Colour: os.Getenv("NO_COLOR") == ""}
}

func (o *watchOptions) showTable(window *os.File, sub *client.Subscription, events iter.Seq[client.Event]) error {
	b := screen.New(o.look(), sub.Usable)
	if o.once {
		for e := range events {
			b.Apply(e, time.Now())
		}
	} else if err := b.Show(window, os.Stdin, events); err != nil || o.count == 0 {
		return err
	}
	// A run that ends by itself leaves its table to be read.
	width, _ := screen.Size(window)
	_, err := fmt.Fprintln(window, strings.Join(b.All(width, time.Now()), "\n"))
	return err
}

func asEvents(quotes []*market.Quote) iter.Seq[client.Event] {
	return func(yield func(client.Event) bool) {
		for _, q := range quotes {
			if !yield(client.Event{Kind: client.Changed, Market: q.Market, Revision: q.Revision, Quote: q}) {
				return
			}
		}
	}
}

// untilCount ends the events after so many that count. 0 sets no end.
func untilCount[E any](events iter.Seq[E], count int, counts func(E) bool) iter.Seq[E] {
	return func(yield func(E) bool) {
		counted := 0
		for e := range events {
			if counts(e) {
				counted++
			}
			if !yield(e) || count > 0 && counted == count {
				return
			}
		}
	}
}
