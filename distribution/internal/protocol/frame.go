// Package protocol is the language of the quote stream: a connection's options,
// the client's requests and filters, the server's messages, the cursor and the
// close codes. Gateway and client share it, so it depends on no transport.
package protocol

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"github.com/go-faster/jx"

	"github.com/oddspine/oddspine/internal/jsonstring"
	"github.com/oddspine/oddspine/market"
)

// The types of the server's messages. A frame is a JSON array of them.
const (
	TypeQuote      = "quote"
	TypeDelta      = "delta"
	TypeRemoved    = "removed"
	TypeSynced     = "synced"
	TypeHeartbeat  = "heartbeat"
	TypeError      = "error"
	TypeAuthorized = "authorized"
	// These come in the views other than quotes.
	TypeComparison  = "comparison"
	TypeOpportunity = "opportunity"
	TypeWithdrawn   = "withdrawn"
)

// The codes of error messages.
const (
	CodeBadRequest   = "bad_request"
	CodeUnknownOp    = "unknown_op"
	CodeUnknownID    = "unknown_id"
	CodeLimit        = "limit"
	CodeBehind       = "behind"
	CodeUnauthorized = "unauthorized"
	// These two come only in the last of a reply's server-sent events.
	CodeRestart = "restart"
	CodeTooSlow = "too_slow"
)

// The codes with which a gateway closes a connection.
const (
	// CloseGoingAway comes from a proxy that is stopping, and CloseRestart from a gateway.
	CloseGoingAway = 1001
	CloseRestart   = 1012
	// CloseUnauthorized means that the token no longer holds.
	CloseUnauthorized = 4001
	// CloseUnread means that the client sends requests and leaves the replies unread.
	CloseUnread = 1008
	// CloseTooBig means that the client sent a frame above the limit.
	CloseTooBig = 1009
	// CloseLostRevisions means that a client that asked for every revision cannot
	// have them all.
	CloseLostRevisions = 4008
)

// Refusal is what an error message says.
type Refusal struct {
	// ID is the subscription's, or empty.
	ID, Code, Message string
}

// Expiry is the new expires_at of a feed's quotes.
type Expiry struct {
	Feed string
	At   int64
}

// AppendQuote appends a quote message.
func AppendQuote(dst []byte, q *market.Quote, v market.View) []byte {
	dst = append(dst, `{"type":"quote"`...)
	return splice(q.AppendJSON(dst, v), len(dst))
}

// AppendDelta appends the delta message that takes a client from before to after.
func AppendDelta(dst []byte, before, after *market.Quote, v market.View) []byte {
	dst = append(dst, `{"type":"delta"`...)
	return splice(after.AppendDelta(dst, before, v), len(dst))
}

// splice joins the object that opens at brace to the one left open before it.
func splice(message []byte, brace int) []byte {
	message[brace] = ','
	return message
}

// AppendRemoved appends a removed message.
func AppendRemoved(dst []byte, id string, revision uint64) []byte {
	dst = appendText(dst, `{"type":"removed","market":`, id)
	return append(strconv.AppendUint(append(dst, `,"revision":`...), revision, 10), '}')
}

// AppendSynced appends a synced message.
func AppendSynced(dst []byte, id string, resumed bool) []byte {
	dst = appendText(dst, `{"type":"synced","id":`, id)
	return append(strconv.AppendBool(append(dst, `,"resumed":`...), resumed), '}')
}

// AppendHeartbeat appends a heartbeat message.
func AppendHeartbeat(dst []byte, timeMS int64, cursor *Cursor, expires []Expiry) []byte {
	dst = strconv.AppendInt(append(dst, `{"type":"heartbeat","time":`...), timeMS, 10)
	dst = append(cursor.Append(append(dst, `,"cursor":"`...)), `","expires":{`...)
	separator := ""
	for _, e := range expires {
		dst = strconv.AppendInt(append(appendText(dst, separator, e.Feed), ':'), e.At, 10)
		separator = ","
	}
	return append(dst, '}', '}')
}

// AppendAuthorized appends an authorized message. It leaves out an empty id, and an expiry of never.
func AppendAuthorized(dst []byte, id string, now, expires time.Time) []byte {
	dst = strconv.AppendInt(append(dst, `{"type":"authorized","time":`...), now.UnixMilli(), 10)
	if id != "" {
		dst = appendText(dst, `,"id":`, id)
	}
	if !expires.IsZero() {
		dst = strconv.AppendInt(append(dst, `,"expires_at":`...), expires.UnixMilli(), 10)
	}
	return append(dst, '}')
}

// LastCursor returns the cursor of the last heartbeat in a frame that a gateway made, or
// nil. No text in the frame can pass for a heartbeat, since its quotes are escaped.
func LastCursor(frame []byte) (cursor []byte) {
	for {
		_, rest, found := bytes.Cut(frame, []byte(`heartbeat","time":`))
		if !found {
			return cursor
		}
		_, rest, _ = bytes.Cut(rest, []byte(`"cursor":"`))
		cursor, frame, _ = bytes.Cut(rest, []byte(`"`))
	}
}

// AppendError appends an error message.
func AppendError(dst []byte, r *Refusal) []byte {
	dst = appendText(dst, `{"type":"error","id":`, r.ID)
	return append(appendText(appendText(dst, `,"code":`, r.Code), `,"message":`, r.Message), '}')
}

func appendText(dst []byte, before, text string) []byte {
	return jsonstring.Append(append(dst, before...), text)
}

// Message is one of the server's messages, as a client reads it. Only the
// fields of its Type are set.
type Message struct {
	Type string
	// Raw is the whole message, for market.ParseQuote and Quote.WithDelta. It
	// shares the frame's memory.
	Raw            []byte
	Market         string
	Revision, Prev uint64
	ID             string
	Resumed        bool
	Time           int64
	Cursor         string
	Expires        []Expiry
	Code, Message  string
}

// ParseFrame appends a frame's messages to dst. It ignores unknown fields.
func ParseFrame(dst []Message, frame []byte) ([]Message, error) {
	var fields jx.Decoder
	err := jx.DecodeBytes(frame).Arr(func(d *jx.Decoder) error {
		raw, err := d.Raw()
		if err != nil {
			return err
		}
		dst = append(dst, Message{Raw: raw})
		fields.ResetBytes(raw)
		return fields.ObjBytes(dst[len(dst)-1].field)
	})
	if err != nil {
		return nil, fmt.Errorf("unreadable frame: %w", err)
	}
	return dst, nil
}

func (m *Message) field(d *jx.Decoder, key []byte) (err error) {
	switch string(key) {
	case "type":
		m.Type, err = d.Str()
	case "market":
		m.Market, err = d.Str()
	case "revision":
		m.Revision, err = d.UInt64()
	case "prev":
		m.Prev, err = d.UInt64()
	case "id":
		m.ID, err = d.Str()
	case "resumed":
		m.Resumed, err = d.Bool()
	case "time":
		m.Time, err = d.Int64()
	case "cursor":
		m.Cursor, err = d.Str()
	case "code":
		m.Code, err = d.Str()
	case "message":
		m.Message, err = d.Str()
	case "expires":
		err = d.Obj(func(d *jx.Decoder, feed string) error {
			at, err := d.Int64()
			m.Expires = append(m.Expires, Expiry{feed, at})
			return err
		})
	default:
		err = d.Skip()
	}
	return err
}
