package engine

import (
	"github.com/oddspine/oddspine/feed"
	"github.com/oddspine/oddspine/market"
)

// Output is what one input brought about. It is valid until the next Step.
type Output struct {
	// Updates has at most one entry for each stream and each market.
	Updates []market.Update
	// Requests are for the connection of the input's feed.
	Requests []feed.Request
	// Notices are for operators.
	Notices []Notice
	// EventTime is the provider's time of a live message that came in sequence, on our clock,
	// or 0. A snapshot has none, as it may be dated by its last change.
	EventTime int64
	// Reorders counts the deltas that came after a later one and were still applied, and
	// Losses the gaps that a decoder declared where no sequence could show them.
	Reorders, Losses int
	// Refusal says why a Start or an Order changed nothing.
	Refusal error
}

// Notice reports something that happened to a feed.
type Notice struct {
	Kind NoticeKind
	Feed string
	// Detail is empty for the kinds that are only worth counting.
	Detail string
}

// NoticeKind names a kind of Notice.
type NoticeKind string

// The kinds of Notice.
const (
	NoticeSnapshot   NoticeKind = "snapshot"
	NoticeGap        NoticeKind = "gap"
	NoticeEarly      NoticeKind = "early"
	NoticeRepeat     NoticeKind = "repeat"
	NoticeFenced     NoticeKind = "fenced"
	NoticeForeign    NoticeKind = "foreign"
	NoticeNewEpoch   NoticeKind = "new_epoch"
	NoticeHeld       NoticeKind = "held"
	NoticeUnreadable NoticeKind = "unreadable"
	NoticeInvalid    NoticeKind = "invalid"
	NoticeMismatch   NoticeKind = "mismatch"
	NoticeSilent     NoticeKind = "silent"
	NoticeLate       NoticeKind = "late"
	NoticeBacklog    NoticeKind = "backlog"
	NoticeFailover   NoticeKind = "failover"
	NoticeDisputed   NoticeKind = "disputed"
	NoticeDrift      NoticeKind = "drift"
	NoticeRemark     NoticeKind = "remark"
	NoticeWildSeq    NoticeKind = "wild_seq"
	NoticeRenumbered NoticeKind = "renumbered"
	NoticeUnknownKey NoticeKind = "unknown_key"
)

func (o *Output) reset() {
	o.Updates, o.Requests, o.Notices, o.Refusal = o.Updates[:0], o.Requests[:0], o.Notices[:0], nil
	o.EventTime, o.Reorders, o.Losses = 0, 0, 0
}

func (e *Engine) notice(kind NoticeKind, detail string) {
	e.out.Notices = append(e.out.Notices, Notice{kind, e.in.Feed, detail})
}
