package screen

import (
	"fmt"
	"iter"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/oddspine/oddspine/distribution/client"
)

// The widths of the columns of opportunities.
const (
	edgeWidth  = 8
	kindWidth  = 8
	shareWidth = 8
	// venueWidth is kept free for a leg's feed and bookmaker.
	venueWidth = 20
)

// Opportunities is a table of arbitrages and value bets, the best first. It is not safe for concurrent use.
type Opportunities struct {
	frame
	usable func() []client.Opportunity
}

// NewOpportunities returns a table that asks at each draw which are usable.
func NewOpportunities(options Options, usable func() []client.Opportunity) *Opportunities {
	return &Opportunities{newFrame(options), usable}
}

// Show keeps the table on a terminal until the updates end or the user quits.
func (t *Opportunities) Show(terminal, keyboard *os.File, updates iter.Seq[client.Update[client.Opportunity]]) error {
	return show(t, terminal, keyboard, updates)
}

// Apply takes in an update.
func (t *Opportunities) Apply(u client.Update[client.Opportunity], _ time.Time) {
	t.noteLink(u.Event)
	// One that rests on several feeds does not say which of them is recorded.
	if o := u.Value; o != nil && (len(o.Feeds) == 1 || !o.Recorded) {
		for _, feed := range o.Feeds {
			t.noteFeed(feed, o.Recorded)
		}
	}
}

// Window returns the lines of a window of the given size.
func (t *Opportunities) Window(width, height int, _ time.Time) []string {
	all := t.usable()
	total := len(all)
	for i := range all {
		total += len(all[i].Legs)
	}
	t.fit(height, total)
	// Each has at least one row.
	lines := t.table(width, all[:min(len(all), t.top+t.page)])
	lines = slices.Delete(lines, 1, 1+t.top)
	return t.around(lines[:min(len(lines), 1+t.page)], width, height, total, len(all), "opportunity")
}

// All returns the headings and every row.
func (t *Opportunities) All(width int) []string { return t.table(width, t.usable()) }

func (t *Opportunities) table(width int, all []client.Opportunity) []string {
	nameWidth := min(max(width-edgeWidth-kindWidth-2*priceWidth-shareWidth-venueWidth, narrowestName), widestName)
	l := t.line(width)
	l.right(faint, "EDGE", edgeWidth)
	l.left(faint, "  BET", kindWidth+nameWidth)
	l.right(faint, "PRICE", priceWidth)
	l.right(faint, "NET", priceWidth)
	l.right(faint, "SHARE", shareWidth)
	l.add(faint, "  WHERE")
	lines := []string{l.String()}
	for i := range all {
		lines = append(lines, t.titleRow(width, &all[i]))
		for j := range all[i].Legs {
			lines = append(lines, t.legRow(width, nameWidth, &all[i].Legs[j]))
		}
	}
	return lines
}

func (t *Opportunities) titleRow(width int, o *client.Opportunity) string {
	l := t.line(width)
	l.right(rising, percent(o.Edge, 2), edgeWidth)
	if o.Kind == "arbitrage" {
		l.left(cyan, "  ARB", kindWidth)
	} else {
		l.left(green, "  VALUE", kindWidth)
	}
	bet := Clean(titleOf("", o.Name, o.MarketType, o.Line, o.Participant, o.Period))
	// The event's name gives way to the market's, and both to the cautions.
	cautions := cautionsOf(o)
	room := max(l.room-uniseg.StringWidth(cautions)-2, narrowestName)
	event := cut(Clean(o.Event.Name), max(room-uniseg.StringWidth(" · "+bet), narrowestName))
	l.add(bold, cut(joined(" · ", event, bet), room))
	if cautions != "" {
		l.space("  ")
		l.add(warning, cautions)
	}
	var notes []string
	if o.Event.InPlay {
		notes = append(notes, "in play")
	}
	if o.Fair != nil {
		notes = append(notes, "fair "+o.Fair.Price)
	}
	if o.MaxStake != "" {
		notes = append(notes, joined(" ", "up to", o.MaxStake, o.StakeUnit))
	}
	// Half a figure would pass for another.
	for _, note := range notes {
		if len(note)+2 <= l.room {
			l.add(faint, "  "+note)
		}
	}
	return l.String()
}

func cautionsOf(o *client.Opportunity) (cautions string) {
	applies := []bool{o.Recorded, o.Outlier, o.RulesDiffer, o.Push}
	for i, caution := range []string{"recorded", "outlier", "rules differ", "may push"} {
		if applies[i] {
			cautions = joined(", ", cautions, caution)
		}
	}
	return cautions
}

func (t *Opportunities) legRow(width, nameWidth int, leg *client.Leg) string {
	l := t.line(width)
	l.left(plain, "", edgeWidth)
	l.left(faint, "  "+string(leg.Side), kindWidth)
	l.left(plain, leg.Name, nameWidth)
	l.right(bold, " "+leg.Price, priceWidth)
	l.right(plain, " "+leg.Net, priceWidth)
	l.right(plain, percent(leg.Share, 1), shareWidth)
	feed, _, _ := strings.Cut(leg.Market, ":")
	l.add(cyan, "  "+joined("/", feed, leg.Bookmaker))
	return l.String()
}

func percent(share string, places int) string {
	value, err := strconv.ParseFloat(share, 64)
	if err != nil {
		return "?"
	}
	return fmt.Sprintf("%.*f%%", places, 100*value)
}
