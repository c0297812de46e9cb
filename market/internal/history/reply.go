package history

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/oddspine/oddspine/market"
)

const (
	// maxLines bounds the main lines in one reply, and maxLinePrices the selections in all their points together.
	maxLines      = 1000
	maxLinePrices = 100_000
)

// Reply gathers the main lines that a query asks for.
type Reply struct {
	Query market.LinesQuery
	// Feeds and Sports, unless empty, are all that the asker may see.
	Feeds, Sports []string

	pages int
	lines []market.MainLine
}

func allows(list []string, names ...string) bool {
	return len(list) == 0 || slices.ContainsFunc(names, func(name string) bool { return slices.Contains(list, name) })
}

// WantsFeed reports whether any of a feed's lines may be in the reply.
func (r *Reply) WantsFeed(name string) bool { return allows(r.Feeds, name) }

// NewPage is for LineFold. The more lines there are, the less room each gets.
func (r *Reply) NewPage(bet market.Bet, sport string) *Page {
	if !r.WantsFeed(bet.Feed) || !allows(r.Sports, sport) || !allows(r.Query.MarketTypes, bet.MarketType) ||
		!allows(r.Query.Bookmakers, bet.Feed, bet.Feed+"/"+bet.Bookmaker) {
		return nil
	}
	r.pages++
	if r.pages > maxLines {
		return nil
	}
	points := r.Query.Points
	points.Selections = nil
	page := NewPage(points)
	page.maxPrices = maxLinePrices / r.pages
	return page
}

// Add takes the lines of a fold, if its provider's event is still a part of the one asked for.
func (r *Reply) Add(f *LineFold) {
	if f.Event() == r.Query.Event {
		r.lines = append(r.lines, f.Lines()...)
	}
}

// Lines ends the reply.
func (r *Reply) Lines() (*market.Lines, error) {
	if r.pages > maxLines {
		return nil, fmt.Errorf("the event has more than %d main lines: ask for some bookmakers or market types", maxLines)
	}
	if len(r.lines) == 0 {
		return nil, fmt.Errorf("%w of such lines in an event %.200q", market.ErrNoHistory, r.Query.Event)
	}
	for i := range r.lines {
		shorten(&r.lines[i].History, maxLinePrices/len(r.lines), r.Query.Points.Newest)
	}
	slices.SortStableFunc(r.lines, func(a, b market.MainLine) int {
		return cmp.Or(cmp.Compare(a.Feed, b.Feed), cmp.Compare(a.Bookmaker, b.Bookmaker), cmp.Compare(a.Period, b.Period),
			cmp.Compare(a.Stat, b.Stat), cmp.Compare(a.MarketType, b.MarketType), cmp.Compare(a.Market, b.Market))
	})
	return &market.Lines{Event: r.Query.Event, Lines: r.lines}, nil
}

// shorten cuts a page down to a number of prices, but leaves it a point.
func shorten(h *market.History, room int, newest bool) {
	for _, p := range h.Points {
		room -= len(p.Selections)
	}
	for room < 0 && len(h.Points) > 1 {
		last := len(h.Points) - 1
		if newest {
			h.Previous = &h.Points[0]
			h.Points = h.Points[1:]
			room += len(h.Previous.Selections)
		} else {
			room += len(h.Points[last].Selections)
			h.Points = h.Points[:last]
			h.Next = h.Points[last-1].Revision
		}
	}
}
