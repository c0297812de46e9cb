package screen

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"github.com/oddspine/oddspine/feed/catalog"
	"github.com/oddspine/oddspine/feed/odds"
	"github.com/oddspine/oddspine/market"
)

// titleRows is how many rows come before a market's selections. A canonical ID is too
// long to share a row.
func titleRows(q *market.Quote) int {
	if q.Source != "" {
		return 2
	}
	return 1
}

func rowsOf(q *market.Quote) int { return titleRows(q) + len(q.Selections) }

// titleOf names a market and its event.
func titleOf(event, name, marketType, line, participant, period string) string {
	name = cmp.Or(name, marketType)
	if !strings.HasSuffix(name, line) {
		name = joined(" ", name, line)
	}
	if !strings.Contains(strings.ToLower(name), strings.ToLower(participant)) && marketType == catalog.PlayerTotal {
		name = joined(" ", participant, name)
	}
	return joined(" · ", event, name, strings.ReplaceAll(period, "_", " "))
}

func (b *Board) marketRow(c *columns, q *market.Quote) string {
	title := titleOf(q.Event.Name, q.Name, q.MarketType, q.Line, q.Participant, q.Period)
	var play string
	if q.InPlay && q.Status != market.Closed {
		play = joined(" ", "in play", q.Event.Score, q.Event.Clock)
	}
	tag, look := q.Market, faint
	if q.Source != "" {
		tag = "via " + joined("/", q.Feed, q.Bookmaker)
		look = cyan
	}
	l := b.line(c.width)
	if title != "" {
		// The tag says whose prices these are, so the title gives way to it.
		l.add(bold, cut(Clean(title), max(c.width-uniseg.StringWidth(tag)-2, c.width/2)))
		l.space("  ")
	}
	l.add(look, tag)
	l.space("  ")
	l.add(green, play)
	return l.String()
}

// canonicalRow gives a canonical market's ID, and its source where there is room.
func (b *Board) canonicalRow(c *columns, q *market.Quote) string {
	l := b.line(c.width)
	l.space("  ")
	// IDs differ most at their ends.
	l.add(faint, cutStart(Clean(q.Market), l.room))
	if follows := Clean("  follows " + q.Source); uniseg.StringWidth(follows) <= l.room {
		l.add(faint, follows)
	}
	return l.String()
}

func joined(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}

func (b *Board) selectionRow(c *columns, e *entry, i int, now time.Time) string {
	// The prices shown are those that were judged, which may be newer than the events.
	q := e.quote
	s := &e.quote.Selections[i]
	current, usable := b.judge(q.Market, s.ID)
	if current != nil {
		if judged := selectionAt(current, i, s.ID); judged != nil {
			q = current
			s = judged
		}
	}
	l := b.line(c.width)
	l.left(plain, "  "+label(s, c.name-2), c.name)
	statusStyle, status := statusOf(q, s, usable)
	// In a window too narrow for both, a warning matters more than the prices.
	if usable || c.spare()+statusWidth-c.name >= len("  SUSPENDED") {
		for _, side := range c.sides() {
			levels := s.Back
			if side == market.Lay {
				levels = s.Lay
			}
			b.addLevels(l, c, levels, usable, e.moves[place{s.ID, side}], now)
		}
	}
	l.space("  ")
	l.add(statusStyle, status)
	return l.String()
}

// label gives a selection's name, and its ID too where that leaves room.
func label(s *market.Selection, width int) string {
	const shortestName = 8
	id := " (" + Clean(s.ID) + ")"
	room := width - uniseg.StringWidth(id)
	if s.Name == "" || s.Name == s.ID || room < shortestName {
		return cmp.Or(s.Name, s.ID)
	}
	return cut(Clean(s.Name), room) + id
}

func (b *Board) addLevels(l *line, c *columns, levels []market.Level, usable bool, last move, now time.Time) {
	for i := range c.levels {
		price, size := "-", ""
		if i < len(levels) {
			price, size = levels[i].Price.Text(b.options.Format), brief(levels[i].Size)
		}
		look, mark := plain, " "
		switch moved := i == 0 && len(levels) > 0 && now.Sub(last.at) < moveShownFor; {
		case !usable:
			look = faint
		case moved && last.up:
			look, mark = rising, "↑"
		case moved:
			look, mark = falling, "↓"
		}
		l.right(look, price, priceWidth)
		l.add(look, mark)
		if c.sizes {
			l.right(faint, size, sizeWidth)
		}
	}
}

func statusOf(q *market.Quote, s *market.Selection, usable bool) (style, string) {
	switch {
	case usable:
		return green, "open"
	case s.Status != market.SelectionActive && s.Status != market.SelectionSuspended:
		return bold, strings.ToUpper(s.Status.String())
	case q.Status == market.Closed:
		return bold, joined(" ", "CLOSED", q.Reasons.String())
	case q.Status != market.Open:
		return warning, joined(" ", "SUSPENDED", q.Reasons.String())
	case s.Status == market.SelectionSuspended:
		return warning, "SUSPENDED selection"
	case q.ExpiresAt == 0:
		return alarm, "EXPIRED no connection"
	}
	return alarm, "EXPIRED not renewed"
}

// brief fits a size to its column. It rounds down, so as never to show more
// than is on offer.
func brief(size odds.Amount) string {
	const million = 1_000_000
	whole := size.Millionths() / million
	switch text := size.String(); {
	case len(text) < sizeWidth:
		return text
	case whole >= 1000*million:
		return fmt.Sprint(whole/(1000*million), "bn")
	case whole >= 10*million:
		return fmt.Sprint(whole/million, "m")
	default:
		return strings.TrimSuffix(text[:sizeWidth-1], ".")
	}
}
