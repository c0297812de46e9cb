package cutfile

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/go-faster/jx"

	"github.com/oddspine/oddspine/market"
)

const maxLineBytes = 64 << 20

var errCutShort = errors.New("it ends before its trailer")

// Reader reads one side of a cut, and makes sure that it is in order and whole.
type Reader struct {
	Header
	// Market and Line are the current quote's. Line is valid until Next, and nil after
	// the last.
	Market string
	Line   []byte
	// Markets counts the quotes so far.
	Markets int

	lines   *bufio.Scanner
	decoder jx.Decoder
}

// NewReader reads the header, and stands at the first quote.
func NewReader(from io.Reader) (*Reader, error) {
	r := &Reader{lines: bufio.NewScanner(from)}
	r.lines.Buffer(make([]byte, chunkBytes), maxLineBytes)
	if !r.lines.Scan() {
		return nil, cmp.Or(r.lines.Err(), errors.New("it is empty"))
	}
	switch err := json.Unmarshal(r.lines.Bytes(), &r.Header); {
	case r.Type == "cut" && r.Version > version:
		return nil, fmt.Errorf("it has format %d, of a newer version of Oddspine: upgrade this one", r.Version)
	case err != nil || r.Type != "cut":
		return nil, errors.New("it does not start with the header of a cut")
	}
	return r, r.Next()
}

// Next moves to the next quote.
func (r *Reader) Next() error {
	r.Line = nil
	if !r.lines.Scan() {
		return cmp.Or(r.lines.Err(), errCutShort)
	}
	line := r.lines.Bytes()
	id, err := r.marketOf(line)
	switch {
	case err == nil && id == "":
		return r.finish(line)
	case err == nil && id <= r.Market:
		err = fmt.Errorf("market %.200q follows %.200q: the order must be by ID", id, r.Market)
	}
	r.Markets++
	if err != nil {
		return r.lineError(err)
	}
	r.Market = id
	r.Line = line
	return nil
}

// lineError names the current line, unless the download broke off in it.
func (r *Reader) lineError(err error) error {
	if !r.lines.Scan() {
		return cmp.Or(r.lines.Err(), errCutShort)
	}
	return fmt.Errorf("line %d: %w", r.Markets+1, err)
}

func (r *Reader) marketOf(line []byte) (string, error) {
	r.decoder.ResetBytes(line)
	fields, err := r.decoder.ObjIter()
	for err == nil && fields.Next() {
		if string(fields.Key()) == "market" {
			return r.decoder.Str()
		}
		err = r.decoder.Skip()
	}
	return "", cmp.Or(err, fields.Err())
}

func (r *Reader) finish(line []byte) error {
	var end trailer
	switch err := json.Unmarshal(line, &end); {
	case err != nil || end.Type != "end":
		return fmt.Errorf("line %d is neither a quote nor the trailer", r.Markets+2)
	case end.Markets != r.Markets:
		return fmt.Errorf("it has %d markets, and its trailer says %d", r.Markets, end.Markets)
	}
	for r.lines.Scan() {
		if len(bytes.TrimSpace(r.lines.Bytes())) > 0 {
			return errors.New("it goes on after its trailer")
		}
	}
	return r.lines.Err()
}

// Quote parses the current quote.
func (r *Reader) Quote() (*market.Quote, error) {
	q, err := market.ParseQuote(r.Line, r.Format)
	if err != nil {
		return nil, r.lineError(err)
	}
	return q, nil
}

// Active counts the current quote's active selections, at far less cost than Quote.
func (r *Reader) Active() (n int, err error) {
	selection := func(d *jx.Decoder, key []byte) error {
		if string(key) != "status" {
			return d.Skip()
		}
		status, err := d.StrBytes()
		if string(status) == market.SelectionActive.String() {
			n++
		}
		return err
	}
	r.decoder.ResetBytes(r.Line)
	err = r.decoder.ObjBytes(func(d *jx.Decoder, key []byte) error {
		if string(key) != "selections" {
			return d.Skip()
		}
		return d.Arr(func(d *jx.Decoder) error { return d.ObjBytes(selection) })
	})
	if err != nil {
		return 0, r.lineError(err)
	}
	return n, nil
}
