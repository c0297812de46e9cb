// Package terminal keeps text from providers and servers from steering a terminal.
//
// It writes each control character as JSON would, such as \u001b. So JSON that passes through it
// still holds the same data, and any other text shows what was there.
package terminal

import (
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"
)

// File returns the terminal that out writes to, or nil. What is written to the file itself is not
// escaped, so it is for drawing.
func File(out io.Writer) *os.File {
	if w, ok := out.(*writer); ok {
		return File(w.out)
	}
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return file
	}
	return nil
}

// IsControl reports whether a character can move the cursor, start an escape sequence or reorder text.
func IsControl(r rune) bool { return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) }

// AppendEscaped appends text with its control characters escaped, except for tabs and line feeds.
// A byte that is not UTF-8 becomes \ufffd, since some terminals take it for a control character.
func AppendEscaped(dst, text []byte) []byte {
	copied := 0
	for i := 0; i < len(text); {
		if len(text)-i >= wordBytes && isPlain(binary.LittleEndian.Uint64(text[i:])) {
			i += wordBytes
			continue
		}
		if c := text[i]; c >= ' ' && c <= '~' || c == '\n' || c == '\t' {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if IsControl(r) || r == utf8.RuneError && size == 1 {
			dst = fmt.Appendf(append(dst, text[copied:i]...), `\u%04x`, r)
			copied = i + size
		}
		i += size
	}
	return append(dst, text[copied:]...)
}

const wordBytes = 8

// isPlain reports whether all bytes of a word lie from space to tilde. Exports run to gigabytes of those.
func isPlain(word uint64) bool {
	const eachByte = 0x0101010101010101
	belowSpace := word - ' '*eachByte
	aboveTilde := word | (word + eachByte)
	return (belowSpace|aboveTilde)&(0x80*eachByte) == 0
}

// Escaping returns a writer that applies AppendEscaped. It is safe for concurrent use. It holds back
// a character that a write cuts in two until the next, so it needs no flush after a whole line.
func Escaping(out io.Writer) io.Writer {
	if _, already := out.(*writer); already {
		return out
	}
	return &writer{out: out}
}

type writer struct {
	out io.Writer

	mu               sync.Mutex
	partial, escaped []byte
}

func (w *writer) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	text := data
	if len(w.partial) > 0 {
		w.partial = append(w.partial, data...)
		text = w.partial
	}
	whole := wholeCharacters(text)
	w.escaped = AppendEscaped(w.escaped[:0], text[:whole])
	w.partial = append(w.partial[:0], text[whole:]...)
	if _, err := w.out.Write(w.escaped); err != nil {
		return 0, err
	}
	return len(data), nil
}

// wholeCharacters returns the length of text without any unfinished character at its end.
func wholeCharacters(text []byte) int {
	for start := len(text) - 1; start >= 0 && start > len(text)-utf8.UTFMax; start-- {
		if !utf8.FullRune(text[start:]) {
			return start
		}
	}
	return len(text)
}
