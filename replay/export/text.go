package export

import (
	"bufio"
	"strconv"
	"time"

	"github.com/go-faster/jx"

	"github.com/oddspine/oddspine/internal/sheet"
	"github.com/oddspine/oddspine/market"
	"github.com/oddspine/oddspine/normalizer"
)

// quoteLines is the output Quotes.
type quoteLines struct {
	out  *bufio.Writer
	view market.View
	line []byte
}

func (l *quoteLines) write(s *sample) error {
	object := s.quote.AppendJSON(l.line[:0], l.view)
	w := jx.Writer{Buf: object[:len(object)-1]}
	if s.origin.File != "" {
		w.RawStr(`,"file":`)
		w.Str(normalizer.Text(s.origin.File))
		w.RawStr(`,"input_line":`)
		w.Int(s.origin.Line)
	}
	if s.label != "" {
		w.RawStr(`,"sample":`)
		w.Str(s.label)
		w.RawStr(`,"time":`)
		w.Int64(s.time)
	}
	w.RawStr("}\n")
	l.line = w.Buf
	_, err := l.out.Write(l.line)
	return err
}

func (*quoteLines) close() error { return nil }

// textTable is a table with a line for each row.
type textTable struct {
	*table
	out *bufio.Writer
	// header is what has yet to be written before the first row.
	header      []byte
	open, end   string
	appendValue func(dst []byte, c *cell) []byte
	// line is the current row, and tail the end that a market's rows share.
	line, tail []byte
}

func (t *textTable) write(s *sample) error {
	if err := t.close(); err != nil {
		return err
	}
	t.line = t.appendCells(append(t.line[:0], t.open...), t.setMarket(s))
	shared := len(t.line)
	t.tail = t.appendCells(t.tail[:0], t.setDetails(s.quote))
	t.tail = append(t.tail[:len(t.tail)-1], t.end...)
	for i := range s.quote.Selections {
		t.line = t.appendCells(t.line[:shared], t.setSelection(&s.quote.Selections[i]))
		t.line = append(t.line, t.tail...)
		if _, err := t.out.Write(t.line); err != nil {
			return err
		}
	}
	return nil
}

func (t *textTable) writeRow(row []cell) error {
	if err := t.close(); err != nil {
		return err
	}
	t.line = t.appendCells(append(t.line[:0], t.open...), row)
	t.line = append(t.line[:len(t.line)-1], t.end...)
	_, err := t.out.Write(t.line)
	return err
}

func (t *textTable) appendCells(dst []byte, cells []cell) []byte {
	for i := range cells {
		dst = append(t.appendValue(dst, &cells[i]), ',')
	}
	return dst
}

// close gives even a table with no rows its header.
func (t *textTable) close() error {
	_, err := t.out.Write(t.header)
	t.header = nil
	return err
}

func newJSONTable(out *bufio.Writer, e Options) *textTable {
	return &textTable{table: newTable(e), out: out, open: "{", end: "}\n", appendValue: appendMember}
}

func appendMember(dst []byte, c *cell) []byte {
	dst = append(append(append(dst, '"'), c.name...), '"', ':')
	switch {
	case c.isNull():
		return append(dst, "null"...)
	case c.kind == textCell:
		w := jx.Writer{Buf: dst}
		w.ByteStr(c.text)
		return w.Buf
	case c.kind == numberCell:
		return append(dst, c.text...)
	case c.kind == flagCell:
		return strconv.AppendBool(dst, c.integer != 0)
	}
	return strconv.AppendInt(dst, c.integer, 10)
}

func newCSVTable(out *bufio.Writer, e Options, columns []cell) *textTable {
	t := &textTable{table: newTable(e), out: out, header: []byte(sheet.ByteOrderMark), end: "\n"}
	for _, c := range columns {
		t.header = append(append(t.header, c.name...), ',')
	}
	t.header[len(t.header)-1] = '\n'
	var cells sheet.Cells
	t.appendValue = func(dst []byte, c *cell) []byte {
		switch {
		case c.isNull():
			return dst
		case c.kind == textCell:
			return cells.AppendText(dst, c.text)
		case c.kind == numberCell:
			return append(dst, c.text...)
		case c.kind == flagCell:
			return strconv.AppendBool(dst, c.integer != 0)
		case c.kind == timeCell:
			return time.UnixMilli(c.integer).UTC().AppendFormat(dst, "2006-01-02T15:04:05.000Z")
		}
		return sheet.AppendInteger(dst, c.integer)
	}
	return t
}
