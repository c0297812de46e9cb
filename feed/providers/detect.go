package providers

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
	"github.com/oddspine/oddspine/feed/internal/capture"
	"github.com/oddspine/oddspine/feed/internal/recording"
)

// How far detection looks for a message that it knows. It looks further when
// it is told the kind, since the user then has reason to expect one.
const (
	detectLines     = 20
	detectKindLines = 1000
	detectBytes     = 64 << 20
	detectHeadBytes = 8 << 10
)

// messageReader is how a file divides into messages; see recording.Lines.
type messageReader interface {
	Next(p *feed.Payload) error
}

// messages is a file of a known kind, to be read from its first message.
type messages struct {
	kind *kind
	messageReader
}

// rewound reads a file's lines from the first.
type rewound struct {
	held []feed.Payload // those that detection has read
	rest messageReader
}

// Next implements messageReader.
func (m *rewound) Next(p *feed.Payload) error {
	if len(m.held) == 0 {
		return m.rest.Next(p)
	}
	m.held[0].Stream = p.Stream
	*p = m.held[0]
	m.held = m.held[1:]
	return nil
}

// notRecording is the error for a file that is sound but of no use.
type notRecording struct {
	file string
	want *kind
	why  string
}

func (e *notRecording) Error() string {
	return fmt.Sprintf("%s is not a %s: %s", e.file, recordingOf(e.want), e.why)
}

func recordingOf(k *kind) string {
	if k == nil {
		return "recording"
	}
	return k.Name + " recording"
}

// detect finds f's kind, which must be want unless that is nil. Its error is a
// *notRecording, or else says why f could not be read.
func detect(f *recording.File, want *kind, maxMessageBytes int) (*messages, error) {
	if f.Skip != "" {
		return nil, &notRecording{f.Name, want, f.Skip}
	}
	limit := detectLines
	if want != nil {
		limit = detectKindLines
	}
	m := &rewound{rest: f.Lines(maxMessageBytes)}
	var other, ifAlone *kind
	var head []byte
	for heldBytes := 0; len(m.held) < limit && heldBytes < detectBytes; {
		var p feed.Payload
		if err := m.rest.Next(&p); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		m.held = append(m.held, p)
		if len(m.held) <= detectLines {
			head = append(append(head, p.Data[:min(len(p.Data), detectHeadBytes)]...), '\n')
		}
		k := kindOf(p.Data, head, want)
		if k != nil && k.Layout == adapter.WholeFile && k != want && string(p.Data) == "[]" {
			ifAlone = k
			k = nil // An empty reply, unless it is one frame of many.
		}
		if k != nil && k.Layout != adapter.WholeFile && inArray(m.held) {
			return nil, &notRecording{f.Name, want, looksLikeArray}
		}
		if k != nil && (want == nil || k == want) {
			return &messages{k, divide(k, m, maxMessageBytes)}, nil
		}
		if other == nil {
			other = k
		}
		m.held[len(m.held)-1].Data = bytes.Clone(p.Data)
		heldBytes += len(p.Data)
	}
	if ifAlone != nil && want == nil && len(m.held) == 1 {
		return &messages{ifAlone, divide(ifAlone, m, maxMessageBytes)}, nil
	}
	if other != nil {
		return nil, &notRecording{f.Name, want, "it is a " + recordingOf(other)}
	}
	return nil, &notRecording{f.Name, want, describe(m.held, want)}
}

// kindOf looks at a line, and for kinds with one message to a file, at the file's head.
func kindOf(line, head []byte, prefer *kind) *kind {
	if len(line) == 0 {
		return nil
	}
	captured := capture.ReadHeader(line).Kind
	recognises := func(k *kind) bool {
		switch {
		case captured != "":
			return k.Name == captured
		case k.Layout == adapter.Columns:
			message, _ := cutColumns(line)
			return k.Detect(message)
		case k.Layout == adapter.WholeFile:
			return k.Detect(head)
		}
		return k.Detect(line)
	}
	if prefer != nil && recognises(prefer) {
		return prefer
	}
	if i := slices.IndexFunc(kinds, recognises); i >= 0 {
		return kinds[i]
	}
	return nil
}

// inArray reports whether the last of a file's first lines is an element of a
// JSON array. It may pass for a message, but its comma makes it unreadable.
func inArray(lines []feed.Payload) bool {
	first := bytes.TrimSpace(lines[0].Data)
	last := bytes.TrimSpace(lines[len(lines)-1].Data)
	return bytes.HasPrefix(first, []byte("[")) && bytes.HasSuffix(last, []byte(","))
}

const (
	looksLikeArray  = "it looks like a JSON array, but a recording has one message per line (jq -c '.[]' converts it)"
	looksLikePretty = "it looks like pretty-printed JSON, but a recording has one message per line (jq -c . converts it)"
)

// describe says what a file looks like, given its first lines. It quotes none
// of them, since a file given by mistake may hold anything.
func describe(lines []feed.Payload, want *kind) string {
	if len(lines) == 0 {
		return "it is empty"
	}
	if lines[0].Problem != "" {
		return fmt.Sprintf("at line %d, %s", lines[0].Line, lines[0].Problem)
	}
	for _, p := range lines {
		if bytes.IndexByte(p.Data, 0) >= 0 || !utf8.Valid(p.Data) {
			return "it looks like binary data, or text that is not UTF-8"
		}
	}
	wanted := "known"
	if want != nil {
		wanted = want.Name
	}
	looked := fmt.Sprintf("no %s message up to line %d", wanted, lines[len(lines)-1].Line)
	first := bytes.TrimSpace(lines[0].Data)
	rest, isList := bytes.CutPrefix(first, []byte("["))
	rest = bytes.TrimSpace(rest)
	switch {
	case isList && (len(rest) == 0 || rest[0] == '{' || bytes.HasSuffix(rest, []byte("]")) && len(lines) == 1):
		return looksLikeArray
	case !bytes.HasPrefix(first, []byte("{")):
		return "it looks like other text, with " + looked
	case len(lines) > 1 && !bytes.HasSuffix(first, []byte("}")) && bytes.HasPrefix(bytes.TrimSpace(lines[1].Data), []byte(`"`)):
		return looksLikePretty
	}
	return "it looks like JSON lines, with " + looked
}
