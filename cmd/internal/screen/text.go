package screen

import (
	"strings"
	"unicode"

	"github.com/rivo/uniseg"

	"github.com/oddspine/oddspine/internal/terminal"
)

// style is the parameters of a terminal's "select graphic rendition" sequence.
type style string

const (
	plain   style = ""
	bold    style = "1"
	faint   style = "2"
	green   style = "32"
	cyan    style = "36"
	rising  style = "1;32"
	falling style = "1;31"
	warning style = "1;30;43"
	alarm   style = "1;37;41"
)

// Clean makes text from a provider or a server safe to print on one line: it
// can no longer move the cursor or reorder what follows it.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case terminal.IsControl(r):
			return -1
		}
		return r
	}, text)
}

// cut shortens clean text to a display width, and marks that it did.
func cut(text string, width int) string {
	if uniseg.StringWidth(text) <= width {
		return text
	}
	if width < 1 {
		return ""
	}
	end := 0
	for clusters := uniseg.NewGraphemes(text); clusters.Next(); {
		if width -= clusters.Width(); width < 1 {
			break
		}
		_, end = clusters.Positions()
	}
	return text[:end] + "…"
}

// cutStart is like cut, but keeps the end.
func cutStart(text string, width int) string {
	excess := uniseg.StringWidth(text) - width
	if excess <= 0 {
		return text
	}
	start := 0
	for clusters := uniseg.NewGraphemes(text); excess >= 0 && clusters.Next(); excess -= clusters.Width() {
		_, start = clusters.Positions()
	}
	return "…" + text[start:]
}

func padding(text string, width int) string {
	return strings.Repeat(" ", max(0, width-uniseg.StringWidth(text)))
}

// line builds one row, and never lets it grow wider than the window.
type line struct {
	text   strings.Builder
	room   int
	colour bool
}

func (l *line) add(s style, text string) {
	text = cut(Clean(text), l.room)
	l.room -= uniseg.StringWidth(text)
	if l.colour && s != plain && text != "" {
		text = "\x1b[" + string(s) + "m" + text + "\x1b[m"
	}
	l.text.WriteString(text)
}

// left and right add a cell of a fixed width.
func (l *line) left(s style, text string, width int) {
	text = cut(Clean(text), width)
	l.add(s, text)
	l.space(padding(text, width))
}

func (l *line) right(s style, text string, width int) {
	text = cut(text, width)
	l.space(padding(text, width))
	l.add(s, text)
}

func (l *line) space(spaces string) { l.add(plain, spaces[:min(len(spaces), l.room)]) }

func (l *line) String() string { return strings.TrimRight(l.text.String(), " ") }
