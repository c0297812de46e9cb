package polymarket

import (
	"bytes"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/oddspine/oddspine/feed/internal/wire"
)

const (
	// maxIDBytes bounds a condition ID, a token ID or an epoch. The longest has 78.
	maxIDBytes     = 128
	maxNoticeBytes = 200
)

// frame is one message of the market channel. Its values share the payload's memory.
type frame struct {
	reader  wire.Reader
	events  []event
	entries []entry
}

// event is one object of a frame. Any key may come first, so values are kept as text
// until the type is known.
type event struct {
	kind, market, timestamp wire.Value
	bids, asks, winner      wire.Value
	// entry has the event's own asset_id, price and position.
	entry
	// changes is a part of the frame's entries.
	changes []entry
}

// entry is a change to one level of one token's book.
type entry struct {
	token, price, size, side wire.Value
	epoch, seq               wire.Value
}

func (f *frame) read(data []byte) error {
	r := &f.reader
	r.Reset(data)
	f.events = f.events[:0]
	f.entries = f.entries[:0]
	if r.Peek() == wire.Array {
		for range r.Array() {
			f.readEvent()
		}
	} else {
		f.readEvent()
	}
	return r.Close()
}

func (f *frame) readEvent() {
	f.events = append(f.events, event{})
	f.checkSize()
	r := &f.reader
	e := &f.events[len(f.events)-1]
	first := len(f.entries)
	for key := range r.Object() {
		switch string(key) {
		case "event_type":
			e.kind = r.Value()
		case "market":
			e.market = r.Value()
		case "timestamp":
			e.timestamp = r.Value()
		case "bids":
			e.bids = r.Value()
		case "asks":
			e.asks = r.Value()
		case "winning_asset_id":
			e.winner = r.Value()
		case "price_changes", "changes":
			f.readEntries()
		default:
			e.readMember(r, key)
		}
	}
	// Until September 2025 the event named the token, and in 2024 it was the entry.
	if len(f.entries) == first && e.kind.Is("price_change") && e.price.Type != wire.Missing {
		f.entries = append(f.entries, e.entry)
	}
	e.changes = f.entries[first:]
	for i := range e.changes {
		if e.changes[i].token.Type == wire.Missing {
			e.changes[i].token = e.token
		}
	}
	r.Fail(e.check())
}

// checkSize counts events and entries as markets, since each becomes a change to one.
func (f *frame) checkSize() { f.reader.Check(&wire.Markets, len(f.events)+len(f.entries)) }

func (f *frame) readEntries() {
	for range f.reader.Array() {
		f.entries = append(f.entries, entry{})
		f.checkSize()
		for key := range f.reader.Object() {
			f.entries[len(f.entries)-1].readMember(&f.reader, key)
		}
	}
}

func (e *entry) readMember(r *wire.Reader, key []byte) {
	switch string(key) {
	case "asset_id":
		e.token = r.Value()
	case "price":
		e.price = r.Value()
	case "size":
		e.size = r.Value()
	case "side":
		e.side = r.Value()
	case "epoch":
		e.epoch = r.Value()
	case "seq":
		e.seq = r.Value()
	}
}

// check refuses an event that may have changed a book, and does not say which.
func (e *event) check() error {
	book := e.kind.Is("book")
	switch {
	case e.kind.Type != wire.String:
		return errors.New("a message has no event_type")
	case !book && !e.kind.Is("price_change"):
		return nil
	case !e.market.Scalar() || !isID(e.market.Text):
		return fmt.Errorf("a %s names no market", e.kind.Text)
	case book && !e.hasToken():
		return errors.New("a book has no asset_id")
	}
	for i := range e.changes {
		if !e.changes[i].hasToken() {
			return errors.New("a price change has no asset_id")
		}
	}
	return nil
}

func (e *entry) hasToken() bool { return e.token.Scalar() && isID(e.token.Text) }

func isID(text []byte) bool { return len(text) > 0 && len(text) <= maxIDBytes && utf8.Valid(text) }

// isNotice tells the channel's few plain words, such as PONG, from a piece of JSON.
func isNotice(data []byte) bool {
	return len(data) > 0 && len(data) <= maxNoticeBytes && data[0] >= 'A' && data[0] <= 'z' &&
		!bytes.ContainsAny(data, `{}[]"`) && utf8.Valid(data)
}

func detect(message []byte) bool {
	var f frame
	return f.read(message) == nil && len(f.events) > 0 && bytes.HasPrefix(f.events[0].market.Text, []byte("0x"))
}

func eventTime(message []byte) int64 {
	var f frame
	if f.read(message) != nil {
		return 0
	}
	var newest int64
	for i := range f.events {
		newest = max(newest, f.events[i].time())
	}
	return newest
}

func (e *event) time() int64 {
	if !e.timestamp.Scalar() {
		return 0
	}
	ms, _ := e.timestamp.Time() // An event that cannot be dated is dated by its arrival.
	return ms
}
