package flow

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	byteOrderMark = "\uFEFF"
	bufferBytes   = 64 << 10
)

// RunLines merges the JSON lines of in until it ends. It writes a line to out for each change, and
// one to faults for each bad line. Bad lines are an error only if there is no good one. If it returns
// early, a read of in may still be waiting.
func RunLines(ctx context.Context, c Config, in io.Reader, out, faults io.Writer) (err error) {
	f, err := c.open()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.state.Close()) }()
	ends := &lineEnds{out: out, faults: faults}
	if file, ok := out.(*os.File); ok && c.Data != "" {
		if err := ends.adoptFile(file, f.state); err != nil {
			return err
		}
	}
	f.ends = ends
	text := transform.NewReader(in, unicode.BOMOverride(transform.Nop))
	lines := lineReader{in: bufio.NewReaderSize(text, bufferBytes)}
	if err = f.run(ctx, lines.next); errors.Is(err, context.Canceled) {
		return fmt.Errorf("interrupted after line %d", ends.lastDone)
	}
	if err == nil && f.bad > 0 && f.bad == f.taken {
		return errors.New("no line could be read: each must be one JSON object with url and seen_at, and end in LF or CRLF")
	}
	return err
}

type lineReader struct {
	in     *bufio.Reader
	number uint64
	ended  bool
}

// next skips blank lines.
func (r *lineReader) next() (message, error) {
	for !r.ended {
		m, err := r.line()
		if err != nil || m.tooLong || len(m.data) > 0 {
			return m, err
		}
	}
	return message{}, io.EOF
}

func (r *lineReader) line() (message, error) {
	r.number++
	m := message{number: r.number}
	for {
		piece, err := r.in.ReadSlice('\n')
		if m.tooLong = m.tooLong || len(m.data)+len(piece) > maxMessageBytes+len(byteOrderMark+"\r\n"); !m.tooLong {
			m.data = append(m.data, piece...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if r.ended = errors.Is(err, io.EOF); err != nil && !r.ended {
			return m, fmt.Errorf("read line %d: %w", r.number, err)
		}
		// Files that were joined may have a mark on any line.
		m.data = bytes.TrimSpace(bytes.TrimPrefix(m.data, []byte(byteOrderMark)))
		if m.tooLong || len(m.data) > maxMessageBytes {
			m.data = nil
			m.tooLong = true
		}
		return m, nil
	}
}
