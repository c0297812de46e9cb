// Package progress shows how far a long job has got: as a bar on a terminal, and
// elsewhere as a line now and then. A short job shows nothing.
package progress

import (
	"fmt"
	"io"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/oddspine/oddspine/internal/terminal"
)

const (
	barAfter  = 500 * time.Millisecond
	lineEvery = 2 * time.Second
)

// Meter counts bytes. It is for one goroutine.
type Meter struct {
	out     io.Writer
	wantBar bool
	bar     *progressbar.ProgressBar
	next    time.Time
}

// New returns a Meter that writes to out. On a terminal it shows nothing unless
// it may draw.
func New(out io.Writer, mayDraw bool) *Meter {
	m := &Meter{out: out, wantBar: IsTerminal(out), next: time.Now().Add(lineEvery)}
	if m.wantBar && mayDraw {
		m.next = time.Now().Add(barAfter)
	} else if m.wantBar {
		m.next = time.Time{}
	}
	return m
}

// IsTerminal reports whether a person is looking at out.
func IsTerminal(out io.Writer) bool { return terminal.File(out) != nil }

// Set reports the bytes done. The total is -1 if it is not known.
func (m *Meter) Set(done, total int64) {
	now := time.Now()
	switch {
	case m.next.IsZero() || now.Before(m.next):
	case m.wantBar:
		m.draw(done, total)
	case total > 0:
		m.next = now.Add(lineEvery)
		fmt.Fprintf(m.out, "read %.1f of %.1f MB (%d%%)\n", float64(done)/1e6, float64(total)/1e6, done*100/total)
	default:
		m.next = now.Add(lineEvery)
		fmt.Fprintf(m.out, "read %.1f MB\n", float64(done)/1e6)
	}
}

// The bar's errors are those of writing to the terminal, which there is nowhere
// to report.
func (m *Meter) draw(done, total int64) {
	if m.bar == nil {
		m.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(terminal.File(m.out)), progressbar.OptionShowBytes(true), progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish(),
			progressbar.OptionSetWidth(24), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	_ = m.bar.Set64(done)
}

// Println writes a line above the bar.
func (m *Meter) Println(text string) {
	m.Close()
	fmt.Fprintln(m.out, text)
}

// Close takes the bar off the screen.
func (m *Meter) Close() {
	if m.bar != nil {
		_ = m.bar.Clear()
	}
}
