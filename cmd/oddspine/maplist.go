package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oddspine/oddspine/cmd/internal/admin"
	"github.com/oddspine/oddspine/market/review"
	"github.com/oddspine/oddspine/normalizer"
)

// listing has more than the suggestions only with --all.
type listing struct {
	Suggestions []normalizer.Suggestion    `json:"suggestions"`
	Sources     []normalizer.Source        `json:"sources,omitzero"`
	Decisions   []normalizer.Decision      `json:"decisions,omitzero"`
	Spellings   []normalizer.Spelling      `json:"spellings,omitzero"`
	Markets     []*normalizer.MarketRuling `json:"markets,omitzero"`
}

func newMapListCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "Show the pairs that wait for review"}
	all := cmd.Flags().Bool("all", false, "also show every event with its sources, and the decisions")
	return opsCommand(cmd, func(c *admin.Client) (listing, error) {
		if *all {
			m, err := c.Mappings(cmd.Context())
			return listing{m.Suggestions, m.Sources, m.Decisions, m.Spellings, m.Markets}, err
		}
		queue, err := c.Queue(cmd.Context())
		return listing{Suggestions: queue.Suggestions}, err
	}, printListing)
}

func printListing(out io.Writer, l listing) error {
	table := newTable(out)
	for i, s := range l.Sources {
		if i == 0 || s.Event != l.Sources[i-1].Event {
			fmt.Fprintln(table, printable(s.Event))
		}
		printSource(table, &s, s.Swapped)
	}
	printDecisions(table, &l)
	if len(l.Sources)+len(l.Decisions) > 0 {
		fmt.Fprintln(table)
	}
	for _, s := range l.Suggestions {
		fmt.Fprintf(table, "%s  %s\n", s.ID, printable(s.Why))
		printSource(table, &s.Source, s.Ruling == normalizer.Swapped)
		printSource(table, &s.Target, false)
		fmt.Fprintln(table)
	}
	if len(l.Suggestions) == 0 {
		fmt.Fprintln(table, "Nothing waits for review.")
	} else {
		fmt.Fprintf(table, "Waiting for review: %d. Decide with 'oddspine map accept ID' or 'oddspine map reject ID'.\n", len(l.Suggestions))
	}
	return table.Flush()
}

func agreedBut(agreed string) string {
	if agreed == "" {
		return ""
	}
	return agreed + ", but "
}

func printDecisions(table io.Writer, l *listing) {
	if len(l.Decisions)+len(l.Markets) > 0 {
		fmt.Fprintln(table, "\nDecisions:")
	}
	for _, d := range l.Decisions {
		fmt.Fprintf(table, "  %s\t%s\t%s\n", printable(d.Source), printable(d.Target), d.Ruling)
	}
	for _, d := range l.Markets {
		fmt.Fprintf(table, "  %s\t%s\tone market\n", printable(d.Source), printable(d.Target))
	}
	if len(l.Spellings) > 0 {
		fmt.Fprintln(table, "\nRemembered spellings:")
	}
	for _, s := range l.Spellings {
		fmt.Fprintf(table, "  %s\t%s\t%s\n", printable(s.Spelling), printable(s.Name), printable(s.Sport))
	}
}

func newMapWhyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "why SOURCE [TARGET]",
		Short: "Say why an event is or is not joined to others",
		Long:  "Say what agreed and what did not, for a source and every event that it was compared\nwith, or for any two sources.",
		Args:  cobra.RangeArgs(1, 2),
	}
	return opsCommand(cmd, func(c *admin.Client) (normalizer.Explanation, error) {
		return c.Explain(cmd.Context(), cmd.Flags().Arg(0), cmd.Flags().Arg(1))
	}, printExplanation)
}

func printExplanation(out io.Writer, e normalizer.Explanation) error {
	table := newTable(out)
	fmt.Fprintln(table, printable(e.Source.Event))
	printSource(table, &e.Source, e.Source.Swapped)
	for _, r := range e.Reasons {
		why := r.Agreed
		if r.Against != "" {
			why = agreedBut(r.Agreed) + r.Against
		}
		fmt.Fprintf(table, "\n%s: %s\n", r.Outcome, printable(why))
		printSource(table, &r.Target, r.Outcome == "joined" && r.Target.Swapped)
	}
	if len(e.Reasons) == 0 {
		fmt.Fprintln(table, "\nNo other event of its sport has a similar name and start.")
	}
	return table.Flush()
}

func printSource(table io.Writer, s *normalizer.Source, swapped bool) {
	about := strings.Trim(s.Sport+", "+s.League, ", ")
	if swapped {
		about += " (home and away swapped)"
	}
	fmt.Fprintf(table, "  %s\t%s\t%s\t%s\n",
		printable(s.Key), printable(review.Title(&s.Fixture)), cmp.Or(review.Start(&s.Fixture), "no start"), printable(about))
}
