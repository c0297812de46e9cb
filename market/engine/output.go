package engine

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market/record"
)

// Output is what one input brought about. It is valid until the next Step.
type Output struct {
	// Updates has at most one entry for each stream and each market.
	Updates []record.Update
	// Released lists the positions of the payloads that took effect, in that order: this one, the
	// earlier parts of its snapshot, and deltas that had waited. A payload with several messages is
	// there once for each. One that an older version's checkpoint held back is missing.
	Released []uint64
	// Requests are for the connection of the input's feed.
	Requests []feed.Request
	// Notices are for operators.
	Notices []feed.Notice
	// EventTime is the provider's time of a live message that came in sequence, on our clock,
	// or 0. A snapshot has none, as it may be dated by its last change.
	EventTime int64
	// Reorders counts the deltas that came after a later one and were still applied, and
	// Losses the gaps that a decoder declared where no sequence could show them.
	Reorders, Losses int
	// Refusal says why a Start or an Order changed nothing.
	Refusal error
}

func (o *Output) reset() {
	o.Updates, o.Requests, o.Notices, o.Refusal = o.Updates[:0], o.Requests[:0], o.Notices[:0], nil
	o.Released = o.Released[:0]
	o.EventTime, o.Reorders, o.Losses = 0, 0, 0
}

func (e *Engine) notice(kind feed.NoticeKind, detail string) {
	e.out.Notices = append(e.out.Notices, feed.Notice{Kind: kind, Feed: e.in.Feed, Detail: detail})
}
