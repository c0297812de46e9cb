package screen

import (
	"fmt"
	"strings"
	"time"

	"github.com/oddspine/oddspine/market"
)

// The widths of the columns.
const (
	narrowestName = 14
	widestName    = 34
	priceWidth    = 10
	sizeWidth     = 8
	// statusWidth is kept free for the longest status and a reason.
	statusWidth = 24
)

// columns is how a window's width is shared out. As it narrows, the deeper
// levels go first and then the sizes.
type columns struct {
	width, name, levels int
	sizes, lay          bool
}

func (b *Board) columns(width int, shown []*entry) columns {
	c := columns{width: width, levels: 1}
	for _, e := range shown {
		// Going by the unit as well keeps the columns still while a book empties.
		c.sizes = c.sizes || e.quote.SizeUnit != ""
		for i := range e.quote.Selections {
			s := &e.quote.Selections[i]
			c.sizes = c.sizes || len(s.Back) > 0 && s.Back[0].Size.Stated()
			c.lay = c.lay || len(s.Lay) > 0
			c.levels = max(c.levels, min(max(len(s.Back), len(s.Lay)), b.options.Depth))
		}
	}
	c.lay = c.lay || c.sizes
	for c.levels > 1 && c.spare() < widestName {
		c.levels--
	}
	c.sizes = c.sizes && c.spare() >= narrowestName
	c.name = min(max(c.spare(), narrowestName), widestName)
	return c
}

// spare is the width that is left for a selection's name.
func (c *columns) spare() int {
	level := priceWidth + 1
	if c.sizes {
		level += sizeWidth
	}
	if c.lay {
		level *= 2
	}
	return c.width - statusWidth - c.levels*level
}

// Window returns the lines of a window of the given size.
func (b *Board) Window(width, height int, now time.Time) []string {
	total := b.rows()
	b.fit(height, total)
	return b.around(b.table(width, b.top, b.page, now), width, height, total, len(b.markets), "market")
}

// All returns the headings and every row.
func (b *Board) All(width int, now time.Time) []string { return b.table(width, 0, b.rows(), now) }

func (b *Board) rows() (n int) {
	for _, e := range b.ordered() {
		n += rowsOf(e.quote)
	}
	return n
}

// table returns the headings, and at most count rows from the given one on.
func (b *Board) table(width, skip, count int, now time.Time) []string {
	shown := b.ordered()
	for len(shown) > 0 && skip >= rowsOf(shown[0].quote) {
		skip -= rowsOf(shown[0].quote)
		shown = shown[1:]
	}
	// Each market has at least one row.
	shown = shown[:min(len(shown), count)]
	c := b.columns(width, shown)
	lines := []string{b.headings(&c)}
	for _, e := range shown {
		for row := skip; row < rowsOf(e.quote) && len(lines) <= count; row++ {
			switch selection := row - titleRows(e.quote); {
			case selection >= 0:
				lines = append(lines, b.selectionRow(&c, e, selection, now))
			case row == 0:
				lines = append(lines, b.marketRow(&c, e.quote))
			default:
				lines = append(lines, b.canonicalRow(&c, e.quote))
			}
		}
		skip = 0
	}
	return lines
}

func (b *Board) headings(c *columns) string {
	l := b.line(c.width)
	l.left(faint, "  SELECTION", c.name)
	for _, side := range c.sides() {
		for level := range c.levels {
			heading := strings.ToUpper(string(side))
			if level > 0 {
				heading += fmt.Sprint(" ", level+1)
			}
			l.right(faint, heading, priceWidth)
			l.space(" ")
			if c.sizes {
				l.right(faint, "SIZE", sizeWidth)
			}
		}
	}
	l.add(faint, "  STATUS")
	return l.String()
}

func (c *columns) sides() []market.Side {
	if c.lay {
		return []market.Side{market.Back, market.Lay}
	}
	return []market.Side{market.Back}
}
