// Package capture is the recording that Oddspine itself makes of a live feed. It is the same for every
// kind, and unlike a provider's own recording it has what was fetched on the side, and the losses of links.
package capture

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/oddspine/oddspine/feed"
)

const version = 1

var mark = []byte(`{"oddspine_capture":`)

// Header says whose a line is, and when it arrived.
type Header struct {
	Version int    `json:"oddspine_capture"`
	Kind    string `json:"kind"`
	Time    int64  `json:"time"`
}

// line is a payload, or the loss of a link.
type line struct {
	Header
	Stream string `json:"stream,omitempty"`
	// Down is why the link was lost. It is nil in a payload.
	Down    *string `json:"down,omitempty"`
	Topic   string  `json:"topic,omitempty"`
	Problem string  `json:"problem,omitempty"`
	// RecordedTime is set if the feed itself played a recording. It is that payload's time, which may be 0.
	RecordedTime *int64 `json:"recorded_time,omitempty"`
	// Text is the payload's data if that is UTF-8, and Base64 if it is not.
	Text   string `json:"text,omitempty"`
	Base64 []byte `json:"base64,omitempty"`
}

// IsLine reports whether a recorded line is a capture's.
func IsLine(text []byte) bool { return bytes.HasPrefix(text, mark) }

// ReadHeader returns the zero Header unless text is a whole line of a capture.
func ReadHeader(text []byte) Header {
	var h Header
	if !IsLine(text) || json.Unmarshal(text, &h) != nil {
		return Header{}
	}
	return h
}

func readLine(text []byte) (line, error) {
	var l line
	if err := json.Unmarshal(text, &l); err != nil {
		return l, fmt.Errorf("a line of a capture: %w", err)
	}
	if l.Version != version {
		return l, fmt.Errorf("the capture has version %d, and this program reads version %d", l.Version, version)
	}
	return l, nil
}

// Writer writes a capture of one feed.
type Writer struct {
	kind    string
	encoder *json.Encoder
}

// NewWriter returns a Writer that gives out one whole line at a time.
func NewWriter(out io.Writer, kind string) *Writer {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return &Writer{kind: kind, encoder: encoder}
}

// Payload writes a payload that arrived at a time in Unix milliseconds.
func (w *Writer) Payload(timeMS int64, p *feed.Payload) error {
	return w.write(timeMS, p, nil)
}

// Recorded is Payload for a feed that plays a recording.
func (w *Writer) Recorded(timeMS int64, p *feed.Payload) error {
	if l, err := readLine(p.Data); err == nil && IsLine(p.Data) {
		return w.encoder.Encode(&l)
	}
	return w.write(timeMS, p, &p.Time)
}

func (w *Writer) write(timeMS int64, p *feed.Payload, recordedTime *int64) error {
	l := line{Header: Header{version, w.kind, timeMS}, Stream: p.Stream, Topic: p.Topic, Problem: p.Problem, RecordedTime: recordedTime}
	if utf8.Valid(p.Data) {
		l.Text = string(p.Data)
	} else {
		l.Base64 = p.Data
	}
	return w.encoder.Encode(&l)
}

// Down writes the loss of a stream's link, or with an empty stream of all.
func (w *Writer) Down(timeMS int64, stream, cause string) error {
	return w.encoder.Encode(&line{Header: Header{version, w.kind, timeMS}, Stream: stream, Down: &cause})
}
