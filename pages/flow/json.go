package flow

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-faster/jx"

	"github.com/oddspine/oddspine/pages"
)

const maxURLBytes = 16 << 10

// decode reads a sighting whose merges will fit in maxRecordBytes, unless that is zero.
// Its errors quote nothing of the message, so they are safe in a header.
func decode(m message, maxRecordBytes int) (pages.Page, error) {
	switch {
	case m.tooLong:
		return pages.Page{}, fmt.Errorf("longer than %d MiB", maxMessageBytes>>20)
	case !utf8.Valid(m.data):
		return pages.Page{}, errors.New("not UTF-8")
	case bytes.HasPrefix(m.data, []byte("[")):
		return pages.Page{}, errors.New("not a JSON object: jq -c '.[]' turns an array into lines")
	case !jx.Valid(m.data):
		return pages.Page{}, errors.New("not valid JSON")
	}
	p, err := decodeObject(m.data)
	if err == nil && maxRecordBytes > 0 && !fits(p, maxRecordBytes) {
		err = fmt.Errorf("its record could be longer than the %d bytes that the output takes", maxRecordBytes)
	}
	return p, err
}

func decodeObject(data []byte) (p pages.Page, err error) {
	d := jx.GetDecoder()
	defer jx.PutDecoder(d)
	d.ResetBytes(data)
	fields, err := d.ObjIter()
	if err != nil {
		return p, errors.New("not a JSON object")
	}
	versioned := false
	for err == nil && fields.Next() {
		switch key := string(fields.Key()); {
		case d.Next() == jx.Null:
			err = d.Skip()
		case key == "url":
			p.URL, err = decodeText(d, "url")
		case key == "body":
			p.Body, err = decodeText(d, "body")
		case key == "published_at":
			p.PublishedAt, err = decodeTime(d, "published_at")
		case key == "seen_at":
			p.SeenAt, err = decodeTime(d, "seen_at")
			versioned = true
		default:
			err = d.Skip()
		}
	}
	switch {
	case err != nil:
	case fields.Err() != nil:
		err = errors.New("not valid JSON")
	case p.URL == "":
		err = errors.New("url is missing or empty")
	case len(p.URL) > maxURLBytes:
		err = fmt.Errorf("url is longer than %d KiB", maxURLBytes>>10)
	case !versioned:
		err = errors.New("seen_at is missing")
	}
	return p, err
}

func decodeText(d *jx.Decoder, field string) (string, error) {
	text, err := d.Str()
	if err != nil {
		return "", errors.New(field + " is not a string")
	}
	return text, nil
}

func decodeTime(d *jx.Decoder, field string) (uint64, error) {
	if raw, err := d.Raw(); err == nil {
		// Data frames write a column that has gaps as floats.
		whole, fraction, _ := strings.Cut(string(raw), ".")
		if n, err := strconv.ParseUint(whole, 10, 64); err == nil && strings.Trim(fraction, "0") == "" {
			return n, nil
		}
	}
	return 0, errors.New(field + " is not a whole number from 0 to 2^64-1: write Unix milliseconds in digits, without quotes")
}

// fits reports whether a record with p's URL and body is within limit, whatever its times.
func fits(p pages.Page, limit int) bool {
	const longestEscape, namesAndTimes = len(`\u0000`), 128
	if longestEscape*(len(p.URL)+len(p.Body))+namesAndTimes <= limit {
		return true
	}
	p.PublishedAt, p.SeenAt, p.FirstSeenAt = math.MaxUint64, math.MaxUint64, math.MaxUint64
	return len(appendJSON(nil, p)) <= limit
}

func appendJSON(to []byte, p pages.Page) []byte {
	w := jx.Writer{Buf: to}
	w.RawStr(`{"url":`)
	w.Str(p.URL)
	w.RawStr(`,"published_at":`)
	w.UInt64(p.PublishedAt)
	w.RawStr(`,"seen_at":`)
	w.UInt64(p.SeenAt)
	w.RawStr(`,"body":`)
	w.Str(p.Body)
	w.RawStr(`,"first_seen_at":`)
	w.UInt64(p.FirstSeenAt)
	w.ObjEnd()
	return w.Buf
}
