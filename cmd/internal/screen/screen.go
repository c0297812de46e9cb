package screen

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"iter"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/oddspine/oddspine/distribution/client"
)

const (
	drawEvery = 100 * time.Millisecond
	// The alternate screen, with no cursor and no wrapping, and the way back.
	enterScreen = "\x1b[?1049h\x1b[?25l\x1b[?7l"
	leaveScreen = "\x1b[m\x1b[?7h\x1b[?25h\x1b[?1049l"
)

// Size returns a terminal's size, or 80 by 24 if it does not state one.
func Size(terminal *os.File) (width, height int) {
	width, height, err := term.GetSize(int(terminal.Fd()))
	if err != nil || width < 1 || height < 1 {
		return 80, 24
	}
	return width, height
}

// Show keeps the board on a terminal until the events end or the user quits.
func (b *Board) Show(terminal, keyboard *os.File, events iter.Seq[client.Event]) error {
	return show(b, terminal, keyboard, events)
}

// table follows events of some type.
type table[E any] interface {
	Apply(event E, now time.Time)
	Window(width, height int, now time.Time) []string
	press(key string) (quit bool)
}

// show keeps a table on a terminal until the events end or the user quits,
// and leaves the terminal as it found it. It reads keys if keyboard is a
// terminal too; one read stays pending after it returns.
func show[E any](t table[E], terminal, keyboard *os.File, events iter.Seq[E]) error {
	done := make(chan struct{})
	defer close(done)
	var keys <-chan string
	if before, err := term.MakeRaw(int(keyboard.Fd())); err == nil {
		defer term.Restore(int(keyboard.Fd()), before) //nolint:errcheck // It fails only if the terminal has gone.
		keys = relay(keysOf(keyboard), done)
	}
	fmt.Fprint(terminal, enterScreen)
	defer fmt.Fprint(terminal, leaveScreen)

	// The size is asked for at each draw, which follows a resize on any system.
	tick := time.NewTicker(drawEvery)
	defer tick.Stop()
	incoming := relay(events, done)
	s := screen{out: terminal}
	for {
		select {
		case e, more := <-incoming:
			if !more {
				return nil
			}
			t.Apply(e, time.Now())
			continue
		case key, more := <-keys:
			if !more || t.press(key) {
				return nil
			}
		case <-tick.C:
		}
		width, height := Size(terminal)
		if err := s.draw(t.Window(width, height, time.Now()), width); err != nil {
			return err
		}
	}
}

func relay[T any](values iter.Seq[T], done <-chan struct{}) <-chan T {
	out := make(chan T)
	go func() {
		defer close(out)
		for value := range values {
			select {
			case out <- value:
			case <-done:
				return
			}
		}
	}()
	return out
}

// keysOf yields single bytes, and escape sequences whole.
func keysOf(keyboard io.Reader) iter.Seq[string] {
	const longestKey = 16
	return func(yield func(string) bool) {
		in := bufio.NewReader(keyboard)
		var key []byte
		for {
			c, err := in.ReadByte()
			if err != nil {
				return
			}
			if len(key) == 1 && c != '[' && c != 'O' {
				key = nil // The escape key by itself.
			}
			key = append(key, c)
			unfinished := key[0] == '\x1b' && (len(key) < 3 || c >= ' ' && c < '@' && len(key) < longestKey)
			if unfinished {
				continue
			}
			if !yield(string(key)) {
				return
			}
			key = nil
		}
	}
}

// screen writes only the lines that have changed.
type screen struct {
	out   io.Writer
	width int
	lines []string
}

func (s *screen) draw(lines []string, width int) error {
	var update bytes.Buffer
	resized := width != s.width || len(lines) != len(s.lines)
	for i, text := range lines {
		if resized || text != s.lines[i] {
			fmt.Fprintf(&update, "\x1b[%dH\x1b[2K%s", i+1, text)
		}
	}
	s.width = width
	s.lines = lines
	_, err := update.WriteTo(s.out)
	return err
}
