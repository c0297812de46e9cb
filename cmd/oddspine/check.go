package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/screen"
	"github.com/oddspine/oddspine/distribution/client"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/internal/badinput"
	"github.com/oddspine/oddspine/internal/cli"
	"github.com/oddspine/oddspine/market"
)

type checkOptions struct {
	urls   []string
	check  market.Check
	format string
	// negatives holds the arguments that look like flags but are prices.
	negatives []string
	legs      []string
	json      bool
}

func newCheckCommand() *cobra.Command {
	var o checkOptions
	cmd := &cobra.Command{
		Use:   "check [MARKET [SELECTION [PRICE]]]",
		Short: "Ask whether a bet can be struck now",
		Long: `Check asks the writer, through a gateway, whether a price can be bet on now.
The exit status is 0 if it is accepted, and 1 if it is rejected or nobody answers.`,
		Example: `  oddspine check acme:m1 h 2.5
  oddspine check acme:m1 h -110 --policy better
  oddspine check --market acme:m1 --selection h --side lay --size 20 --json
  oddspine check --leg acme:m1,h,2.5 --leg acme:m2,a --ref slip-1042`,
		Args: cobra.MaximumNArgs(3),
		RunE: o.run,
	}
	addGatewayFlag(cmd, &o.urls)
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.check.Market, "market", "", "the market's `ID`")
	flags.StringVar(&o.check.Selection, "selection", "", "the selection's `ID`")
	flags.StringVar(&o.check.Price, "price", "", "the `PRICE` to bet at (default: the best at present)")
	flags.StringVar((*string)(&o.check.Side), "side", "back", "the `SIDE`: back or lay")
	flags.StringVar((*string)(&o.check.Policy), "policy", "exact", "which prices the `POLICY` accepts: exact, better or any")
	flags.StringVar(&o.format, "format", "", "`FORMAT` of the price: decimal, american, fractional or probability\n(default: american with a sign, fractional with a slash, else decimal)")
	flags.StringVar(&o.check.Size, "size", "", "the `SIZE` that must be on offer")
	flags.Uint64Var(&o.check.Revision, "revision", 0, "the revision `N` that the customer saw (default: the current one)")
	flags.StringArrayVar(&o.legs, "leg", nil, "one bet of a multiple, as `MARKET,SELECTION[,PRICE]` (repeatable)")
	flags.StringVar(&o.check.Ref, "ref", "", "a `REF` under which to keep the check on record, for 'oddspine replay --check'")
	flags.Func("meta", "your own `JSON`, up to 1 KiB, to keep with the check on record", func(text string) error {
		o.check.Meta = []byte(text)
		return nil
	})
	flags.BoolVar(&o.check.Wait, "wait", false, "judge again after the market's bet delay, and accept only if both pass")
	flags.BoolVar(&o.json, "json", false, "print the verdict as JSON")
	// The parser reads -110 as the flag -1 with the value 10, so each digit is a flag.
	for _, digit := range strings.Split("123456789", "") {
		flags.FuncP("minus-"+digit, digit, "", func(rest string) error {
			o.negatives = append(o.negatives, "-"+digit+rest)
			return nil
		})
		flags.Lookup("minus-" + digit).Hidden = true
	}
	return cmd
}

func (o *checkOptions) run(cmd *cobra.Command, args []string) error {
	var err error
	if len(o.legs) > 0 {
		legs, legsErr := o.readLegs(args)
		o.check = market.Check{Ref: o.check.Ref, Meta: o.check.Meta, Wait: o.check.Wait, Legs: legs}
		err = legsErr
	} else {
		err = o.read(args)
	}
	if err != nil {
		return badinput.Mark(err)
	}
	verdict, err := o.ask(cmd.Context(), cmd.Flags().Changed("revision"))
	if err != nil {
		return err
	}
	if o.json {
		err = printJSON(cmd.OutOrStdout(), verdict)
	} else {
		lines := []string{describeVerdict(&o.check, verdict)}
		if len(o.legs) > 0 {
			lines = describeMultiple(&o.check, verdict)
		}
		for _, line := range lines {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), screen.Clean(line))
		}
	}
	if err == nil && !verdict.Accepted {
		return cli.ErrNo
	}
	return err
}

func (o *checkOptions) ask(ctx context.Context, hasRevision bool) (verdict market.Verdict, err error) {
	bets := []*market.Check{&o.check}
	if len(o.check.Legs) > 0 {
		bets = nil
		for i := range o.check.Legs {
			bets = append(bets, &o.check.Legs[i])
		}
	}
	var c *client.Client
	for _, bet := range bets {
		if c, err = client.New(client.Config{URLs: o.urls, Format: bet.Format, Token: gatewayToken()}); err != nil {
			return verdict, badinput.Mark(err)
		}
		if err = complete(ctx, c, bet, hasRevision); err != nil {
			break
		}
	}
	if err == nil {
		verdict, err = c.Check(ctx, o.check)
	}
	if err != nil {
		return verdict, withGatewayHint(fmt.Errorf("no bet: %w", err))
	}
	return verdict, nil
}

// read gives the arguments, in order, to whichever of market, selection and
// price no flag has set, and validates the check.
func (o *checkOptions) read(args []string) (err error) {
	c := &o.check
	for _, price := range o.negatives {
		if c.Price != "" {
			return fmt.Errorf("the price is given twice: %.40q and %.40q", c.Price, price)
		}
		c.Price = price
	}
	for _, field := range []*string{&c.Market, &c.Selection, &c.Price} {
		if *field == "" && len(args) > 0 {
			*field = args[0]
			args = args[1:]
		}
	}
	if len(args) > 0 {
		return fmt.Errorf("%.40q is one argument too many: market, selection and price are all given", args[0])
	}
	switch {
	case o.format != "":
		if c.Format, err = odds.ParseFormat(o.format); err != nil {
			return fmt.Errorf("--format: %w", err)
		}
	case strings.HasPrefix(c.Price, "+") || strings.HasPrefix(c.Price, "-"):
		c.Format = odds.American
	case strings.Contains(c.Price, "/"):
		c.Format = odds.Fractional
	}
	probe := *c
	if probe.Price == "" {
		// It will be looked up, so any valid one can stand in for it.
		probe.Price = "2"
		probe.Format = odds.Decimal
	}
	return probe.Validate()
}

// complete takes what the user left out from the market's current quote.
func complete(ctx context.Context, c *client.Client, check *market.Check, hasRevision bool) error {
	needsPrice := check.Price == "" && check.Policy != market.Any
	if hasRevision && !needsPrice {
		return nil
	}
	q, err := c.Market(ctx, check.Market)
	if errors.Is(err, client.ErrNotFound) {
		q = &market.Quote{} // The verdict is still the writer's to give.
	} else if err != nil {
		return err
	}
	if !hasRevision {
		check.Revision = q.Revision
	}
	if !needsPrice {
		return nil
	}
	if s := q.Selection(check.Selection); s != nil {
		levels := s.Back
		if check.Side == market.Lay {
			levels = s.Lay
		}
		if len(levels) > 0 {
			check.Price = levels[0].Price.Text(check.Format)
			return nil
		}
	}
	// With no price to name, this lets the writer say why there is none.
	check.Policy = market.Any
	return nil
}

func describeVerdict(c *market.Check, v market.Verdict) string {
	if v.Accepted {
		text := fmt.Sprintf("accepted: %s %s in %s at %s, revision %d", cmp.Or(c.Side, market.Back), c.Selection, c.Market, v.Price, v.Revision)
		if v.BetDelayMS > 0 {
			text += fmt.Sprint(", bet delay ", time.Duration(v.BetDelayMS)*time.Millisecond)
		}
		return text
	}
	why, known := map[market.Outcome]string{
		market.UnknownMarket:    fmt.Sprintf("there is no market %q", c.Market),
		market.UnknownSelection: fmt.Sprintf("%s has no selection %q", c.Market, c.Selection),
		market.MarketClosed:     "the market or the selection takes no more bets",
		market.MarketSuspended:  "the market or the selection takes no bets at present",
		market.Expired:          "the feed's prices have run out",
		market.StaleRevision:    fmt.Sprintf("the market is at revision %d, and %d no longer stands for it", v.Revision, c.Revision),
		market.NoPrice:          fmt.Sprintf("there is no %s price", cmp.Or(c.Side, market.Back)),
		market.PriceChanged:     fmt.Sprintf("%s is not on offer; the best is %s", c.Price, v.Price),
		market.NoSize:           fmt.Sprintf("less than %s is on offer at %s", c.Size, v.Price),
		market.SameMarket:       "an earlier leg is on the same canonical market",
	}[v.Reason]
	if !known {
		return "rejected: " + string(v.Reason)
	}
	return fmt.Sprintf("rejected: %s (%s)", v.Reason, why)
}
