package providers

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/capture"
	"github.com/oddspine/oddspine/feed/internal/recording"
)

// divide turns a file's lines into a kind's messages.
func divide(k *kind, lines messageReader, maxBytes int) messageReader {
	return &divider{kind: k, lines: lines, maxBytes: maxBytes}
}

// divider chooses by a file's first line between a capture and the kind's own layout.
type divider struct {
	kind          *kind
	lines, chosen messageReader
	maxBytes      int
}

// Next implements messageReader.
func (d *divider) Next(p *feed.Payload) error {
	if d.chosen == nil {
		if err := d.lines.Next(p); err != nil {
			return err
		}
		all := &rewound{held: []feed.Payload{*p}, rest: d.lines}
		d.chosen = ownLayout(d.kind, all, d.maxBytes)
		if capture.IsLine(p.Data) {
			d.chosen = captured{all}
		}
	}
	return d.chosen.Next(p)
}

type captured struct{ lines messageReader }

// Next implements messageReader.
func (c captured) Next(p *feed.Payload) error {
	err := c.lines.Next(p)
	p.Time = capture.ReadHeader(p.Data).Time
	return err
}

func ownLayout(k *kind, lines messageReader, maxBytes int) messageReader {
	switch k.Layout {
	case adapter.Columns:
		return columns{lines}
	case adapter.WholeFile:
		if maxBytes == 0 {
			maxBytes = recording.DefaultMaxLineBytes
		}
		return &wholeFile{lines: lines, maxBytes: maxBytes}
	}
	return lines
}

type columns struct{ lines messageReader }

// Next implements messageReader.
func (c columns) Next(p *feed.Payload) error {
	err := c.lines.Next(p)
	p.Data, p.Time = cutColumns(p.Data)
	return err
}

// cutColumns returns the message that ends a line, and the time in its first column.
func cutColumns(line []byte) (message []byte, timeMs int64) {
	for first := true; len(line) > 0 && line[0] != '{' && line[0] != '['; first = false {
		column, rest, found := bytes.Cut(line, []byte("\t"))
		if !found {
			break
		}
		line = rest
		if first {
			timeMs = readTime(string(column))
		}
	}
	return line, timeMs
}

// readTime takes RFC 3339, or a count since 1970 in any unit from seconds to
// nanoseconds: for dates from 2001 on, its size shows which.
func readTime(text string) int64 {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil && n >= 1e12 {
		for n >= 1e14 {
			n /= 1000
		}
		return n
	}
	if seconds, err := strconv.ParseFloat(text, 64); err == nil && seconds >= 1e9 && seconds < 1e11 {
		return int64(seconds * 1000)
	}
	if t, err := time.Parse(time.RFC3339, text); err == nil {
		return t.UnixMilli()
	}
	return 0
}

// wholeFile joins a file's lines into one message.
type wholeFile struct {
	lines    messageReader
	maxBytes int
	done     bool
}

// Next implements messageReader.
func (w *wholeFile) Next(p *feed.Payload) error {
	if w.done {
		return io.EOF
	}
	w.done = true
	var text []byte
	for {
		err := w.lines.Next(p)
		if errors.Is(err, io.EOF) {
			p.Data = text
			p.Line = 1
			return nil
		}
		if err == nil && len(text)+len(p.Data) > w.maxBytes {
			p.Data = nil
			p.Problem = fmt.Sprintf("the file is longer than the limit of %d bytes", w.maxBytes)
		}
		if p.Problem != "" {
			return err
		}
		text = append(append(text, p.Data...), '\n')
	}
}
