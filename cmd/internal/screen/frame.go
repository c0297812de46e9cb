package screen

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/oddspine/oddspine/distribution/client"
)

// The rows around a table: the state of the link, the headings and the footer.
const frameRows = 3

// frame is what surrounds a table: the state of the link above it, and how far it is scrolled below.
type frame struct {
	options Options
	// link is the last Synced or Disconnected event.
	link    client.Event
	expired map[string]bool
	// recorded has the feeds whose latest quote was from a recording.
	recorded map[string]bool
	// losses counts the connections that ended with revisions lost.
	losses int
	// top is the first row in the window, and page how many that holds.
	top, page int
}

func newFrame(options Options) frame {
	return frame{options: options, expired: map[string]bool{}, recorded: map[string]bool{}}
}

func (f *frame) noteLink(e client.Event) {
	switch e.Kind {
	case client.Synced, client.Disconnected:
		f.link = e
		if errors.Is(e.Err, client.ErrLostRevisions) {
			f.losses++
		}
	case client.Expired:
		f.expired[e.Feed] = true
	case client.Renewed:
		delete(f.expired, e.Feed)
	default:
	}
}

func (f *frame) noteFeed(feed string, recorded bool) {
	if recorded {
		f.recorded[feed] = true
	} else {
		delete(f.recorded, feed)
	}
}

// fit keeps the window within a table of so many rows.
func (f *frame) fit(height, total int) {
	f.page = max(height-frameRows, 0)
	f.top = max(min(f.top, total-f.page), 0)
}

// around returns a whole window, given the headings and the visible rows of a table of count things.
func (f *frame) around(table []string, width, height, total, count int, noun string) []string {
	lines := append([]string{f.header(width, counted(count, noun))}, table...)
	for len(lines) < height-1 {
		lines = append(lines, "")
	}
	lines = append(lines, f.footer(width, total, noun))
	return lines[:min(len(lines), height)]
}

// press acts on a key, and reports whether it is one that quits.
func (f *frame) press(key string) (quit bool) {
	switch key {
	case "q", "Q", "\x03", "\x04", "\x1c":
		return true
	case "j", "\r", "\x1b[B", "\x1bOB":
		f.top++
	case "k", "\x1b[A", "\x1bOA":
		f.top--
	case " ", "\x1b[6~":
		f.top += f.page
	case "b", "\x1b[5~":
		f.top -= f.page
	case "g", "\x1b[H", "\x1b[1~":
		f.top = 0
	case "G", "\x1b[F", "\x1b[4~":
		f.top = math.MaxInt32
	}
	return false
}

func (f *frame) line(width int) *line { return &line{room: width, colour: f.options.Colour} }

func (f *frame) header(width int, count string) string {
	l := f.line(width)
	if f.link.Kind == client.Disconnected {
		l.add(alarm, "DISCONNECTED")
		l.add(plain, fmt.Sprintf("  retrying; %v", f.link.Err))
		return l.String()
	}
	switch {
	case f.link.Replay:
		l.add(warning, "REPLAY")
	case len(f.recorded) > 0:
		l.add(warning, "RECORDED: "+strings.Join(slices.Sorted(maps.Keys(f.recorded)), ", "))
	case f.link.Kind == client.Synced:
		l.add(rising, "LIVE")
	default:
		l.add(warning, "SYNCING")
	}
	if f.losses > 0 {
		l.space("  ")
		l.add(alarm, "REVISIONS LOST "+counted(f.losses, "time"))
	}
	if len(f.expired) > 0 {
		l.space("  ")
		l.add(alarm, "EXPIRED: "+strings.Join(slices.Sorted(maps.Keys(f.expired)), ", "))
	}
	l.add(plain, fmt.Sprintf("  %s  %s odds  %s", count, f.options.Format, f.link.Gateway))
	return l.String()
}

func (f *frame) footer(width, total int, noun string) string {
	l := f.line(width)
	hidden := max(total-f.page, 0)
	switch {
	case total == 0:
		l.add(bold, "No "+noun+" matches yet.  ")
	case hidden > 0:
		l.add(bold, fmt.Sprintf("%s hidden (%d above, %d below)  ", counted(hidden, "row"), f.top, hidden-f.top))
		l.add(faint, "↑ ↓ PgUp PgDn scroll  ")
	}
	l.add(faint, "q quits")
	return l.String()
}

func counted(n int, noun string) string {
	if stem, ok := strings.CutSuffix(noun, "y"); ok && n != 1 {
		noun = stem + "ies"
	} else if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
