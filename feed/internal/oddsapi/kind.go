// Package oddsapi polls The Odds API v4, and reads recordings of its replies.
//
// A scope is what one call asks for: a sport, or one event's props. Each scope is a
// stream, and each reply a snapshot of it. The decoder also keeps the account of
// credits, so that one is on disk before it is spent.
package oddsapi

import (
	"bytes"

	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/feed/internal/adapter"
)

// headBytes is how far into a file detection looks.
const headBytes = 64 << 10

// Kind describes The Odds API.
var Kind = adapter.Kind{
	Name:          "oddsapi",
	NewDecoder:    func(recorded bool) feed.Decoder { return newDecoder(recorded) },
	Connect:       connect,
	Layout:        adapter.WholeFile,
	Detect:        detect,
	EventTime:     eventTime,
	RecordedTopic: recordedTopic,
	ServedTopic:   servedTopic,
}

// detect goes by the keys of an event, since it may see only the start of a reply.
func detect(head []byte) bool {
	head = bytes.TrimSpace(head[:min(len(head), headBytes)])
	if len(head) == 0 || head[0] != '[' && head[0] != '{' {
		return false
	}
	return string(head) == "[]" || bytes.Contains(head, []byte(`"sport_key"`)) && bytes.Contains(head, []byte(`"commence_time"`)) ||
		bytes.Contains(head, []byte(`"bookmakers"`)) && bytes.Contains(head, []byte(`"outcomes"`))
}

func eventTime(message []byte) int64 {
	var r reply
	if r.read(message) != nil {
		return 0
	}
	return r.timeMS
}
