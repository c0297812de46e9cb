package replay

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/oddspine/oddspine/market/engine"
)

// Entry is an input of the journal, for people and programs to read.
type Entry struct {
	Position uint64 `json:"position"`
	// Time is when it arrived, in Unix milliseconds.
	Time int64 `json:"time"`
	// Kind is start, message, link_up, link_down, tick, order, reload, check or cut.
	Kind string `json:"kind"`
	// Role says what it has to do with a revision.
	Role   Role   `json:"role,omitempty"`
	Feed   string `json:"feed,omitempty"`
	Stream string `json:"stream,omitempty"`
	Topic  string `json:"topic,omitempty"`
	File   string `json:"file,omitempty"`
	Line   int    `json:"line,omitempty"`
	// Problem is why a link went down, or why a payload could not be read.
	Problem string `json:"problem,omitempty"`
	// Data is a payload that is UTF-8, and DataBase64 one that is not. Either has all its bytes.
	Data       string `json:"data,omitempty"`
	DataBase64 []byte `json:"data_base64,omitempty"`

	Settings *engine.Settings `json:"settings,omitempty"`
	Command  *engine.Command  `json:"command,omitempty"`
	*engine.Record
	// Provisional marks the first verdict on a check that waited. The one that counts follows it.
	Provisional bool `json:"provisional,omitempty"`
}

var kindNames = map[engine.InputKind]string{
	engine.Start: "start", engine.Message: "message", engine.LinkUp: "link_up", engine.LinkDown: "link_down",
	engine.Tick: "tick", engine.Order: "order", engine.Reload: "reload", engine.Checked: "check", engine.Cut: "cut",
}

func entryOf(in *engine.Input) *Entry {
	p := &in.Payload
	e := &Entry{
		Position: in.Position, Time: in.Time, Kind: kindNames[in.Kind], Feed: in.Feed, Stream: p.Stream, Topic: cmp.Or(in.By, p.Topic),
		File: p.File, Line: p.Line, Problem: cmp.Or(in.Cause, p.Problem), Settings: in.Settings, Command: in.Command, Record: in.Record,
	}
	e.Provisional = in.Record != nil && in.Record.Check.Wait && in.Record.Verdict.Accepted
	switch {
	case in.Marker != nil:
		text, _ := json.Marshal(in.Marker) // Strings and numbers always encode.
		e.Data = string(text)
	case utf8.Valid(p.Data):
		e.Data = string(p.Data)
	default:
		e.DataBase64 = append([]byte{}, p.Data...)
	}
	return e
}

// Checks hands emit the checks on record with a ref, oldest first.
func (j Journal) Checks(ref string, emit func(*Entry) error) error {
	checks, err := j.Archive.Checks(ref)
	if err == nil && len(checks) == 0 {
		return notFound(fmt.Sprintf("no check with the ref %.200q is on record", ref))
	}
	for i := 0; i < len(checks) && err == nil; i++ {
		err = emit(entryOf(&checks[i]))
	}
	return err
}

// Unreadable hands emit the payloads that their decoders could not read, newest first. It
// ignores sel's market.
func (j Journal) Unreadable(ctx context.Context, sel Selection, emit func(*Entry) error) error {
	s, err := j.intervalOf(&sel)
	for below := s.upTo + 1; err == nil; err = ctx.Err() {
		page, err := j.Archive.Unreadable(sel.Feed, below, 0)
		if err != nil || len(page) == 0 {
			return err
		}
		for i := range page {
			if below = page[i].Input.Position; below <= s.after {
				return nil
			}
			entry := entryOf(&page[i].Input)
			entry.Problem = page[i].Problem
			if err := emit(entry); err != nil {
				return err
			}
		}
	}
	return err
}
