package recording

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/oddspine/oddspine/feed"
)

const (
	// DefaultMaxLineBytes leaves room for the image of a whole exchange.
	DefaultMaxLineBytes = 64 << 20

	smallBufferBytes = 4 << 10
	fastBufferBytes  = 64 << 10
	// framingBytes is room for a line's byte-order mark and its ending.
	framingBytes = 8
)

var byteOrderMark = []byte("\xef\xbb\xbf")

// Lines splits a file into payloads, with no copy or allocation for a line.
type Lines struct {
	file     *File
	maxBytes int

	buffer     []byte
	start, end int // the unread part of buffer
	scanned    int // bytes after start that are known to hold no line ending
	number     int
	sawLF      bool // a lone CR ends a line only until this is set
	skipping   bool // through the rest of a line that was too long
	err        error
}

// Lines returns a reader of f's lines. A maxBytes of 0 means DefaultMaxLineBytes.
func (f *File) Lines(maxBytes int) *Lines {
	if maxBytes <= 0 {
		maxBytes = DefaultMaxLineBytes
	}
	return &Lines{file: f, maxBytes: maxBytes, buffer: make([]byte, smallBufferBytes)}
}

// Next puts the next line that is not blank in p, whose Stream it leaves alone.
// The Data is valid until the next call. A line that is too long has a Problem
// in its place. At the end Next returns io.EOF. With any other error, p holds
// that as the Problem of the line that could not be read whole.
func (l *Lines) Next(p *feed.Payload) error {
	p.File = l.file.Name
	p.Data = nil
	p.Problem = ""
	for {
		line, found := l.cut()
		unread := l.end - l.start
		switch {
		case found && l.skipping:
			l.skipping = false
		case found:
			l.number++
			line = trim(line)
			if len(line) > l.maxBytes {
				l.tooLong(p)
				return nil
			}
			if !blank(line) {
				p.Data = line
				p.Line = l.number
				return nil
			}
		case errors.Is(l.err, io.EOF):
			return io.EOF
		case l.err != nil:
			l.file.err = l.err
			p.Problem = l.err.Error()
			p.Line = l.number + 1
			return l.err
		case l.skipping:
			l.start += l.scanned
			l.scanned = 0
			l.read()
		case unread-framingBytes > l.maxBytes:
			l.number++
			l.skipping = true
			l.tooLong(p)
			return nil
		default:
			l.read()
		}
	}
}

func (l *Lines) tooLong(p *feed.Payload) {
	p.Problem = fmt.Sprintf("the line is longer than the limit of %d bytes", l.maxBytes)
	p.Line = l.number
}

// cut takes a whole line off the buffer, if it holds one.
func (l *Lines) cut() (line []byte, found bool) {
	unread := l.buffer[l.start:l.end]
	i := l.ending(unread)
	switch {
	case i >= 0:
		l.start = l.start + i + 1
		l.scanned = 0
		return unread[:i], true
	case errors.Is(l.err, io.EOF) && len(unread) > 0:
		l.start = l.end
		l.scanned = 0
		return unread, true
	}
	return nil, false
}

// ending returns the index of the last byte of the first line's ending, or -1.
func (l *Lines) ending(unread []byte) int {
	i := l.firstBreak(unread[l.scanned:])
	if i < 0 {
		l.scanned = len(unread)
		return -1
	}
	i += l.scanned
	// CR CR LF is what text mode on Windows makes of CR LF.
	last := i
	for last < len(unread) && last < i+2 && unread[last] == '\r' {
		last++
	}
	switch {
	case last == len(unread) && l.err == nil:
		l.scanned = i
		return -1
	case last < len(unread) && unread[last] == '\n':
		l.sawLF = true
		return last
	}
	return i
}

// firstBreak returns the index of the first byte that can begin a line's ending, or -1.
func (l *Lines) firstBreak(text []byte) int {
	if l.sawLF {
		return bytes.IndexByte(text, '\n')
	}
	beforeCR, _, hasCR := bytes.Cut(text, []byte("\r"))
	lf := bytes.IndexByte(beforeCR, '\n')
	if lf < 0 && hasCR {
		return len(beforeCR)
	}
	return lf
}

// read adds to the buffer, which grows for a long line, and for a long file so
// that it takes fewer calls.
func (l *Lines) read() {
	if l.end == len(l.buffer) {
		unread := l.buffer[l.start:l.end]
		switch {
		case len(l.buffer) < l.file.bufferBytes:
			l.buffer = make([]byte, min(4*len(l.buffer), l.file.bufferBytes))
		case l.start == 0:
			room := min(len(unread), max(l.maxBytes-len(unread), 0)) + 2*framingBytes
			l.buffer = make([]byte, len(unread)+room)
		}
		l.start = 0
		l.end = copy(l.buffer, unread)
	}
	var n int
	n, l.err = l.file.Read(l.buffer[l.end:])
	l.end += n
}

// trim removes byte-order marks, which joining files leaves on any line.
func trim(line []byte) []byte {
	for len(line) > 0 && line[0] == byteOrderMark[0] && bytes.HasPrefix(line, byteOrderMark) {
		line = line[len(byteOrderMark):]
	}
	for len(line) > 0 && line[len(line)-1] == '\r' {
		line = line[:len(line)-1]
	}
	return line
}

func blank(line []byte) bool {
	for _, b := range line {
		if b != ' ' && b != '\t' && b != '\r' {
			return false
		}
	}
	return true
}
